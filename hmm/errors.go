package hmm

import (
	"errors"
	"fmt"

	"github.com/trellis/trellis/chain"
)

var (
	// ErrInvalid is wrapped by the errors for a value or a size that a model, a sequence or an option cannot have.
	ErrInvalid = errors.New("invalid")
	// ErrInfeasible is wrapped by the error for a sequence whose probability under the model is 0. It is the same value
	// as in the chain package.
	ErrInfeasible = chain.ErrInfeasible
)

// invalid returns an error that wraps [ErrInvalid]. The message follows the word "invalid", so it starts with the name
// of what is wrong.
func invalid(format string, args ...any) error {
	return fmt.Errorf("%w %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// inSequence adds the number of a sequence to an error.
func inSequence(k int, err error) error {
	return fmt.Errorf("sequence %d: %w", k, err)
}

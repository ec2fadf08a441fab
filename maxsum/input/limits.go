package input

import (
	"fmt"

	"github.com/trellis/trellis/internal/textio"
)

// maxCells is the most numbers in one matrix or recording.
const maxCells = 1 << 28

// A sizeCheck returns an error for a table that is too large.
type sizeCheck func(rows, columns int) error

func (o Options) checkSize(rows, columns int) error {
	if o.CheckSize == nil {
		return nil
	}
	return o.CheckSize(rows, columns)
}

// checkStates is checkSize for a problem's probabilities, whose longer side is
// its number of states.
func (o Options) checkStates(rows, columns int) error { return o.checkSize(1, max(rows, columns)) }

// soFar says of a size's error that the rest of the file has not been counted.
func soFar(err error) error { return fmt.Errorf("with only the numbers up to here: %w", err) }

// checkGrowth returns an error if row r takes one sequence to a size over a limit.
func (t *table) checkGrowth(r row, rows, columns int) error {
	if rows > textio.MaxSequence || rows > maxCells/columns {
		return t.errorf(r, "one sequence is over the limit of %d rows or %d numbers", textio.MaxSequence, maxCells)
	}
	if err := t.opts.checkSize(rows, columns); err != nil {
		return t.errorf(r, "%w", soFar(err))
	}
	return nil
}

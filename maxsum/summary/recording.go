package summary

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum"
)

// maxValue limits the size of a feature, and of β and λ. It is small enough that
// squares and their sums stay finite.
const maxValue = 1e100

// background is the label of a frame that belongs to no step.
const background = ""

// A Recording is a series of frames in time order. A frame is a vector of
// features, such as the readings of some sensors at one moment.
type Recording struct {
	Name string
	// Frames has a row for each frame, and a column for each feature. NaN is a missing value.
	Frames *mat.Dense
	// Features names the columns, which are then matched to a model's by name,
	// ignoring case. If Features is nil, the columns are matched by position.
	Features []string
	// Labels is nil, or has a label for each frame. The empty label marks
	// background: a frame that belongs to no step.
	Labels []string
}

// labelled reports whether r has a label that is not background.
func (r Recording) labelled() bool {
	return slices.ContainsFunc(r.Labels, func(label string) bool { return label != background })
}

// check returns an error if r's parts disagree in size, if two features share a
// name, or if a value is too large.
func (r Recording) check(ctx context.Context) error {
	if r.Frames == nil || r.Frames.IsEmpty() {
		return r.invalid("it has no frames")
	}
	frames, columns := r.Frames.Dims()
	namesFit := r.Features == nil || len(r.Features) == columns
	labelsFit := r.Labels == nil || len(r.Labels) == frames
	if !namesFit || !labelsFit {
		const format = "it has %d frames of %d features, with %d labels and %d names"
		return r.invalid(format, frames, columns, len(r.Labels), len(r.Features))
	}

	seen := map[string]bool{}
	for _, name := range r.Features {
		key := strings.ToLower(name)
		if seen[key] {
			return r.invalid("two features have the name %s", textio.Quote(name))
		}
		seen[key] = true
	}

	for t := range frames {
		if err := ctx.Err(); err != nil {
			return err
		}
		for column, x := range r.Frames.RawRowView(t) {
			if math.Abs(x) > maxValue {
				const format = "row %d, column %d, counting from 0, is %v, and must be within ±%g"
				return r.invalid(format, t, column, x, maxValue)
			}
		}
	}
	return nil
}

// invalid returns an error that names r, and wraps [maxsum.ErrInvalid].
func (r Recording) invalid(format string, args ...any) error {
	return invalid("recording %s: %s", textio.Quote(r.Name), fmt.Sprintf(format, args...))
}

// invalid returns an error that wraps [maxsum.ErrInvalid]. The message follows the
// word "invalid", so it starts with the name of what is wrong.
func invalid(format string, args ...any) error {
	return fmt.Errorf("%w %s", maxsum.ErrInvalid, fmt.Sprintf(format, args...))
}

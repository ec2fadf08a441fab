// Package summary turns recordings into short lists of steps, and many such
// lists into one, after Elhamifar and De Paolis Kaluza, "Subset Selection and
// Summarization in Sequential Data" (2017).
//
// [Fit] learns states and their transitions from recordings. [Model.Summarize]
// chooses the few states that represent each recording best, [Align] merges the
// summaries, and [Model.Evaluate] scores them against labels. Results don't
// depend on the number of threads.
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

const maxValue = 1e100

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w %s", maxsum.ErrInvalid, fmt.Sprintf(format, args...))
}

// A Recording is frames in time order.
type Recording struct {
	Name string
	// Frames has a row for each frame, and a column for each feature.
	Frames *mat.Dense
	// Features names the columns, which are then matched by name in any case. If
	// it is nil they are matched by position.
	Features []string
	// Labels is nil, or has a label for each frame: empty for background.
	Labels []string
}

func (r Recording) invalid(format string, args ...any) error {
	return invalid("recording %s: %s", textio.Quote(r.Name), fmt.Sprintf(format, args...))
}

func (r Recording) check(ctx context.Context) error {
	if r.Frames == nil || r.Frames.IsEmpty() {
		return r.invalid("it has no frames")
	}
	frames, columns := r.Frames.Dims()
	if r.Features != nil && len(r.Features) != columns || r.Labels != nil && len(r.Labels) != frames {
		return r.invalid("it has %d frames of %d features, with %d labels and %d names", frames, columns, len(r.Labels), len(r.Features))
	}
	seen := map[string]bool{}
	for _, name := range r.Features {
		if seen[strings.ToLower(name)] {
			return r.invalid("two features have the name %s", textio.Quote(name))
		}
		seen[strings.ToLower(name)] = true
	}
	for t := range frames {
		if err := ctx.Err(); err != nil {
			return err
		}
		if k := slices.IndexFunc(r.Frames.RawRowView(t), func(x float64) bool { return !(math.Abs(x) <= maxValue) }); k >= 0 {
			return r.invalid("row %d, column %d, counting from 0, is %v, and must be within ±%g", t, k, r.Frames.At(t, k), maxValue)
		}
	}
	return nil
}

// labelled reports whether r has a label that is not background.
func (r Recording) labelled() bool {
	return slices.ContainsFunc(r.Labels, func(label string) bool { return label != "" })
}

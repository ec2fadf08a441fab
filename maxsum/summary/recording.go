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

func (r Recording) check() error {
	if r.Frames == nil || r.Frames.IsEmpty() {
		return r.invalid("it has no frames")
	}
	frames, columns := r.Frames.Dims()
	if r.Features != nil && len(r.Features) != columns || r.Labels != nil && len(r.Labels) != frames {
		return r.invalid("it has %d frames of %d features, with %d labels and %d names", frames, columns, len(r.Labels), len(r.Features))
	}
	for t := range frames {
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

// A scaler picks a model's features from a recording, and standardises them.
type scaler struct {
	names       []string // of all the training columns; nil if they had none
	width       int      // their number
	kept        []int32  // those that vary
	mean, scale []float64
}

// locate returns where r has each of the given training columns.
func (s *scaler) locate(r Recording, columns []int32) ([]int, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	byName, index := s.names != nil && r.Features != nil, map[string]int{}
	if _, width := r.Frames.Dims(); !byName && width != s.width {
		return nil, r.invalid("it has %d features, not %d", width, s.width)
	}
	for k, name := range r.Features {
		index[strings.ToLower(name)] = k
	}
	at := make([]int, len(columns))
	for n, column := range columns {
		found := true
		if at[n] = int(column); byName {
			at[n], found = index[strings.ToLower(s.names[column])]
		}
		if !found {
			return nil, r.invalid("the feature column %s is missing", textio.Quote(s.names[column]))
		}
	}
	return at, nil
}

// newScaler leaves out the columns that never vary, which so change nothing.
func newScaler(recordings []Recording) (*scaler, error) {
	widest := recordings[0]
	for _, r := range recordings {
		if err := r.check(); err != nil {
			return nil, err
		} else if len(r.Features) > len(widest.Features) {
			widest = r
		}
	}
	s := &scaler{names: slices.Clone(widest.Features), width: widest.Frames.RawMatrix().Cols}
	all := make([]int32, s.width)
	for k := range all {
		all[k] = int32(k)
	}
	// Welford's running mean and sum of squares, which is 0 for a constant.
	mean, squares, count := make([]float64, s.width), make([]float64, s.width), 0.0
	for _, r := range recordings {
		at, err := s.locate(r, all)
		if err != nil {
			return nil, err
		}
		for t := range r.Frames.RawMatrix().Rows {
			count++
			row := r.Frames.RawRowView(t)
			for n, k := range at {
				delta := row[k] - mean[n]
				mean[n] += delta / count
				squares[n] += delta * (row[k] - mean[n])
			}
		}
	}
	for k, sum := range squares {
		if deviation := math.Sqrt(sum / count); deviation > 1/maxValue {
			s.kept, s.mean, s.scale = append(s.kept, int32(k)), append(s.mean, mean[k]), append(s.scale, deviation)
		}
	}
	if len(s.kept) == 0 { // all frames are the same, and will be one state
		s.kept, s.mean, s.scale = all[:1], mean[:1], []float64{1}
	}
	return s, nil
}

// apply returns r's standardised frames, a row after another.
func (s *scaler) apply(r Recording) ([]float64, error) {
	const far = 1e6 // deviations; a wild value must not drown the other features
	at, err := s.locate(r, s.kept)
	if err != nil {
		return nil, err
	}
	frames := make([]float64, 0, r.Frames.RawMatrix().Rows*len(at))
	for t := range r.Frames.RawMatrix().Rows {
		row := r.Frames.RawRowView(t)
		for n, k := range at {
			frames = append(frames, max(-far, min(far, (row[k]-s.mean[n])/s.scale[n])))
		}
	}
	return frames, nil
}

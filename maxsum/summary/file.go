package summary

import (
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/atomicfile"
	"github.com/trellis/trellis/internal/container"
)

// ErrDamaged is wrapped by the error for a model file that is cut short,
// changed, or not a model. It is the same value as in the crf package.
var ErrDamaged = container.ErrDamaged

// Save writes the model to a file, which is replaced whole or not at all.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Write) }

// Write writes the model to dst, with a version and a checksum.
func (m *Model) Write(dst io.Writer) error {
	if m.empty() {
		return errNoModel
	}
	w, s := container.NewWriter(container.Summary), m.scaler
	w.Section("FEAT", func() {
		w.Int(s.width)
		w.Strings(s.names)
		w.Ints(s.kept)
		w.Floats(s.mean)
		w.Floats(s.scale)
		w.Floats(s.axes)
	})
	w.Section("STAT", func() {
		w.Strings(m.names)
		for _, numbers := range [][]float64{m.means, m.variances, m.initial, m.transition.RawMatrix().Data} {
			w.Floats(numbers)
		}
	})
	w.Section("SETS", func() {
		w.Floats([]float64{m.beta, m.lambda})
		w.Strings(m.script)
		w.Int(m.length)
	})
	return w.Finish(dst)
}

// Open reads the model in a file.
func Open(path string) (*Model, error) { return container.Open(path, Read) }

// Read reads what [Model.Write] wrote, gzipped or not.
func Read(r io.Reader) (*Model, error) {
	data, err := container.ReadAll(r)
	if err != nil {
		return nil, err
	}
	const maxLength = 1 << 24
	s, m := new(scaler), &Model{states: new(states)}
	var moves, weights []float64
	err = container.Parse(data, container.Summary, map[string]func(*container.Reader){
		"FEAT": func(r *container.Reader) {
			s.width, s.names, s.kept, s.mean, s.scale = r.Int(), r.Strings(), r.Ints(), r.Floats(2*maxValue), r.Floats(2*maxValue)
			s.axes = r.Floats(2)
			r.Require(len(s.kept) > 0 && len(s.axes)%len(s.kept) == 0)
		},
		"STAT": func(r *container.Reader) {
			m.names, m.means, m.variances, m.initial, moves = r.Strings(), r.Floats(1e12), r.Floats(1e24), r.Floats(1), r.Floats(1)
		},
		"SETS": func(r *container.Reader) { weights, m.script, m.length = r.Floats(maxValue), r.Strings(), r.Int() },
	})
	if err != nil {
		return nil, err
	}
	if m.count, m.dims = len(m.names), s.dims(); len(s.names) == 0 {
		s.names = nil
	}
	atLeast := func(x []float64, count int, least float64) bool { return len(x) == count && slices.Min(x) >= least }
	if m.count < 1 || m.count > maxStates || m.dims < 1 || m.dims > len(m.means)/m.count || int(slices.Max(s.kept)) >= s.width ||
		s.names != nil && len(s.names) != s.width || len(s.mean) != len(s.kept) || !atLeast(s.scale, len(s.kept), 1/maxValue) ||
		len(m.means) != m.count*m.dims || !atLeast(m.variances, len(m.means), varianceFloor) || m.length > maxLength ||
		!atLeast(m.initial, m.count, 0) || !atLeast(moves, m.count*m.count, 0) || !atLeast(weights, 2, 0) {
		return nil, container.Damaged("its sections don't agree")
	}
	m.scaler, m.transition, m.beta, m.lambda = s, mat.NewDense(m.count, m.count, moves), weights[0], weights[1]
	return m, nil
}

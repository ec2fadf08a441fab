package chain

import (
	"fmt"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/lattice"
)

type decoder struct {
	lattice.Viterbi[float64]
	stepper stepper
}

// maxPooled is the most scratch, in elements, that a call leaves for the next.
const maxPooled = 1 << 23

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// decode lends run a decoder, the model's chain, and the rows of scores.
func (m *Model) decode(scores *mat.Dense, run func(*decoder, lattice.Chain[float64], lattice.Rows[float64]) error) error {
	d := decoders.Get().(*decoder)
	c, rows, err := m.bind(&d.stepper, scores)
	if err == nil {
		err = run(d, c, rows)
	}
	if d.Size() <= maxPooled {
		decoders.Put(d)
	}
	return public(err)
}

// Viterbi returns the best path and its score. The path reuses dst, which may
// be nil. Of paths that tie, it takes the lowest label at the last position,
// then at the one before, and so on; the result is the same on every CPU.
//
// Repeated calls allocate nothing, up to about eight million scores.
func (m *Model) Viterbi(dst []int, scores *mat.Dense) (path []int, score float64, err error) {
	err = m.decode(scores, func(d *decoder, c lattice.Chain[float64], rows lattice.Rows[float64]) (err error) {
		path = resize(dst, rows.N)
		score, err = d.Decode(path, c, rows)
		return err
	})
	if err != nil {
		return dst[:0], 0, err
	}
	return path, score, nil
}

// NBest returns the n best paths and their scores, from [Model.Viterbi]'s down.
// They are distinct, and fewer than n if fewer have a finite score. They take
// 8·n·T bytes, so limit an n that comes from outside.
func (m *Model) NBest(n int, scores *mat.Dense) (paths [][]int, pathScores []float64, err error) {
	if n < 1 {
		panic(fmt.Sprintf("chain: n is %d, want 1 or more", n))
	}
	err = m.decode(scores, func(d *decoder, c lattice.Chain[float64], rows lattice.Rows[float64]) (err error) {
		paths, pathScores, err = d.NBest(n, c, rows)
		return err
	})
	return paths, pathScores, err
}

// Score returns the score of a path, which is −Inf if the path is forbidden.
// Less [Posterior.LogPartition], it is the path's log probability, however
// small that is.
func (m *Model) Score(path []int, scores *mat.Dense) (score float64, err error) {
	err = m.decode(scores, func(d *decoder, c lattice.Chain[float64], rows lattice.Rows[float64]) (err error) {
		if len(path) != rows.N {
			panic(fmt.Sprintf("chain: path has %d labels, want %d", len(path), rows.N))
		}
		checkLabels(path, m.NumLabels())
		score, err = d.Score(path, c, rows)
		return err
	})
	return score, err
}

func checkLabels(labels []int, count int) {
	for _, label := range labels {
		if label < 0 || label >= count {
			panic(fmt.Sprintf("chain: there is no label %d among %d", label, count))
		}
	}
}

// MaxMarginals sets the T×L table dst to the score of the best path that has
// label i at position t, or −Inf if none has.
func (m *Model) MaxMarginals(dst, scores *mat.Dense) error {
	return m.decode(scores, func(d *decoder, c lattice.Chain[float64], rows lattice.Rows[float64]) error {
		out := sized("dst", dst, rows.N, m.NumLabels())
		if lattice.Overlap(out, rows, m.NumLabels()) {
			panic("chain: dst overlaps scores")
		}
		if _, err := d.Decode(make([]int, rows.N), c, rows); err != nil {
			return err
		}
		return d.MaxMarginals(out, rows)
	})
}

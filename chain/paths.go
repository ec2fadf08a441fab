package chain

import (
	"fmt"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
	"github.com/trellis/trellis/internal/matrix"
)

// A pathScratch is the scratch memory of one call that works on paths. A Model is
// shared between goroutines, so its calls borrow these from a pool.
type pathScratch struct {
	viterbi lattice.Viterbi[float64]
	binding binding[float64]
}

var pathScratches = sync.Pool{New: func() any { return new(pathScratch) }}

// release returns s to the pool, unless a long sequence has made it too large to keep.
func (s *pathScratch) release() {
	const maxElements = 1 << 23 // 64 MiB
	if s.viterbi.Size()+s.binding.size() <= maxElements {
		pathScratches.Put(s)
	}
}

// Viterbi returns the best path and its score. The path reuses dst, which may
// be nil. Of paths that tie, it takes the lowest label at the last position,
// then at the one before, and so on; the result is the same on every CPU.
//
// With transitions that don't vary, its scratch memory is at most 16 MiB, or else grows
// as √T·L. Repeated calls allocate nothing, as long as that memory is under 64 MiB.
func (m *Model) Viterbi(dst []int, scores *mat.Dense) (path []int, score float64, err error) {
	if m == nil || m.few == nil || scores == nil {
		return m.viterbiOnScratch(dst, scores)
	}
	positions, columns := scores.Dims()
	if positions == 0 || columns != m.few.Labels() {
		return m.viterbiOnScratch(dst, scores)
	}

	raw := scores.RawMatrix()
	path = kernels.Reuse(dst, positions)
	score, err = m.few.Decode(m.ctx, path, raw.Data, raw.Stride)
	if err != nil {
		return dst[:0], 0, publicError(err)
	}
	return path, score, nil
}

// viterbiOnScratch is [Model.Viterbi] for any model and any scores.
func (m *Model) viterbiOnScratch(dst []int, scores *mat.Dense) (path []int, score float64, err error) {
	if m.NumLabels() == 0 {
		return dst[:0], 0, errNoLabels
	}
	s := pathScratches.Get().(*pathScratch)
	defer s.release()
	c := s.binding.bind(m.ctx, m.inFloat64)
	view := m.scoresView(scores)

	path = kernels.Reuse(dst, view.Rows)
	score, err = s.viterbi.Decode(path, c, view)
	if err != nil {
		return dst[:0], 0, publicError(err)
	}
	return path, score, nil
}

// Reach returns how many leading positions some path of finite score gets through,
// end scores aside. If that is less than T, it is the position at which the chain
// breaks, and nothing after that position is read.
func (m *Model) Reach(scores *mat.Dense) (positions int, err error) {
	if m.NumLabels() == 0 {
		return 0, errNoLabels
	}
	s := pathScratches.Get().(*pathScratch)
	defer s.release()
	c := s.binding.bind(m.ctx, m.inFloat64)

	positions, err = s.viterbi.Reach(c, m.scoresView(scores))
	return positions, publicError(err)
}

// NBest returns the n best paths and their scores, the best first. The first is
// the path of [Model.Viterbi]. The paths are distinct, and there are fewer than n
// if fewer have a finite score. They take 8·n·T bytes, so put a limit on an n that
// comes from outside the program.
func (m *Model) NBest(n int, scores *mat.Dense) (paths [][]int, pathScores []float64, err error) {
	if n < 1 {
		panic(fmt.Sprintf("chain: n is %d, want 1 or more", n))
	}
	if m.NumLabels() == 0 {
		return nil, nil, errNoLabels
	}
	s := pathScratches.Get().(*pathScratch)
	defer s.release()
	c := s.binding.bind(m.ctx, m.inFloat64)
	view := m.scoresView(scores)

	paths, pathScores, err = s.viterbi.NBest(n, c, view)
	return paths, pathScores, publicError(err)
}

// Score returns the score of a path, which is −Inf if the path is forbidden.
// Subtract [Posterior.LogPartition] to get the path's log probability, which is
// accurate however small the probability is.
func (m *Model) Score(path []int, scores *mat.Dense) (score float64, err error) {
	if m.NumLabels() == 0 {
		return 0, errNoLabels
	}
	s := pathScratches.Get().(*pathScratch)
	defer s.release()
	c := s.binding.bind(m.ctx, m.inFloat64)
	view := m.scoresView(scores)

	if len(path) != view.Rows {
		panic(fmt.Sprintf("chain: path has %d labels, want %d", len(path), view.Rows))
	}
	checkLabels(path, m.NumLabels())
	score, err = s.viterbi.Score(path, c, view)
	return score, publicError(err)
}

// MaxMarginals sets the T×L table dst to the score of the best path that has
// label i at position t, or −Inf if none has.
func (m *Model) MaxMarginals(dst, scores *mat.Dense) error {
	if m.NumLabels() == 0 {
		return errNoLabels
	}
	s := pathScratches.Get().(*pathScratch)
	defer s.release()
	c := s.binding.bind(m.ctx, m.inFloat64)
	view := m.scoresView(scores)

	out := destinationView("dst", dst, view.Rows, m.NumLabels())
	if matrix.Overlap(out, view, m.NumLabels(), m.inFloat64.width()) {
		panic("chain: dst overlaps scores")
	}
	return publicError(s.viterbi.MaxMarginals(out, c, view))
}

package lattice

import (
	"math"

	"github.com/trellis/trellis/internal/kernels"
)

// Viterbi is the scratch for finding best paths. The zero value is ready.
type Viterbi[F Float] struct {
	walker[F]
	delta []F
	pair  []F // two rows
}

// Size returns the number of elements that v holds on to.
func (v *Viterbi[F]) Size() int { return cap(v.delta) + 2*cap(v.step.scores) }

// Decode fills path, which has an element for each row of scores, with the
// best path, and returns its score. It keeps only the values on the way
// forward, and finds each argmax again on the way back.
func (v *Viterbi[F]) Decode(path []int, c Chain[F], scores Rows[F]) (float64, error) {
	s, n := c.Shape, scores.N
	if n == 0 {
		return 0, nil
	}
	v.Chain = c
	v.delta = kernels.Resize(v.delta, n*s.Stride())
	taken := 0.0
	// δ_t[j] = U_t[j] + max_i(δ_(t−1)[i] + A[i][j])
	for lo, chunk := 0, s.Chunk(); lo < n; lo += chunk {
		hi := min(n, lo+chunk)
		if err := v.load(v.delta, scores, lo, hi); err != nil {
			return 0, err
		}
		if single[F]() {
			taken += v.centre(v.delta, lo, hi)
		}
		forward := route{direction: kernels.Forward, lo: max(0, lo-1), hi: hi, moves: chunk}
		if err := v.walk(forward, func(st stretch[F]) { s.MaxPlus(st.of(v.delta), st.scores) }); err != nil {
			return 0, err
		}
		if single[F]() && hi%kernels.SinglePeriod == 0 {
			// δ grows along the sequence, and would soon drown the scores.
			taken += v.centre(v.delta, hi-1, hi)
		}
	}
	last := s.Row(v.delta, n-1)
	path[n-1] = kernels.Argmax(last)
	best := taken + float64(last[path[n-1]])
	if math.IsInf(best, -1) {
		return best, ErrInfeasible
	}
	const elementsPerCall = 1 << 15
	back := route{direction: kernels.Backward, hi: n, moves: max(1, elementsPerCall/(s.Stride()+8))}
	return best, v.walk(back, func(st stretch[F]) { s.Backtrace(path[st.lo:st.hi], st.of(v.delta), st.scoresInto) })
}

// centre takes each row's maximum out, and returns their sum. In float32 one row
// of masks such as −1e9 would otherwise drown all the rest.
func (v *Viterbi[F]) centre(rows []F, lo, hi int) (sum float64) {
	var tops [kernels.SinglePeriod]F
	v.Shape.Centre(v.Shape.Rows(rows, lo, hi), tops[:hi-lo])
	for _, top := range tops[:hi-lo] {
		sum += float64(top)
	}
	return sum
}

// Together returns how many sequences of the given length DecodeTogether takes.
func (c *Chain[F]) Together(length int) int {
	const elements = 1 << 11
	if c.Steps != nil || length == 0 || length >= kernels.SinglePeriod {
		return 0
	}
	return elements / (length * c.Shape.Stride())
}

// DecodeTogether is Decode for short sequences of one length, laid end to end.
// Alone, each would leave the CPU waiting on its backtrace. It reports false if
// any has a fault, which Decode will then name.
func (v *Viterbi[F]) DecodeTogether(paths []int, totals []float64, c Chain[F], scores Rows[F]) bool {
	s, length := c.Shape, scores.N/len(totals)
	v.Chain, v.delta = c, kernels.Resize(v.delta, scores.N*s.Stride())
	if pad(s, InScores, v.delta, scores, 0) != nil {
		return false
	}
	for k := range totals {
		delta := s.Rows(v.delta, k*length, (k+1)*length)
		addTo(delta, c.Start)
		addTo(s.Row(delta, length-1), c.End)
		if totals[k] = 0; single[F]() {
			totals[k] = v.centre(delta, 0, length)
		}
		s.MaxPlus(delta, c.Table.scores)
	}
	for k := range totals {
		end := (k+1)*length - 1
		paths[end] = kernels.Argmax(s.Row(v.delta, end))
		if totals[k] += float64(s.Row(v.delta, end)[paths[end]]); math.IsInf(totals[k], -1) {
			return false
		}
	}
	s.BacktraceEach(paths, v.delta, c.Table.scoresInto, length)
	return true
}

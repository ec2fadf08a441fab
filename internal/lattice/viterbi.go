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
		forward := route{direction: kernels.Forward, lo: max(0, lo-1), hi: hi, moves: chunk}
		if err := v.walk(forward, func(st stretch[F]) { s.MaxPlus(st.of(v.delta), st.scores) }); err != nil {
			return 0, err
		}
		if single[F]() && hi%kernels.SinglePeriod == 0 {
			// δ grows along the sequence, and would soon drown the scores.
			var top [1]F
			s.Centre(s.Rows(v.delta, hi-1, hi), top[:])
			taken += float64(top[0])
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

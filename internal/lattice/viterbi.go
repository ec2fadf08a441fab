package lattice

import "github.com/trellis/trellis/internal/kernels"

// Viterbi is the scratch for finding best paths. The zero value is ready.
type Viterbi[F Float] struct {
	walker[F]
	delta []F
}

// Size returns the number of elements that v holds on to.
func (v *Viterbi[F]) Size() int { return cap(v.delta) + 2*cap(v.step.scores) }

// Decode fills path, which has an element for each row of scores, with the
// best path, and returns its score. It keeps only the values on the way
// forward, and finds each argmax again on the way back.
func (v *Viterbi[F]) Decode(path []int, c Chain[F], scores Rows[F]) (F, error) {
	s, n := c.Shape, scores.N
	if n == 0 {
		return 0, nil
	}
	v.Chain = c
	v.delta = kernels.Resize(v.delta, n*s.Stride())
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
	}
	last := s.Row(v.delta, n-1)
	path[n-1] = kernels.Argmax(last)
	best := last[path[n-1]]
	if best == kernels.MinusInf[F]() {
		return best, ErrInfeasible
	}
	const elementsPerCall = 1 << 15
	back := route{direction: kernels.Backward, hi: n, moves: max(1, elementsPerCall/(s.Stride()+8))}
	return best, v.walk(back, func(st stretch[F]) { s.Backtrace(path[st.lo:st.hi], st.of(v.delta), st.scoresInto) })
}

package lattice

import "github.com/trellis/trellis/internal/kernels"

// scaledForward runs α on exponentiated scores, and reports whether the guard
// held: at each position, the scale s and the incoming share q of every live
// label are at least τ. Underflow then costs at most L·2⁻¹⁰²²/τ² of relative
// error a step. A label is live if a path of finite score reaches it, however
// small its α.
//
// Until β needs its rows, they hold u, which is −Inf for the labels not live.
func (p *Posterior[F]) scaledForward(scores Rows[F]) (passed bool, err error) {
	s, floor := p.Shape, LimitsOf[F]().floor
	u, scale, scratch := p.beta, p.alphaScale, p.scratch[:kernels.ScratchRows*s.Stride()]
	passed = true
	for lo, chunk := 0, s.Chunk(); lo < p.n && passed; lo += chunk {
		hi := min(p.n, lo+chunk)
		if err := p.load(u, scores, lo, hi); err != nil {
			return false, err
		}
		p.exponentiate(lo, hi)
		if lo == 0 && !p.firstAlpha() {
			return false, nil
		}
		r := route{direction: kernels.Forward, lo: max(0, lo-1), hi: hi, moves: chunk, exponentiated: true}
		err := p.walk(r, func(st stretch[F]) {
			for rest := st; passed; {
				rest.lo += s.Alpha(rest.of(p.alpha), rest.of(p.unary), rest.of(u), scale[rest.lo:rest.hi], st.factors, scratch, floor)
				if rest.lo == rest.hi-1 {
					break
				}
				passed = p.dropUnreachable(scores, rest.lo+1, st.Table)
			}
			for t := st.lo + 1; t < st.hi; t++ {
				p.shift[t] += st.shift
			}
		})
		if err != nil {
			return false, err
		}
	}
	if !passed {
		return false, nil
	}
	s.Log(scale, scale)
	for t, shift := range p.shift {
		scale[t] += shift
	}
	return true, p.setLogZ(0)
}

// exponentiate is E_t = exp(U_t − max U_t).
func (p *Posterior[F]) exponentiate(lo, hi int) {
	s := p.Shape
	u := s.Rows(p.beta, lo, hi)
	s.Centre(u, p.shift[lo:hi])
	s.Exp(s.Rows(p.unary, lo, hi), u)
}

// firstAlpha is the step with q = 1. It fails if every label is forbidden.
func (p *Posterior[F]) firstAlpha() bool {
	e := p.Shape.Rows(p.unary, 0, 1)
	p.alphaScale[0] = normalise(e)
	copy(p.alpha, e)
	return p.alphaScale[0] > 0
}

// dropUnreachable forbids the labels at t that no live label leads to, whose
// q is rightly 0. It reports whether it found any: if not, the guard has failed.
func (p *Posterior[F]) dropUnreachable(scores Rows[F], t int, table *Table[F]) bool {
	s, never := p.Shape, kernels.MinusInf[F]()
	before, row := s.Row(p.beta, t-1), s.Row(p.beta, t)
	live := func() (n int) {
		for _, x := range row {
			if x > never {
				n++
			}
		}
		return n
	}
	was := live()
	// A dropped label may have been the row's maximum, so start from the scores.
	if p.load(p.beta, scores, t, t+1) != nil {
		return false
	}
labels:
	for j := range row {
		for i, move := range s.Row(table.scoresInto, j) {
			if move > never && before[i] > never {
				continue labels
			}
		}
		row[j] = never
	}
	p.exponentiate(t, t+1)
	return live() < was
}

// scaledBackward is β_last = 1, β_(t−1) = M (e_t*β_t), and p = α*β.
func (p *Posterior[F]) scaledBackward() error {
	s := p.Shape
	last := func(x []F) []F { return s.Rows(x, p.n-1, p.n) }
	clear(last(p.beta))
	kernels.Fill(s.Row(p.beta, p.n-1), 1)
	copy(last(p.marginals), last(p.alpha))
	return p.walk(p.whole(kernels.Backward), func(st stretch[F]) {
		if st.hi < p.n {
			p.rebalance(st.hi - 1)
		}
		s.Beta(st.of(p.beta), st.of(p.unary), st.factorsInto, p.scratch[:kernels.ScratchRows*s.Stride()])
		s.Mul(st.from(p.marginals), st.from(p.alpha), st.from(p.beta))
	})
}

// rebalance restores α_t·β_t = 1, from which rounding drifts along a sequence.
func (p *Posterior[F]) rebalance(t int) {
	sum, beta := normalise(p.Shape.Row(p.marginals, t)), p.Shape.Row(p.beta, t)
	for i := range beta {
		beta[i] /= sum
	}
}

// scaledStars runs α* from a_0 = c_0*α_0, and β* from b_last = 0.
func (p *Posterior[F]) scaledStars() error {
	s := p.Shape
	s.Mul(s.Rows(p.alphaStar, 0, 1), s.Rows(p.weights, 0, 1), s.Rows(p.alpha, 0, 1))
	err := p.walk(p.whole(kernels.Forward), func(st stretch[F]) {
		s.AlphaStar(st.of(p.alphaStar), st.of(p.alpha), st.of(p.beta), st.of(p.unary), st.of(p.weights), st.factors)
	})
	if err != nil {
		return err
	}
	return p.walk(p.whole(kernels.Backward), func(st stretch[F]) {
		s.BetaStar(st.of(p.betaStar), st.of(p.carried), st.of(p.alpha), st.of(p.beta), st.of(p.unary), st.of(p.weights), st.factorsInto)
	})
}

// scaledPairs adds to part Σ α_(t−1)⊗v_t with v = e*β, or for the gradient
// Σ (a_(t−1)⊗v_t + α_(t−1)⊗u_t).
func (p *Posterior[F]) scaledPairs(st stretch[F], gradient bool) {
	s, v := p.Shape, p.temporary(0, st.to(p.beta))
	s.Mul(v, st.to(p.unary), st.to(p.beta))
	if gradient {
		s.Outer(p.part, st.from(p.alphaStar), v)
		v = st.to(p.carried)
	}
	s.Outer(p.part, st.from(p.alpha), v)
}

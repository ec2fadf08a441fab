package lattice

import (
	"math"

	"github.com/trellis/trellis/internal/kernels"
)

// InferInLogs is Infer in the log form, which needs no guard. β is α run
// backwards on the transposed table, so both are known where the other is tiny.
func (p *Posterior[F]) InferInLogs(c Chain[F], scores Rows[F]) error {
	p.reset(c, scores.N)
	p.logForm = true
	s := p.Shape
	err := p.eachChunk(func(lo, hi int) error {
		if err := p.load(p.unary, scores, lo, hi); err != nil {
			return err
		}
		s.Centre(s.Rows(p.unary, lo, hi), p.shift[lo:hi])
		return nil
	})
	if err != nil || p.n == 0 {
		return err
	}
	if err := p.logSweep(kernels.Forward, p.alpha, p.alphaScale); err != nil {
		return err
	}
	if err := p.logSweep(kernels.Backward, p.beta, p.betaScale); err != nil {
		return err
	}
	// The sweeps leave each row's maximum where it was found. Forwards, it is
	// the next row that lacks it.
	copy(p.alphaScale[1:], p.alphaScale)
	p.alphaScale[0], p.betaScale[0] = 0, 0
	for t, shift := range p.shift {
		p.alphaScale[t] += shift
		p.betaScale[t] += shift
	}
	rest, err := p.logMarginals()
	if err != nil {
		return err
	}
	return p.setLogZ(rest)
}

func (p *Posterior[F]) logSweep(d kernels.Direction, sums, top []F) error {
	s, first := p.Shape, 0
	if d == kernels.Backward {
		first = p.n - 1
	}
	clear(s.Rows(sums, first, first+1))
	return p.walk(p.whole(d), func(st stretch[F]) {
		s.LogSweep(d, st.of(sums), st.of(p.unary), top[st.lo:st.hi], st.towards(d), p.scratch[:s.Stride()])
	})
}

// logMarginals is p_t = softmax(log α_t + log β_t). It returns the last row's
// logsumexp.
func (p *Posterior[F]) logMarginals() (last float64, err error) {
	s := p.Shape
	err = p.eachChunk(func(lo, hi int) error {
		x, top := s.Rows(p.marginals, lo, hi), p.scratch[:hi-lo]
		s.Add(x, s.Rows(p.alpha, lo, hi), s.Rows(p.unary, lo, hi))
		s.Add(x, x, s.Rows(p.beta, lo, hi))
		s.Centre(x, top)
		s.Exp(x, x)
		var sum F
		for t := range top {
			sum = normalise(s.Row(x, t))
			if feasible := sum > 0; !feasible {
				return ErrInfeasible
			}
		}
		last = float64(top[len(top)-1]) + math.Log(float64(sum))
		return nil
	})
	return last, err
}

// sources returns the rows x that the sweep summed over, to the same bits.
func (p *Posterior[F]) sources(sums, u []F) []F {
	s, x := p.Shape, p.temporary(0, u)
	s.Add(x, sums, u)
	s.Centre(x, p.temporary(1, u)[:len(u)/s.Stride()])
	return x
}

func (p *Posterior[F]) logStars() error {
	s := p.Shape
	sweep := func(d kernels.Direction, star, sums []F) error {
		return p.walk(p.whole(d), func(st stretch[F]) {
			x := p.sources(st.of(sums), st.of(p.unary))
			s.LogStar(d, st.of(star), st.of(p.weights), x, st.of(sums), st.of(p.marginals), st.towards(d))
		})
	}
	clear(s.Rows(p.alphaStar, 0, 1))
	if err := sweep(kernels.Forward, p.alphaStar, p.alpha); err != nil {
		return err
	}
	return sweep(kernels.Backward, p.betaStar, p.beta)
}

// logPairs adds to sums Σ K_t[i][j] p_t[j], with K_t = P(y_(t−1) = i | y_t = j).
// For the gradient each term is multiplied by the expectation of Σ c given the
// pair, which is (α*/α)_(t−1)[i] + c_t[j] + (β*/β)_t[j].
func (p *Posterior[F]) logPairs(st stretch[F], gradient bool) {
	s, marginals := p.Shape, st.to(p.marginals)
	x := p.sources(st.from(p.alpha), st.from(p.unary))
	before, after := p.temporary(1, x), marginals
	if gradient {
		after = p.temporary(2, x)
		s.Add(before, st.from(p.alphaStar), st.from(p.weights))
		s.Add(after, st.to(p.betaStar), st.to(p.weights))
		s.Mul(after, after, marginals)
	} else {
		clear(before)
	}
	s.LogPairs(p.sums, x, before, st.to(p.alpha), marginals, after, st.scores)
}

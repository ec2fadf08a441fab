package lattice

import (
	"math"

	"github.com/trellis/trellis/internal/kernels"
)

// Posterior holds the distribution over the paths of one sequence. The zero
// value is ready, and its memory is reused.
type Posterior[F Float] struct {
	walker[F]
	n       int
	logForm bool
	logZ    float64

	// Padded rows, one for each position. Their meaning depends on the form:
	//
	//	           scaled                     log
	//	alpha      α, summing to 1            log α, without u_t
	//	beta       β, with α*β the marginals  log β
	//	unary      e                          u, the scores less each row's maximum
	//	alphaStar  a                          α*/α, without c_t
	//	betaStar   b                          β*/β
	//	carried    u of the β* recurrence     unused
	alpha, beta, unary, marginals         []F
	weights, alphaStar, betaStar, carried []F

	// What was taken out at each position, in logs: of the scores, and of α and
	// β as they reached and left it, the former included.
	shift, alphaScale, betaScale []F

	scratch    []F
	sums, part []F // tables
}

// Size returns the number of elements that p holds on to, roughly.
func (p *Posterior[F]) Size() int { return 4*cap(p.alpha) + 4*cap(p.weights) + 6*cap(p.sums) }

// Infer runs α and β, in the scaled form unless that could be wrong. The
// chain's table must be exponentiated, and stay as it is while p is in use.
func (p *Posterior[F]) Infer(c Chain[F], scores Rows[F]) error {
	p.reset(c, scores.N)
	if p.n == 0 {
		return nil
	}
	passed, err := p.scaledForward(scores)
	switch {
	case err != nil:
		return err
	case !passed:
		return p.InferInLogs(c, scores)
	}
	return p.scaledBackward()
}

func (p *Posterior[F]) reset(c Chain[F], n int) {
	p.Chain, p.n, p.logForm, p.logZ = c, n, false, 0
	p.resizeRows(&p.alpha, &p.beta, &p.unary, &p.marginals)
	p.shift = kernels.Resize(p.shift, n)
	p.alphaScale, p.betaScale = kernels.Resize(p.alphaScale, n), kernels.Resize(p.betaScale, n)
	p.scratch = kernels.Resize(p.scratch, kernels.ScratchRows*p.scratchRows()*c.Shape.Stride())
}

func (p *Posterior[F]) resizeRows(arrays ...*[]F) {
	for _, x := range arrays {
		*x = kernels.Resize(*x, p.n*p.Shape.Stride())
	}
}

func (p *Posterior[F]) scratchRows() int { return max(1, min(p.n, p.Shape.Chunk()+1)) }

// temporary returns the k-th of three scratch arrays, as long as like.
func (p *Posterior[F]) temporary(k int, like []F) []F {
	return p.scratch[k*p.scratchRows()*p.Shape.Stride():][:len(like)]
}

// whole returns the route over every move.
func (p *Posterior[F]) whole(d kernels.Direction) route {
	r := route{direction: d, hi: p.n, moves: p.Shape.Chunk(), exponentiated: !p.logForm}
	if p.logForm {
		const expCost = 8 // against a multiplication, at least
		r.moves = max(1, r.moves/expCost)
	}
	return r
}

// eachChunk visits all rows, a few at a time, until a visit fails or the context ends.
func (p *Posterior[F]) eachChunk(visit func(lo, hi int) error) error {
	for lo, chunk := 0, p.Shape.Chunk(); lo < p.n; lo += chunk {
		if err := p.interrupted(); err != nil {
			return err
		}
		if err := visit(lo, min(p.n, lo+chunk)); err != nil {
			return err
		}
	}
	return nil
}

// setLogZ sums the scales of α, and rest.
func (p *Posterior[F]) setLogZ(rest float64) error {
	total := compensated{sum: rest}
	for _, x := range p.alphaScale {
		total.add(float64(x))
	}
	if p.logZ = total.value(); !(p.logZ > math.Inf(-1)) {
		return ErrInfeasible
	}
	return nil
}

// A compensated sum keeps its rounding errors, by Knuth's two-sum, so that
// millions of terms lose nothing.
type compensated struct{ sum, lost float64 }

func (c *compensated) add(x float64) {
	sum := c.sum + x
	added := sum - c.sum
	c.lost += (c.sum - (sum - added)) + (x - added)
	c.sum = sum
}

func (c *compensated) value() float64 { return c.sum + c.lost }

// Len returns the number of positions.
func (p *Posterior[F]) Len() int { return p.n }

// LogForm reports whether the log form ran.
func (p *Posterior[F]) LogForm() bool { return p.logForm }

// LogZ returns the log partition.
func (p *Posterior[F]) LogZ() float64 { return p.logZ }

// Marginals returns P(y_t = i) in padded rows, until p's next use.
func (p *Posterior[F]) Marginals() Rows[F] { return Rows[F]{p.marginals, p.n, p.Shape.Stride()} }

// Decode fills path with each position's most probable label.
func (p *Posterior[F]) Decode(path []int) {
	for t := range path {
		path[t] = kernels.Argmax(p.Shape.Row(p.marginals, t))
	}
}

// PairMarginals returns the sum of P(y_t = i, y_(t+1) = j) over the moves
// between rows lo up to hi, until p's next use.
func (p *Posterior[F]) PairMarginals(lo, hi int) (Rows[F], error) { return p.sumPairs(lo, hi, false) }

// TransitionGradient is like PairMarginals, for the gradient that
// Differentiate prepared.
func (p *Posterior[F]) TransitionGradient(lo, hi int) (Rows[F], error) {
	return p.sumPairs(lo, hi, true)
}

func (p *Posterior[F]) sumPairs(lo, hi int, gradient bool) (Rows[F], error) {
	s := p.Shape
	size := s.Labels() * s.Stride()
	p.sums, p.part = kernels.Resize(p.sums, size), kernels.Resize(p.part, size)
	clear(p.sums)
	clear(p.part)
	r := p.whole(kernels.Forward)
	r.lo, r.hi = lo, hi
	err := p.walk(r, func(st stretch[F]) {
		if p.logForm {
			p.logPairs(st, gradient)
			return
		}
		p.scaledPairs(st, gradient)
		// M multiplies the sum over all the moves that share it.
		if p.Steps != nil || st.hi == hi {
			s.MulAdd(p.sums, p.part, st.factors)
			clear(p.part)
		}
	})
	return Rows[F]{p.sums, s.Labels(), s.Stride()}, err
}

// Differentiate runs α* and β* for the gradient of Σ weights[t][i]·P(y_t = i).
func (p *Posterior[F]) Differentiate(weights Rows[F]) error {
	s := p.Shape
	p.resizeRows(&p.weights, &p.alphaStar, &p.betaStar, &p.carried)
	// Centring, c_t −= p_t·c_t, makes the expectation of Σ c 0, so that its
	// covariance with a feature is a plain expectation.
	err := p.eachChunk(func(lo, hi int) error {
		c := s.Rows(p.weights, lo, hi)
		if err := pad(s, InWeights, c, weights, lo); err != nil {
			return err
		}
		s.CentreWeights(c, s.Rows(p.marginals, lo, hi))
		return nil
	})
	if err != nil || p.n == 0 {
		return err
	}
	clear(s.Rows(p.betaStar, p.n-1, p.n))
	if p.logForm {
		return p.logStars()
	}
	return p.scaledStars()
}

// ScoreGradient fills dst with the gradient that Differentiate prepared.
func (p *Posterior[F]) ScoreGradient(dst Rows[F]) error {
	s := p.Shape
	return p.eachChunk(func(lo, hi int) error {
		of := func(x []F) []F { return s.Rows(x, lo, hi) }
		d := p.temporary(0, of(p.alpha))
		if p.logForm { // dU = p*(α*/α + β*/β)
			s.Add(d, of(p.alphaStar), of(p.weights))
			s.Add(d, d, of(p.betaStar))
			s.Mul(d, d, of(p.marginals))
		} else { // dU = a*β + α*b
			s.Mul(d, of(p.alphaStar), of(p.beta))
			s.MulAdd(d, of(p.alpha), of(p.betaStar))
		}
		for t := lo; t < hi; t++ {
			copy(dst.Row(t, s.Labels()), s.Row(d, t-lo))
		}
		return nil
	})
}

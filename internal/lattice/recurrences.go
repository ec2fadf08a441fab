package lattice

import (
	"math"

	"github.com/trellis/trellis/internal/kernels"
)

// These methods give the recurrences one meaning, whichever form ran. Where α
// is 0 the scaled form knows nothing of the other three, so both forms give
// them as for a label that no path reaches.

func (p *Posterior[F]) reached(k int) bool {
	if p.logForm {
		return p.alpha[k]+p.unary[k] > kernels.MinusInf[F]()
	}
	return p.alpha[k] > 0
}

// readRow fills row t of dst with value(k), k being the cell's index in p's
// arrays, or with otherwise where α is 0.
func (p *Posterior[F]) readRow(dst Rows[F], t int, otherwise F, value func(k int) F) {
	row := dst.Row(t, p.Shape.Labels())
	for j := range row {
		row[j] = otherwise
		if k := t*p.Shape.Stride() + j; p.reached(k) {
			row[j] = value(k)
		}
	}
}

// LogAlpha fills dst with log α.
func (p *Posterior[F]) LogAlpha(dst Rows[F]) {
	var scale compensated
	for t := range p.n {
		scale.add(float64(p.alphaScale[t]))
		p.readRow(dst, t, kernels.MinusInf[F](), func(k int) F {
			if p.logForm {
				return p.alpha[k] + p.unary[k] + F(scale.value())
			}
			return F(math.Log(float64(p.alpha[k])) + scale.value())
		})
	}
}

// LogBeta fills dst with log β.
func (p *Posterior[F]) LogBeta(dst Rows[F]) {
	scales := p.alphaScale
	if p.logForm {
		scales = p.betaScale
	}
	var scale compensated
	for t := p.n - 1; t >= 0; t-- {
		p.readRow(dst, t, kernels.MinusInf[F](), func(k int) F {
			if p.logForm {
				return p.beta[k] + F(scale.value())
			}
			return F(math.Log(float64(p.beta[k])) + scale.value())
		})
		scale.add(float64(scales[t]))
	}
}

// AlphaStar fills dst with α*/α, after Differentiate.
func (p *Posterior[F]) AlphaStar(dst Rows[F]) {
	for t := range p.n {
		p.readRow(dst, t, 0, func(k int) F {
			if p.logForm {
				return p.alphaStar[k] + p.weights[k]
			}
			return p.alphaStar[k] / p.alpha[k]
		})
	}
}

// BetaStar fills dst with β*/β, after Differentiate. It is 0 where β is.
func (p *Posterior[F]) BetaStar(dst Rows[F]) {
	for t := range p.n {
		p.readRow(dst, t, 0, func(k int) F {
			switch {
			case p.logForm && p.beta[k] > kernels.MinusInf[F]():
				return p.betaStar[k]
			case !p.logForm && p.beta[k] > 0:
				return p.betaStar[k] / p.beta[k]
			}
			return 0
		})
	}
}

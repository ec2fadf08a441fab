package lattice

import "github.com/trellis/trellis/internal/kernels"

// Read backwards, the posterior is a Markov chain: the last label follows its
// marginals, and each other follows P(y_t = i | y_(t+1)). These methods use that.

// conditional returns the padded row of P(y_t = i | y_(t+1) = next), for a next
// of positive probability. It uses the first temporary.
func (p *Posterior[F]) conditional(t, next int, table *Table[F]) []F {
	s := p.Shape
	alpha := s.Rows(p.alpha, t, t+1)
	row := p.temporary(0, alpha)
	if p.logForm {
		row = p.sources(alpha, s.Rows(p.unary, t, t+1))
		s.Add(row, row, s.Rows(table.scoresInto, next, next+1))
		s.Centre(row, p.temporary(1, row)[:1])
		s.Exp(row, row)
	} else {
		s.Mul(row, alpha, s.Rows(table.factorsInto, next, next+1))
	}
	normalise(row)
	return row
}

// normalise divides x by its sum, unless that is 0, and returns the sum.
func normalise[F Float](x []F) (sum F) {
	for _, v := range x {
		sum += v
	}
	for k := 0; k < len(x) && sum > 0; k++ {
		x[k] /= sum
	}
	return sum
}

// eachMove visits the moves between rows lo up to hi, the last first.
func (p *Posterior[F]) eachMove(lo, hi int, visit func(t int, table *Table[F])) error {
	r := route{direction: kernels.Backward, lo: lo, hi: hi, moves: 1, exponentiated: !p.logForm}
	return p.walk(r, func(st stretch[F]) { visit(st.lo, st.Table) })
}

// Probability returns that of the given valid labels, from position start on.
func (p *Posterior[F]) Probability(start int, labels []int) (float64, error) {
	if len(labels) == 0 {
		return 1, nil
	}
	end := start + len(labels)
	product := float64(p.Shape.Row(p.marginals, end-1)[labels[len(labels)-1]])
	err := p.eachMove(start, end, func(t int, table *Table[F]) {
		product *= float64(p.conditional(t, labels[t+1-start], table)[labels[t-start]])
	})
	return product, err
}

// Sample fills path with a draw, given uniform numbers from 0 up to 1.
func (p *Posterior[F]) Sample(path []int, uniform func() float64) error {
	draw := func(probabilities []F) (label int) {
		left := uniform()
		for i, x := range probabilities {
			if x > 0 { // so that rounding never lands on a forbidden label
				if label, left = i, left-float64(x); left < 0 {
					break
				}
			}
		}
		return label
	}
	if p.n > 0 {
		path[p.n-1] = draw(p.Shape.Row(p.marginals, p.n-1))
	}
	return p.eachMove(0, p.n, func(t int, table *Table[F]) { path[t] = draw(p.conditional(t, path[t+1], table)) })
}

// Entropy returns that of the distribution over paths, in nats, as
// H(y_last) + Σ H(y_t | y_(t+1)). No term is negative, so nothing cancels.
func (p *Posterior[F]) Entropy() (float64, error) {
	if p.n == 0 {
		return 0, nil
	}
	s := p.Shape
	of := func(row []F) (h float64) {
		logs := p.temporary(1, row)
		s.Log(logs, row)
		for i, x := range row {
			if x > 0 {
				h -= float64(x * logs[i])
			}
		}
		return h
	}
	total := compensated{sum: of(s.Rows(p.marginals, p.n-1, p.n))}
	err := p.eachMove(0, p.n, func(t int, table *Table[F]) {
		for next, weight := range s.Row(p.marginals, t+1) {
			if weight > 0 {
				total.add(float64(weight) * of(p.conditional(t, next, table)))
			}
		}
	})
	return max(0, total.value()), err
}

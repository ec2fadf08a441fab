package trellis_test

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// These are the loops that a careful user would write: flat rows, contiguous
// inner loops, and tables and buffers made once. Each function returns the part
// to be timed.

func table(rows, columns int) [][]float64 {
	return rowsOf(mat.NewDense(rows, columns, nil))
}

func rowsOf(m *mat.Dense) [][]float64 {
	rows := make([][]float64, m.RawMatrix().Rows)
	for t := range rows {
		rows[t] = m.RawRowView(t)
	}
	return rows
}

func plainViterbi(transition, scores *mat.Dense) func() []int {
	n, labels := scores.Dims()
	into, u := rowsOf(mat.DenseCopyOf(transition.T())), rowsOf(scores)
	before, now := make([]float64, labels), make([]float64, labels)
	back, path := make([]int32, n*labels), make([]int, n)
	return func() []int {
		before, now := before, now
		copy(before, u[0])
		for t := 1; t < n; t++ {
			for j, column := range into {
				best, from := math.Inf(-1), 0
				for i, d := range before {
					if v := d + column[i]; v > best {
						best, from = v, i
					}
				}
				now[j], back[t*labels+j] = best+u[t][j], int32(from)
			}
			before, now = now, before
		}
		path[n-1] = floats.MaxIdx(before)
		for t := n - 1; t > 0; t-- {
			path[t-1] = int(back[t*labels+path[t]])
		}
		return path
	}
}

func dot(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// plainScaled is forward-backward with a scale for each position.
type plainScaled struct {
	from, into, u, alpha, beta, e [][]float64
	v                             []float64
	marginals                     *mat.Dense
}

func newPlainScaled(transition, scores *mat.Dense) *plainScaled {
	n, labels := scores.Dims()
	var m mat.Dense
	m.Apply(func(_, _ int, x float64) float64 { return math.Exp(x) }, transition)
	return &plainScaled{
		rowsOf(&m), rowsOf(mat.DenseCopyOf(m.T())), rowsOf(scores), table(n, labels), table(n, labels), table(n, labels),
		make([]float64, labels), mat.NewDense(n, labels, nil),
	}
}

func (p *plainScaled) run() (marginals *mat.Dense, logZ float64) {
	for t, u := range p.u {
		alpha, e, top, sum := p.alpha[t], p.e[t], floats.Max(u), 0.0
		for j := range u {
			e[j] = math.Exp(u[j] - top)
			alpha[j] = e[j]
			if t > 0 {
				alpha[j] *= dot(p.alpha[t-1], p.into[j])
			}
			sum += alpha[j]
		}
		inverse := 1 / sum
		for j := range u {
			alpha[j] *= inverse
			e[j] *= inverse
		}
		logZ += top + math.Log(sum)
	}
	for t := len(p.u) - 1; t >= 0; t-- {
		beta, out := p.beta[t], p.marginals.RawRowView(t)
		for i := range beta {
			beta[i] = 1
			if t < len(p.u)-1 {
				beta[i] = dot(p.from[i], p.v)
			}
		}
		for i, b := range beta {
			p.v[i], out[i] = p.e[t][i]*b, p.alpha[t][i]*b
		}
	}
	return p.marginals, logZ
}

func plainScaledMarginals(transition, scores *mat.Dense) func() (*mat.Dense, float64) {
	return newPlainScaled(transition, scores).run
}

func plainLogMarginals(transition, scores *mat.Dense) func() (*mat.Dense, float64) {
	n, labels := scores.Dims()
	from, into, u := rowsOf(transition), rowsOf(mat.DenseCopyOf(transition.T())), rowsOf(scores)
	alpha, beta, marginals := table(n, labels), table(n, labels), mat.NewDense(n, labels, nil)
	terms, next := make([]float64, labels), make([]float64, labels)
	return func() (*mat.Dense, float64) {
		copy(alpha[0], u[0])
		for t := 1; t < n; t++ {
			for j := range labels {
				alpha[t][j] = u[t][j] + floats.LogSumExp(floats.AddTo(terms, alpha[t-1], into[j]))
			}
		}
		for t := n - 2; t >= 0; t-- {
			floats.AddTo(next, beta[t+1], u[t+1])
			for i := range labels {
				beta[t][i] = floats.LogSumExp(floats.AddTo(terms, next, from[i]))
			}
		}
		logZ := floats.LogSumExp(alpha[n-1])
		for t := range n {
			for i := range labels {
				marginals.Set(t, i, math.Exp(alpha[t][i]+beta[t][i]-logZ))
			}
		}
		return marginals, logZ
	}
}

func plainGradient(transition, scores, weights *mat.Dense) func() (dScores, dTransition *mat.Dense) {
	n, labels := scores.Dims()
	p := newPlainScaled(transition, scores)
	marginals, _ := p.run()
	dScores, dTransition := mat.NewDense(n, labels, nil), mat.NewDense(labels, labels, nil)
	c, a, b, u := table(n, labels), table(n, labels), make([]float64, labels), make([]float64, labels)
	return func() (*mat.Dense, *mat.Dense) {
		for t := range n {
			w := weights.RawRowView(t)
			mean := dot(w, marginals.RawRowView(t))
			for j := range w {
				c[t][j] = w[j] - mean
				a[t][j] = c[t][j] * p.alpha[t][j]
				if t > 0 {
					a[t][j] += dot(a[t-1], p.into[j]) * p.e[t][j]
				}
			}
		}
		clear(b)
		dTransition.Zero()
		for t := n - 1; t >= 0; t-- {
			out := dScores.RawRowView(t)
			for j, beta := range p.beta[t] {
				out[j] = a[t][j]*beta + p.alpha[t][j]*b[j]
				p.v[j], u[j] = p.e[t][j]*beta, p.e[t][j]*(b[j]+c[t][j]*beta)
			}
			for i := 0; i < labels && t > 0; i++ {
				b[i] = dot(p.from[i], u)
				sums, star, alpha := dTransition.RawRowView(i), a[t-1][i], p.alpha[t-1][i]
				for j, v := range p.v {
					sums[j] += star*v + alpha*u[j]
				}
			}
		}
		for i, row := range p.from {
			floats.Mul(dTransition.RawRowView(i), row)
		}
		return dScores, dTransition
	}
}

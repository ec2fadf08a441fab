package hmm

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// diagonal is the [Estimator] of a Gaussian that has variances. With a mean μ and a variance v in each column, the log
// density of a row x is
//
//	Σ −½·log 2πv − ½·(x − μ)²/v
//
// over the columns that are not missing. This file computes that as it stands, for what the expansion leaves out.
type diagonal struct {
	// Each of these has a row for each state, and no padding.
	means, variances table
	constants        table // This has −½·log 2πv.
	precisions       table // This has 1/v.

	expansion *expansion
}

func newDiagonal(means, variances table) *diagonal {
	g := &diagonal{
		means:      means,
		variances:  variances,
		constants:  logOf(variances.dense()),
		precisions: newTable(means.Rows, means.Cols),
	}
	for k, variance := range variances.Data {
		g.constants.Data[k] = -(log2Pi + g.constants.Data[k]) / 2
		g.precisions.Data[k] = 1 / variance
	}

	squares := make([]pair, means.Cols)
	for d := range squares {
		squares[d] = pair{first: d, second: d}
	}
	g.expansion = newExpansion(means, squares)
	for i := range means.Rows {
		precision := func(p pair) float64 { return g.precisions.row(i)[p.first] }
		g.expansion.cover(i, floats.Sum(g.constants.row(i)), variances.row(i), precision)
	}
	return g
}

func (g *diagonal) Check([]float64) error { return nil }

func (g *diagonal) LogDensities(dst, x *mat.Dense) { g.logDensities(viewOf(dst), viewOf(x)) }

func (g *diagonal) logDensities(dst, x table) {
	g.expansion.logDensities(dst, x)
	for i := range g.means.Rows {
		g.expansion.eachLeftOut(i, x.Rows, func(t int) { dst.row(t)[i] = g.logDensity(i, x.row(t)) })
	}
}

// logDensity returns the log density of a row in a state.
func (g *diagonal) logDensity(state int, row []float64) float64 {
	means := g.means.row(state)
	constants := g.constants.row(state)
	precisions := g.precisions.row(state)
	sum := 0.0
	for d, value := range row {
		if !math.IsNaN(value) {
			deviation := value - means[d]
			sum += constants[d] - 0.5*precisions[d]*deviation*deviation
		}
	}
	return sum
}

func (g *diagonal) Sample(dst []float64, state int, rng *rand.Rand) {
	for d, mean := range g.means.row(state) {
		dst[d] = mean + math.Sqrt(g.variances.row(state)[d])*rng.NormFloat64()
	}
}

// diagonalSums are the sums of a diagonal, each laid out like its means. With w the weight of a value x in a state,
// they are Σ w, Σ w·(x − μ) and Σ w·(x − μ)². Taking them about the state's own mean keeps the digits of a small
// variance.
type diagonalSums struct {
	totals, deviations, squares table
}

func (g *diagonal) NumSums() int { return 3 * len(g.means.Data) }

func (g *diagonal) split(sums []float64) diagonalSums {
	size := len(g.means.Data)
	return diagonalSums{
		totals:     tableOver(sums, g.means.Rows, g.means.Cols),
		deviations: tableOver(sums[size:], g.means.Rows, g.means.Cols),
		squares:    tableOver(sums[2*size:], g.means.Rows, g.means.Cols),
	}
}

func (g *diagonal) AddSums(sums []float64, x, weights *mat.Dense) {
	s := g.split(sums)
	e := g.expansion
	e.sum(viewOf(x), viewOf(weights))
	for i := range g.means.Rows {
		e.eachLeftOut(i, viewOf(x).Rows, func(t int) { g.addRow(&s, i, x.RawRowView(t), weights.At(t, i)) })
		if !e.covers[i] {
			continue
		}
		for d := range g.means.Cols {
			s.totals.row(i)[d] += e.total(i)
			s.deviations.row(i)[d] += e.deviation(i, d)
			s.squares.row(i)[d] += e.product(i, d)
		}
	}
}

// addRow adds a row to the sums of a state, in which it has the weight w.
func (g *diagonal) addRow(s *diagonalSums, state int, row []float64, w float64) {
	if w < negligibleWeight {
		return
	}
	means := g.means.row(state)
	totals := s.totals.row(state)
	deviations := s.deviations.row(state)
	squares := s.squares.row(state)
	for d, value := range row {
		if !math.IsNaN(value) {
			deviation := value - means[d]
			totals[d] += w
			deviations[d] += w * deviation
			squares[d] += w * deviation * deviation
		}
	}
}

func (g *diagonal) Estimate(sums []float64, smoothing Smoothing) Emission {
	s := g.split(sums)
	means := copyOf(g.means.dense())
	variances := copyOf(g.variances.dense())
	for k, total := range s.totals.Data {
		if total < minWeight {
			continue
		}
		shift := s.deviations.Data[k] / total
		meanSquare := s.squares.Data[k] / total
		variance := meanSquare
		if !smoothing.aboutOldMeans {
			variance -= shift * shift
		}
		means.Data[k] += shift
		variances.Data[k] = max(variance, smoothing.minVariance(k%means.Cols, variances.Data[k], meanSquare))
	}
	return &Gaussian{Means: means.dense(), Variances: variances.dense()}
}

package hmm

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
)

// fullChunk is how many rows a full takes at once.
const fullChunk = 64

// full is the [Estimator] of a Gaussian that has covariances. This file has its densities, and fullsums.go its fitting.
//
// An expansion does the work unless there are many columns, or many states to a covariance. For the states that it does
// not cover, the rows are whitened. With Σ = L·Lᵀ, the row L⁻¹·x has the mean L⁻¹·μ and the variance 1 in each column.
// So the states that share a covariance whiten a row once, and then have the densities of a diagonal, divided by det L.
type full struct {
	means table
	// groups has an element for each covariance, which statesPerGroup states in a row share.
	groups         []covarianceGroup
	statesPerGroup int
	// shape is that of a row of the sequence.
	shape     kernels.Shape[float64]
	expansion *expansion

	// These are scratch.
	chunk          []float64 // It has up to fullChunk rows, without padding.
	padded         table     // It has as many padded rows.
	scatter        table
	deviations, zs []float64 // Each is one row.
}

// A covarianceGroup is a covariance, and what the states that share it need.
type covarianceGroup struct {
	factors factorCache
	// whole is the factor for a row that has no missing value.
	whole *factor
	// whitening is L⁻¹ transposed, in padded rows.
	whitening table
	// whitened has the states' distributions of a whitened row. It is nil if the expansion covers them all.
	whitened *diagonal
}

func newFull(means table, covariances []*mat.SymDense) (Evaluator, error) {
	if means.Rows%len(covariances) != 0 {
		return nil, invalid("covariances: there are %d for %d states", len(covariances), means.Rows)
	}
	g := &full{
		means:          means,
		groups:         make([]covarianceGroup, len(covariances)),
		statesPerGroup: means.Rows / len(covariances),
		shape:          kernels.NewShape[float64](means.Cols),
		chunk:          make([]float64, fullChunk*means.Cols),
		deviations:     make([]float64, means.Cols),
		zs:             make([]float64, means.Cols),
	}
	g.expansion = newExpansion(means, g.pairsToExpand())

	for k, covariance := range covariances {
		if covariance == nil || covariance.SymmetricDim() != means.Cols {
			return nil, invalid("covariance %d: it must be %d×%d", k, means.Cols, means.Cols)
		}
		ok := g.prepareGroup(k, covariance)
		if !ok {
			return nil, invalid("covariance %d: it must be finite and positive definite", k)
		}
	}
	return g, nil
}

// pairsToExpand returns every pair of columns if an expansion is the faster way, and otherwise none.
func (g *full) pairsToExpand() []pair {
	// An expansion's work on a row grows as the states times the columns squared, and whitening's only as the
	// covariances times the columns squared. But whitening has more work outside the kernels.
	const maxColumnsTimesSharing = 48
	if g.means.Cols*g.statesPerGroup > maxColumnsTimesSharing {
		return nil
	}
	var pairs []pair
	for second := range g.means.Cols {
		for first := range second + 1 {
			pairs = append(pairs, pair{first: first, second: second})
		}
	}
	return pairs
}

// prepareGroup sets g.groups[k], and reports whether the covariance is a valid one.
func (g *full) prepareGroup(k int, covariance *mat.SymDense) bool {
	columns := g.means.Cols
	group := &g.groups[k]
	group.factors.covariance = mat.NewSymDense(columns, nil)
	group.factors.covariance.CopySym(covariance)
	group.whole = newFactor(covariance, make([]float64, columns))
	variances := make([]float64, columns)
	for d := range variances {
		variances[d] = covariance.At(d, d)
	}
	if !group.whole.definite || slices.Max(variances) > mostVariance {
		return false
	}

	group.whitening.resize(columns, g.shape)
	clear(group.whitening.Data)
	for d := range columns {
		clear(g.deviations)
		g.deviations[d] = 1
		group.whole.whiten(group.whitening.row(d), g.deviations)
	}

	first := k * g.statesPerGroup
	if len(g.expansion.pairs) > 0 {
		// The precision is L⁻ᵀ·L⁻¹.
		precision := func(p pair) float64 {
			return floats.Dot(group.whitening.row(p.first), group.whitening.row(p.second))
		}
		for i := range g.statesPerGroup {
			g.expansion.cover(first+i, group.whole.logDensity(nil), variances, precision)
		}
	}
	if slices.Contains(g.expansion.covers[first:][:g.statesPerGroup], false) {
		group.whitened = group.whiten(g.means.rows(first, first+g.statesPerGroup))
	}
	return true
}

// whiten returns the distributions of a whitened row, for states that have the given means.
func (group *covarianceGroup) whiten(means table) *diagonal {
	whitened := newTable(means.Rows, means.Cols)
	for i := range means.Rows {
		group.whole.whiten(whitened.row(i), means.row(i))
	}
	ones := slices.Repeat([]float64{1}, len(whitened.Data))
	return newDiagonal(whitened, tableOver(ones, means.Rows, means.Cols))
}

func (g *full) Check([]float64) error { return nil }

func (g *full) LogDensities(dstMatrix, xMatrix *mat.Dense) {
	dst, x := viewOf(dstMatrix), viewOf(xMatrix)
	g.expansion.logDensities(dst, x)
	for k := range g.groups {
		group := &g.groups[k]
		first := k * g.statesPerGroup
		groupDst := dst.columns(first, first+g.statesPerGroup)
		for lo := 0; lo < x.Rows && group.whitened != nil; lo += fullChunk {
			hi := min(x.Rows, lo+fullChunk)
			g.byWhitening(group, groupDst.rows(lo, hi), x.rows(lo, hi))
		}

		for _, t := range g.expansion.incomplete {
			f := group.factors.of(x.row(t))
			for i := range g.statesPerGroup {
				floats.SubTo(g.deviations, x.row(t), g.means.row(first+i))
				groupDst.row(t)[i] = f.logDensity(f.whiten(g.zs, g.deviations))
			}
		}
	}
}

// byWhitening sets dst to the log densities of up to fullChunk rows in a group's states. Those of a row that has a
// missing value are meaningless.
func (g *full) byWhitening(group *covarianceGroup, dst, x table) {
	chunk := tableOver(g.chunk, x.Rows, x.Cols)
	copyTable(chunk, x)
	g.padded.resize(x.Rows, g.shape)
	clear(g.padded.Data)
	g.shape.AddProduct(g.padded.Data, chunk.Data, group.whitening.Data)

	group.whitened.logDensities(dst, g.padded)
	for t := range x.Rows {
		floats.AddConst(-group.whole.halfLogDet, dst.row(t))
	}
}

func (g *full) Sample(dst []float64, state int, rng *rand.Rand) {
	lower := g.groups[state/g.statesPerGroup].whole.lower
	for d, mean := range g.means.row(state) {
		g.zs[d] = rng.NormFloat64()
		dst[d] = mean + floats.Dot(lower.row(d)[:d+1], g.zs[:d+1])
	}
}

// isMissing reports whether every value of a row is missing.
func isMissing(row []float64) bool {
	return !slices.ContainsFunc(row, func(value float64) bool { return !math.IsNaN(value) })
}

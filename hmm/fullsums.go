package hmm

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// fullSums are the sums of a full. Let w be the weight of a row in a state, and δ its deviation from the state's mean.
// Where a value is missing, the sums take their expectations given the rest of the row.
type fullSums struct {
	// totals has Σ w for each state, and deviations has a row of Σ w·δ for each.
	totals     []float64
	deviations table
	// scatters has the square table Σ w·δ·δᵀ of each covariance, one below another. Only the upper triangles count.
	scatters table
}

func (g *full) NumSums() int {
	states, columns := g.means.Rows, g.means.Cols
	return states + states*columns + len(g.groups)*columns*columns
}

func (g *full) split(sums []float64) fullSums {
	states, columns := g.means.Rows, g.means.Cols
	return fullSums{
		totals:     sums[:states],
		deviations: tableOver(sums[states:], states, columns),
		scatters:   tableOver(sums[states+states*columns:], len(g.groups)*columns, columns),
	}
}

// scatter returns the table of the kth covariance.
func (s fullSums) scatter(k int) table {
	columns := s.scatters.Cols
	return s.scatters.rows(k*columns, (k+1)*columns)
}

func (g *full) AddSums(sums []float64, x, weights *mat.Dense) {
	s := g.split(sums)
	g.expansion.sum(viewOf(x), viewOf(weights))
	g.padded.resize(fullChunk, g.shape)
	clear(g.padded.Data)
	g.scatter.resize(g.means.Cols, g.shape)

	for k := range g.groups {
		clear(g.scatter.Data)
		for i := range g.statesPerGroup {
			state := k*g.statesPerGroup + i
			if g.expansion.covers[state] {
				g.addExpanded(s, state)
			}
			g.addLeftOut(s, state, viewOf(x), viewOf(weights))
		}
		for d := range g.scatter.Rows {
			floats.Add(s.scatters.row(k*g.means.Cols+d), g.scatter.row(d))
		}
	}
}

// addExpanded adds what the expansion has summed for a state to s, and its scatter to g.scatter.
func (g *full) addExpanded(s fullSums, state int) {
	e := g.expansion
	s.totals[state] += e.total(state)
	for d := range g.means.Cols {
		s.deviations.row(state)[d] += e.deviation(state, d)
	}
	for k, p := range e.pairs {
		g.scatter.row(p.first)[p.second] += e.product(state, k)
	}
}

// addLeftOut does the same for the rows that the expansion has left out.
func (g *full) addLeftOut(s fullSums, state int, x, weights table) {
	// The rows are gathered as δ in g.chunk and w·δ in g.padded, for a product of the two.
	deviations := tableOver(g.chunk, fullChunk, x.Cols)
	gathered := 0
	flush := func() {
		weighted := g.shape.Rows(g.padded.Data, 0, gathered)
		g.shape.AddTransposedProduct(g.scatter.Data, g.chunk[:gathered*x.Cols], weighted)
		gathered = 0
	}

	mean := g.means.row(state)
	sum := s.deviations.row(state)
	g.expansion.eachLeftOut(state, x.Rows, func(t int) {
		w := weights.row(t)[state]
		row := x.row(t)
		if w < negligibleWeight || isMissing(row) {
			return
		}

		deviation := deviations.row(gathered)
		for d, value := range row {
			deviation[d] = value - mean[d]
		}
		if floats.HasNaN(row) {
			f := g.groups[state/g.statesPerGroup].factors.of(row)
			f.complete(deviation, f.whiten(g.zs, deviation))
			f.addResidual(g.scatter, w)
		}

		weighted := g.padded.row(gathered)
		for d, value := range deviation {
			weighted[d] = w * value
			sum[d] += w * value
		}
		s.totals[state] += w
		gathered++
		if gathered == fullChunk {
			flush()
		}
	})
	flush()
}

func (g *full) Estimate(sums []float64, smoothing Smoothing) Emission {
	s := g.split(sums)
	means := copyOf(g.means.dense())
	for i, total := range s.totals {
		if total >= minWeight {
			floats.AddScaled(means.row(i), 1/total, s.deviations.row(i))
		}
	}

	covariances := make([]*mat.SymDense, len(g.groups))
	for k := range covariances {
		covariances[k] = g.estimateCovariance(s, k, smoothing)
	}
	return &Gaussian{Means: means.dense(), Covariances: covariances}
}

// estimateCovariance returns the kth covariance.
func (g *full) estimateCovariance(s fullSums, k int, smoothing Smoothing) *mat.SymDense {
	first := k * g.statesPerGroup
	totals := s.totals[first:][:g.statesPerGroup]
	groupTotal := floats.Sum(totals)
	old := g.groups[k].factors.covariance
	covariance := mat.NewSymDense(g.means.Cols, nil)
	if groupTotal < minWeight {
		covariance.CopySym(old)
		return covariance
	}

	covariance.ScaleSym(1/groupTotal, mat.NewSymDense(g.means.Cols, s.scatter(k).Data))
	minVariances := make([]float64, g.means.Cols)
	for d := range minVariances {
		minVariances[d] = smoothing.minVariance(d, old.At(d, d), covariance.At(d, d))
	}

	for i, total := range totals {
		if total >= minWeight && !smoothing.aboutOldMeans {
			// The scatter is about the old mean, which has moved by the mean deviation.
			deviations := mat.NewVecDense(g.means.Cols, s.deviations.row(first+i))
			covariance.SymRankOne(covariance, -1/total/groupTotal, deviations)
		}
	}
	applyFloor(covariance, minVariances)
	return covariance
}

// applyFloor gives a covariance at least the given variances, in every direction. In units of each column's least
// standard deviation, it raises every eigenvalue to 1. That is the most likely covariance within the limit.
func applyFloor(covariance *mat.SymDense, minVariances []float64) {
	// In any case, this share of each variance must be left in every direction, or rounding would take over.
	const minShare = 1e-10

	columns := covariance.SymmetricDim()
	units := make([]float64, columns)
	for d := range units {
		units[d] = math.Sqrt(max(minVariances[d], minShare*covariance.At(d, d)))
	}

	// excess is the covariance in those units, less the identity. It must have no negative eigenvalue.
	excess := mat.NewSymDense(columns, nil)
	for i := range columns {
		for j := range i + 1 {
			excess.SetSym(i, j, covariance.At(i, j)/units[i]/units[j])
		}
		excess.SetSym(i, i, excess.At(i, i)-1)
	}
	var eigen mat.EigenSym
	if newFactor(excess, units).definite || !eigen.Factorize(excess, true) {
		return
	}

	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for k, value := range eigen.Values(nil) {
		if value < 0 {
			direction := mat.Col(nil, k, &vectors)
			floats.Mul(direction, units)
			covariance.SymRankOne(covariance, -value, mat.NewVecDense(columns, direction))
		}
	}
}

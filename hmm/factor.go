package hmm

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A factor is the Cholesky factorisation of a covariance Σ, for rows in which certain columns are missing. The columns
// are put in a new order, with the observed ones, o, before the missing ones, m, and the factorisation stops there:
//
//	Σ_oo = L·Lᵀ      Σ_mo = B·Lᵀ      R = Σ_mm − B·Bᵀ
//
// For a row that deviates from the mean by δ, z = L⁻¹·δ_o is standard normal. Given z, δ_m has the mean B·z and the
// covariance R.
type factor struct {
	// order lists the columns, and observed says how many of the first are not missing.
	order    []int
	observed int
	// lower has L, with B below it and R beside B. Only its lower triangle is used.
	lower table
	// halfLogDet is ½·log det Σ_oo.
	halfLogDet float64
	// definite reports whether Σ_oo is clearly positive definite.
	definite bool
}

// newFactor factorises a covariance for the rows whose missing values are where those of pattern are.
func newFactor(covariance *mat.SymDense, pattern []float64) *factor {
	f := &factor{lower: newTable(len(pattern), len(pattern)), definite: true}
	var missing []int
	for d, value := range pattern {
		if math.IsNaN(value) {
			missing = append(missing, d)
		} else {
			f.order = append(f.order, d)
		}
	}
	f.observed = len(f.order)
	f.order = append(f.order, missing...)

	for i := range f.order {
		f.fillRow(i, covariance)
	}
	return f
}

// fillRow sets row i of f.lower, from the rows above it.
func (f *factor) fillRow(i int, covariance *mat.SymDense) {
	// Below this share of its variance, what the earlier columns leave of a column is rounding error.
	const minUnexplained = 1e-14

	row := f.lower.row(i)
	for j := 0; j <= i; j++ {
		above := f.lower.row(j)
		known := min(j, f.observed)
		entry := covariance.At(f.order[i], f.order[j])
		rest := entry - floats.Dot(row[:known], above[:known])

		switch {
		case j >= f.observed:
			row[j] = rest
		case j < i:
			row[j] = rest / above[j]
		default:
			least := max(minUnexplained*entry, leastVariance/2)
			f.definite = f.definite && rest >= least
			row[j] = math.Sqrt(max(rest, least))
			f.halfLogDet += math.Log(row[j])
		}
	}
}

// whiten returns z, in the memory of dst, given the deviation of each column.
func (f *factor) whiten(dst, deviations []float64) []float64 {
	z := dst[:f.observed]
	for i := range z {
		row := f.lower.row(i)
		z[i] = (deviations[f.order[i]] - floats.Dot(row[:i], z[:i])) / row[i]
	}
	return z
}

// logDensity returns the log density of the observed columns, given their z.
func (f *factor) logDensity(z []float64) float64 {
	return -(float64(f.observed)*log2Pi+floats.Dot(z, z))/2 - f.halfLogDet
}

// complete sets the deviation of each missing column to its mean given z.
func (f *factor) complete(deviations, z []float64) {
	for i := f.observed; i < len(f.order); i++ {
		deviations[f.order[i]] = floats.Dot(f.lower.row(i)[:f.observed], z)
	}
}

// addResidual adds weight·R to the missing columns' part of a square table.
func (f *factor) addResidual(dst table, weight float64) {
	for i := f.observed; i < len(f.order); i++ {
		for j := f.observed; j < len(f.order); j++ {
			dst.row(f.order[i])[f.order[j]] += weight * f.lower.row(max(i, j))[min(i, j)]
		}
	}
}

// A factorCache keeps a covariance's factor for each pattern of missing values that it has met.
type factorCache struct {
	covariance *mat.SymDense
	byPattern  map[string]*factor
	key        []byte // This is scratch.
}

// of returns the factor for a row.
func (c *factorCache) of(row []float64) *factor {
	const maxCells = 1 << 17

	c.key = c.key[:0]
	for _, value := range row {
		if math.IsNaN(value) {
			c.key = append(c.key, 'm')
		} else {
			c.key = append(c.key, 'o')
		}
	}
	if f, found := c.byPattern[string(c.key)]; found {
		return f
	}

	if c.byPattern == nil || len(c.byPattern) > maxCells/len(row)/len(row) {
		c.byPattern = map[string]*factor{}
	}
	f := newFactor(c.covariance, row)
	c.byPattern[string(c.key)] = f
	return f
}

package hmm

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
)

// maxCancelling limits the parts of an expansion that cancel. It keeps the error of a log density to about 1e-10.
const maxCancelling = 1e6

// An expansion computes the densities and the sums of Gaussians as products of matrices, which the kernels run. Let P
// be a state's precision, the inverse of its covariance. Let c be a centre that all the states share. With y = x − c
// and m = μ − c,
//
//	−½·(x − μ)ᵀ·P·(x − μ)  =  −½·mᵀ·P·m  +  yᵀ·P·m  −  ½·yᵀ·P·y
//
// So the log densities are a row's terms times a table of coefficients. The terms are 1, then y for each column, and
// then a product of two of those for each pair of columns. The sums are the same terms times the weights.
//
// Two things are left to the caller: a row that has a missing value, and a state that is so far from the centre that
// the three parts above would cancel. The expansion gives both 0.
type expansion struct {
	shape  kernels.Shape[float64] // This is the shape of a row of states.
	centre []float64
	pairs  []pair
	// offsets has m, with a row for each state.
	offsets table
	// coefficients has a padded row for each term, and a column for each state.
	coefficients table
	// covers reports, for each state, whether the expansion computes it.
	covers []bool

	// incomplete lists the rows of the last call that had a missing value.
	incomplete []int
	// termSums is laid out like coefficients, and has the result of the last call of sum.
	termSums table

	// These are scratch, for a chunk of rows.
	chunkRows int
	terms     []float64 // It has each term for all the rows, and then the next term.
	byState   table     // It has a padded row of log densities, or of weights, for each row.
}

// A pair is two columns, of which the first is not the later one.
type pair struct {
	first, second int
}

// newExpansion returns an expansion that covers no state yet. The precisions are 0 except for the given pairs.
func newExpansion(means table, pairs []pair) *expansion {
	const chunkTerms, minChunkRows = 4096, 32
	e := &expansion{
		shape:   kernels.NewShape[float64](means.Rows),
		centre:  make([]float64, means.Cols),
		pairs:   pairs,
		offsets: newTable(means.Rows, means.Cols),
		covers:  make([]bool, means.Rows),
	}
	e.chunkRows = min(e.shape.Chunk(), max(minChunkRows, chunkTerms/e.termCount()))
	e.coefficients.resize(e.termCount(), e.shape)
	clear(e.coefficients.Data)

	// With the median as the centre, one state that is far from the rest doesn't make them all far.
	column := make([]float64, means.Rows)
	for d := range e.centre {
		e.centre[d] = median(mat.Col(column, d, means.dense()))
	}
	for i := range means.Rows {
		floats.SubTo(e.offsets.row(i), means.row(i), e.centre)
	}
	return e
}

func (e *expansion) termCount() int { return 1 + len(e.centre) + len(e.pairs) }

// pairTerm returns the number of the term of the kth pair.
func (e *expansion) pairTerm(k int) int { return 1 + len(e.centre) + k }

// cover makes the expansion compute a state, if that is accurate. peak is the state's log density at its mean.
func (e *expansion) cover(state int, peak float64, variances []float64, precision func(p pair) float64) {
	m := e.offsets.row(state)
	// In the state's own rows, y is about this large.
	size := func(d int) float64 { return math.Abs(m[d]) + math.Sqrt(variances[d]) }

	coefficients := make([]float64, e.termCount())
	coefficients[0] = peak
	cancelling := 0.0
	for k, p := range e.pairs {
		factor := -precision(p)
		if p.first == p.second {
			factor /= 2 // Other pairs stand for two cells of P.
		}
		coefficients[0] += factor * m[p.first] * m[p.second]
		coefficients[1+p.first] -= factor * m[p.second]
		coefficients[1+p.second] -= factor * m[p.first]
		coefficients[e.pairTerm(k)] = factor
		cancelling += math.Abs(factor) * size(p.first) * size(p.second)
	}

	e.covers[state] = cancelling <= maxCancelling
	if e.covers[state] {
		for term, coefficient := range coefficients {
			e.coefficients.row(term)[state] = coefficient
		}
	}
}

// expand sets e.terms to those of the rows of x from lo up to hi, and returns them. It adds to e.incomplete.
func (e *expansion) expand(x *table, lo, hi int) []float64 {
	rows := hi - lo
	// A product is taken on whole vectors. What it writes past a term's end is replaced by the next term, or is spare.
	wide := e.shape.WithLabels(rows)
	e.terms = kernels.Resize(e.terms, (e.termCount()-1)*rows+wide.Stride())
	term := func(k int) []float64 { return e.terms[k*rows:][:wide.Stride()] }

	kernels.Fill(e.terms[:rows], 1)
	linear := e.terms[rows:][:len(e.centre)*rows]
	centreAndTranspose(linear, x.rows(lo, hi), e.centre)
	if math.IsNaN(floats.Sum(linear)) {
		e.dropIncomplete(x, lo, hi)
	}
	for k, p := range e.pairs {
		wide.Mul(term(e.pairTerm(k)), term(1+p.first), term(1+p.second))
	}
	return e.terms[:e.termCount()*rows]
}

// centreAndTranspose sets dst to the columns of x, one after another, each less its centre.
func centreAndTranspose(dst []float64, x table, centre []float64) {
	rows, stride := x.Rows, x.Stride
	for d, c := range centre {
		centreColumn(dst[d*rows:][:rows], x.Data[d:], stride, c)
	}
}

// centreColumn sets dst to the values of a column, which lie stride apart, less a centre. With a few states, this loop
// is a large part of fitting. It is faster if it takes four values a turn, and has the registers to itself.
//
//go:noinline
func centreColumn(dst, column []float64, stride int, centre float64) {
	at := 0
	for ; len(dst) >= 4; dst = dst[4:] {
		dst[0] = column[at] - centre
		dst[1] = column[at+stride] - centre
		dst[2] = column[at+2*stride] - centre
		dst[3] = column[at+3*stride] - centre
		at += 4 * stride
	}
	for t := range dst {
		dst[t] = column[at+t*stride] - centre
	}
}

// dropIncomplete lists the rows from lo up to hi that have a missing value, and sets their first terms to 0.
func (e *expansion) dropIncomplete(x *table, lo, hi int) {
	for t := lo; t < hi; t++ {
		if !floats.HasNaN(x.row(t)) {
			continue
		}
		e.incomplete = append(e.incomplete, t)
		for term := range 1 + len(e.centre) {
			e.terms[term*(hi-lo)+t-lo] = 0
		}
	}
}

// logDensities sets dst to the log densities of the rows of x.
func (e *expansion) logDensities(dst, x table) {
	e.incomplete = e.incomplete[:0]
	for lo := 0; lo < x.Rows; lo += e.chunkRows {
		hi := min(x.Rows, lo+e.chunkRows)
		e.byState.resize(hi-lo, e.shape)
		clear(e.byState.Data)
		e.shape.AddTransposedProduct(e.byState.Data, e.expand(&x, lo, hi), e.coefficients.Data)
		copyTable(dst.rows(lo, hi), e.byState)
	}
}

// sum sets e.termSums to the sums of the terms of x, under each state's weights.
func (e *expansion) sum(x, weights table) {
	e.incomplete = e.incomplete[:0]
	e.termSums.resize(e.termCount(), e.shape)
	clear(e.termSums.Data)
	for lo := 0; lo < x.Rows; lo += e.chunkRows {
		hi := min(x.Rows, lo+e.chunkRows)
		e.byState.resize(hi-lo, e.shape)
		e.shape.Pad(e.byState.Data, weights.rows(lo, hi).Data, weights.Stride, 0, math.Inf(-1), math.Inf(1))
		e.shape.AddProduct(e.termSums.Data, e.expand(&x, lo, hi), e.byState.Data)
	}
}

// The next three methods read the result of sum for a state that is covered. With w the weights and δ = x − μ = y − m,
// they return Σ w, Σ w·δ in a column, and Σ w·δ·δ for the kth pair of columns.

func (e *expansion) total(state int) float64 { return e.termSums.row(0)[state] }

func (e *expansion) deviation(state, column int) float64 {
	return e.termSums.row(1 + column)[state] - e.offsets.row(state)[column]*e.total(state)
}

func (e *expansion) product(state, k int) float64 {
	p := e.pairs[k]
	m := e.offsets.row(state)
	withSecond := e.termSums.row(e.pairTerm(k))[state] - m[p.second]*e.termSums.row(1 + p.first)[state]
	return withSecond - m[p.first]*e.deviation(state, p.second)
}

// eachLeftOut calls visit for each row that the last call left out for a state. That call had so many rows.
func (e *expansion) eachLeftOut(state, rows int, visit func(t int)) {
	if e.covers[state] {
		for _, t := range e.incomplete {
			visit(t)
		}
		return
	}
	for t := range rows {
		visit(t)
	}
}

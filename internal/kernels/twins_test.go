package kernels

import (
	"math"
	"slices"
	"testing"
)

// The tolerances of a kernel that adds in another order than its twin, or fuses.
const (
	float64Rounding = 1e-11
	float32Rounding = 2e-5
)

func TestKernelsEqualTheirTwins(t *testing.T) {
	runTwinTests(t, slices.Concat(eitherTypeTests[float64](float64Rounding), float64Tests, messageTests))
}

func TestFloat32KernelsEqualTheirTwins(t *testing.T) {
	runTwinTests(t, slices.Concat(eitherTypeTests[float32](float32Rounding), float32Tests))
}

// eitherTypeTests returns the tests that are written once for both element types.
// The test of a new kernel belongs here.
func eitherTypeTests[F Float](rounding float64) []twinTest[F] {
	return []twinTest[F]{
		{name: "Centre", hasAsm: hasCentreAsm[F], tolerance: exact, call: callCentre[F]},
		{name: "CentreWeights", hasAsm: hasCentreWeightsAsm[F], tolerance: rounding, call: callCentreWeights[F]},
		{name: "Add", hasAsm: hasAddAsm[F], tolerance: exact, call: callElementwise(Shape[F].Add)},
		{name: "Mul", hasAsm: hasMulAsm[F], tolerance: exact, call: callElementwise(Shape[F].Mul)},
		{name: "MulAdd", hasAsm: hasMulAddAsm[F], tolerance: rounding, call: callElementwise(Shape[F].MulAdd)},
		{name: "MaxPlus", hasAsm: hasMaxPlusAsm[F], tolerance: exact, call: callMaxPlus[F]},
		{name: "Beta", hasAsm: hasBetaAsm[F], tolerance: rounding, call: callBeta[F]},
		{name: "AlphaStar", hasAsm: hasAlphaStarAsm[F], tolerance: rounding, call: callAlphaStar[F]},
		{name: "BetaStar", hasAsm: hasBetaStarAsm[F], tolerance: rounding, call: callBetaStar[F]},
		{name: "Outer", hasAsm: hasMatMulAsm[F], tolerance: rounding, call: callOuter[F]},
		{name: "AddProduct", hasAsm: hasMatMulAsm[F], tolerance: rounding, call: callAddProduct[F]},
		{name: "AddTransposedProduct", hasAsm: hasMatMulAsm[F], tolerance: rounding, call: callAddTransposed[F]},
		{name: "Gather", hasAsm: hasGatherAsm[F], tolerance: rounding, call: callGather[F]},
		{name: "GatherShrunk", hasAsm: hasGatherShrunkAsm[F], tolerance: rounding, call: callGatherShrunk[F]},
		{name: "GatherTerms", hasAsm: hasGatherAsm[F], tolerance: rounding, call: callGatherTerms[F]},
		{name: "GatherLayers", hasAsm: hasGatherLayersAsm[F], tolerance: rounding, call: callGatherLayers[F]},
		{name: "Prefetch", hasAsm: hasPrefetchAsm[F], tolerance: exact, call: callPrefetch[F]},
		{name: "Scatter", hasAsm: hasScatterAsm[F], tolerance: rounding, call: callScatter[F]},
		{name: "LogStar", hasAsm: hasLogStarAsm[F], tolerance: rounding, call: callLogStar[F]},
		{name: "LogPairs", hasAsm: hasLogPairsAsm[F], tolerance: rounding, call: callLogPairs[F]},
		{name: "AlphaRow", hasAsm: hasAlphaRowAsm[F], tolerance: rounding, call: callAlphaRow[F]},
		{name: "RemoveDrift", hasAsm: hasRemoveDriftAsm[F], tolerance: rounding, call: callRemoveDrift[F]},
		{name: "BestMoves", hasAsm: hasBestMovesAsm[F], tolerance: exact, call: callBestMoves[F]},
		{name: "Normalise", hasAsm: hasNormaliseAsm[F], tolerance: rounding, call: callNormalise[F]},
		{name: "Pick", hasAsm: hasPickAsm[F], tolerance: exact, call: callPick[F]},
		{name: "Offset", hasAsm: hasOffsetAsm[F], tolerance: exact, call: callOffset[F]},
		{name: "Dot", hasAsm: hasDotAsm[F], tolerance: rounding, call: callDot[F]},
		{name: "ZeroBelow", hasAsm: hasZeroBelowAsm[F], tolerance: exact, call: callZeroBelow[F]},
	}
}

// float64Tests and float32Tests hold the tests whose arguments differ with the type.
var (
	float64Tests = []twinTest[float64]{
		{name: "Pad", hasAsm: hasPadAsm[float64], tolerance: exact, call: callPad64},
		{name: "Exp", hasAsm: hasExpAsm[float64], tolerance: 1e-15, call: callExp64},
		{name: "Log", hasAsm: hasLogAsm[float64], tolerance: exact, call: callLog64},
		{name: "Backtrace", hasAsm: hasBacktraceAsm[float64], tolerance: exact, call: callBacktrace64},
		{name: "Alpha", hasAsm: hasAlphaAsm[float64], tolerance: float64Rounding, call: callAlpha64},
		{name: "LogSweep", hasAsm: hasLogSweepAsm[float64], tolerance: float64Rounding, call: callLogSweep64},
	}
	float32Tests = []twinTest[float32]{
		{name: "Pad", hasAsm: hasPadAsm[float32], tolerance: exact, call: callPad32},
		{name: "Exp", hasAsm: hasExpAsm[float32], tolerance: 3e-7, call: callExp32},
		{name: "Log", hasAsm: hasLogAsm[float32], tolerance: 2e-7, call: callLog32},
		{name: "Backtrace", hasAsm: hasBacktraceAsm[float32], tolerance: exact, call: callBacktrace32},
		{name: "Alpha", hasAsm: hasAlphaAsm[float32], tolerance: float32Rounding, call: callAlpha32},
		{name: "LogSweep", hasAsm: hasLogSweepAsm[float32], tolerance: float32Rounding, call: callLogSweep32},
	}
)

// Pad is called with this fill and this upper limit.
const (
	padFill = -7
	padHi   = 10
)

func callPad64(c *trial[float64]) {
	srcStride := c.shape.labels + c.rng.IntN(3)
	src := c.buffer((c.n-1)*srcStride+c.shape.labels, c.score)
	// The suspect value may land between two rows, where it doesn't count.
	suspect := c.oneOf(0, math.NaN(), math.Inf(1), padHi+1)
	src[c.rng.IntN(len(src))] = suspect
	lo := c.oneOf(minusInf, -10)

	dst := c.scratch(c.n)
	if c.shape.Pad(dst, src, srcStride, padFill, lo, padHi) {
		c.keep(dst...)
	}
}

func callPad32(c *trial[float32]) {
	src := c.flat(c.n*c.shape.labels, c.score)
	suspect := &src[c.rng.IntN(len(src))]
	*suspect = float32(c.oneOf(0, math.NaN(), padHi+1))

	dst := c.scratch(c.n)
	if c.shape.Pad(dst, src, c.shape.labels, padFill, MinusInf[float32](), padHi) {
		c.keep(dst...)
	}
	*suspect = 0 // A NaN would fail the comparison of src.
}

func callCentre[F Float](c *trial[F]) {
	x := c.scores(c.n)
	top := c.flat(c.n, math.NaN)
	c.shape.Centre(x, top)
}

func callOffset[F Float](c *trial[F]) {
	c.shape.Offset(c.signed(c.n), F(c.rng.Float64()))
}

func callDot[F Float](c *trial[F]) {
	c.keep(c.shape.Dot(c.shares(c.n), c.shares(c.n)))
}

func callZeroBelow[F Float](c *trial[F]) {
	c.shape.ZeroBelow(c.signed(c.n), c.scores(c.n), 1)
}

func callCentreWeights[F Float](c *trial[F]) {
	weights := c.signed(c.n)
	p := c.shares(c.n)
	c.shape.CentreWeights(weights, p)
}

func callElementwise[F Float](kernel func(s Shape[F], dst, x, y []F)) func(*trial[F]) {
	return func(c *trial[F]) {
		dst := c.signed(c.n)
		x := c.signed(c.n)
		y := c.signed(c.n)
		kernel(c.shape, dst, x, y)
	}
}

func callExp64(c *trial[float64]) {
	dst := c.flat(c.shape.labels, math.NaN)
	src := c.flat(c.shape.labels, c.score)
	c.shape.Exp(dst, src)
}

func callExp32(c *trial[float32]) {
	const largestArgument = 88
	x := c.flat(c.shape.labels, func() float64 { return min(largestArgument, c.score()*40) })
	c.shape.Exp(x, x)
}

// callLog64 takes the logarithms of 0, of denormals, and of small, middling and large numbers.
func callLog64(c *trial[float64]) {
	dst := c.flat(c.shape.labels, math.NaN)
	src := c.flat(c.shape.labels, func() float64 {
		fraction := c.rng.Float64()
		small := -float64(c.rng.IntN(1000))
		exponent := c.oneOf(-1080, -1030, small, 0, 1, 900)
		return math.Ldexp(fraction, int(exponent))
	})
	c.shape.Log(dst, src)
}

// callLog32 covers the same kinds of number as callLog64.
func callLog32(c *trial[float32]) {
	x := c.flat(c.shape.labels, func() float64 {
		fraction := c.rng.Float64()
		exponent := c.oneOf(-160, -135, -20, 0, 1, 100)
		return math.Ldexp(fraction, int(exponent))
	})
	c.shape.Log(x, x)
}

func callMaxPlus[F Float](c *trial[F]) {
	delta := c.scores(c.n)
	table := c.scores(c.shape.labels)
	c.shape.MaxPlus(delta, table)
}

func callBacktrace64(c *trial[float64]) {
	n := c.n * c.n
	path := c.path(n)
	path[n-1] = c.rng.IntN(c.shape.labels)

	// The more a path gains by staying at its label, the later a wrong guess is mended.
	into := c.scores(c.shape.labels)
	stay := float64(c.rng.IntN(6))
	for j := range c.shape.labels {
		c.shape.Row(into, j)[j] = stay
	}

	if c.rng.IntN(3) == 0 {
		c.shape.BacktraceEach(path, c.scores(n), into, c.n)
	} else {
		c.shape.Backtrace(path, c.scores(n), into)
	}
	c.keepPath(path)
}

func callBacktrace32(c *trial[float32]) {
	path := c.path(c.n * c.n)
	delta := c.scores(len(path))
	into := c.scores(c.shape.labels)
	c.shape.Backtrace(path, delta, into)
	c.keepPath(path)
}

// sometimesClearRow clears a row of e in a quarter of the trials, which stops Alpha there.
func sometimesClearRow[F Float](c *trial[F], e []F) {
	if t := c.rng.IntN(4 * c.n); t < c.n {
		clear(c.shape.Row(e, t))
	}
}

func callAlpha64(c *trial[float64]) {
	s := c.shape
	alpha := c.shares(c.n)
	e := c.shares(c.n)
	u := c.scores(c.n)
	scale := c.flat(c.n, c.rng.Float64)
	table := c.shares(s.labels)

	// In half of the trials no move leads to one label. That stops Alpha, except
	// in the first rows, where u forbids the label anyway.
	if unreachable := c.rng.IntN(2 * s.labels); unreachable < s.labels {
		for i := range s.labels {
			s.Row(table, i)[unreachable] = 0
		}
		for t := range c.rng.IntN(c.n + 1) {
			s.Row(u, t)[unreachable] = minusInf
		}
	}
	sometimesClearRow(c, e)

	const floor = 1e-130
	done := s.Alpha(alpha, e, u, scale, table, c.scratch(ScratchRows), floor)
	c.keep(float64(done))
}

func callAlpha32(c *trial[float32]) {
	e := c.shares(c.n)
	sometimesClearRow(c, e)
	alpha := c.shares(c.n)
	u := c.scores(c.n)
	scale := c.flat(c.n, c.score)
	table := c.shares(c.shape.labels)

	const floor = 1e-14
	done := c.shape.Alpha(alpha, e, u, scale, table, c.scratch(ScratchRows), floor)
	c.keep(float32(done))
}

func callBeta[F Float](c *trial[F]) {
	beta := c.signed(c.n)
	e := c.signed(c.n)
	into := c.shares(c.shape.labels)
	c.shape.Beta(beta, e, into, c.scratch(ScratchRows))
}

func callAlphaStar[F Float](c *trial[F]) {
	star := c.signed(c.n)
	alpha := c.shares(c.n)
	beta := c.signed(c.n)
	e := c.signed(c.n)
	weights := c.signed(c.n)
	table := c.shares(c.shape.labels)
	c.shape.AlphaStar(star, alpha, beta, e, weights, table)
}

func callBetaStar[F Float](c *trial[F]) {
	star := c.signed(c.n)
	u := c.signed(c.n)
	alpha := c.shares(c.n)
	beta := c.signed(c.n)
	e := c.signed(c.n)
	weights := c.signed(c.n)
	into := c.shares(c.shape.labels)
	c.shape.BetaStar(star, u, alpha, beta, e, weights, into)
}

func callOuter[F Float](c *trial[F]) {
	dst := c.signed(c.shape.labels)
	x := c.signed(c.n)
	y := c.signed(c.n)
	c.shape.Outer(dst, x, y)
}

// mostColumns bounds the columns of the matrix x in a product.
const mostColumns = 40

func callAddProduct[F Float](c *trial[F]) {
	dst := c.signed(c.n)
	columns := 1 + c.rng.IntN(mostColumns)
	x := c.flat(c.n*columns, c.rng.NormFloat64)
	table := c.signed(columns)
	c.shape.AddProduct(dst, x, table)
}

func callAddTransposed[F Float](c *trial[F]) {
	columns := 1 + c.rng.IntN(mostColumns)
	dst := c.signed(columns)
	x := c.flat(c.n*columns, c.rng.NormFloat64)
	y := c.signed(c.n)
	c.shape.AddTransposedProduct(dst, x, y)
}

// Gather and Scatter get a table of listColumns rows, and skip the lists before firstList.
const (
	listColumns = 5
	firstList   = 2
)

func callGather[F Float](c *trial[F]) {
	dst := c.signed(c.n)
	table := c.signed(listColumns)
	lists := c.lists(firstList+c.n, listColumns)
	c.shape.Gather(dst, table, lists, firstList)
}

func callGatherShrunk[F Float](c *trial[F]) {
	dst := c.signed(c.n)
	table := c.signed(listColumns)
	rates := c.shares(listColumns)
	lists := c.lists(firstList+c.n, listColumns)
	c.shape.GatherShrunk(dst, table, rates, F(c.oneOf(0, 0.5)), lists, firstList)
}

func callGatherTerms[F Float](c *trial[F]) {
	dst := c.signed(c.n)
	table := c.signed(listColumns)
	lists := c.lists(firstList+c.n, listColumns)
	terms := make([]Term[F], lists.Entries())
	for k := range terms {
		row, factor := lists.At(k)
		terms[k] = Term[F]{Row: uint32(row), Factor: factor}
	}
	c.shape.GatherTerms(dst, table, terms, lists.ends[firstList:])
}

func callGatherLayers[F Float](c *trial[F]) {
	dst := c.signed(c.n)
	table := c.signed(listColumns)
	terms, free := guarded[Term[F]](c.n*(1+c.rng.IntN(5)), c.edge)
	defer free()
	for k := range terms {
		terms[k] = Term[F]{Row: c.rng.Uint32N(listColumns), Factor: F(c.rng.NormFloat64())}
	}
	c.shape.GatherLayers(dst, table, terms)
}

// callPrefetch asks for rows that the table has, and for those on the unreadable page after it.
// That must neither fault nor change the table.
func callPrefetch[F Float](c *trial[F]) {
	table := c.signed(listColumns)
	rows, free := guarded[uint32](c.n, c.edge)
	defer free()
	for k := range rows {
		rows[k] = c.rng.Uint32N(2 * listColumns)
	}
	PrefetchRows(table, c.shape.stride, rows)
}

func callScatter[F Float](c *trial[F]) {
	table := c.signed(listColumns)
	src := c.signed(c.n)
	lists := c.lists(firstList+c.n, listColumns)
	c.shape.Scatter(table, src, lists, firstList)
}

func callLogSweep64(c *trial[float64]) {
	sums := c.scores(c.n)
	top := c.flat(c.n, c.score)
	d := c.direction()
	u := c.scores(c.n)
	table := c.scores(c.shape.labels)
	c.shape.LogSweep(d, sums, u, top, table, c.scratch(1))
}

func callLogSweep32(c *trial[float32]) {
	d := c.direction()
	sums := c.scores(c.n)
	u := c.scores(c.n)
	top := c.flat(c.n, c.score)
	table := c.scores(c.shape.labels)
	c.shape.LogSweep(d, sums, u, top, table, c.scratch(1))
}

func callLogStar[F Float](c *trial[F]) {
	const largeSum = 8 // It keeps the probabilities small, so that r does not grow.
	r := c.signed(c.n)
	sums := c.rows(c.n, minusInf, func() float64 { return largeSum })
	d := c.direction()
	weights := c.signed(c.n)
	x := c.scores(c.n)
	p := c.shares(c.n)
	table := c.scores(c.shape.labels)
	c.shape.LogStar(d, r, weights, x, sums, p, table)
}

func callLogPairs[F Float](c *trial[F]) {
	dst := c.signed(c.shape.labels)
	sums := c.rows(c.n, minusInf, c.rng.Float64)
	x := c.scores(c.n)
	y := c.signed(c.n)
	w := c.signed(c.n)
	z := c.signed(c.n)
	table := c.scores(c.shape.labels)
	c.shape.LogPairs(dst, x, y, sums, w, z, table)
}

func callAlphaRow[F Float](c *trial[F]) {
	alpha, q, e, u := c.shares(1), c.shares(1), c.shares(1), c.scores(1)
	q[c.rng.IntN(c.shape.labels)] *= F(c.oneOf(0, 1))
	c.keep(c.shape.AlphaRow(alpha, q, e, u, 1e-14))
}

func callRemoveDrift[F Float](c *trial[F]) {
	c.shape.RemoveDrift(c.signed(1), c.shares(1), c.shares(1))
}

func callBestMoves[F Float](c *trial[F]) {
	const highest = 10
	labels := c.shape.labels
	table := c.buffer((c.n-1)*labels+c.shape.stride, c.score)[:c.n*labels]
	table[c.rng.IntN(len(table))] = F(c.oneOf(0, 0, math.NaN(), highest+1))

	best, from := c.scratch(1), c.scratch(1)
	if c.shape.BestMoves(best, from, c.flat(c.n, c.score), table, labels, highest) {
		c.keep(best[:labels]...)
		c.keep(from[:labels]...)
	}
}

func callNormalise[F Float](c *trial[F]) {
	c.shape.Normalise(c.shares(c.n), c.flat(c.n, math.NaN))
}

func callPick[F Float](c *trial[F]) {
	const highest = 10
	columns := make([]int, c.shape.labels)
	for j := range columns {
		columns[j] = c.rng.IntN(c.n)
		if j > 0 && c.rng.IntN(c.n) > 0 {
			columns[j] = columns[j-1]
		}
	}
	src := c.buffer(c.n, c.score)
	src[c.rng.IntN(c.n)] = F(c.oneOf(0, 0, math.NaN(), highest+1))

	dst := c.scratch(1)
	if c.shape.NewPicks(columns, c.n).Read(dst, src, highest) {
		c.keep(dst...)
	}
}

package hmm

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
)

// A Mixture gives each state several components, such as Gaussians. To emit a row, a state picks one of its components
// at random, and that emits the row.
//
// As in hmmlearn, an iteration of [Fit] measures a Gaussian component's spread about the mean that it had before the
// iteration. That too raises the likelihood, and converges to the same estimates.
type Mixture struct {
	// Weights has a row for each state, with the probability of each of its components.
	Weights *mat.Dense
	// Components has the components as its states: first those of state 0, then those of state 1, and so on.
	Components Emission
}

// Dims implements [Emission].
func (m *Mixture) Dims() (states, columns int) {
	if m.Components != nil {
		_, columns = m.Components.Dims()
	}
	return viewOf(m.Weights).Rows, columns
}

// NumParameters implements [Emission].
func (m *Mixture) NumParameters() int {
	weights := viewOf(m.Weights)
	return weights.Rows*(weights.Cols-1) + m.Components.NumParameters()
}

// Prepare implements [Emission]. Its result is an [Estimator] if that of the components is.
func (m *Mixture) Prepare() (Evaluator, error) {
	weights := viewOf(m.Weights)
	if err := checkDistributions("mixture weights", m.Weights, weights.Rows, weights.Cols); err != nil {
		return nil, err
	}
	if m.Components == nil {
		return nil, invalid("mixture: it has no components")
	}
	components, err := m.Components.Prepare()
	if err != nil {
		return nil, err
	}
	count, _ := m.Components.Dims()
	if count != weights.Rows*weights.Cols {
		return nil, invalid("mixture: it has %d components for %d×%d weights", count, weights.Rows, weights.Cols)
	}

	evaluator := &mixtureEvaluator{
		weights:    copyOf(m.Weights),
		logWeights: logOf(m.Weights),
		components: components,
		shape:      kernels.NewShape[float64](count),
	}
	if estimator, ok := components.(Estimator); ok {
		return &mixtureEstimator{mixtureEvaluator: evaluator, estimator: estimator}, nil
	}
	return evaluator, nil
}

// mixtureChunk is how many rows a mixture takes at once.
const mixtureChunk = 256

// A mixtureEvaluator is the [Evaluator] of a Mixture.
type mixtureEvaluator struct {
	weights, logWeights table
	components          Evaluator
	shape               kernels.Shape[float64]

	// These hold the result of weigh. Each row of a chunk has a row in shares for each state, with an element for each
	// of its components: the weight times the density, divided by the largest such product. peaks has the logarithm of
	// that largest product, and totals the sum of the shares.
	shares        table
	peaks, totals []float64

	rowsView, sharesView mat.Dense
}

func (m *mixtureEvaluator) Check(row []float64) error { return m.components.Check(row) }

// weigh sets m.shares, m.peaks and m.totals for a chunk of rows.
func (m *mixtureEvaluator) weigh(x table) {
	states := m.weights.Rows
	data := kernels.Resize(m.shares.Data, x.Rows*len(m.weights.Data))
	m.shares = tableOver(data, x.Rows*states, m.weights.Cols)
	m.peaks = kernels.Resize(m.peaks, m.shares.Rows)
	m.totals = kernels.Resize(m.totals, m.shares.Rows)
	m.components.LogDensities(m.sharesByRow(), x.in(&m.rowsView))

	for t := range x.Rows {
		for i := range states {
			m.peaks[t*states+i] = weighAndCentre(m.shares.row(t*states+i), m.logWeights.row(i))
		}
	}
	m.shape.Exp(data, data)
	for k := range m.totals {
		total := 0.0
		for _, share := range m.shares.row(k) {
			total += share
		}
		m.totals[k] = total
	}
}

// sharesByRow returns m.shares with a row for each row of the chunk, and a column for each component of each state.
func (m *mixtureEvaluator) sharesByRow() *mat.Dense {
	return tableOver(m.shares.Data, m.shares.Rows/m.weights.Rows, len(m.weights.Data)).in(&m.sharesView)
}

// weighAndCentre adds the log weights to the log densities, subtracts the largest sum from each, and returns that.
func weighAndCentre(logDensities, logWeights []float64) (peak float64) {
	peak = math.Inf(-1)
	for c, logWeight := range logWeights {
		logDensities[c] += logWeight
		peak = max(peak, logDensities[c])
	}
	if math.IsInf(peak, -1) {
		return peak
	}
	for c := range logDensities {
		logDensities[c] -= peak
	}
	return peak
}

func (m *mixtureEvaluator) LogDensities(dst, x *mat.Dense) {
	rows := viewOf(x).Rows
	for lo := 0; lo < rows; lo += mixtureChunk {
		hi := min(rows, lo+mixtureChunk)
		m.weigh(viewOf(x).rows(lo, hi))
		m.shape.Log(m.totals, m.totals)
		floats.Add(m.totals, m.peaks)
		copyTable(viewOf(dst).rows(lo, hi), tableOver(m.totals, hi-lo, m.weights.Rows))
	}
}

func (m *mixtureEvaluator) Sample(dst []float64, state int, rng *rand.Rand) {
	component := draw(m.weights.row(state), rng)
	m.components.Sample(dst, state*m.weights.Cols+component, rng)
}

// A mixtureEstimator is the [Estimator] of a Mixture. Its sums are the total weight of each component, and then the
// components' own sums.
type mixtureEstimator struct {
	*mixtureEvaluator
	estimator Estimator // This is the components.
}

func (m *mixtureEstimator) NumSums() int { return len(m.weights.Data) + m.estimator.NumSums() }

func (m *mixtureEstimator) split(sums []float64) (totals table, componentSums []float64) {
	return tableOver(sums, m.weights.Rows, m.weights.Cols), sums[len(m.weights.Data):]
}

func (m *mixtureEstimator) AddSums(sums []float64, x, weights *mat.Dense) {
	totals, componentSums := m.split(sums)
	rows := viewOf(x).Rows
	for lo := 0; lo < rows; lo += mixtureChunk {
		hi := min(rows, lo+mixtureChunk)
		chunk := viewOf(x).rows(lo, hi)
		m.weigh(chunk)
		m.shareOut(totals, viewOf(weights).rows(lo, hi))
		m.estimator.AddSums(componentSums, chunk.in(&m.rowsView), m.sharesByRow())
	}
}

// shareOut scales each state's shares so that they sum to the state's weight, and adds them to the totals.
func (m *mixtureEstimator) shareOut(totals, weights table) {
	for t := range weights.Rows {
		for i, w := range weights.row(t) {
			k := t*weights.Cols + i
			scale := w / max(1, m.totals[k]) // A total is at least 1, unless every share is 0.
			shares := m.shares.row(k)
			stateTotals := totals.row(i)
			for c := range shares {
				shares[c] *= scale
				stateTotals[c] += shares[c]
			}
		}
	}
}

func (m *mixtureEstimator) Estimate(sums []float64, smoothing Smoothing) Emission {
	totals, componentSums := m.split(sums)
	smoothing.aboutOldMeans = true
	return &Mixture{
		Weights:    estimateDistributions(totals, m.weights, smoothing.Pseudocount).dense(),
		Components: m.estimator.Estimate(componentSums, smoothing),
	}
}

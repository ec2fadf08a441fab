package hmm

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// leastRate is the least rate that fitting gives. At a rate of 0, a state could never again take a count above 0.
const leastRate = 1e-10

// A Poisson emits a row of counts, each from a Poisson distribution of its own.
type Poisson struct {
	// Rates has a row for each state, with the mean of each count.
	Rates *mat.Dense
}

// Dims implements [Emission].
func (p *Poisson) Dims() (states, columns int) {
	rates := viewOf(p.Rates)
	return rates.Rows, rates.Cols
}

// NumParameters implements [Emission].
func (p *Poisson) NumParameters() int {
	states, columns := p.Dims()
	return states * columns
}

// Prepare implements [Emission]. Its result is an [Estimator].
func (p *Poisson) Prepare() (Evaluator, error) {
	states, columns := p.Dims()
	if err := checkRange("rates", p.Rates, states, columns, 0, 2*maxValue); err != nil {
		return nil, err
	}
	return &poissonEstimator{rates: copyOf(p.Rates), logRates: logOf(p.Rates)}, nil
}

// A poissonEstimator is the [Estimator] of a Poisson. At a rate r, the log probability of a count n is
//
//	n·log r − r − log n!
type poissonEstimator struct {
	rates, logRates table
}

func (p *poissonEstimator) Check(row []float64) error {
	for column, count := range row {
		if !math.IsNaN(count) && !isCount(count) {
			return fmt.Errorf("column %d is %v, and a count must be a whole number from 0", column, count)
		}
	}
	return nil
}

func (p *poissonEstimator) LogDensities(dst, x *mat.Dense) {
	counts := viewOf(x)
	for t := range counts.Rows {
		row := dst.RawRowView(t)
		clear(row)
		for d, count := range counts.row(t) {
			if !math.IsNaN(count) {
				p.addLogProbabilities(row, d, count)
			}
		}
	}
}

// addLogProbabilities adds to dst each state's log probability of a count in column d.
func (p *poissonEstimator) addLogProbabilities(dst []float64, d int, count float64) {
	constant := logFactorial(count)
	for i := range dst {
		k := i*p.rates.Stride + d
		dst[i] -= p.rates.Data[k]
		if count > 0 { // At a rate of 0, the product for a count of 0 would be NaN.
			dst[i] += count*p.logRates.Data[k] - constant
		}
	}
}

// smallLogFactorials has log n! for the commonest counts.
var smallLogFactorials = func() (logs [256]float64) {
	for n := range logs {
		logs[n], _ = math.Lgamma(float64(n + 1))
	}
	return logs
}()

func logFactorial(n float64) float64 {
	if n < float64(len(smallLogFactorials)) {
		return smallLogFactorials[int(n)]
	}
	log, _ := math.Lgamma(n + 1)
	return log
}

func (p *poissonEstimator) Sample(dst []float64, state int, rng *rand.Rand) {
	for d, rate := range p.rates.row(state) {
		dst[d] = distuv.Poisson{Lambda: rate, Src: rng}.Rand()
	}
}

func (p *poissonEstimator) NumSums() int { return 2 * len(p.rates.Data) }

// split returns Σ w and Σ w·n, each laid out like the rates, where w is the weight of a count n in a state.
func (p *poissonEstimator) split(sums []float64) (totals, counts []float64) {
	return sums[:len(p.rates.Data)], sums[len(p.rates.Data):]
}

func (p *poissonEstimator) AddSums(sums []float64, x, weights *mat.Dense) {
	totals, counts := p.split(sums)
	for t := range viewOf(x).Rows {
		for d, count := range x.RawRowView(t) {
			if math.IsNaN(count) {
				continue
			}
			for i, w := range weights.RawRowView(t) {
				k := i*p.rates.Stride + d
				totals[k] += w
				counts[k] += w * count
			}
		}
	}
}

func (p *poissonEstimator) Estimate(sums []float64, _ Smoothing) Emission {
	totals, counts := p.split(sums)
	rates := copyOf(p.rates.dense())
	for k, total := range totals {
		if total >= minWeight {
			rates.Data[k] = max(leastRate, counts[k]/total)
		}
	}
	return &Poisson{Rates: rates.dense()}
}

package hmm

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// A Categorical emits one of some symbols, which are numbered from 0. A sequence has one column, of those numbers.
type Categorical struct {
	// Probabilities has a row for each state, with the probability of each symbol.
	Probabilities *mat.Dense
}

// Dims implements [Emission].
func (c *Categorical) Dims() (states, columns int) { return viewOf(c.Probabilities).Rows, 1 }

// NumParameters implements [Emission].
func (c *Categorical) NumParameters() int {
	p := viewOf(c.Probabilities)
	return p.Rows * (p.Cols - 1)
}

// Prepare implements [Emission]. Its result is an [Estimator].
func (c *Categorical) Prepare() (Evaluator, error) {
	p := viewOf(c.Probabilities)
	if err := checkDistributions("symbol probabilities", c.Probabilities, p.Rows, p.Cols); err != nil {
		return nil, err
	}
	return &categoricalEstimator{
		probabilities: copyOf(c.Probabilities),
		logBySymbol:   logOf(mat.DenseCopyOf(c.Probabilities.T())),
	}, nil
}

// A categoricalEstimator is the [Estimator] of a Categorical. Its sums are a row for each symbol, with that symbol's
// total weight in each state.
type categoricalEstimator struct {
	probabilities table
	// logBySymbol has a row for each symbol, with its log probability in each state.
	logBySymbol table
}

func (c *categoricalEstimator) Check(row []float64) error {
	symbol := row[0]
	symbols := c.probabilities.Cols
	if math.IsNaN(symbol) || isCount(symbol) && symbol < float64(symbols) {
		return nil
	}
	return fmt.Errorf("the symbol is %v, and must be a whole number from 0 to %d", symbol, symbols-1)
}

func (c *categoricalEstimator) LogDensities(dst, x *mat.Dense) {
	symbols := viewOf(x)
	for t := range symbols.Rows {
		symbol := symbols.row(t)[0]
		if math.IsNaN(symbol) {
			clear(dst.RawRowView(t))
		} else {
			copy(dst.RawRowView(t), c.logBySymbol.row(int(symbol)))
		}
	}
}

func (c *categoricalEstimator) Sample(dst []float64, state int, rng *rand.Rand) {
	dst[0] = float64(draw(c.probabilities.row(state), rng))
}

func (c *categoricalEstimator) NumSums() int { return len(c.logBySymbol.Data) }

func (c *categoricalEstimator) AddSums(sums []float64, x, weights *mat.Dense) {
	counts := tableOver(sums, c.logBySymbol.Rows, c.logBySymbol.Cols)
	symbols := viewOf(x)
	for t := range symbols.Rows {
		symbol := symbols.row(t)[0]
		if math.IsNaN(symbol) {
			continue
		}
		row := counts.row(int(symbol))
		for i, w := range weights.RawRowView(t) {
			row[i] += w
		}
	}
}

func (c *categoricalEstimator) Estimate(sums []float64, smoothing Smoothing) Emission {
	bySymbol := mat.NewDense(c.logBySymbol.Rows, c.logBySymbol.Cols, sums)
	byState := viewOf(mat.DenseCopyOf(bySymbol.T()))
	return &Categorical{Probabilities: estimateDistributions(byState, c.probabilities, smoothing.Pseudocount).dense()}
}

// isCount reports whether x is a whole number that is not negative.
func isCount(x float64) bool { return x >= 0 && x == math.Floor(x) }

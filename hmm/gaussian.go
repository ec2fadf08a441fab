package hmm

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// These limit a variance, so that no log density overflows.
const (
	leastVariance = 1e-80
	mostVariance  = 100 * maxValue * maxValue
)

var log2Pi = math.Log(2 * math.Pi)

// A Gaussian emits a row of real numbers from a normal distribution. It has either Variances or Covariances.
type Gaussian struct {
	// Means has a row for each state.
	Means *mat.Dense
	// Variances is laid out like Means. With it, the columns are independent in each state: the covariance is diagonal.
	Variances *mat.Dense
	// Covariances has a full matrix for each state, or else one that is tied: all the states share it. In general its
	// length divides the number of states, and each matrix is shared by an equal run of them. So the components of a
	// [Mixture] can share one within each state.
	Covariances []*mat.SymDense
}

// Dims implements [Emission].
func (g *Gaussian) Dims() (states, columns int) {
	means := viewOf(g.Means)
	return means.Rows, means.Cols
}

// NumParameters implements [Emission].
func (g *Gaussian) NumParameters() int {
	states, columns := g.Dims()
	if g.Variances != nil {
		return 2 * states * columns
	}
	return states*columns + len(g.Covariances)*columns*(columns+1)/2
}

// Prepare implements [Emission]. Its result is an [Estimator].
func (g *Gaussian) Prepare() (Evaluator, error) {
	states, columns := g.Dims()
	// Rounding may take an estimate just past the limit on the values that it came from.
	if err := checkRange("means", g.Means, states, columns, -2*maxValue, 2*maxValue); err != nil {
		return nil, err
	}
	if (g.Variances == nil) == (len(g.Covariances) == 0) {
		return nil, invalid("Gaussian: it must have variances or covariances, and not both")
	}
	if g.Variances == nil {
		return newFull(copyOf(g.Means), g.Covariances)
	}

	if err := checkRange("variances", g.Variances, states, columns, leastVariance, mostVariance); err != nil {
		return nil, err
	}
	return newDiagonal(copyOf(g.Means), copyOf(g.Variances)), nil
}

// minVariance returns the least variance of a column, given its old variance and its mean square about the old mean. A
// variance far below those is lost in the rounding of the sums, and only the next iteration can find it.
func (s Smoothing) minVariance(column int, oldVariance, meanSquare float64) float64 {
	const rounding = 1e-14
	least := max(leastVariance, rounding*maxCancelling*oldVariance, rounding*meanSquare)
	if column < len(s.MinVariances) {
		least = max(least, s.MinVariances[column])
	}
	return least
}

package hmm

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// An Emission is the parameters of what each state emits. To add a kind of your own, implement it and [Evaluator], and
// also [Estimator] if it is to be fitted. One type may be all three.
//
// A [Model] writes such a type to JSON by encoding/json. That writes nothing of a *mat.Dense or of an unexported field,
// so a type that has one needs its own MarshalJSON and UnmarshalJSON.
type Emission interface {
	// Dims returns the number of states, and the number of columns in a sequence.
	Dims() (states, columns int)
	// NumParameters returns the number of free parameters, for [Model.BIC].
	NumParameters() int
	// Prepare checks the parameters, and works out once whatever all rows will need. Each goroutine calls it for an
	// Evaluator of its own, so that may keep scratch memory.
	Prepare() (Evaluator, error)
}

// An Evaluator computes with the parameters of an [Emission]. It is for one goroutine at a time. The matrices that it
// is given may be views with padding, and it must not keep them.
type Evaluator interface {
	// Check returns an error if a row is not of the kind that is emitted, such as a fraction where counts are. The row
	// has the right length, and each value is NaN or within ±1e100.
	Check(row []float64) error
	// LogDensities sets dst[t][i] to the logarithm of the density, or the probability, of row t of x in state i. That
	// may be −Inf. A missing value is left out, so a row of only NaN gets 0. Every row has passed Check, and dst has
	// the right size.
	LogDensities(dst, x *mat.Dense)
	// Sample sets dst to a random row from a state.
	Sample(dst []float64, state int, rng *rand.Rand)
}

// An Estimator is an [Evaluator] whose parameters can be fitted. It reduces the rows to sums, the sufficient
// statistics. [Fit] gathers those on many goroutines, and adds them up.
type Estimator interface {
	Evaluator
	// NumSums returns the length of the sums.
	NumSums() int
	// AddSums adds the rows of x to the sums. weights[t][i] is the probability that row t came from state i.
	AddSums(sums []float64, x, weights *mat.Dense)
	// Estimate returns a new Emission with the parameters that best fit the sums. A state that had no weight keeps the
	// parameters that it has.
	Estimate(sums []float64, smoothing Smoothing) Emission
}

// Smoothing keeps an estimate away from the extremes that few rows would give.
type Smoothing struct {
	// Pseudocount is [Options.Pseudocount].
	Pseudocount float64
	// MinVariances has the least variance for each column: see [Options.MinVariance].
	MinVariances []float64

	// aboutOldMeans makes a Gaussian measure its spread about the means that it had, and not about the new ones.
	aboutOldMeans bool
}

const (
	// minWeight is the total weight, in rows, below which a state is taken to have had none.
	minWeight = 1e-10
	// A row of less than negligibleWeight cannot change such a total. Most rows have less in most states.
	negligibleWeight = 1e-16 * minWeight
)

// checkRows returns an error for the first row of x that an emission of so many columns cannot take.
func checkRows(x table, columns int, evaluator Evaluator) error {
	if err := checkValues(x, columns); err != nil {
		return err
	}
	return checkKinds(x, evaluator)
}

// checkKinds returns an error for the first row that an evaluator refuses, given rows that have passed checkValues.
func checkKinds(x table, evaluator Evaluator) error {
	for t := range x.Rows {
		if err := evaluator.Check(x.row(t)); err != nil {
			return invalid("row %d: %v", t, err)
		}
	}
	return nil
}

// checkValues returns an error unless x has so many columns, and each of its values is NaN or within the limit.
func checkValues(x table, columns int) error {
	if err := checkColumns(x, columns); err != nil {
		return err
	}
	for t := range x.Rows {
		for column, value := range x.row(t) {
			if math.Abs(value) > maxValue {
				return invalid("row %d: column %d is %v, and must be NaN or within ±%g", t, column, value, maxValue)
			}
		}
	}
	return nil
}

func checkColumns(x table, columns int) error {
	if x.Rows > 0 && x.Cols != columns {
		return invalid("sequence: it has %d columns, not %d", x.Cols, columns)
	}
	return nil
}

// estimateDistributions returns a row of probabilities for each row of counts. A probability that is 0 in old stays
// so, and the others get the pseudocount. A row without any count stays as it is in old.
func estimateDistributions(counts, old table, pseudocount float64) table {
	estimate := newTable(old.Rows, old.Cols)
	for i := range old.Rows {
		row := estimate.row(i)
		total := 0.0
		for j, count := range counts.row(i) {
			if old.row(i)[j] > 0 {
				row[j] = max(0, count) + pseudocount
				total += row[j]
			}
		}

		if total < minWeight {
			copy(row, old.row(i))
			continue
		}
		for j := range row {
			row[j] /= total
		}
	}
	return estimate
}

// draw returns a random index, given the probability of each.
func draw(probabilities []float64, rng *rand.Rand) int {
	left := rng.Float64()
	chosen := 0
	for k, p := range probabilities {
		if p == 0 {
			continue
		}
		chosen = k
		left -= p
		if left < 0 {
			break
		}
	}
	return chosen
}

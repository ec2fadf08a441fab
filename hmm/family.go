package hmm

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Family is a kind of emission that fitting can start without being given one.
type Family int

const (
	// DiagonalGaussians is a [Gaussian] that has Variances.
	DiagonalGaussians Family = iota
	// FullGaussians is a [Gaussian] that has a covariance for each state, or for each component of a mixture.
	FullGaussians
	// TiedGaussians is a [Gaussian] that has one covariance. In a mixture, each state has one for all its components.
	TiedGaussians
	// Categoricals is a [Categorical].
	Categoricals
	// Poissons is a [Poisson].
	Poissons
)

// blankEmission returns an emission of the options' family, with a state for each component of each of the model's
// states. Those are all alike, and roughly of the data's scale.
func blankEmission(data *dataset, opts Options) (Emission, error) {
	count := opts.States * opts.Components
	if opts.Family == Categoricals {
		return blankCategorical(data, count, opts.Symbols)
	}

	centre := data.medians()
	if opts.Family == Poissons {
		for d := range centre {
			centre[d] = max(1, centre[d])
		}
		return &Poisson{Rates: repeatRow(centre, count)}, nil
	}

	variances := make([]float64, data.columns)
	for d, noise := range data.noise {
		variances[d] = max(leastVariance, opts.MinVariance, noise*noise)
	}
	gaussian := &Gaussian{Means: repeatRow(centre, count)}
	if opts.Family == DiagonalGaussians {
		gaussian.Variances = repeatRow(variances, count)
		return gaussian, nil
	}

	covariance := mat.NewSymDense(data.columns, nil)
	covariance.CopySym(mat.NewDiagDense(data.columns, variances))
	gaussian.Covariances = slices.Repeat([]*mat.SymDense{covariance}, covarianceCount(opts))
	return gaussian, nil
}

// covarianceCount returns the number of covariances of FullGaussians or TiedGaussians.
func covarianceCount(opts Options) int {
	switch {
	case opts.Family == FullGaussians:
		return opts.States * opts.Components
	case opts.Components > 1:
		return opts.States
	default:
		return 1
	}
}

func blankCategorical(data *dataset, states, asked int) (Emission, error) {
	const maxCells = 1 << 26
	_, largest := data.columnRange(0)
	symbols := cmp.Or(float64(asked), math.Floor(max(0, largest))+1)
	if symbols*float64(states) > maxCells {
		return nil, invalid("number of symbols %v: times the states, it may be at most %d", symbols, maxCells)
	}
	return &Categorical{Probabilities: uniformRows(states, int(symbols))}, nil
}

func repeatRow(row []float64, count int) *mat.Dense {
	return mat.NewDense(count, len(row), slices.Repeat(row, count))
}

// uniformRows returns a matrix in which each row is equal probabilities.
func uniformRows(rows, columns int) *mat.Dense {
	return repeatRow(slices.Repeat([]float64{1 / float64(columns)}, columns), rows)
}

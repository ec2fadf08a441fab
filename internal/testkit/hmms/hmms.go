// Package hmms makes random hidden Markov models and their data, for the tests of hmm and the comparison in bench.
package hmms

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
)

// A Kind is a kind of emission.
type Kind struct {
	Name   string
	Family hmm.Family
	// Components is 1 unless the emission is a mixture.
	Components int
}

// Kinds lists the kinds that hmmlearn has too.
var Kinds = []Kind{
	{Name: "diagonal", Family: hmm.DiagonalGaussians, Components: 1},
	{Name: "full", Family: hmm.FullGaussians, Components: 1},
	{Name: "tied", Family: hmm.TiedGaussians, Components: 1},
	{Name: "diagonal-mixture", Family: hmm.DiagonalGaussians, Components: 2},
	{Name: "full-mixture", Family: hmm.FullGaussians, Components: 2},
	{Name: "tied-mixture", Family: hmm.TiedGaussians, Components: 2},
	{Name: "categorical", Family: hmm.Categoricals, Components: 1},
	{Name: "poisson", Family: hmm.Poissons, Components: 1},
}

// Model returns a random model whose states last about ten rows. A categorical one has a single column, and five
// symbols for each of the columns that are asked for.
func (k Kind) Model(seed uint64, states, columns int) *hmm.Model {
	const stay = 0.9
	rng := rand.New(rand.NewPCG(seed, 0))
	transition := distributions(rng, states, states)
	transition.Scale(1-stay, transition)
	for i := range states {
		transition.RawRowView(i)[i] += stay
	}

	emission := k.emission(rng, states, columns)
	if k.Components > 1 {
		emission = &hmm.Mixture{Weights: distributions(rng, states, k.Components), Components: emission}
	}
	return &hmm.Model{Initial: distributions(rng, 1, states).RawRowView(0), Transition: transition, Emission: emission}
}

// emission returns the emission of a model, or its components if it is a mixture.
func (k Kind) emission(rng *rand.Rand, states, columns int) hmm.Emission {
	count := states * k.Components
	means := func() *mat.Dense { return filled(count, columns, func() float64 { return 2 * rng.NormFloat64() }) }
	switch k.Family {
	case hmm.Categoricals:
		return &hmm.Categorical{Probabilities: distributions(rng, count, 5*columns)}
	case hmm.Poissons:
		return &hmm.Poisson{Rates: filled(count, columns, func() float64 { return 1 + 20*rng.Float64() })}
	case hmm.DiagonalGaussians:
		variances := filled(count, columns, func() float64 { return 0.5 + rng.Float64() })
		return &hmm.Gaussian{Means: means(), Variances: variances}
	case hmm.FullGaussians:
		return &hmm.Gaussian{Means: means(), Covariances: covariances(rng, count, columns)}
	}
	if k.Components > 1 {
		return &hmm.Gaussian{Means: means(), Covariances: covariances(rng, states, columns)}
	}
	return &hmm.Gaussian{Means: means(), Covariances: covariances(rng, 1, columns)}
}

func filled(rows, columns int, next func() float64) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(int, int, float64) float64 { return next() }, m)
	return m
}

// distributions returns rows of probabilities, which are uneven and all above 0.
func distributions(rng *rand.Rand, rows, columns int) *mat.Dense {
	m := filled(rows, columns, func() float64 { return 0.1 + math.Pow(rng.ExpFloat64(), 2) })
	for i := range rows {
		floats.Scale(1/floats.Sum(m.RawRowView(i)), m.RawRowView(i))
	}
	return m
}

func covariances(rng *rand.Rand, count, columns int) []*mat.SymDense {
	var matrices []*mat.SymDense
	for range count {
		covariance := new(mat.SymDense)
		covariance.SymOuterK(0.5/float64(columns), filled(columns, columns, rng.NormFloat64))
		for d := range columns {
			covariance.SetSym(d, d, covariance.At(d, d)+0.5)
		}
		matrices = append(matrices, covariance)
	}
	return matrices
}

// Draw returns sequences of the given lengths from a valid model, and their states.
func Draw(m *hmm.Model, seed uint64, lengths ...int) (sequences []*mat.Dense, states [][]int) {
	rng := rand.New(rand.NewPCG(seed, 1))
	for _, length := range lengths {
		x, path, err := m.Sample(length, rng)
		if err != nil {
			panic(err)
		}
		sequences = append(sequences, x)
		states = append(states, path)
	}
	return sequences, states
}

// Lists returns sequences as lists of rows, for JSON.
func Lists(sequences []*mat.Dense) [][][]float64 {
	lists := make([][][]float64, len(sequences))
	for k, x := range sequences {
		for t := range x.RawMatrix().Rows {
			lists[k] = append(lists[k], x.RawRowView(t))
		}
	}
	return lists
}

// Parameters returns all the numbers of a model that has a built-in emission.
func Parameters(m *hmm.Model) []float64 {
	numbers := appendCells(append([]float64(nil), m.Initial...), m.Transition)
	return appendEmission(numbers, m.Emission)
}

func appendEmission(numbers []float64, emission hmm.Emission) []float64 {
	switch e := emission.(type) {
	case *hmm.Mixture:
		return appendEmission(appendCells(numbers, e.Weights), e.Components)
	case *hmm.Categorical:
		return appendCells(numbers, e.Probabilities)
	case *hmm.Poisson:
		return appendCells(numbers, e.Rates)
	}

	gaussian := emission.(*hmm.Gaussian)
	numbers = appendCells(numbers, gaussian.Means)
	if gaussian.Variances != nil {
		numbers = appendCells(numbers, gaussian.Variances)
	}
	for _, covariance := range gaussian.Covariances {
		numbers = appendCells(numbers, covariance)
	}
	return numbers
}

func appendCells(numbers []float64, m mat.Matrix) []float64 {
	return append(numbers, mat.DenseCopyOf(m).RawMatrix().Data...)
}

package hmm_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/hmms"
)

// referenceLogDensity returns the log density of a row in a state, by gonum's distributions.
func referenceLogDensity(emission hmm.Emission, state int, row []float64) float64 {
	var observed []int
	var values []float64
	for d, value := range row {
		if !math.IsNaN(value) {
			observed = append(observed, d)
			values = append(values, value)
		}
	}
	if observed == nil {
		return 0
	}

	switch e := emission.(type) {
	case *hmm.Categorical:
		return math.Log(e.Probabilities.At(state, int(row[0])))
	case *hmm.Poisson:
		sum := 0.0
		for _, d := range observed {
			sum += distuv.Poisson{Lambda: e.Rates.At(state, d)}.LogProb(row[d])
		}
		return sum
	case *hmm.Mixture:
		weights := e.Weights.RawRowView(state)
		var terms []float64
		for c, weight := range weights {
			terms = append(terms, math.Log(weight)+referenceLogDensity(e.Components, state*len(weights)+c, row))
		}
		return floats.LogSumExp(terms)
	}

	g := emission.(*hmm.Gaussian)
	states, columns := g.Dims()
	var covariance mat.Symmetric
	if g.Variances != nil {
		covariance = mat.NewDiagDense(columns, g.Variances.RawRowView(state))
	} else {
		covariance = g.Covariances[state*len(g.Covariances)/states]
	}
	normal, _ := distmv.NewNormal(g.Means.RawRowView(state), covariance, nil)
	marginal, _ := normal.MarginalNormal(observed, nil)
	return marginal.LogProb(values)
}

// enumerate returns the likelihood, the best path and the posteriors, from the probability of every path.
func enumerate(m *hmm.Model, x *mat.Dense) (likelihood float64, best []int, posteriors *mat.Dense) {
	rows, _ := x.Dims()
	states := len(m.Initial)
	densities := mat.NewDense(rows, states, nil)
	densities.Apply(func(t, i int, _ float64) float64 {
		return math.Exp(referenceLogDensity(m.Emission, i, x.RawRowView(t)))
	}, densities)

	posteriors = mat.NewDense(rows, states, nil)
	highest := 0.0
	for _, path := range combin.Cartesian(slices.Repeat([]int{states}, rows)) {
		p := m.Initial[path[0]] * densities.At(0, path[0])
		for t := 1; t < rows; t++ {
			p *= m.Transition.At(path[t-1], path[t]) * densities.At(t, path[t])
		}
		likelihood += p
		for t, state := range path {
			posteriors.RawRowView(t)[state] += p
		}
		if p > highest {
			highest = p
			best = path
		}
	}
	posteriors.Scale(1/likelihood, posteriors)
	return likelihood, best, posteriors
}

func TestInferenceAgreesWithEnumeration(t *testing.T) {
	eachKind(t, func(t *testing.T, kind hmms.Kind) {
		testkit.EachSet(t, func(t *testing.T) {
			for seed := range uint64(testkit.Seeds(60)) {
				m := kind.Model(seed, 1+int(seed%3), 1+int(seed%4))
				sequences, _ := hmms.Draw(m, seed, 5)
				punch(seed, 0.3*float64(seed%2), sequences...)
				checkAgainstEnumeration(t, m, sequences[0])
			}
		})
	})
}

func checkAgainstEnumeration(t *testing.T, m *hmm.Model, x *mat.Dense) {
	t.Helper()
	likelihood, wantPath, wantPosteriors := enumerate(m, x)
	path, err := m.Viterbi(x)
	testkit.Must(t, err)
	if !slices.Equal(path, wantPath) {
		t.Fatalf("the path is %v, want %v", path, wantPath)
	}
	posteriors, err := m.Posteriors(x)
	testkit.Must(t, err)
	checkNear(t, "posteriors", posteriors.RawMatrix().Data, wantPosteriors.RawMatrix().Data, 1e-11)

	filter, err := m.NewFilter()
	testkit.Must(t, err)
	rows, _ := x.Dims()
	for row := range rows {
		testkit.Must(t, filter.Push(x.RawRowView(row)))
	}
	checkNear(t, "belief", filter.Belief(), wantPosteriors.RawRowView(rows-1), 1e-11)
	got := []float64{logLikelihood(t, m, x), filter.LogLikelihood()}
	checkNear(t, "likelihood", got, slices.Repeat([]float64{math.Log(likelihood)}, 2), 1e-11)
}

// The rows are many, for several chunks, and are a view into a wider matrix. The means lie far from 0 or far apart,
// where the square of a value has no digits left for its deviation.
func TestGaussianDensitiesKeepTheirDigits(t *testing.T) {
	const rows, states, columns = 600, 5, 3
	for _, kind := range hmms.Kinds[:3] {
		for _, c := range []struct{ offset, spacing float64 }{{0, 0}, {1e6, 0}, {0, 100}, {0, 1e6}} {
			m := kind.Model(1, states, columns)
			means := m.Emission.(*hmm.Gaussian).Means
			means.Apply(func(i, _ int, mean float64) float64 { return mean + c.offset + c.spacing*float64(i) }, means)
			sequences, _ := hmms.Draw(m, 1, rows)
			punch(1, 0.02, sequences...)
			x := mat.NewDense(rows, columns+2, nil).Slice(0, rows, 1, 1+columns).(*mat.Dense)
			x.Copy(sequences[0])

			got, err := m.LogDensities(x)
			testkit.Must(t, err)
			want := mat.NewDense(rows, states, nil)
			want.Apply(func(t, i int, _ float64) float64 {
				return referenceLogDensity(m.Emission, i, x.RawRowView(t))
			}, want)
			checkNear(t, kind.Name, got.RawMatrix().Data, want.RawMatrix().Data, 1e-8)
		}
	}
}

func TestImpossibleAndEmptySequences(t *testing.T) {
	m := &hmm.Model{
		Initial:    []float64{1, 0},
		Transition: mat.NewDense(2, 2, []float64{0.5, 0.5, 0, 1}),
		Emission:   &hmm.Poisson{Rates: column(0, 3)},
	}
	impossible := column(2, 0)
	if got := logLikelihood(t, m, impossible); !math.IsInf(got, -1) {
		t.Errorf("the log-likelihood is %v", got)
	}
	_, pathErr := m.Viterbi(impossible)
	_, posteriorsErr := m.Posteriors(impossible)
	_, _, fitErr := hmm.Fit(t.Context(), []*mat.Dense{column(0), impossible}, hmm.Options{Init: m})
	for _, err := range []error{pathErr, posteriorsErr, fitErr} {
		if !errors.Is(err, hmm.ErrInfeasible) {
			t.Errorf("got %v", err)
		}
	}
	testkit.Refused(t, fitErr, "sequence 1")

	path, err := m.Viterbi(nil)
	testkit.Must(t, err)
	posteriors, err := m.Posteriors(new(mat.Dense))
	testkit.Must(t, err)
	if len(path) != 0 || !posteriors.IsEmpty() || logLikelihood(t, m, nil) != 0 {
		t.Errorf("no rows give %v and %v", path, posteriors)
	}
}

func TestAFilterSurvivesABadRowAndAllocatesNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, kind hmms.Kind) {
		m := kind.Model(1, 3, 1)
		filter, err := m.NewFilter()
		testkit.Must(t, err)
		testkit.Must(t, filter.Push([]float64{1, 2}))
		testkit.Refused(t, filter.Push([]float64{1, math.Inf(1)}), "row 1: column 0 is +Inf")
		if got, want := filter.LogLikelihood(), logLikelihood(t, m, column(1, 2)); got != want {
			t.Errorf("got %v, want %v", got, want)
		}

		rows := []float64{3, math.NaN()}
		testkit.NoAllocations(t, func() { testkit.Must(t, filter.Push(rows)) })
	})
}

func TestABadModelNamesTheCause(t *testing.T) {
	gaussian := func(m *hmm.Model) *hmm.Gaussian { return m.Emission.(*hmm.Gaussian) }
	withCovariances := func(covariances ...*mat.SymDense) func(*hmm.Model) {
		return func(m *hmm.Model) { m.Emission = &hmm.Gaussian{Means: gaussian(m).Means, Covariances: covariances} }
	}
	singular := mat.NewSymDense(2, []float64{1, 1, 1, 1})
	for want, spoil := range map[string]func(*hmm.Model){
		"no initial probabilities":          func(m *hmm.Model) { *m = hmm.Model{} },
		"initial probabilities: row 0 sums": func(m *hmm.Model) { m.Initial = []float64{1, 1, 0} },
		"row 1, column 2 is NaN":            func(m *hmm.Model) { m.Transition.Set(1, 2, math.NaN()) },
		"they are 1×1, not 3×3":             func(m *hmm.Model) { m.Transition = column(1) },
		"it has no emission":                func(m *hmm.Model) { m.Emission = nil },
		"means: there are none":             func(m *hmm.Model) { m.Emission = &hmm.Gaussian{} },
		"variances: row 2, column 0 is 0":   func(m *hmm.Model) { gaussian(m).Variances.Set(2, 0, 0) },
		"variances or covariances":          withCovariances(),
		"there are 2 for 3 states":          withCovariances(singular, singular),
		"positive definite":                 withCovariances(singular),
		"it must be 2×2":                    withCovariances(nil),
		"it has 2 states":                   func(m *hmm.Model) { m.Emission = &hmm.Poisson{Rates: column(1, 2)} },
		"it has no components":              func(m *hmm.Model) { m.Emission = &hmm.Mixture{Weights: column(1, 1, 1)} },
		"it has 2 columns, not 1":           func(m *hmm.Model) { m.Emission = &hmm.Poisson{Rates: column(1, 2, 3)} },
		"row 0: column 1 is 0.5":            func(m *hmm.Model) { m.Emission = hmms.Kinds[7].Model(1, 3, 2).Emission },
	} {
		m := diagonal.Model(1, 3, 2)
		spoil(m)
		_, err := m.Viterbi(mat.NewDense(1, 2, []float64{1, 0.5}))
		testkit.Refused(t, err, want)
		if !errors.Is(err, hmm.ErrInvalid) {
			t.Errorf("%v is not ErrInvalid", err)
		}
	}

	_, err := hmms.Kinds[6].Model(1, 3, 1).LogLikelihood(column(0, 5))
	testkit.Refused(t, err, "row 1: the symbol is 5, and must be a whole number from 0 to 4")
}

package hmm_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/hmms"
)

// diagonal is the first of hmms.Kinds.
var diagonal = hmms.Kinds[0]

// eachKind runs a subtest for each kind of emission.
func eachKind(t *testing.T, test func(t *testing.T, kind hmms.Kind)) {
	for _, kind := range hmms.Kinds {
		t.Run(kind.Name, func(t *testing.T) { test(t, kind) })
	}
}

func fit(t *testing.T, sequences []*mat.Dense, opts hmm.Options) (*hmm.Model, hmm.Result) {
	t.Helper()
	model, result, err := hmm.Fit(t.Context(), sequences, opts)
	testkit.Must(t, err)
	return model, result
}

// logLikelihood returns that of all the sequences together.
func logLikelihood(t *testing.T, m *hmm.Model, sequences ...*mat.Dense) float64 {
	t.Helper()
	total := 0.0
	for _, x := range sequences {
		part, err := m.LogLikelihood(x)
		testkit.Must(t, err)
		total += part
	}
	return total
}

// checkNear fails the test at the first number that is not near the one that is wanted.
func checkNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d numbers, want %d", what, len(got), len(want))
	}
	for k := range got {
		if !testkit.Near(got[k], want[k], tolerance) {
			t.Fatalf("%s: number %d is %v, want %v", what, k, got[k], want[k])
		}
	}
}

// punch makes a share of the values missing.
func punch(seed uint64, share float64, sequences ...*mat.Dense) {
	rng := rand.New(rand.NewPCG(seed, 2))
	for _, x := range sequences {
		x.Apply(func(_, _ int, value float64) float64 {
			if rng.Float64() < share {
				return math.NaN()
			}
			return value
		}, x)
	}
}

func column(values ...float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }

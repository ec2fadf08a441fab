package hmm_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/hmms"
)

func sortedMeans(emission hmm.Emission) []float64 {
	return slices.Sorted(slices.Values(emission.(*hmm.Gaussian).Means.RawMatrix().Data))
}

// The starts see a sample of the rows, in 256 runs. Those must not all fall at the same place of a sequence.
func TestManySequencesOfOneLength(t *testing.T) {
	testkit.Slow(t)
	phases := []float64{0, 10, 3, 20, 6}
	sequences := make([]*mat.Dense, 256)
	for k := range sequences {
		sequences[k] = testkit.Normal(uint64(k), 100, 1)
		sequences[k].Apply(func(t, _ int, noise float64) float64 { return phases[t/20] + noise/2 }, sequences[k])
	}
	fitted, _ := fit(t, sequences, hmm.Options{States: 5, Restarts: 1})
	checkNear(t, "means", sortedMeans(fitted.Emission), []float64{0, 3, 6, 10, 20}, 0.05)
}

func TestTheLeastVarianceIsBelowTheNoise(t *testing.T) {
	const rows, deviation = 600, 0.1
	for name, stateOf := range map[string]func(t int) int{
		"lasting":     func(t int) int { return t / 100 % 2 },
		"alternating": func(t int) int { return t / 2 % 2 },
	} {
		// Every other value is missing, and one is wild.
		x := testkit.Normal(1, rows, 1)
		states := make([]int, rows)
		for row := range states {
			states[row] = stateOf(row)
			x.Set(row, 0, 1000*float64(states[row])+deviation*x.At(row, 0))
			if row%2 == 1 {
				x.Set(row, 0, math.NaN())
			}
		}
		x.Set(50, 0, 1e9)
		states[50] = 2

		m, err := hmm.FitLabelled(t.Context(), []*mat.Dense{x}, [][]int{states}, hmm.Options{})
		testkit.Must(t, err)
		variances := m.Emission.(*hmm.Gaussian).Variances.RawMatrix().Data
		checkNear(t, name, variances[:2], []float64{deviation * deviation, deviation * deviation}, 0.003)
	}
}

func TestAFewWildValuesDoNotMergeTheOtherStates(t *testing.T) {
	for _, kind := range hmms.Kinds[:3] {
		x := testkit.Normal(1, 600, 1)
		x.Apply(func(t, _ int, noise float64) float64 { return float64(t/50%2*6) + noise }, x)
		for _, row := range []int{70, 220, 410} {
			x.Set(row, 0, 1e6)
		}
		fitted, _ := fit(t, []*mat.Dense{x}, optionsFor(kind, 3))
		checkNear(t, kind.Name, sortedMeans(fitted.Emission), []float64{0, 6, 1e6}, 0.2)
	}
}

func TestARareStateGetsComponentsOfItsOwn(t *testing.T) {
	testkit.Slow(t)
	x := testkit.Normal(1, 50_000, 1)
	states := make([]int, 50_000)
	for row := 1020; row < 1060; row++ {
		states[row] = 1
		x.Set(row, 0, x.At(row, 0)+float64(50+row%2*50))
	}
	opts := hmm.Options{Components: 2, MaxIterations: 5}
	m, err := hmm.FitLabelled(t.Context(), []*mat.Dense{x}, [][]int{states}, opts)
	testkit.Must(t, err)
	checkNear(t, "means", sortedMeans(m.Emission.(*hmm.Mixture).Components)[2:], []float64{50, 100}, 0.02)
}

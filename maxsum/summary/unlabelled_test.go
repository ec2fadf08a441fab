package summary_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/changes"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/summary"
)

func boundariesIn(t *testing.T, frames *mat.Dense, opts summary.Options) []int {
	t.Helper()
	found, err := changes.Find(t.Context(), frames, opts)
	testkit.Must(t, err)
	return found
}

func TestASpikeManyLevelsAndAGap(t *testing.T) {
	for name, want := range map[string][]int{
		"spike":  {60, 120, 180},
		"levels": {30, 60, 90, 120, 150, 180, 210, 240, 270, 300, 330},
		"gaps":   {9},
	} {
		frames := readRecordings(t, "testdata/"+name+".csv")[0].Frames
		got := boundariesIn(t, frames, summary.Options{})
		inTheGap := name == "gaps" && len(got) == 1 && got[0] >= 6 && got[0] <= 9 && frames.RawMatrix().Rows == 15
		if !slices.Equal(got, want) && !inTheGap {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestPiecewiseConstantSignals(t *testing.T) {
	testkit.Slow(t)
	rng := rand.New(rand.NewPCG(1, 1))
	sometimes := func(share, bad float64) func(t, d int, x float64) float64 {
		return func(_, _ int, x float64) float64 {
			if rng.Float64() < share {
				return bad
			}
			return x
		}
	}
	for name, spoil := range map[string]func(t, d int, x float64) float64{
		"clean":          func(_, _ int, x float64) float64 { return x },
		"in other units": func(_, d int, x float64) float64 { return math.Pow(1e20, float64(d-1)) * (x + 1e6) },
		"rounded":        func(_, _ int, x float64) float64 { return math.Round(x) },
		"spikes":         sometimes(0.005, -9999),
		"huge spikes":    sometimes(0.005, 3e38),
		"missing values": sometimes(0.2, math.NaN()),
		"a dead sensor": func(t, d int, x float64) float64 {
			if d == 1 && t > 500 && t < 1500 {
				return math.NaN()
			}
			return x
		},
	} {
		seeds := testkit.Seeds(10)
		for _, count := range []int{0, 4, 30} {
			meanF1 := 0.0
			for seed := range uint64(seeds) {
				signal := changes.Piecewise(seed, 3000, 3, count, 1)
				signal.Frames.Apply(spoil, signal.Frames)
				found := boundariesIn(t, signal.Frames, summary.Options{})
				meanF1 += changes.F1(found, signal.Boundaries, 5) / float64(seeds)
			}
			if meanF1 < 0.98 {
				t.Errorf("%s, %d changes: F1 is %.3f", name, count, meanF1)
			}
		}
	}
}

func TestAChangeOfSpreadAloneIsAStep(t *testing.T) {
	frames := testkit.Normal(1, 600, 2)
	middle := frames.Slice(200, 400, 0, 2).(*mat.Dense)
	middle.Scale(5, middle)
	if got := boundariesIn(t, frames, summary.Options{}); changes.F1(got, []int{200, 400}, 10) < 1 {
		t.Errorf("got %v", got)
	}
}

func TestHeldAndFlickeringReadings(t *testing.T) {
	testkit.Slow(t)
	for _, hold := range []int{2, 4, 10} {
		noise := testkit.Normal(1, 1000, 1)
		frames := mat.NewDense(1000, 1, nil)
		frames.Apply(func(t, _ int, _ float64) float64 { return float64(t/200%3*3) + 0.3*noise.At(t/hold, 0) }, frames)
		if got := boundariesIn(t, frames, summary.Options{}); !slices.Equal(got, []int{200, 400, 600, 800}) {
			t.Errorf("held for %d: got %v", hold, got)
		}
	}

	flat := testkit.Normal(1, 3000, 1)
	flat.Apply(func(_, _ int, noise float64) float64 { return math.Round(20 + noise/5) }, flat)
	if got := boundariesIn(t, flat, summary.Options{}); got != nil {
		t.Errorf("a flat signal with blips: got %v", got)
	}
}

// The middle level is as near to the first as to the last.
func TestALevelWhoseStateIsDroppedDoesNotFlicker(t *testing.T) {
	frames := testkit.Normal(1, 600, 1)
	frames.Apply(func(t, _ int, noise float64) float64 { return float64(t/200*5) + 0.3*noise }, frames)
	recordings := []summary.Recording{{Frames: frames}}
	free := runExperiment(t, recordings, recordings, summary.Options{}).summaries[0]

	for _, opts := range []summary.Options{
		{MaxStates: 2}, {Lambda: 4e4}, {Lambda: 4e4, Solver: maxsum.MessagePassing},
	} {
		if got := boundariesIn(t, frames, opts); len(got) > 1 || len(got) == 1 && got[0]%200 != 0 {
			t.Errorf("%+v: got %v", opts, got)
		}
	}

	// The smaller problem has the same costs.
	priced := runExperiment(t, recordings, recordings, summary.Options{Lambda: 1}).summaries[0]
	if !testkit.Near(priced.Selection.Cost, free.Selection.Cost+3, 1e-12) {
		t.Errorf("the cost is %v, and %v without λ", priced.Selection.Cost, free.Selection.Cost)
	}
}

func TestStepsGivesTheLargestChanges(t *testing.T) {
	levels := []float64{0, 10, 100, 110, 300}
	frames := testkit.Normal(1, 100, 1)
	frames.Apply(func(t, _ int, noise float64) float64 { return levels[t/20] + noise }, frames)
	for steps, want := range map[int][]int{1: nil, 2: {80}, 3: {40, 80}, 5: {20, 40, 60, 80}} {
		if got := boundariesIn(t, frames, summary.Options{Steps: steps}); !slices.Equal(got, want) {
			t.Errorf("%d steps: got %v, want %v", steps, got, want)
		}
	}
}

func TestTinyAndEmptyRecordingsHaveSummaries(t *testing.T) {
	nan := math.NaN()
	for _, values := range [][]float64{
		{1}, {nan}, {1, 2}, {nan, nan, nan}, {nan, 5, nan, 5}, {0, 1e100, -1e100, 0, 0, 1},
	} {
		frames := mat.NewDense(len(values), 1, values)
		for _, labels := range [][]string{nil, slices.Repeat([]string{"a"}, len(values))} {
			recordings := slices.Repeat([]summary.Recording{{Frames: frames, Labels: labels}}, 2)
			for _, opts := range []summary.Options{{}, {ModelStates: 2}, {Steps: 1, MinLength: 50}} {
				s := runExperiment(t, recordings, recordings, opts).summaries[0]
				if len(s.Steps) == 0 || s.Steps[len(s.Steps)-1].End != len(values) || math.IsNaN(s.Selection.Cost) {
					t.Errorf("%v, %q, %+v: got %+v", values, labels, opts, s)
				}
			}
		}
	}
}

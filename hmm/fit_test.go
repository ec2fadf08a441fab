package hmm_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/hmms"
)

func optionsFor(kind hmms.Kind, states int) hmm.Options {
	return hmm.Options{States: states, Family: kind.Family, Components: kind.Components}
}

// The best model is at least as likely as the one that made the data, so a less likely result is a poor local maximum.
// Five starts leave a few of those.
func TestTheDefaultStartsFindAModelAsLikelyAsTheTruth(t *testing.T) {
	testkit.Long(t)
	eachKind(t, func(t *testing.T, kind hmms.Kind) {
		const seeds = 10
		misses := 0
		for seed := range uint64(seeds) {
			truth := kind.Model(seed, 3, 3)
			sequences, _ := hmms.Draw(truth, seed, 600, 400)
			fitted, result := fit(t, sequences, optionsFor(kind, 3))
			if !testkit.Near(result.LogLikelihood, logLikelihood(t, fitted, sequences...), 1e-12) {
				t.Errorf("seed %d: the result's likelihood is not the model's", seed)
			}
			if result.LogLikelihood < logLikelihood(t, truth, sequences...) {
				misses++
			}
		}
		if misses > seeds/5 {
			t.Errorf("%d of %d fits are less likely than the truth", misses, seeds)
		}
	})
}

func TestEachIterationRaisesTheLikelihoodWithMissingValues(t *testing.T) {
	eachKind(t, func(t *testing.T, kind hmms.Kind) {
		sequences, _ := hmms.Draw(kind.Model(1, 3, 3), 1, 300, 5, 100)
		punch(1, 0.3, sequences...)
		start := kind.Model(2, 3, 3)
		before := hmms.Parameters(start)

		var history []float64
		record := func(p hmm.Progress) { history = append(history, p.LogLikelihood) }
		_, result := fit(t, sequences, hmm.Options{Init: start, MaxIterations: 8, Progress: record})
		if len(history) != 8 || result.Converged || !slices.IsSorted(append(history, result.LogLikelihood)) {
			t.Errorf("got %v and %+v", history, result)
		}
		if !slices.Equal(hmms.Parameters(start), before) {
			t.Error("Init has changed")
		}
	})
}

// At a maximum of the likelihood, a small change of any mean or covariance makes no first-order difference.
func TestFittingWithMissingValuesEndsAtAMaximum(t *testing.T) {
	const step = 1e-5
	truth := hmms.Kinds[1].Model(3, 2, 3)
	truth.Transition = mat.NewDense(2, 2, []float64{0.9, 0.1, 0.1, 0.9})
	sequences, _ := hmms.Draw(truth, 1, 300)
	punch(1, 0.3, sequences...)
	fitted, _ := fit(t, sequences, hmm.Options{Init: truth, MaxIterations: 500})

	g := fitted.Emission.(*hmm.Gaussian)
	cells := []*float64{&g.Means.RawMatrix().Data[0], &g.Means.RawMatrix().Data[4]}
	for _, k := range []int{0, 1, 2, 4, 5, 8} { // These are the upper triangle.
		cells = append(cells, &g.Covariances[1].RawSymmetric().Data[k])
	}
	for k, cell := range cells {
		*cell += step
		above := logLikelihood(t, fitted, sequences...)
		*cell -= 2 * step
		below := logLikelihood(t, fitted, sequences...)
		*cell += step
		if slope := (above - below) / (2 * step); math.Abs(slope) > 1e-3 {
			t.Errorf("the slope in parameter %d is %v", k, slope)
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, kind hmms.Kind) {
		for _, lengths := range [][]int{{200}, {2100, 0, 30, 2100, 7}} {
			sequences, _ := hmms.Draw(kind.Model(1, 2, 2), 1, lengths...)
			opts := optionsFor(kind, 2)
			opts.MaxIterations = 2
			opts.Restarts = 2
			opts.Threads = 1
			want, _ := fit(t, sequences, opts)
			opts.Threads = 7
			got, _ := fit(t, sequences, opts)
			if !slices.Equal(hmms.Parameters(got), hmms.Parameters(want)) {
				t.Errorf("lengths %v: the models differ", lengths)
			}
		}
	})
}

func TestALeftToRightModelKeepsItsZeros(t *testing.T) {
	moves := &hmm.Model{
		Initial:    []float64{1, 0, 0},
		Transition: mat.NewDense(3, 3, []float64{0.95, 0.05, 0, 0, 0.95, 0.05, 0, 0, 1}),
	}
	truth := *moves
	truth.Emission = &hmm.Gaussian{Means: column(5, -5, 0), Variances: column(1, 1, 1)}
	sequences, _ := hmms.Draw(&truth, 1, slices.Repeat([]int{60}, 10)...)

	fitted, _ := fit(t, sequences, hmm.Options{Init: moves, Restarts: 1, Pseudocount: 1, MinStay: 0.5})
	before := hmms.Parameters(&truth)
	for k, p := range hmms.Parameters(fitted)[:12] {
		if (p == 0) != (before[k] == 0) {
			t.Errorf("probability %d was %v, and is %v", k, before[k], p)
		}
	}
	checkNear(t, "means", fitted.Emission.(*hmm.Gaussian).Means.RawMatrix().Data, []float64{5, -5, 0}, 0.2)
}

func TestWhatIsKeptDoesNotChange(t *testing.T) {
	const moves = 2 + 2*2
	start := diagonal.Model(2, 2, 2)
	sequences, _ := hmms.Draw(diagonal.Model(1, 2, 2), 1, 100)
	before := hmms.Parameters(start)
	for _, keepEmission := range []bool{false, true} {
		opts := hmm.Options{Init: start, KeepEmission: keepEmission, KeepTransitions: !keepEmission}
		fitted, _ := fit(t, sequences, opts)
		after := hmms.Parameters(fitted)
		sameMoves := slices.Equal(after[:moves], before[:moves])
		sameEmission := slices.Equal(after[moves:], before[moves:])
		if sameEmission != keepEmission || sameMoves == keepEmission {
			t.Errorf("KeepEmission %v: %v became %v", keepEmission, before, after)
		}
	}
}

func TestAwkwardDataGivesAUsableModel(t *testing.T) {
	testkit.Slow(t)
	for name, value := range map[string]func(t, d int, noise float64) float64{
		"constant":           func(int, int, float64) float64 { return 7 },
		"two values":         func(t, _ int, _ float64) float64 { return float64(t / 20 % 2) },
		"equal columns":      func(t, _ int, _ float64) float64 { return math.Sin(float64(t)) },
		"all missing":        func(int, int, float64) float64 { return math.NaN() },
		"one column missing": func(_, d int, noise float64) float64 { return noise * math.Sqrt(float64(-d)+0.5) },
		"huge":               func(_, _ int, noise float64) float64 { return 1e99 * noise },
		"tiny":               func(_, _ int, noise float64) float64 { return 1e-300 * noise },
		"one wild value":     func(t, _ int, noise float64) float64 { return noise + 1e100*float64(t/59) },
		"tiny and wild":      func(t, _ int, noise float64) float64 { return 1e-150*noise + 1e100*float64(t/59) },
	} {
		for _, kind := range hmms.Kinds[:6] {
			for _, rows := range []int{1, 3, 60} {
				x := testkit.Normal(1, rows, 2)
				x.Apply(value, x)
				fitted, result, err := hmm.Fit(t.Context(), []*mat.Dense{x}, optionsFor(kind, 4))
				if err != nil {
					t.Errorf("%s, %s, %d rows: %v", name, kind.Name, rows, err)
					continue
				}
				numbers := append(hmms.Parameters(fitted), result.LogLikelihood, logLikelihood(t, fitted, x))
				if floats.HasNaN(numbers) || math.IsInf(floats.Norm(numbers, math.Inf(1)), 0) {
					t.Errorf("%s, %s, %d rows: got %v", name, kind.Name, rows, numbers)
				}
			}
		}
	}
}

func TestUnitsAndOffsetsChangeNothing(t *testing.T) {
	const scale, offset = 1e-9, 1e-3
	for _, kind := range hmms.Kinds[:3] {
		sequences, _ := hmms.Draw(kind.Model(1, 3, 2), 1, 300)
		var moved mat.Dense
		moved.Apply(func(_, _ int, x float64) float64 { return scale*x + offset }, sequences[0])

		_, want := fit(t, sequences, optionsFor(kind, 3))
		_, got := fit(t, []*mat.Dense{&moved}, optionsFor(kind, 3))
		if !testkit.Near(got.LogLikelihood+600*math.Log(scale), want.LogLikelihood, 1e-7) {
			t.Errorf("%s: got %+v, want %+v", kind.Name, got, want)
		}
	}
}

func TestTheLimitsOnVarianceAndStayingHold(t *testing.T) {
	x := mat.NewDense(8, 2, slices.Repeat([]float64{0, 0, 9, 9}, 4))
	for _, kind := range hmms.Kinds[:3] {
		opts := hmm.Options{Family: kind.Family, MinVariance: 0.25, MinStay: 0.8}
		m, err := hmm.FitLabelled(t.Context(), []*mat.Dense{x}, [][]int{slices.Repeat([]int{0, 1}, 4)}, opts)
		testkit.Must(t, err)
		checkNear(t, "transition", m.Transition.RawMatrix().Data, []float64{0.8, 0.2, 0.2, 0.8}, 1e-12)
		want := 2 * peakLogDensity(0.25)
		checkNear(t, kind.Name, []float64{referenceLogDensity(m.Emission, 1, []float64{9, 9})}, []float64{want}, 1e-12)
	}
}

// peakLogDensity returns the log density of a normal distribution at its mean.
func peakLogDensity(variance float64) float64 { return -math.Log(2*math.Pi*variance) / 2 }

func TestLabelledFittingCounts(t *testing.T) {
	sequences := []*mat.Dense{column(1, 3, 1e9+1, 1e9+5, math.NaN()), column(1e9+3, 8)}
	m, err := hmm.FitLabelled(t.Context(), sequences, [][]int{{0, 0, 1, 1, 1}, {1, 0}}, hmm.Options{})
	testkit.Must(t, err)
	want := []float64{
		0.5, 0.5,
		0.5, 0.5, 1.0 / 3, 2.0 / 3,
		4, 1e9 + 3,
		stat.PopVariance([]float64{1, 3, 8}, nil), 8.0 / 3,
	}
	checkNear(t, "parameters", hmms.Parameters(m), want, 1e-9)
}

// This checks Sample too, since only the right samples lead back to the model.
func TestLabelledFittingRecoversTheModelFromItsSamples(t *testing.T) {
	testkit.Slow(t)
	eachKind(t, func(t *testing.T, kind hmms.Kind) {
		truth := kind.Model(1, 2, 3)
		sequences, states := hmms.Draw(truth, 1, slices.Repeat([]int{8}, 2000)...)
		opts := optionsFor(kind, 0)
		if kind.Components > 1 {
			opts = hmm.Options{Init: truth} // Otherwise the components could come in any order.
		}
		fitted, err := hmm.FitLabelled(t.Context(), sequences, states, opts)
		testkit.Must(t, err)
		checkNear(t, "parameters", hmms.Parameters(fitted), hmms.Parameters(truth), 0.2)

		fresh, err := hmm.FitLabelled(t.Context(), sequences, states, optionsFor(kind, 0))
		testkit.Must(t, err)
		if got, least := logLikelihood(t, fresh, sequences...), logLikelihood(t, truth, sequences...); got < least-20 {
			t.Errorf("the log-likelihood is %v, and the truth's %v", got, least)
		}
	})
}

func TestSymbolsThatTheDataLacks(t *testing.T) {
	sequences := []*mat.Dense{column(0, 1, 1, 1)}
	states := [][]int{{0, 0, 0, 0}}
	opts := hmm.Options{Family: hmm.Categoricals, Symbols: 4, Pseudocount: 1}
	m, err := hmm.FitLabelled(t.Context(), sequences, states, opts)
	testkit.Must(t, err)
	checkNear(t, "parameters", hmms.Parameters(m), []float64{1, 1, 0.25, 0.5, 0.125, 0.125}, 1e-12)

	m.Emission = &hmm.Categorical{Probabilities: mat.NewDense(1, 2, []float64{1, 0})}
	_, err = hmm.FitLabelled(t.Context(), sequences, states, hmm.Options{Init: m})
	testkit.Refused(t, err, "row 1: its state 0 cannot emit it")
}

func TestBICFindsTheNumberOfStates(t *testing.T) {
	testkit.Slow(t)
	sequences, _ := hmms.Draw(diagonal.Model(1, 3, 4), 1, 800)
	var bics []float64
	for states := 1; states <= 5; states++ {
		fitted, _ := fit(t, sequences, hmm.Options{States: states})
		bic, err := fitted.BIC(sequences)
		testkit.Must(t, err)
		bics = append(bics, bic)
	}
	if floats.MinIdx(bics) != 2 {
		t.Errorf("for 1 to 5 states, BIC is %v", bics)
	}
}

func TestBadOptionsAndDataNameTheCause(t *testing.T) {
	good := []*mat.Dense{column(1, 2)}
	start := diagonal.Model(1, 2, 1)
	for want, opts := range map[string]hmm.Options{
		"need States or Init":    {},
		"must not be negative":   {States: 2, Restarts: -1},
		"family 9":               {States: 2, Family: 9},
		"tolerance NaN":          {States: 2, Tolerance: math.NaN()},
		"pseudocount -1":         {States: 2, Pseudocount: -1},
		"staying 1":              {States: 2, MinStay: 1},
		"the limit is 4096":      {States: 1 << 30},
		"Init has 2":             {States: 3, Init: start},
		"Restarts must not be":   {Init: start, Restarts: 2},
		"what they keep in Init": {States: 2, KeepEmission: true},
	} {
		_, _, err := hmm.Fit(t.Context(), good, opts)
		testkit.Refused(t, err, want)
	}

	for want, sequences := range map[string][]*mat.Dense{
		"they have no rows":                   {nil},
		"sequence 1: invalid sequence":        {column(1), mat.NewDense(1, 2, nil)},
		"sequence 1: invalid row 0: column 0": {column(1), column(math.Inf(-1))},
		"row 1: the symbol is -1":             {column(1, -1)},
		"symbols 1e+30":                       {column(1e30)},
	} {
		_, _, err := hmm.Fit(t.Context(), sequences, hmm.Options{States: 2, Family: hmm.Categoricals})
		testkit.Refused(t, err, want)
	}

	forward := &hmm.Model{Initial: []float64{1, 0}, Transition: start.Transition}
	for want, states := range map[string][][]int{
		"0 lists for 1 sequences": nil,
		"there are 1 for 2 rows":  {{0}},
		"its state is -1":         {{0, -1}},
		"row 0: Init forbids":     {{1, 0}},
	} {
		_, err := hmm.FitLabelled(t.Context(), good, states, hmm.Options{Init: forward})
		testkit.Refused(t, err, want)
	}
}

func TestFittingThatIsStoppedAnywhereGivesTheContextsError(t *testing.T) {
	sequences, _ := hmms.Draw(diagonal.Model(1, 2, 2), 1, 100, 100)
	opts := hmm.Options{States: 2, Components: 2, Restarts: 2, MaxIterations: 3, Threads: 1}
	for checks := 0; ; checks += 1 + checks/8 {
		ctx := testkit.EndsAfter(t, checks)
		_, _, err := hmm.Fit(ctx, sequences, opts)
		if err == nil && checks > 20 && !testkit.HasEnded(ctx) {
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("after %d checks of the context: got %v", checks, err)
		}
	}
}

package summary_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/changes"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/summary"
)

// After b comes c or d, and the step before b says which. The two look the same, so only the order tells them apart.
func TestTheOrderTellsLikeStepsApart(t *testing.T) {
	testkit.Slow(t)
	recordings := performAll(1, "abc", "dbc", "abc", "dbc", "abc", "dbc", "abc", "dbc")
	for _, r := range recordings {
		if r.Name[0] == 'd' {
			copy(r.Labels[2*framesPerStep:], slices.Repeat([]string{"e"}, framesPerStep))
		}
	}
	got := runExperiment(t, recordings[:6], recordings[6:], summary.Options{}).summaries
	if spell(got[0].Steps) != "abc" || spell(got[1].Steps) != "dbe" {
		t.Errorf("got %v and %v", got[0].Steps, got[1].Steps)
	}
}

func TestAClearlySkippedStepIsNotMadeUp(t *testing.T) {
	testkit.Slow(t)
	training := performAll(1, slices.Repeat([]string{"abcd"}, 6)...)
	test := performAll(9, "acd", "abd", "ad", "dcba", "b")
	for k, s := range runExperiment(t, training, test, summary.Options{}).summaries {
		if spell(s.Steps) != test[k].Name {
			t.Errorf("%s is summarised as %v", test[k].Name, s.Steps)
		}
	}
}

// events returns a quiet recording with an event of so many frames for each letter, each at a far level of its own.
func events(seed uint64, script string, length int) summary.Recording {
	const period = 400
	r := summary.Recording{Name: script, Frames: testkit.Normal(seed, period*len(script), 1)}
	r.Labels = make([]string, period*len(script))
	for k, letter := range script {
		for row := k*period + 100; row < k*period+100+length; row++ {
			r.Labels[row] = string(letter)
			r.Frames.Set(row, 0, r.Frames.At(row, 0)+1000*float64(1+letter-'a'))
		}
	}
	return r
}

func TestStrongEventsAreNotTakenForWildValues(t *testing.T) {
	testkit.Slow(t)
	for _, length := range []int{1, 30} {
		training := []summary.Recording{events(1, "abcabc", length), events(2, "bacbac", length)}
		test := []summary.Recording{events(3, "cba", length)}
		for count := 1; count <= len(training); count++ {
			e := runExperiment(t, training[:count], test, summary.Options{}).evaluation
			if e.Mean.F != 1 || e.FrameAccuracy != 1 {
				t.Errorf("events of %d frames, in %d recordings: got %+v", length, count, e)
			}
		}
	}
}

func TestLambdaAndTheLimitCountLabels(t *testing.T) {
	testkit.Slow(t)
	model, err := summary.Fit(t.Context(), trainingRecordings, summary.Options{})
	testkit.Must(t, err)
	if names := strings.Join(model.States(), ","); names != ",a,b,c,d" {
		t.Fatalf("the states are %q", names)
	}

	// The recording has background, and the steps a, b and c.
	for _, c := range []struct {
		opts   summary.Options
		states int
	}{
		{opts: summary.Options{}, states: 4},
		{opts: summary.Options{Lambda: 1}, states: 4},
		{opts: summary.Options{MaxStates: 2}, states: 2},
		{opts: summary.Options{Lambda: 1e6}, states: 1},
	} {
		summaries, err := model.Summarize(t.Context(), testRecordings[:1], c.opts)
		testkit.Must(t, err)
		got := summaries[0].Selection
		isUnchosen := func(state int) bool { return !slices.Contains(got.States, state) }
		if len(got.States) != c.states || !got.Optimal || slices.ContainsFunc(got.Assignment, isUnchosen) {
			t.Errorf("%+v: got %+v", c.opts, got)
		}
	}

	_, err = model.Summarize(t.Context(), testRecordings, summary.Options{MaxStates: 1, Steps: 2})
	testkit.Refused(t, err, "cannot give exactly 2 steps")
	if !errors.Is(err, maxsum.ErrInfeasible) {
		t.Errorf("%v is not ErrInfeasible", err)
	}
}

func TestMissingAndWildValuesWithLabels(t *testing.T) {
	testkit.Slow(t)
	training := performAll(1, "abc_d", "ab_cd", "dcba_", "abcd")
	test := performAll(9, "dac")
	for _, r := range slices.Concat(training, test) {
		for row := 3; row < len(r.Labels); row += 7 {
			r.Frames.Set(row, row%3, math.NaN())
		}
	}
	check := func(opts summary.Options) {
		if got := runExperiment(t, training, test, opts).summaries[0].Steps; spell(got) != "dac" {
			t.Errorf("%+v: got %v", opts, got)
		}
	}
	check(summary.Options{ModelStates: 5})
	check(summary.Options{Method: summary.HMM, ModelStates: 8})

	training[0].Frames.Set(20, 0, -9999)
	test[0].Frames.Set(20, 1, -9999)
	check(summary.Options{})
}

func TestEveryKindOfModelKeepsToStepsAndMinLength(t *testing.T) {
	testkit.Slow(t)
	for _, training := range [][]summary.Recording{trainingRecordings, withoutLabels(trainingRecordings)} {
		for _, opts := range []summary.Options{
			{Steps: 2},
			{Steps: 9},
			{Steps: 100},
			{MinLength: 50},
			{Steps: 7, MinLength: 15},
			{Steps: 3, Beta: maxsum.Zero},
			{Steps: 6, MinLength: 10, ModelStates: 10, Beta: 2, Lambda: maxsum.Zero},
		} {
			got := runExperiment(t, training, testRecordings, opts)
			for _, s := range got.summaries {
				checkLimits(t, got.model, s, opts)
			}
		}
	}
}

// The recording is so long that it is decoded in blocks.
func TestLimitsOnALongRecording(t *testing.T) {
	testkit.Long(t)
	signal := changes.Piecewise(1, 100_003, 2, 7, 1)
	recordings := []summary.Recording{{Frames: signal.Frames}}
	opts := summary.Options{Steps: 10, MinLength: 3001}
	got := runExperiment(t, recordings, recordings, opts)
	checkLimits(t, got.model, got.summaries[0], opts)

	// All 7 true changes are among the 9.
	if found := changes.Of(got.summaries[0]); changes.F1(found, signal.Boundaries, 10) < 2*7.0/(7+9) {
		t.Errorf("got %v, and the changes are at %v", found, signal.Boundaries)
	}
}

func checkLimits(t *testing.T, model *summary.Model, s summary.Summary, opts summary.Options) {
	t.Helper()
	names := model.States()
	assignment := s.Selection.Assignment
	start := 0
	for row, state := range assignment {
		if row+1 < len(assignment) && names[assignment[row+1]] == names[state] {
			continue
		}
		if row+1-start < opts.MinLength {
			t.Errorf("%+v: a stretch has only the rows %d to %d", opts, start, row)
		}
		start = row + 1
	}
	if opts.Steps != 0 && len(s.Steps) != opts.Steps {
		t.Errorf("%+v: got %v", opts, s.Steps)
	}
}

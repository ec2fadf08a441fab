package summary_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/summary"
)

func TestSummariesRecoverTheStepsAndTheirRows(t *testing.T) {
	testkit.Slow(t)
	for _, opts := range []summary.Options{
		{},
		{Solver: maxsum.MessagePassing, Lambda: 5},
		{ModelStates: 5},
		{Method: summary.HMM, ModelStates: 8},
		{Solver: maxsum.MessagePassing, ModelStates: 5, Beta: 3, Lambda: 5},
	} {
		checkRecovered(t, opts)
	}
	t.Run("30 states", func(t *testing.T) {
		testkit.Long(t)
		checkRecovered(t, summary.Options{ModelStates: 30})
	})
}

// checkRecovered checks the summaries of testRecordings, and their scores.
func checkRecovered(t *testing.T, opts summary.Options) {
	got := runExperiment(t, trainingRecordings, testRecordings, opts)
	first := spell(got.summaries[0].Steps)
	second := spell(got.summaries[1].Steps)
	if first != "bacb" || second != "dac" {
		t.Errorf("%+v: got %s and %s", opts, first, second)
	}

	// The most typical training script is abcd, and this is its mean F.
	const scriptF = (0.5 + 4.0/7) / 2
	e := got.evaluation
	if e.Mean.F != 1 || e.FrameAccuracy < 0.95 || e.NoTransitions.F >= 1 || !testkit.Near(e.Script.F, scriptF, 1e-12) {
		t.Errorf("%+v: got %+v", opts, e)
	}

	// The two a's of ba_acb and the background between them are one step.
	step := got.summaries[0].Steps[1]
	rowsOff := math.Abs(float64(step.Start-40)) + math.Abs(float64(step.End-160))
	if rowsOff > 6 {
		t.Errorf("the second step is %+v", step)
	}
}

func TestARecordingWithOnlyEmptyLabelsIsNotScored(t *testing.T) {
	blank := perform(5, "ab")
	clear(blank.Labels)
	recordings := []summary.Recording{testRecordings[0], blank}
	opts := summary.Options{ModelStates: 5, Beta: 3, Lambda: 5}

	e := runExperiment(t, trainingRecordings, recordings, opts).evaluation
	if e.Scores[1] != nil || e.Mean.F != 1 {
		t.Errorf("got %+v", e)
	}
}

func TestALimitAboveTheModelsStatesLimitsNothing(t *testing.T) {
	opts := summary.Options{ModelStates: 5, Beta: 3, Lambda: maxsum.Zero}
	want := runExperiment(t, trainingRecordings, testRecordings, opts).summaries
	opts.MaxStates = 7
	got := runExperiment(t, trainingRecordings, testRecordings, opts).summaries
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBadInputNamesTheCause(t *testing.T) {
	model, err := summary.Fit(t.Context(), trainingRecordings, summary.Options{ModelStates: 5, Beta: 1, Lambda: 1})
	testkit.Must(t, err)
	checkRefused := func(r summary.Recording, opts summary.Options, want string) {
		t.Helper()
		_, err := model.Summarize(t.Context(), []summary.Recording{r}, opts)
		testkit.Refused(t, err, want)
		if !errors.Is(err, maxsum.ErrInvalid) {
			t.Errorf("%v is not ErrInvalid", err)
		}
	}

	twoColumns := summary.Recording{Frames: mat.NewDense(1, 2, nil)}
	for want, spoil := range map[string]func(*summary.Recording){
		`the feature column "y" is missing`: func(r *summary.Recording) { r.Features[1] = "why" },
		"it has 2 features, not 3":          func(r *summary.Recording) { *r = twoColumns },
		"row 5, column 1, counting from 0":  func(r *summary.Recording) { r.Frames.Set(5, 1, math.Inf(1)) },
		`two features have the name "X"`:    func(r *summary.Recording) { r.Features[1] = "X" },
		"with 1 labels":                     func(r *summary.Recording) { r.Labels = r.Labels[:1] },
		"it has no frames":                  func(r *summary.Recording) { r.Frames = nil },
	} {
		r := perform(1, "ab")
		spoil(&r)
		checkRefused(r, summary.Options{}, want)
	}

	for want, opts := range map[string]summary.Options{
		"beta -1":                           {Beta: -1},
		"number of steps -1":                {Steps: -1},
		"least length -1":                   {MinLength: -1},
		"there are only 80 frames":          {Steps: 3, MinLength: 27},
		"lambda NaN":                        {Lambda: math.NaN()},
		"-1 are asked for, and there are 5": {MaxStates: -1},
	} {
		checkRefused(perform(1, "ab"), opts, want)
	}

	_, err = new(summary.Model).Summarize(t.Context(), testRecordings, summary.Options{})
	testkit.Refused(t, err, "the model is empty")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelAtOnce := summary.Options{Progress: func(summary.Progress) { cancel() }}
	_, err = summary.Fit(ctx, trainingRecordings, cancelAtOnce)
	testkit.Refused(t, err, "canceled")
}

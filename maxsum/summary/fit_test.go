package summary_test

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/summary"
)

func TestLambdaIsTheLargestThatCostsNothing(t *testing.T) {
	t.Run("10 states", func(t *testing.T) {
		testkit.Slow(t)
		checkChosenLambda(t, 10)
	})
	t.Run("30 states", func(t *testing.T) {
		testkit.Long(t)
		checkChosenLambda(t, 30)
	})
}

// checkChosenLambda compares the λ that Fit chooses with a smaller one, a larger one and a limit on the states.
func checkChosenLambda(t *testing.T, modelStates int) {
	opts := summary.Options{ModelStates: modelStates}
	chosen := runExperiment(t, trainingRecordings, testRecordings, opts)
	beta, lambda := chosen.model.Weights()
	if lambda < beta {
		t.Errorf("λ = %v is less than β = %v", lambda, beta)
	}

	opts.Lambda = maxsum.Zero
	unpenalised := runExperiment(t, trainingRecordings, testRecordings, opts)
	if used := unpenalised.summaries[0].Lambda; used != 0 {
		t.Errorf("maxsum.Zero gives λ = %v", used)
	}
	few := chosen.summaries[0].Selection.States
	many := unpenalised.summaries[0].Selection.States
	if len(few) >= len(many) {
		t.Errorf("λ = %v gives the states %v, and λ = 0 gives %v", lambda, few, many)
	}

	opts.Lambda = 4 * lambda
	larger := runExperiment(t, trainingRecordings, trainingRecordings, opts)
	if larger.evaluation.Mean.F == 1 {
		t.Errorf("four times λ = %v costs nothing either", lambda)
	}

	opts = summary.Options{ModelStates: modelStates, MaxStates: 2}
	limited := runExperiment(t, trainingRecordings, testRecordings, opts).summaries[0]
	if len(limited.Selection.States) != 2 || limited.Lambda != 0 {
		t.Errorf("at most two states gives %+v", limited)
	}
}

func TestWithoutLabelsStatesAreTypicalFrames(t *testing.T) {
	testkit.Slow(t)
	for _, method := range []summary.Method{summary.Clusters, summary.HMM} {
		checkTypicalFrames(t, summary.Options{Method: method})
	}
}

func checkTypicalFrames(t *testing.T, opts summary.Options) {
	unlabelled := withoutLabels(trainingRecordings)
	labelsOf := map[string][]string{}
	for _, r := range trainingRecordings {
		labelsOf[r.Name] = r.Labels
	}
	got := runExperiment(t, unlabelled, unlabelled, opts)

	// Reading each state as the true label of its frame gives the script back.
	for k, s := range got.summaries {
		var labels []string
		for _, step := range s.Steps {
			name, rowText, _ := strings.Cut(step.Label, ":")
			row, err := strconv.Atoi(rowText)
			testkit.Must(t, err)
			labels = append(labels, labelsOf[name][row])
		}
		script := unlabelled[k].Name
		want := strings.ReplaceAll(script, "_", "")
		if spell(summary.Steps(labels)) != want || len(labels) != len(script) {
			t.Errorf("%s is summarised as %v", script, labels)
		}
	}

	beta, lambda := got.model.Weights()
	states := got.model.States()
	if got.evaluation != nil || len(states) != 5 || lambda > 10*beta {
		t.Errorf("got %v and the states %q, with β = %v and λ = %v", got.evaluation, states, beta, lambda)
	}

	still := []summary.Recording{{Name: "still", Frames: mat.NewDense(9, 2, nil)}}
	steps := runExperiment(t, still, still, opts).summaries[0].Steps
	if !slices.Equal(steps, []summary.Step{{Label: "still:0", End: 9}}) {
		t.Errorf("identical frames give %v", steps)
	}
}

// The recording is so long that k-means starts from a sample of it, and that sample
// must not lose the short step.
func TestAShortStepInALongRecordingIsFound(t *testing.T) {
	testkit.Slow(t)
	script := strings.Repeat("a", 100) + "ddd" + strings.Repeat("_", 100)
	recordings := performAll(1, script)
	recordings[0].Labels = nil

	for _, method := range []summary.Method{summary.Clusters, summary.HMM} {
		steps := runExperiment(t, recordings, recordings, summary.Options{Method: method}).summaries[0].Steps
		if len(steps) != 3 || steps[1].Start != 4000 || steps[1].End != 4120 {
			t.Errorf("method %d: got %v", method, steps)
		}
	}
}

func TestThreadsColumnsAndSavingChangeNothing(t *testing.T) {
	t.Run("the default states", func(t *testing.T) {
		testkit.Slow(t)
		checkNothingChanges(t, 0)
	})
	t.Run("5 states", func(t *testing.T) {
		testkit.Slow(t)
		checkNothingChanges(t, 5)
	})
	t.Run("10 states", func(t *testing.T) {
		testkit.Long(t)
		checkNothingChanges(t, 10)
	})
}

// checkNothingChanges compares a model's summaries with those from other threads and columns, and from a saved copy.
func checkNothingChanges(t *testing.T, modelStates int) {
	otherTraining := withConstantColumn(trainingRecordings)
	otherTest := withConstantColumn(withReversedColumns(testRecordings))
	for _, method := range []summary.Method{summary.Clusters, summary.HMM} {
		opts := summary.Options{Method: method, ModelStates: modelStates, Threads: 1}
		want := runExperiment(t, trainingRecordings, testRecordings, opts)

		opts.Threads = 5
		got := runExperiment(t, otherTraining, otherTest, opts)
		if !reflect.DeepEqual(got.summaries, want.summaries) {
			t.Errorf("method %d: other threads and columns change the summaries", method)
		}

		opened := saveAndOpen(t, want.model)
		if !reflect.DeepEqual(summarize(t, opened, testRecordings), want.summaries) {
			t.Errorf("method %d: saving changes the summaries", method)
		}
	}
}

package summary_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum/summary"
)

// framesPerStep is how long each letter of a script lasts.
const framesPerStep = 40

// Most tests fit a model to trainingRecordings, and summarise testRecordings.
var (
	trainingRecordings = performAll(1, "abc_d", "ab_cd", "dcba_", "abcd")
	testRecordings     = performAll(9, "ba_acb", "dac")
)

// perform returns a labelled recording of a script, which is also its name. The
// letters a to d are steps, and _ is background. Each letter's frames are
// scattered about a corner of a cube that is the letter's own.
func perform(seed uint64, script string) summary.Recording {
	const side = 3
	features := []string{"x", "y", "z"}
	rng := rand.New(rand.NewPCG(seed, 3))
	frames := mat.NewDense(framesPerStep*len(script), len(features), nil)
	labels := make([]string, framesPerStep*len(script))
	for t := range labels {
		letter := script[t/framesPerStep]
		if letter != '_' {
			labels[t] = string(letter)
		}

		corner := strings.IndexByte("abcd_", letter)
		for k := range features {
			bit := (corner >> k) & 1
			frames.Set(t, k, side*float64(bit)+rng.NormFloat64())
		}
	}
	return summary.Recording{Name: script, Frames: frames, Features: features, Labels: labels}
}

// performAll performs each script, with seeds that count up from firstSeed.
func performAll(firstSeed uint64, scripts ...string) []summary.Recording {
	var recordings []summary.Recording
	for k, script := range scripts {
		recordings = append(recordings, perform(firstSeed+uint64(k), script))
	}
	return recordings
}

func withoutLabels(recordings []summary.Recording) []summary.Recording {
	changed := slices.Clone(recordings)
	for k := range changed {
		changed[k].Labels = nil
	}
	return changed
}

// withConstantColumn returns the recordings with a new first column that never varies.
func withConstantColumn(recordings []summary.Recording) []summary.Recording {
	changed := slices.Clone(recordings)
	for k, r := range recordings {
		rows, _ := r.Frames.Dims()
		constant := mat.NewDense(rows, 1, slices.Repeat([]float64{0.1}, rows))
		changed[k].Frames = new(mat.Dense)
		changed[k].Frames.Augment(constant, r.Frames)
		changed[k].Features = append([]string{"constant"}, r.Features...)
	}
	return changed
}

// withReversedColumns returns the recordings with their columns in reverse order,
// and the columns' names in capitals.
func withReversedColumns(recordings []summary.Recording) []summary.Recording {
	changed := slices.Clone(recordings)
	for k, r := range recordings {
		rows, columns := r.Frames.Dims()
		changed[k].Frames = mat.NewDense(rows, columns, nil)
		changed[k].Features = make([]string, columns)
		for to := range columns {
			from := columns - 1 - to
			changed[k].Frames.SetCol(to, mat.Col(nil, from, r.Frames))
			changed[k].Features[to] = strings.ToUpper(r.Features[from])
		}
	}
	return changed
}

// An experiment is a fitted model, and how it did on some test recordings.
type experiment struct {
	model      *summary.Model
	summaries  []summary.Summary
	evaluation *summary.Evaluation
}

// runExperiment fits a model to training, and then summarises and evaluates test.
func runExperiment(t testing.TB, training, test []summary.Recording, opts summary.Options) experiment {
	t.Helper()
	model, err := summary.Fit(t.Context(), training, opts)
	testkit.Must(t, err)
	summaries, err := model.Summarize(t.Context(), test, opts)
	testkit.Must(t, err)
	evaluation, err := model.Evaluate(t.Context(), test, summaries, opts)
	testkit.Must(t, err)
	return experiment{model: model, summaries: summaries, evaluation: evaluation}
}

// summarize summarises the recordings with the default options.
func summarize(t testing.TB, model *summary.Model, recordings []summary.Recording) []summary.Summary {
	t.Helper()
	summaries, err := model.Summarize(t.Context(), recordings, summary.Options{})
	testkit.Must(t, err)
	return summaries
}

// saveAndOpen returns the model as it comes back from a file.
func saveAndOpen(t *testing.T, model *summary.Model) *summary.Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	testkit.Must(t, model.Save(path))
	opened, err := summary.Open(path)
	testkit.Must(t, err)
	return opened
}

// spell joins the labels of steps into a word.
func spell(steps []summary.Step) string {
	return strings.Join(summary.Labels(steps), "")
}

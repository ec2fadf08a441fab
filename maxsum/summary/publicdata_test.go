package summary_test

import (
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/changes"
	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

func readRecordings(t *testing.T, path string) []summary.Recording {
	t.Helper()
	f, err := os.Open(path)
	testkit.Must(t, err)
	defer f.Close()
	recordings, err := input.ReadRecordings(f, path, input.Options{})
	testkit.Must(t, err)
	return recordings
}

// readPublicSet returns a public data set's even recordings for training, and its
// odd ones for testing.
func readPublicSet(t *testing.T, name string) (training, test []summary.Recording) {
	t.Helper()
	for k, r := range readRecordings(t, testkit.Data(t, name+"/"+name+".csv")) {
		if k%2 == 0 {
			training = append(training, r)
		} else {
			test = append(test, r)
		}
	}
	return training, test
}

var publicSets = []struct {
	name          string
	minF, scriptF float64
}{
	{name: "bedexit", minF: 0.88, scriptF: 0.731},
	{name: "chest", minF: 0.98, scriptF: 1},
	{name: "mocap6", minF: 0.70, scriptF: 0.504},
	{name: "gesture", minF: 0.75, scriptF: 0.752},
	{name: "salads", minF: 0.82, scriptF: 0.540},
	{name: "salads_acc", minF: 0.73, scriptF: 0.540},
}

func TestPublicRecordings(t *testing.T) {
	const seeds = 3
	for _, c := range publicSets {
		training, test := readPublicSet(t, c.name)
		var got experiment
		var f, frames, noTransitions, uniform float64
		for seed := range uint64(seeds) {
			got = runExperiment(t, training, test, summary.Options{Seed: seed})
			f += got.evaluation.Mean.F / seeds
			frames += got.evaluation.FrameAccuracy / seeds
			noTransitions += got.evaluation.NoTransitions.F / seeds
			uniform += got.evaluation.Uniform.F / seeds
		}
		script := got.evaluation.Script.F
		const format = "%s: F %.3f, frame accuracy %.2f; without transitions %.3f, uniform %.3f, script %.3f"
		t.Logf(format, c.name, f, frames, noTransitions, uniform, script)
		if f < max(c.minF, noTransitions, uniform, script)-1e-9 || !testkit.Near(script, c.scriptF, 0.001) {
			t.Errorf("%s: the scores are too low", c.name)
		}

		lastSeed := summary.Options{Seed: seeds - 1}
		padded := runExperiment(t, withConstantColumn(training), withConstantColumn(test), lastSeed)
		if !reflect.DeepEqual(padded.summaries, got.summaries) {
			t.Errorf("%s: a constant column changes the summaries", c.name)
		}
	}
}

// middleThirds returns a clip of each recording.
func middleThirds(recordings []summary.Recording) []summary.Recording {
	clips := slices.Clone(recordings)
	for k, r := range recordings {
		rows, columns := r.Frames.Dims()
		clips[k].Frames = r.Frames.Slice(rows/3, 2*rows/3, 0, columns).(*mat.Dense)
		clips[k].Labels = r.Labels[rows/3 : 2*rows/3]
	}
	return clips
}

// The manual sets the learnt order beside a plain model, on whole recordings and on clips.
func TestPublicRecordingsWithAPlainModel(t *testing.T) {
	testkit.Long(t)
	for _, c := range publicSets {
		training, test := readPublicSet(t, c.name)
		clips := middleThirds(test)
		ordered := runExperiment(t, training, clips, summary.Options{})
		plain := runExperiment(t, training, test, summary.Options{ModelStates: 30})
		summaries := summarize(t, plain.model, clips)
		plainOnClips, err := plain.model.Evaluate(t.Context(), clips, summaries, summary.Options{})
		testkit.Must(t, err)

		const format = "%s: plain F %.3f, frame accuracy %.2f; on clips, plain F %.3f and ordered F %.3f"
		e := plain.evaluation
		t.Logf(format, c.name, e.Mean.F, e.FrameAccuracy, plainOnClips.Mean.F, ordered.evaluation.Mean.F)
		if e.Mean.F < e.NoTransitions.F || e.Mean.F > c.minF {
			t.Errorf("%s: a plain model should lie between no transitions and a learnt order", c.name)
		}
	}
}

func TestPublicBoundariesWithoutLabels(t *testing.T) {
	for _, c := range []struct {
		name   string
		margin int
		minF1  float64
	}{
		{name: "mocap6", margin: 10, minF1: 0.75},
		{name: "chest", margin: 5, minF1: 0.40},
	} {
		recordings := readRecordings(t, testkit.Data(t, c.name+"/"+c.name+".csv"))
		unlabelled := withoutLabels(recordings)
		summaries := runExperiment(t, unlabelled, unlabelled, summary.Options{}).summaries

		var alone, together float64
		for k, r := range recordings {
			truth := changes.Labelled(r).Boundaries
			found, err := changes.Find(t.Context(), r.Frames, summary.Options{})
			testkit.Must(t, err)
			alone += changes.F1(found, truth, c.margin) / float64(len(recordings))
			together += changes.F1(changes.Of(summaries[k]), truth, c.margin) / float64(len(recordings))
		}
		t.Logf("%s: F1 %.3f one at a time, and %.3f together", c.name, alone, together)
		if min(alone, together) < c.minF1 {
			t.Errorf("%s: the scores are too low", c.name)
		}
	}
}

func TestPublicRecordingsIn768Dimensions(t *testing.T) {
	training, test := readPublicSet(t, "chest")
	rng := rand.New(rand.NewPCG(1, 1))
	projection := mat.NewDense(6, 768, nil)
	projection.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, projection)
	for _, recordings := range [][]summary.Recording{training, test} {
		for k, r := range recordings {
			recordings[k].Features = nil
			recordings[k].Frames = new(mat.Dense)
			recordings[k].Frames.Mul(r.Frames, projection)
		}
	}

	got := runExperiment(t, training, test, summary.Options{})
	beta, _ := got.model.Weights()
	t.Logf("%.3f, with β = %v", got.evaluation.Mean.F, beta)
	if got.evaluation.Mean.F < 0.9 {
		t.Errorf("got %+v", got.evaluation)
	}

	opened := saveAndOpen(t, got.model)
	if !reflect.DeepEqual(summarize(t, opened, test), got.summaries) {
		t.Error("saving changes the summaries")
	}
}

func TestPublicRecipes(t *testing.T) {
	const recipes = 24
	f, err := os.Open(testkit.Data(t, "captaincook4d/captaincook4d.csv"))
	testkit.Must(t, err)
	defer f.Close()
	groups, err := input.ReadSteps(f, "recipes", "recipe", input.Options{})
	testkit.Must(t, err)

	var meanPairs, meanF float64
	for _, group := range groups {
		alignment := alignAndCheck(t, group.Steps, summary.AlignOptions{})
		meanPairs += float64(alignment.Pairs) / recipes
		for _, steps := range group.Steps {
			meanF += summary.Compare(alignment.Consensus, steps).F / float64(recipes*len(group.Steps))
		}
	}
	if len(groups) != recipes || meanPairs < 1100 || meanF < 0.76 {
		t.Errorf("%d recipes, %v pairs, F %v", len(groups), meanPairs, meanF)
	}
}

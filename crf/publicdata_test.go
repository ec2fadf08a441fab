package crf_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"path/filepath"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/peers"
)

// A publicSet is a public data set in columns, with its template.
type publicSet struct {
	trainFile, testFile, templateFile string

	template *crf.Template
	training *crf.Dataset
	test     []crf.Sequence
}

// loadPublic reads a public data set, or skips the test.
func loadPublic(t *testing.T, name string) publicSet {
	extension := ".cols"
	if name == "genbank" {
		extension = ".conll"
	}
	s := publicSet{
		trainFile:    testkit.Data(t, name+"/train"+extension),
		testFile:     testkit.Data(t, name+"/test"+extension),
		templateFile: testkit.Data(t, name+"/template"),
	}
	s.template = template(t, string(readFile(t, s.templateFile)))
	s.training = dataset(t, s.template, readSequences(t, s.trainFile, s.template)...)
	s.test = readSequences(t, s.testFile, s.template)
	return s
}

func readSequences(t *testing.T, path string, tp *crf.Template) []crf.Sequence {
	r, err := corpus.NewReader(bytes.NewReader(readFile(t, path)), path, corpus.Options{Template: tp})
	must(t, err)

	var sequences []crf.Sequence
	for {
		seq, err := r.Read()
		if errors.Is(err, io.EOF) {
			return sequences
		}
		must(t, err)
		sequences = append(sequences, seq)
	}
}

func TestPublicDataReachesCRFsuitesResults(t *testing.T) {
	cases := []struct {
		name            string
		features        int
		loss            float64
		accuracy, slack float64 // These are in percent.
	}{
		{name: "usaddress", features: 35246, loss: 2206.3758, accuracy: 98.17, slack: 0.3},
		{name: "wnut17", features: 103053, loss: 4204.6129, accuracy: 92.86, slack: 0.3},
		{name: "ud_ewt", features: 54706, loss: 7214.4115, accuracy: 90.36, slack: 0.3},
		{name: "genbank", features: 1623, loss: 962.0282, accuracy: 74.37, slack: 1.5},
	}
	for _, want := range cases {
		t.Run(want.name, func(t *testing.T) {
			t.Parallel()
			s := loadPublic(t, want.name)
			m, r := train(t, s.training, crf.Options{})
			accuracy := 100 * evaluate(t, m, s.test).Accuracy
			t.Logf("accuracy %.2f, loss %.2f", accuracy, r.Loss)

			near(t, "the loss", r.Loss, want.loss, 0.0005)
			if math.Abs(accuracy-want.accuracy) > want.slack {
				t.Errorf("the accuracy is %v, want %v", accuracy, want.accuracy)
			}
			if r.Candidates != want.features {
				t.Errorf("there are %d features, want %d", r.Candidates, want.features)
			}
		})
	}
}

// The manual has these figures. Each objective is scored by Viterbi and then by the marginals.
func TestPublicDataTrainedForAccuracy(t *testing.T) {
	testkit.Long(t)
	for name, gains := range map[string]bool{"genbank": true, "ud_ewt": true, "usaddress": false, "wnut17": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := loadPublic(t, name)
			var percents []float64
			for _, objective := range []crf.Objective{crf.Likelihood, crf.Accuracy} {
				trained, _ := train(t, s.training, crf.Options{Objective: objective})
				for _, decoder := range []crf.Decoder{crf.ViterbiDecoder, crf.PosteriorDecoder} {
					m, err := trained.WithDecoder(decoder)
					must(t, err)
					percents = append(percents, 100*evaluate(t, m, s.test).Accuracy)
				}
			}
			t.Logf("%.1f", percents)

			const clearGain = 0.3
			if gain := percents[3] - max(percents[0], percents[1]); gain > clearGain != gains {
				t.Errorf("training for accuracy gains %.2f points", gain)
			}
		})
	}
}

func TestTheBuiltInTemplateTagsEnglish(t *testing.T) {
	t.Parallel()
	training := readSequences(t, testkit.Data(t, "ud_ewt/en_ewt-ud-train.conllu.gz"), nil)
	test := readSequences(t, testkit.Data(t, "ud_ewt/en_ewt-ud-test.conllu"), nil)

	m, _ := train(t, dataset(t, crf.DefaultTemplate(), training...), crf.Options{})
	got := evaluate(t, m, test)
	t.Log(got.Accuracy)
	if got.Accuracy < 0.94 || got.Tokens != 25094 {
		t.Errorf("the accuracy is %v on %d tokens", got.Accuracy, got.Tokens)
	}
}

// trainInPython has python-crfsuite train on the set, and save its model at path. It returns that model,
// with the set's template.
func (s publicSet) trainInPython(
	t *testing.T, p *peers.Python, path, algorithm string, options params,
) (*crf.Model, peers.Trained) {
	var trained peers.Trained
	must(t, p.Call(&trained, "crfsuite_peer.train", s.trainFile, s.templateFile, path, algorithm, options))
	return open(t, path).WithTemplate(s.template), trained
}

// tagInPython has python-crfsuite tag the test data with the model at path.
func (s publicSet) tagInPython(t *testing.T, p *peers.Python, path string) []peers.Tagged {
	const withMarginals = true
	var tagged []peers.Tagged
	must(t, p.Call(&tagged, "crfsuite_peer.tag", s.testFile, s.templateFile, path, withMarginals))
	return tagged
}

func TestModelsPassBothWays(t *testing.T) {
	for _, name := range []string{"usaddress", "wnut17", "ud_ewt", "genbank"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := peers.ForTest(t)
			s := loadPublic(t, name)

			theirPath := filepath.Join(t.TempDir(), "theirs")
			theirs, _ := s.trainInPython(t, p, theirPath, "lbfgs", params{"max_iterations": 30})
			checkAgreement(t, theirs, s.test, s.tagInPython(t, p, theirPath))

			ourPath := filepath.Join(t.TempDir(), "ours")
			ours, _ := train(t, s.training, crf.Options{MaxIterations: 30, C1: 0.1})
			must(t, ours.Save(ourPath, crf.CRFsuiteFormat))
			checkAgreement(t, ours, s.test, s.tagInPython(t, p, ourPath))
		})
	}
}

func TestEachTrainerIsAsGoodAsCRFsuites(t *testing.T) {
	cases := []struct {
		algorithm string // This is CRFsuite's name for it.
		theirs    params
		ours      crf.Options
	}{
		{algorithm: "lbfgs", theirs: params{"c1": 1}, ours: crf.Options{C1: 1}},
		{algorithm: "l2sgd", ours: crf.Options{Algorithm: crf.SGD}},
		{algorithm: "ap", ours: crf.Options{Algorithm: crf.Perceptron}},
		{algorithm: "pa", ours: crf.Options{Algorithm: crf.PassiveAggressive}},
		{algorithm: "arow", ours: crf.Options{Algorithm: crf.AROW}},
	}
	for _, c := range cases {
		t.Run(c.algorithm, func(t *testing.T) {
			t.Parallel()
			p := peers.ForTest(t)
			s := loadPublic(t, "ud_ewt")
			theirs, want := s.trainInPython(t, p, filepath.Join(t.TempDir(), "model"), c.algorithm, c.theirs)
			ours, got := train(t, s.training, c.ours)

			ourAccuracy := evaluate(t, ours, s.test).Accuracy
			theirAccuracy := evaluate(t, theirs, s.test).Accuracy
			t.Logf("accuracy %.4f against %.4f, loss %.2f against %.2f, %d weights against %d",
				ourAccuracy, theirAccuracy, got.Loss, want.Loss, ours.Len(), want.Features)
			if ourAccuracy < theirAccuracy-0.005 {
				t.Error("our accuracy is lower by more than half a point")
			}
			if c.ours.C1 > 0 {
				near(t, "the loss", got.Loss, want.Loss, 0.001)
				near(t, "the number of weights", float64(ours.Len()), float64(want.Features), 0.03)
			}
		})
	}
}

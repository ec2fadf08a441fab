package crf_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/peers"
)

var update = flag.Bool("update", false, "have python-crfsuite write its files in testdata again")

// testdata/README.md describes these files.
const (
	peopleData    = "testdata/people.json"
	peopleModel   = "testdata/people.crfsuite"
	peopleAnswers = "testdata/people.answers.json"
)

// params are python-crfsuite's parameters for training.
type params = map[string]any

// answers is what python-crfsuite makes of peopleData.
type answers struct {
	Trained    peers.Trained
	Attributes [][]map[string]float64 // For each item of each sequence.
	Tagged     []peers.Tagged
}

func TestCRFsuiteFixtures(t *testing.T) {
	if *update {
		updateFixtures(t)
	}
	var want answers
	must(t, json.Unmarshal(readFile(t, peopleAnswers), &want))

	sequences := readPeople(t)
	for k, seq := range sequences {
		for n, item := range seq.Items {
			got := map[string]float64{}
			for _, a := range item.Attributes {
				got[a.Name] = a.Value
			}
			if !maps.Equal(got, want.Attributes[k][n]) {
				t.Fatalf("got the attributes %v, want %v", got, want.Attributes[k][n])
			}
		}
	}

	testkit.EachSet(t, func(t *testing.T) {
		m := open(t, peopleModel)
		checkAgreement(t, m, sequences, want.Tagged)
		if !bytes.Equal(marshal(t, m, crf.CRFsuiteFormat), readFile(t, peopleModel)) {
			t.Error("writing the model again gives other bytes than CRFsuite's")
		}

		_, r := train(t, dataset(t, nil, sequences...), crf.Options{})
		near(t, "our loss", r.Loss, want.Trained.Loss, 1e-6)
	})
}

// updateFixtures has python-crfsuite write peopleModel and peopleAnswers.
func updateFixtures(t *testing.T) {
	const noTemplate, withMarginals = "", true
	// CRFsuite's frequency is a sum of values, so by default it would drop the attributes with negative ones.
	keepAll := params{"feature.minfreq": -1e9}

	p := peers.ForTest(t)
	var a answers
	must(t, p.Call(&a.Trained, "crfsuite_peer.train", peopleData, noTemplate, peopleModel, "lbfgs", keepAll))
	must(t, p.Call(&a.Attributes, "crfsuite_peer.attributes", peopleData))
	must(t, p.Call(&a.Tagged, "crfsuite_peer.tag", peopleData, noTemplate, peopleModel, withMarginals))

	text, err := json.Marshal(a)
	must(t, err)
	writeFile(t, peopleAnswers, string(text))
}

// readPeople returns the sequences of peopleData, with attributes made from their feature maps.
func readPeople(t *testing.T) []crf.Sequence {
	var sentences []struct {
		Features []map[string]any
		Labels   []string
	}
	must(t, json.Unmarshal(readFile(t, peopleData), &sentences))

	sequences := make([]crf.Sequence, len(sentences))
	for k, sentence := range sentences {
		for n, features := range sentence.Features {
			attributes, err := crf.Attributes(features)
			must(t, err)
			item := crf.Item{Attributes: attributes, Label: sentence.Labels[n]}
			sequences[k].Items = append(sequences[k].Items, item)
		}
	}
	return sequences
}

// checkAgreement checks that a model gives the labels and the marginals that python-crfsuite gave.
func checkAgreement(t *testing.T, m *crf.Model, sequences []crf.Sequence, theirs []peers.Tagged) {
	t.Helper()
	if len(theirs) != len(sequences) {
		t.Fatalf("%d answers for %d sequences", len(theirs), len(sequences))
	}

	var p crf.Posterior
	labels := m.Labels()
	for k, seq := range sequences {
		must(t, m.Infer(&p, seq))
		path, err := p.Decode()
		if err != nil || !slices.Equal(path, theirs[k].Labels) {
			t.Fatalf("sequence %d: got %v, %v; want %v", k, path, err, theirs[k].Labels)
		}

		for item := range seq.Items {
			for column, label := range labels {
				got := p.Marginals().At(item, column)
				want := theirs[k].Marginals[item][label]
				agrees := math.Abs(got-want) <= 1e-9
				if !agrees {
					t.Fatalf("sequence %d, item %d, %s: got %v, want %v", k, item, label, got, want)
				}
			}
		}
	}
}

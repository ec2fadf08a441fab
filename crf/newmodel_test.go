package crf_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

func TestNewModelIsTheInverseOfWeights(t *testing.T) {
	for _, name := range []string{"v1.trellis", "v1-spaces.trellis", "v1-lists.trellis", "people.crfsuite"} {
		m := open(t, "testdata/"+name)
		again, err := crf.NewModel(m.Labels(), m.Weights(), m.Settings())
		must(t, err)
		if !sameModel(t, m, again) {
			t.Errorf("%s comes out changed", name)
		}
	}
}

func TestNewModelAddsUpRepeatedWeights(t *testing.T) {
	state := crf.Weight{Attribute: "x", Label: "b", Value: 1}
	vector := crf.Weight{Kind: crf.VectorWeight, Dimension: 1, Label: "b", Value: 2}
	twice := []crf.Weight{state, vector, state, vector}
	m, err := crf.NewModel([]string{"a", "b"}, slices.Values(twice), crf.Settings{})
	must(t, err)

	seq := named("x")
	seq.Items[0].Vector = []float64{9, 0.25}
	seq.Items[0].Label = "a"
	near(t, "the log probability", logProbability(t, m, seq), -math.Log(1+math.Exp(2+4*0.25)), 1e-12)
}

func TestNewModelRefusesWhatNoModelHas(t *testing.T) {
	for want, w := range map[string]crf.Weight{
		"no kind 7":                    {Kind: 7, Label: "a"},
		"a label that the model lacks": {Kind: crf.TransitionWeight, Label: "a"},
		"does not apply to its kind":   {From: "a", Label: "a"},
		"its dimension must be":        {Kind: crf.VectorWeight, Dimension: math.MaxInt, Label: "a"},
		"weight NaN":                   {Label: "a", Value: math.NaN()},
	} {
		testkit.Refused(t, errorOf(crf.NewModel([]string{"a"}, slices.Values([]crf.Weight{w}), crf.Settings{})), want)
	}
	testkit.Refused(t, errorOf(crf.NewModel(nil, nil, crf.Settings{})), "number of labels 0")
	testkit.Refused(t, errorOf(crf.NewModel([]string{"a", "a"}, nil, crf.Settings{})), "comes twice")
	testkit.Refused(t, errorOf(crf.NewModel([]string{"a"}, nil, crf.Settings{Decoder: 9})), "decoder 9")
	testkit.Refused(t, errorOf(crf.NewModel([]string{"a"}, nil, crf.Settings{Columns: -1})), "columns -1")
}

func TestExplainShowsWhatTheModelSees(t *testing.T) {
	state := crf.Weight{Attribute: "U:b", Label: "Y", Value: 2}
	move := crf.Weight{Kind: crf.TransitionAttributeWeight, Attribute: "B:b", From: "X", Label: "Y", Value: 3}
	settings := crf.Settings{Template: template(t, "U:%x[0,0]\nB:%x[0,0]\nB")}
	m, err := crf.NewModel([]string{"X", "Y"}, slices.Values([]crf.Weight{state, move}), settings)
	must(t, err)

	seq := crf.Tokens("a", "b")
	seq.Items[0].Attributes = []crf.Attribute{{Name: "B:b", Value: -4}}
	got, err := m.Explain(seq)
	must(t, err)
	ofMove := crf.Attribute{Name: "B:b", Value: 1}
	want := [][]crf.Evidence{
		{{Attribute: crf.Attribute{Name: "B:b", Value: -4}}, {Attribute: crf.Attribute{Name: "U:a", Value: 1}}},
		{
			{Attribute: crf.Attribute{Name: "U:b", Value: 1}, Known: true, Weights: []crf.Weight{state}},
			{Attribute: ofMove, Transition: true, Known: true, Weights: []crf.Weight{move}},
		},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	testkit.Refused(t, errorOf(m.WithTemplate(nil).Explain(seq)), "there is no template")
}

package crf_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
)

func suiteReader(t *testing.T, text string, opts corpus.Options) *corpus.Reader {
	opts.Format = corpus.CRFsuite
	r, err := corpus.NewReader(strings.NewReader(text), "f", opts)
	must(t, err)
	return r
}

func trainOnText(t *testing.T, text string, earlier *crf.Model) *crf.Model {
	data, err := suiteReader(t, text, corpus.Options{Match: earlier}).Dataset()
	must(t, err)
	m, _ := train(t, data, crf.Options{Init: earlier})
	return m
}

// tagFields labels each field as a sequence of its own, read as from a file.
func tagFields(t *testing.T, m *crf.Model, fields ...string) (labels string) {
	for _, field := range fields {
		seq, err := suiteReader(t, "\t"+field, corpus.Options{Model: m}).Read()
		must(t, err)
		labels += tag(t, m, seq)
	}
	return labels
}

func reopen(t *testing.T, m *crf.Model, format crf.Format) *crf.Model {
	m, err := crf.Read(bytes.NewReader(marshal(t, m, format)))
	must(t, err)
	return m
}

// In these models an attribute that is not known gives O, the first label.
const spaced = "O\to\n\nA\tw\n\nB\tw \n\nC\t w\n\nD\t \n"

func TestSpacesArePartOfAnAttributesName(t *testing.T) {
	trained := trainOnText(t, spaced, nil)
	exported := reopen(t, trained, crf.CRFsuiteFormat)
	stored, err := crf.Open("testdata/v1-spaces.trellis")
	must(t, err)
	for name, m := range map[string]*crf.Model{
		"trained":   trained,
		"saved":     reopen(t, trained, crf.TrellisFormat),
		"stored":    stored,
		"CRFsuite":  exported,
		"converted": reopen(t, exported, crf.TrellisFormat),
		"continued": trainOnText(t, spaced, trained),
	} {
		if got := tagFields(t, m, "w", "w ", " w", " :1", "w :2 ", " w ", "w  "); got != "ABCDBOO" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAnExportOfTrimmedNamesGoesOnMatchingThem(t *testing.T) {
	m := reopen(t, trainOnText(t, "O\to\n\nA\ta\n", nil), crf.CRFsuiteFormat)
	if got := tagFields(t, m, "a", "a ", "b "); got != "AAO" {
		t.Errorf("got %s", got)
	}
}

func TestModelsOfTrimmedNamesGoOnMatchingThem(t *testing.T) {
	// This is "O\to\n\nA\t a \n\nB\tb :1\n", as the first release read and saved it.
	stored, err := crf.Open("testdata/v1-trimmed.trellis")
	must(t, err)
	for name, m := range map[string]*crf.Model{
		"stored":    stored,
		"saved":     reopen(t, stored, crf.TrellisFormat),
		"continued": trainOnText(t, "O\to\n\nA\ta \n", stored),
	} {
		if got := tagFields(t, m, " a ", "a ", "a", "b :1", " b :1", "b"); got != "AAABBO" {
			t.Errorf("%s: got %s", name, got)
		}
		for w := range m.Weights() {
			if w.Attribute == "a " {
				t.Errorf("%s: it has learnt the name again, with its space", name)
			}
		}
	}
}

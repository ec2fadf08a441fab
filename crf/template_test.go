package crf_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// attributesOf returns those of the item with the label "this".
func attributesOf(t *testing.T, text string, seq crf.Sequence) (names []string) {
	p, err := crf.NewProblem(dataset(t, template(t, text), seq), crf.Options{})
	must(t, err)
	m, err := p.Model(slices.Repeat([]float64{1}, len(p.Start())))
	must(t, err)
	for w := range m.Weights() {
		if w.Label == "this" {
			names = append(names, w.From+w.Attribute)
		}
	}
	slices.Sort(names)
	return names
}

// Models store their templates, so none of these may ever change.
func TestMacros(t *testing.T) {
	for _, c := range []struct{ template, word, want string }{
		{"U1:%x[0,0]", "The", "U1:The"},
		{"U%x[-1,0]/%x[ 1, 0]/%x[+1,0].", "w", "Ubefore/after/after."},
		{"U%x[-3,0]%lower[-2,0]%shape[2,0]%suffix[3,0,1]", "w", "U_B-2_B-1_B+1_B+2"},
		{"# a comment\n\n  U bias ", "w", "U bias"},
		{"U%lower[0,0]", "ÉCOLE\xff\ufffd", "Uécole\xff\ufffd"},
		{"U%shape[0,0]", "Covid--19Éé語€\xffＡ", "UAa-0Aau\xffA"},
		{"U%prefix[0,0,2]|%suffix[0,0,2]|%prefix[0,0,9]", "é\xffxŁ語", "Ué\xff|Ł語|é\xffxŁ語"},
		{"B", "w", "first"},
		{"B2:%x[-1,0]%x[0,0]", "w", "firstB2:beforew"},
	} {
		seq := words("before/first w/this after/last")
		seq.Items[1].Columns[0] = c.word
		if got := attributesOf(t, c.template, seq); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%q gives %q, want %q", c.template, got, c.want)
		}
	}
}

var badTemplates = map[string]string{
	"":                           "template: the template has no U or B line",
	"B\nX:%x[0,0]":               "template:2: a line must start with U, B or #",
	"U:%x[0]":                    `template:1: "%x[0]" is none of`,
	"U:%x[0,-1]":                 "is none of",
	"U:%x[0,0,3]":                "is none of",
	"U:%prefix[0,0]":             "is none of",
	"B # pairs":                  "a line of its own",
	"U:100%":                     "is none of",
	`U:%t[0,0,"^\d"]`:            "Wapiti",
	"U:%x[-99999999999999999,0]": "beyond the limit",
}

func TestBadTemplatesGiveTheLine(t *testing.T) {
	for text, want := range badTemplates {
		_, err := crf.ReadTemplate(strings.NewReader(text), "template")
		testkit.Refused(t, err, want)
	}
	tp := template(t, "U:%x[0,0]\nU:%x[0,2]")
	must(t, tp.CheckColumns(3, 1))
	testkit.Refused(t, tp.CheckColumns(3, 2), "template:2: invalid template: column 2 is the label")
	testkit.Refused(t, tp.CheckColumns(2, -1), "template:2: invalid template: there is no column 2")
	testkit.Refused(t, crf.NewDataset(tp).Add(words("x/a")), "reads column 2")
}

func TestATemplateInEveryForm(t *testing.T) {
	for name, text := range testkit.Forms("U:%x[0,0]\nB\n") {
		if got := template(t, text).String(); got != "U:%x[0,0]\nB\n" {
			t.Errorf("%s gives %q", name, got)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for text := range badTemplates {
		f.Add(text, "word")
	}
	f.Add(crf.DefaultTemplate().String(), "É\xff-1")
	f.Fuzz(func(t *testing.T, text, word string) {
		tp, err := crf.ReadTemplate(strings.NewReader(text), "template")
		if err != nil {
			return
		}
		seq := crf.Tokens(word, word)
		if err := crf.NewDataset(tp).Add(seq); (err == nil) != (tp.CheckColumns(1, -1) == nil) {
			t.Errorf("adding gives %v", err)
		}
	})
}

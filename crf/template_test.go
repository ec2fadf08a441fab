package crf_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// attributesOf returns the attributes that a template gives the item whose label is "this". A weight for a
// move has the label that it leaves before its attribute.
func attributesOf(t *testing.T, text string, seq crf.Sequence) []string {
	p, err := crf.NewProblem(dataset(t, template(t, text), seq), crf.Options{})
	must(t, err)
	// A model leaves out the weights that are 0, so this one has them all.
	ones := slices.Repeat([]float64{1}, len(p.Start()))
	m, err := p.Model(ones)
	must(t, err)

	var names []string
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
	cases := []struct{ template, word, want string }{
		{"U1:%x[0,0]", "The", "U1:The"},
		{"U%x[-1,0]/%x[ 1, 0]/%x[+1,0].", "w", "Ubefore/after/after."},
		{"U%x[-3,0]%lower[-2,0]%shape[2,0]%suffix[3,0,1]", "w", "U_B-2_B-1_B+1_B+2"},
		{"# a comment\n\n  U bias ", "w", "U bias"},
		{"U%lower[0,0]", "ÉCOLE\xff\ufffd", "Uécole\xff\ufffd"},
		{"U%shape[0,0]", "Covid--19Éé語€\xffＡ", "UAa-0Aau\xffA"},
		{"U%prefix[0,0,2]|%suffix[0,0,2]|%prefix[0,0,9]", "é\xffxŁ語", "Ué\xff|Ł語|é\xffxŁ語"},
		{"% a comment\nU%script[0,0]", "e\u0301t東京へ1\xff\U000e0fff", "ULatin+Han+Hiragana+Common+Unknown"},
		{`U%test[0,0,"^\p{Lu}"]%test[0,0,"\"]"]%test[2,0,""]`, "É", "Utruefalse_B+1"},
		{`U%match[0,0,"\d+"]/%match[0,0,"-(\pL*)"]/%match[0,0,"x"]`, "19-é7", "U19/é/"},
		{`U%test[0,0,"%t[a-z]"]`, "%tx", "Utrue"},
		{"B", "w", "first"},
		{"B2:%x[-1,0]%x[0,0]", "w", "firstB2:beforew"},
	}
	for _, c := range cases {
		seq := words("before/first w/this after/last")
		seq.Items[1].Columns[0] = c.word
		if got := attributesOf(t, c.template, seq); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%q gives %q, want %q", c.template, got, c.want)
		}
	}
}

// badTemplates gives a part of the error for each template.
var badTemplates = map[string]string{
	"":                   "template: the template has no U or B line",
	"B\nX:%x[0,0]":       "template:2: a line must start with U, B or #",
	"U:%x[0]":            `template:1: "%x[0]" is none of`,
	"U:%x[0,-1]":         "is none of",
	"U:%x[0,0,3]":        "is none of",
	"U:%prefix[0,0]":     "is none of",
	"B # pairs":          "a line of its own",
	"U:100%":             "is none of",
	"%x[0,0]":            "a line must start with U, B or #",
	`U:%test[0,0,"("]`:   "template:1: error parsing regexp",
	`U:%test[0,0]`:       "is none of",
	`U:%list[0,0,"f",2]`: "is none of",
	`U:%list[0,0,"f"]`:   "crf.ReadTemplateFS",
	"U:%lower[0,0]\nb":   `template:1: "%lower[0,0]" is none of %x[row,col], %t`,
	"\nu\nx":             "line 2 shows that the template is in Wapiti's syntax",
	`U:%t[0,0,"a**"]`:    "has * with nothing to repeat",
	`U:%m[0,0,"a?b"]`:    "? comes before something that must match",
	`U%test[0,0,"` + strings.Repeat("a{1000}", 99) + `"]`: "over the limit of 100000 parts",
	`u:%x[08,0]`:                 "malformed",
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

// A template that can be read must apply to any word, unless it reads a column that the word lacks.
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
		oneColumnIsEnough := tp.CheckColumns(1, -1) == nil
		err = crf.NewDataset(tp).Add(crf.Tokens(word, word))
		added := err == nil
		if added != oneColumnIsEnough {
			t.Errorf("adding gives %v", err)
		}
	})
}

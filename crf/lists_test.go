package crf_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// listFiles has the lists that the tests' templates may name. testdata/v1-lists.trellis holds the first two.
var listFiles = fstest.MapFS{
	"places": {Data: []byte("oslo\n\n New  York \nYork Town\nUS\n")},
	"brown":  {Data: []byte("0110\toslo\t12\n0111\tLima\t3\n10\tto\t99\n")},
	"words":  {Data: []byte("a\nÉ\n_b-1\n")},
	"pairs":  {Data: []byte("a b\nb a/ a\n/\n")},
	"kmeans": {Data: []byte("a 17\nab\t4\na 17\n")},
}

const listsTemplate = `U1:%list[0,0,"places"]` + "\n" + `U2:%cluster[0,0,"brown",3]` + "\nB"

// namesOf returns what a template of one line gives each token, without its first letter.
func namesOf(t *testing.T, tp *crf.Template, tokens ...string) string {
	m, err := crf.NewModel([]string{"X"}, nil, crf.Settings{Template: tp})
	must(t, err)
	evidence, err := reopen(t, m, crf.TrellisFormat).Explain(crf.Tokens(tokens...))
	must(t, err)

	var names []string
	for _, item := range evidence {
		names = append(names, item[0].Attribute.Name[1:])
	}
	return strings.Join(names, " ")
}

// Models store their templates, so none of these may ever change.
func TestListsAndClusters(t *testing.T) {
	for _, c := range []struct{ line, tokens, want string }{
		{`U%list[0,0,"places"]`, "OSLO us US New York Town York new york New", "B O B B I I O O O O"},
		{`U%list[1,0,"places"]`, "New York", "I _B+1"},
		{`U%list[0,0,"words"]`, "A é É b", "B O B O"},
		{`U%cluster[0,0,"brown"].`, "Oslo Lima lima to", "0110. 0111. . 10."},
		{`U%cluster[0, 0, "brown", 3]`, "Oslo Lima to", "011 011 10"},
		{`U%cluster[0,0,"kmeans"]/%list[0,0,"words"]`, "a AB", "17/B 4/O"},
	} {
		if got := namesOf(t, template(t, c.line), strings.Fields(c.tokens)...); got != c.want {
			t.Errorf("%s gives %q, want %q", c.line, got, c.want)
		}
	}
}

func TestPhrasesAgreeWithTryingEveryPlace(t *testing.T) {
	for seed := range uint64(testkit.Seeds(500)) {
		rng := rand.New(rand.NewPCG(seed, 2))
		randomWords := func(n int) (list []string) {
			for range n {
				list = append(list, pick(rng, "a", "b", "c"))
			}
			return list
		}
		tokens := randomWords(12)
		want := slices.Repeat([]string{"O"}, len(tokens))
		file := ""
		for range 4 {
			entry := randomWords(1 + rng.IntN(4))
			file += strings.Join(entry, " ") + "\n"
			markEntry(want, tokens, entry)
		}

		tp, err := crf.ReadTemplateFS(strings.NewReader(`U%list[0,0,"f"]`), "", fstest.MapFS{"f": {Data: []byte(file)}})
		must(t, err)
		if got := namesOf(t, tp, tokens...); got != strings.Join(want, " ") {
			t.Fatalf("%q in %v gives %s, want %v", file, tokens, got, want)
		}
	}
}

// markEntry marks each place where an entry is among the tokens. An I stays.
func markEntry(marks, tokens, entry []string) {
	for start := 0; start+len(entry) <= len(tokens); start++ {
		if !slices.Equal(tokens[start:start+len(entry)], entry) {
			continue
		}
		if marks[start] == "O" {
			marks[start] = "B"
		}
		for k := 1; k < len(entry); k++ {
			marks[start+k] = "I"
		}
	}
}

func TestAListInEveryForm(t *testing.T) {
	for form, text := range testkit.Forms("Oslo\nNew York\n") {
		tp, err := crf.ReadTemplateFS(strings.NewReader(`U%list[0,0,"f"]`), "", fstest.MapFS{"f": {Data: []byte(text)}})
		must(t, err)
		if got := namesOf(t, tp, "Oslo", "New", "York"); got != "B B I" {
			t.Errorf("%s gives %s", form, got)
		}
	}
}

func TestBadListsGiveBothFilesAndLines(t *testing.T) {
	for _, c := range []struct{ macro, file, want string }{
		{"list", "", "t:1: f: the list is empty"},
		{"list", "a\nOslo\t12\n", `t:1: f:2: "Oslo\t12" has a tab`},
		{"list", strings.Repeat("a ", 65), "f:1: the entry is longer than the limit of 64 words"},
		{"cluster", "a 1\nb\n", `f:2: "b" is neither a word and its cluster`},
		{"cluster", "a 1\na 2\n", `f:2: the word "a" is in two clusters`},
	} {
		files := fstest.MapFS{"f": {Data: []byte(c.file)}}
		_, err := crf.ReadTemplateFS(strings.NewReader("U%"+c.macro+`[0,0,"f"]`), "t", files)
		testkit.Refused(t, err, c.want)
	}
	testkit.Refused(t, errorOf(crf.ReadTemplateFS(strings.NewReader(`U%list[0,0,"f"]`), "t", listFiles)), "t:1: open f")
}

func TestAModelHoldsItsLists(t *testing.T) {
	stored := open(t, "testdata/v1-lists.trellis")
	if got := tag(t, stored, crf.Tokens("to", "York", "Town", "to", "Lima")); got != "O B-LOC I-LOC O B-LOC" {
		t.Errorf("the labels are %s", got)
	}

	text := string(marshal(t, stored, crf.TextFormat))
	for _, line := range []string{"list\t\"places\"\t\"New York\"\n", "cluster\t\"brown\"\t\"to\"\t\"10\"\n"} {
		if !strings.Contains(text, line) {
			t.Errorf("%q is not in\n%s", line, text)
		}
	}
	testkit.Refused(t, stored.Save(filepath.Join(t.TempDir(), "m"), crf.CRFsuiteFormat), "word lists")

	// Development data must have the same lists, and not just the same lines.
	otherFiles := fstest.MapFS{"places": listFiles["words"], "brown": listFiles["brown"]}
	other, err := crf.ReadTemplateFS(strings.NewReader(listsTemplate), "", otherFiles)
	must(t, err)
	d := dataset(t, stored.Settings().Template, newYork...)
	train(t, d, crf.Options{Development: dataset(t, template(t, listsTemplate), newYork...)})
	_, _, err = crf.Train(t.Context(), d, crf.Options{Development: dataset(t, other, newYork...)})
	testkit.Refused(t, err, "is not the training data's")
}

package crf_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// Models store their templates, so none of these may ever change.
func TestWapitisMacros(t *testing.T) {
	for _, c := range []struct{ line, tokens, want string }{
		{"U%X[0,0] # a comment", "ÉTÉ Ab", "ÉtÉ ab"},
		{"u%x[-5,0]%x[ 5, 0]", "a b", "_x-#_x+4 _x-4_x+#"},
		{"u%x[@1,0]%x[@-1,0]%x[@0,0]%x[@3,0]", "a b", "ab_x-1_x+1 ab_x-1_x+1"},
		{"u%x[010,0]%x[0x2,0]", "a b c d e f g h i", "ic _x+1d _x+2e _x+3f _x+4g _x+#h _x+#i _x+#_x+1 _x+#_x+2"},
		{`u%m[0,0,"\u\l*"]/%M[0,0,".?.?$"]`, "Mina CAFÉ", "M/na C/\xc3\x89"},
		{`u%t[-1,0,"^_x"]%T[0,0,"a+|\""]`, `aa a+|"`, "truefalse falsetrue"},
	} {
		if got := namesOf(t, template(t, c.line), strings.Fields(c.tokens)...); got != c.want {
			t.Errorf("%s gives %q, want %q", c.line, got, c.want)
		}
	}
}

// A wapitiAtom is a part of an expression, with the bytes that it matches and its quantifier.
type wapitiAtom struct {
	text, bytes, quantifier string
}

// The test's words are made of these bytes.
const someBytes = "aB7_ +\xc3\xa9"

var wapitiAtoms = []wapitiAtom{
	{text: ".", bytes: someBytes}, {text: "a", bytes: "a"}, {text: "+", bytes: "+"}, {text: "\xa9", bytes: "\xa9"},
	{text: `\a`, bytes: "aB"}, {text: `\d`, bytes: "7"}, {text: `\l`, bytes: "a"}, {text: `\u`, bytes: "B"},
	{text: `\p`, bytes: "_+"}, {text: `\s`, bytes: " "}, {text: `\w`, bytes: "aB7"}, {text: `\B`, bytes: "B"},
	{text: `\W`, bytes: "_ +\xc3\xa9"}, {text: `\L`, bytes: "B7_ +\xc3\xa9"}, {text: `\$`},
}

// backtrack returns the length of the match at the start of a word, or −1. A ? takes its byte if it can, and a *
// takes as few as it can.
func backtrack(atoms []wapitiAtom, word string, toEnd bool) int {
	if len(atoms) == 0 {
		if toEnd && word != "" {
			return -1
		}
		return 0
	}
	counts := map[string][]int{"": {1}, "?": {1, 0}, "*": {0, 1, 2, 3, 4, 5, 6}}
	for _, count := range counts[atoms[0].quantifier] {
		fits := count <= len(word)
		for k := 0; fits && k < count; k++ {
			fits = strings.IndexByte(atoms[0].bytes, word[k]) >= 0
		}
		if !fits {
			continue
		}
		if rest := backtrack(atoms[1:], word[count:], toEnd); rest >= 0 {
			return count + rest
		}
	}
	return -1
}

func TestWapitisExpressionsAgreeWithBacktracking(t *testing.T) {
	for seed := range uint64(testkit.Seeds(5000)) {
		rng := rand.New(rand.NewPCG(seed, 3))
		start, end := pick(rng, "", "^"), pick(rng, "", "$")
		expression := start
		var atoms []wapitiAtom
		for range rng.IntN(4) {
			atom := pick(rng, wapitiAtoms...)
			atom.quantifier = pick(rng, "", "?", "*")
			atoms = append(atoms, atom)
			expression += atom.text + atom.quantifier
		}
		expression += end
		word := ""
		for range rng.IntN(7) {
			word += someBytes[rng.IntN(len(someBytes)):][:1]
		}

		match, found := "", false
		for at := 0; at <= len(word) && !found && (at == 0 || start == ""); at++ {
			length := backtrack(atoms, word[at:], end != "")
			match, found = word[at:at+max(0, length)], length >= 0
		}

		if got := namesOf(t, template(t, `u%t[0,0,"`+expression+`"]`), word); got != strconv.FormatBool(found) {
			t.Errorf("%q on %q is %s", expression, word, got)
		}
		tp, err := crf.ReadTemplate(strings.NewReader(`u%m[0,0,"`+expression+`"]`), "")
		if err != nil {
			testkit.Refused(t, err, "? comes before something that must match")
		} else if got := namesOf(t, tp, word); got != match {
			t.Errorf("%q on %q gives %q, want %q", expression, word, got, match)
		}
	}
}

func TestAStoredModelKeepsWapitisSyntax(t *testing.T) {
	stored := open(t, "testdata/v1-wapiti.trellis")
	const whenStored = -1.2704215580238332
	near(t, "the log probability", logProbability(t, stored, words("new/O YORK/B-LOC")), whenStored, 1e-12)
}

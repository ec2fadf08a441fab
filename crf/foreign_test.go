package crf_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

const foreignFolder = "testdata/foreign/"

var foreignModels = []string{"crfpp.model", "crfpp.model.txt", "wapiti.model"}

// blocksOf returns the fields of each line of a file, by sequence. It leaves out the lines of a tool's answers that
// give the probability of a path.
func blocksOf(t *testing.T, path string, isAnswer bool) [][][]string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n", r) }
	var blocks [][][]string
	for block := range strings.SplitSeq(strings.TrimSpace(string(readFile(t, path))), "\n\n") {
		var lines [][]string
		for line := range strings.Lines(strings.Trim(block, "\n")) {
			lines = append(lines, strings.FieldsFunc(line, isSeparator))
		}
		if isAnswer && lines[0][0] == "#" {
			lines = lines[1:]
		}
		blocks = append(blocks, lines)
	}
	return blocks
}

// checkAnswers compares a model with its own tool, as it is read, once converted, and once compiled. A line of the
// file of marginals has one or more of them as LABEL/probability.
func checkAnswers(t *testing.T, modelFile, inputFile, labelsFile, marginalsFile string) {
	original := open(t, modelFile)
	labels := blocksOf(t, labelsFile, true)
	marginals := blocksOf(t, marginalsFile, true)

	for _, m := range []*crf.Model{original, reopen(t, original, crf.TrellisFormat), crf.Compiled(original)} {
		for k, tokens := range blocksOf(t, inputFile, false) {
			seq := crf.Sequence{Items: make([]crf.Item, len(tokens))}
			for at := range tokens {
				seq.Items[at].Columns = tokens[at]
			}
			if got, want := tag(t, m, seq), strings.Join(slices.Concat(labels[k]...), " "); got != want {
				t.Errorf("sequence %d has the labels %s, want %s", k, got, want)
			}
			checkToolsMarginals(t, m, seq, marginals[k])
		}
	}
}

func checkToolsMarginals(t *testing.T, m *crf.Model, seq crf.Sequence, lines [][]string) {
	var p crf.Posterior
	must(t, m.Infer(&p, seq))
	for at := range seq.Items {
		checked := 0
		for _, field := range lines[at] {
			name, number, _ := strings.Cut(field, "/")
			want, err := strconv.ParseFloat(number, 64)
			if label := slices.Index(m.Labels(), name); label >= 0 && err == nil {
				near(t, "the marginal of "+name, p.Marginals().At(at, label), want, 1e-5)
				checked++
			}
		}
		if checked == 0 {
			t.Fatalf("%q has no marginal", lines[at])
		}
	}
}

func TestModelsOfOtherToolsGiveTheirAnswers(t *testing.T) {
	for _, name := range foreignModels {
		tool, _, _ := strings.Cut(foreignFolder+name, ".")
		t.Run(name, func(t *testing.T) {
			checkAnswers(t, foreignFolder+name, "../examples/test.conll", tool+".labels", tool+".marginals")
		})
	}
}

func TestPublishedModelsGiveTheirToolsAnswers(t *testing.T) {
	for _, model := range []string{
		"anystyle-parser/wapiti", "grobid-date/crfpp", "grobid-date/wapiti", "grobid-figure/wapiti",
		"grobid-header-ietf/wapiti", "wapiti-ruby-chunk/wapiti",
	} {
		t.Run(model, func(t *testing.T) {
			folder, tool, _ := strings.Cut(model, "/")
			file := func(name string) string { return testkit.Data(t, "models/"+folder+"/"+name) }
			marginals := map[string]string{"crfpp": "crfpp.marginals", "wapiti": "wapiti.posterior"}
			checkAnswers(t, file(tool+".model"), file("input.txt"), file(tool+".labels"), file(marginals[tool]))
		})
	}
}

// Wapiti's own model of the same data has only attributes that its patterns gave.
func TestWapitisPatternsGiveItsAttributesInTraining(t *testing.T) {
	tp := template(t, string(readFile(t, foreignFolder+"wapiti.pattern")))
	d := dataset(t, tp, readSequences(t, "../examples/train.conll", tp)...)
	m, _ := train(t, d, crf.Options{MaxIterations: 2})

	ours := map[string]bool{}
	for w := range m.Weights() {
		ours[w.Attribute] = true
	}
	for w := range open(t, foreignFolder+"wapiti.model").Weights() {
		if !ours[w.Attribute] {
			t.Errorf("training gave no attribute %q", w.Attribute)
		}
	}
}

// wapitiModel returns a model of Wapiti with the labels X and Y.
func wapitiModel(patterns, names []string, weights ...string) string {
	list := func(strs []string) (text string) {
		for _, s := range strs {
			text += fmt.Sprintf("%d:%s,\n", len(s), s)
		}
		return text
	}
	return fmt.Sprintf("#mdl#2#%d\n#rdr#%d/0/0\n%s#qrk#2\n1:X,\n1:Y,\n#qrk#%d\n%s%s\n",
		len(weights), len(patterns), list(patterns), len(names), list(names), strings.Join(weights, "\n"))
}

// crfppModel returns a model of CRF++ as text, with the labels X and Y.
func crfppModel(lines, names string, weights ...string) string {
	return fmt.Sprintf("version: 100\ncost-factor: 4\nmaxid: %d\nxsize: 1\n\nX\nY\n\n%s\n\n%s\n\n%s\n",
		len(weights), lines, names, strings.Join(weights, "\n"))
}

func readModel(t *testing.T, text string) *crf.Model {
	t.Helper()
	m, err := crf.Read(strings.NewReader(text))
	must(t, err)
	return m
}

func TestTheQuirksOfOtherToolsAreKept(t *testing.T) {
	// Each model gives the labels X Y of the two tokens this score, and all other paths 0.
	for name, c := range map[string]struct {
		model  string
		tokens [][]string
		score  float64
	}{
		"a repeated b counts twice": {wapitiModel([]string{"b", "b"}, []string{"b"}, "1=0x1.8p-1"), nil, 1.5},
		"a bare * has pairs too":    {wapitiModel([]string{"*"}, []string{"*"}, "3=2"), nil, 2},
		"a macro gives b too":       {wapitiModel([]string{"b", `b%m[0,0,"z"]`}, []string{"b"}, "1=1"), nil, 2},
		"columns are attributes": {
			wapitiModel(nil, []string{"u1", "b1", "*2"}, "3=1", "9=2"),
			[][]string{{"*0"}, {"x", "b1", "*2", "*2"}}, 5,
		},
		"B0 is B":             {crfppModel("B0\nB0\nB", "0 B0\n4 B", "0", "1", "0", "0", "0", "3", "0", "0"), nil, 5},
		"a line is not cut":   {crfppModel("B%x[0,0] # \r", "0 Bb # \r", "0", "1", "0", "0"), nil, 1},
		"lines may end in CR": {testkit.Forms("\ufeff" + crfppModel("B", "0 B", "0", "1", "0", "0"))["CRLF"], nil, 1},
	} {
		seq := words("a/X b/Y")
		for at, columns := range c.tokens {
			seq.Items[at].Columns = columns
		}
		m := readModel(t, c.model)
		want := c.score - math.Log(3+math.Exp(c.score))
		near(t, name, logProbability(t, m, seq), want, 1e-12)
		near(t, name+", once converted", logProbability(t, reopen(t, m, crf.TrellisFormat), seq), want, 1e-12)
	}
}

func TestModelsOfOtherToolsAreRefusedWithTheCause(t *testing.T) {
	wapiti := wapitiModel([]string{"u%x[0,0]"}, []string{"ua"}, "1=1")
	crfpp := crfppModel("U%x[0,0]", "0 Ua\n2 Ub", "1", "2", "3", "4")
	for _, c := range []struct{ model, old, new, want string }{
		{wapiti, "#mdl#2", "#mdl#1", "it is a MEMM"},
		{wapiti, "#mdl#2", "#mdl#3", "line 1: Wapiti has no type"},
		{wapiti, "/0/0", "/0/1", "trained with --me"},
		{wapiti, "2:ua", "1:ua", "line 8: a name does not have the length"},
		{wapiti, "#qrk#1", "#qrk#2000000000", "cut short"},
		{wapiti, "1:Y", "1:X", "a label comes twice"},
		{wapiti, "1:Y", "0:", "a label is empty"},
		{wapiti, "#qrk#1\n", "#qrk#2\n2:ua,\n", "comes twice"},
		{wapiti + "1=2\n", "#mdl#2#1", "#mdl#2#2", "comes twice"},
		{wapiti, "1=1", "2=1", "line 9: no feature has the weight 2"},
		{wapiti, "1=1", "1=nan", "the weight NaN"},
		{wapiti, "1=1", "1=1\n0=1", "line 10: there is more"},
		{wapiti, "%x", "%q", "the model's template:1:"},
		{crfpp, "maxid: 4", "maxid: 2000000000", "cut short"},
		{crfpp, "version: 100", "version: 200", "its header"},
		{crfpp, "2 Ub", "1 Ub", "the weights of another"},
		{crfpp, "2 Ub", "3 Ub", "has no weights in it"},
		{crfpp, "\n3\n", "\n3,5\n", `line 16: "3,5" is not a weight`},
	} {
		_, err := crf.Read(strings.NewReader(strings.Replace(c.model, c.old, c.new, 1)))
		testkit.Refused(t, err, c.want)
	}
}

func TestAModelOfAnotherToolThatIsCutShortIsDamaged(t *testing.T) {
	for _, name := range foreignModels {
		data := readFile(t, foreignFolder+name)
		for n := len(data) - 1; n >= 0; n -= 1 + (len(data)-n)/8 {
			if _, err := crf.Read(bytes.NewReader(data[:n])); !errors.Is(err, crf.ErrDamaged) {
				t.Fatalf("%s cut at %d of %d bytes gives %v", name, n, len(data), err)
			}
		}
	}
}

// binaryCRFPP returns a model of CRF++ with the label X, the line U and the weight 1. Each unit of its trie is a
// base and a check.
func binaryCRFPP(units map[int][2]int32) []byte {
	trie := make([][2]int32, 300)
	for index, unit := range units {
		trie[index] = unit
	}
	data, _ := binary.Append(nil, binary.LittleEndian, []uint32{100, 0, 0, 0, 1, 1, 8 * 300})
	data = append(data, "\x02\x00\x00\x00X\x00\x02\x00\x00\x00U\x00"...)
	data, _ = binary.Append(data, binary.LittleEndian, trie)
	data, _ = binary.Append(data, binary.LittleEndian, float32(1))
	return data
}

func TestATrieOfCRFPPMustBeATree(t *testing.T) {
	const afterU = 1 + 'U' + 1
	m := readModel(t, string(binaryCRFPP(map[int][2]int32{0: {1, 0}, afterU: {2, 1}, 2: {-1, 2}})))
	if got := fmt.Sprint(slices.Collect(m.Weights())); got != `[+1.0000  "X" when "U"]` {
		t.Errorf("the weights are %s", got)
	}

	for name, units := range map[string]map[int][2]int32{
		"a cycle":             {0: {1, 0}, afterU: {1, 1}},
		"a lost branch":       {0: {1, 0}, afterU: {3, 1}, 2: {-1, 2}},
		"a weight beyond":     {0: {1, 0}, afterU: {2, 1}, 2: {-2, 2}},
		"a byte out of range": {0: {1, 0}, 299: {2, 1}, 2: {-1, 2}},
	} {
		if _, err := crf.Read(bytes.NewReader(binaryCRFPP(units))); !errors.Is(err, crf.ErrDamaged) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

// Whatever opens must tag, and give the same labels once it is converted.
func FuzzForeignModel(f *testing.F) {
	f.Add(binaryCRFPP(map[int][2]int32{0: {1, 0}, 1 + 'U' + 1: {2, 1}, 2: {-1, 2}}))
	f.Add([]byte(crfppModel("U%x[-1,0]\nB", "0 Ua\n2 B", "1", "2", "3", "4", "5", "6")))
	patterns := []string{"*", `u%M[@-1,0,"^\u?.*$"]`, `b%t[1,0,"\W"]`}
	f.Add([]byte(wapitiModel(patterns, []string{"*", "ub"}, "3=1", "7=2")))
	f.Add([]byte(wapitiModel(nil, []string{"ua", "b"}, "1=1", "3=0x1p-2")))

	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := crf.Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		seq := crf.Tokens("a", "b", "\xff")
		if m.Settings().Template.CheckColumns(1, -1) != nil || m.Settings().Template == nil {
			seq = named("a", "b")
		}
		if tag(t, m, seq) != tag(t, reopen(t, m, crf.TrellisFormat), seq) {
			t.Error("the converted model gives other labels")
		}
	})
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
)

// writeLabellingFiles writes the data and the models that the effects of the commands for CRFs need.
func writeLabellingFiles(t *testing.T) {
	// The commonest pair of labels is A A, but the commonest label at the first item is B.
	split := strings.Repeat("x A\ny A\n\n", 40) + strings.Repeat("x B\ny B\n\nx B\ny C\n\n", 30)

	examples := strings.SplitAfter(contents(t, "examples/train.conll"), "\n\n")

	writeFiles(t, map[string]string{
		"few.conll":     strings.Join(examples[:12], ""),
		"word.template": "U:%x[0,0]\nB\n",
		"next.template": "U:%x[1,0]\nB\n",
		"words.conllu":  "1\tAda\tAda\tPROPN\tNNP\t_\t2\tnsubj\t_\t_\n2\tleft\tleave\tVERB\tVBD\t_\t0\troot\t_\t_\n\n",
		"partial.conll": "Ada B-LOC|I-LOC\nleft ?\n\nBo B-PER\nleft O\n\nOslo B-LOC\n",
		"bioes.conll":   strings.Repeat("Ada S-PER\nleft O\nNew B-LOC\nDelhi E-LOC\n\n", 3),
		"split.conll":   split,
		"large.conll":   strings.Repeat(sentences, 600),
		"many.conll":    strings.Repeat(split, 4),
		"xy.conll":      "x A\ny A\n",
		"oslo.conll":    "Oslo B-LOC\n",
		"delhi.conll":   "Delhi I-LOC\n",
		"first.txt":     "B-LOC Oslo\n",
		"spaced.conll":  "Oslo NNP\tB-LOC\n",
		"table.txt":     "Words;Kind\nOslo;B-LOC\n",
		"lines.txt":     `{"words": ["Oslo"], "tags": ["B-LOC"]}`,
		"groups.txt":    strings.Repeat("a\nb\nb\nc\n", 3),
		"new.conll":     "New B-LOC\n",
	})

	const template = "word.template"
	for name, how := range map[string]training{
		"words.model": {data: "train.conll", template: template, options: crf.Options{C2: 0.01}},
		"bio.model":   {data: "train.conll", template: template, options: crf.Options{C2: 0.01, Scheme: chain.BIO}},
		"bioes.model": {data: "bioes.conll", template: template},
		"split.model": {data: "split.conll", template: template, options: crf.Options{C2: 0.01}},
		"pair.model":  {data: "pair.txt", reading: corpus.Options{Format: corpus.CRFsuite}},
		"upos.model":  {data: "words.conllu"},
	} {
		model, _ := how.train(t)
		testkit.Must(t, model.Save(name, crf.TrellisFormat))
	}
}

func trainEffects() []effect {
	const data = "train few.conll"
	const line = data + " -o out --json"
	const pair = "train pair.txt -o out --json"
	const words = "train words.conllu -o out --json"
	const dev = "examples/test.conll"

	with := func(opts crf.Options) check {
		return training{options: opts}.check
	}
	reads := func(data string, reading corpus.Options) check {
		return training{data: data, reading: reading}.check
	}
	bioes := training{data: "bioes.conll", options: crf.Options{Scheme: chain.BIOES}}
	patient := training{dev: dev, options: crf.Options{Patience: 2}}

	anchored := training{init: "words.model", template: "word.template", options: crf.Options{Anchor: true}}
	byGroups := func(ctx context.Context, data *crf.Dataset, folds int, opts crf.Options) ([]crf.Scores, error) {
		return crf.CrossValidateGroups(ctx, data, folds, strings.Split("abbcabbcabbc", ""), opts)
	}

	return []effect{
		{line: data + " --folds 2 --json", flag: "--output out", check: with(crf.Options{})},
		{line: data + " -o out", flag: "--json", check: prints(`{"candidates":`)},
		{line: line, flag: "--quiet", check: isSilent},
		{line: line, flag: "--plot out.svg", check: draws("loss")},
		{line: line, flag: "--folds 3", check: crossValidates(crf.CrossValidate)},
		{line: line + " --folds 3", flag: "--fold-by blocks", check: crossValidates(crf.CrossValidateBlocks)},
		{line: line + " --folds 3", flag: "--groups groups.txt", check: crossValidates(byGroups)},
		{line: "train large.conll -o out --max-iterations 1", flag: "--threads 1", check: usesOneThread},

		{line: line, flag: "--template word.template", check: training{template: "word.template"}.check},
		{line: line, flag: "--init words.model", check: training{init: "words.model", template: "word.template"}.check},
		{line: pair, flag: "--format crfsuite", check: reads("pair.txt", corpus.Options{Format: corpus.CRFsuite})},
		{line: pair, flag: "--format columns", check: reads("pair.txt", corpus.Options{Format: corpus.Columns})},
		{
			line:   words,
			flag:   "--format conllu",
			versus: "--format columns",
			check:  reads("words.conllu", corpus.Options{}),
		},
		{line: "train first.txt -o out --json", flag: "--label-column 0", check: reads("oslo.conll", corpus.Options{})},
		{
			line:  "train table.txt -o out --json",
			flag:  "--format csv",
			check: reads("table.txt", corpus.Options{Format: corpus.CSV}),
		},
		{
			line:   "train lines.txt -o out --json",
			flag:   "--format jsonl",
			versus: "--format csv",
			check:  reads("lines.txt", corpus.Options{}),
		},
		{
			line:  "train spaced.conll -o out --json",
			flag:  "--delimiter space",
			check: reads("spaced.conll", corpus.Options{Delimiter: ' '}),
		},
		{line: line, flag: "--relabel bioes", check: reads("few.conll", corpus.Options{Relabel: chain.BIOES})},
		{line: line + " --init words.model", flag: "--anchor", check: anchored.check},
		{line: words, flag: "--field xpos", check: reads("words.conllu", corpus.Options{Field: "xpos"})},
		{
			line:  "train partial.conll -o out --json",
			flag:  "--partial",
			check: reads("partial.conll", corpus.Options{Partial: true}),
		},

		{line: line, flag: "--objective accuracy", check: with(crf.Options{Objective: crf.Accuracy})},
		{line: line, flag: "--algorithm sgd", check: with(crf.Options{Algorithm: crf.SGD})},
		{line: line, flag: "--algorithm perceptron", check: with(crf.Options{Algorithm: crf.Perceptron})},
		{line: line, flag: "--algorithm pa", check: with(crf.Options{Algorithm: crf.PassiveAggressive})},
		{line: line, flag: "--algorithm arow", check: with(crf.Options{Algorithm: crf.AROW})},
		{
			line:  "train many.conll -o out --json",
			flag:  "--no-dual-start",
			check: training{data: "many.conll", options: crf.Options{NoDualStart: true}}.check,
		},
		{line: line, flag: "--c1 0.5", check: with(crf.Options{C1: 0.5})},
		{line: line, flag: "--c2 0.5", check: with(crf.Options{C2: 0.5})},
		{line: line, flag: "--c2 0", check: with(crf.Options{C2: crf.Zero})},
		{
			line:  line + " --objective accuracy",
			flag:  "--sharpness 4",
			check: with(crf.Options{Objective: crf.Accuracy, Sharpness: 4}),
		},
		{
			line:  line + " --algorithm pa",
			flag:  "--aggressiveness 0.01",
			check: with(crf.Options{Algorithm: crf.PassiveAggressive, Aggressiveness: 0.01}),
		},
		{
			line:  line + " --algorithm perceptron",
			flag:  "--seed 5",
			check: with(crf.Options{Algorithm: crf.Perceptron, Seed: 5}),
		},

		{line: line, flag: "--scheme bio", check: with(crf.Options{Scheme: chain.BIO})},
		{line: "train bioes.conll -o out --json", flag: "--scheme bioes", check: bioes.check},
		{
			line:  line + " --init bio.model",
			flag:  "--scheme none",
			check: training{init: "words.model", template: "word.template"}.check,
		},

		{line: line, flag: "--min-frequency 3", check: with(crf.Options{MinFrequency: 3})},
		{line: line, flag: "--all-states", check: with(crf.Options{AllStates: true})},
		{line: line, flag: "--all-transitions", check: with(crf.Options{AllTransitions: true})},

		{line: line, flag: "--max-iterations 3", check: with(crf.Options{MaxIterations: 3})},
		{line: line, flag: "--tolerance 0.9", check: with(crf.Options{Tolerance: 0.9})},
		{line: line, flag: "--dev " + dev, check: training{dev: dev}.check},
		{line: line + " --dev " + dev, flag: "--patience 2", check: patient.check},
		{line: line + " --dev " + dev, flag: "--dev-metric f1", check: prints(`"dev_f1":`)},
	}
}

// A training says how the library is to train a model. Its strings are the names of files, and may be empty.
type training struct {
	data     string // The default is few.conll.
	template string
	init     string
	dev      string
	reading  corpus.Options
	options  crf.Options
}

func (how training) dataset(t *testing.T, path string) *crf.Dataset {
	if how.template != "" {
		how.reading.Template = templateIn(t, how.template)
	}
	reader, err := corpus.NewReader(strings.NewReader(contents(t, path)), path, how.reading)
	testkit.Must(t, err)
	data, err := reader.Dataset()
	testkit.Must(t, err)
	return data
}

func (how training) train(t *testing.T) (*crf.Model, crf.Result) {
	if how.init != "" {
		how.options.Init = modelIn(t, how.init)
	}
	if how.dev != "" {
		how.options.Development = how.dataset(t, how.dev)
	}
	data := how.dataset(t, cmp.Or(how.data, "few.conll"))
	model, result, err := crf.Train(t.Context(), data, how.options)
	testkit.Must(t, err)
	return model, result
}

// check reports whether train writes the library's model to the file out, after as many iterations.
func (how training) check(t *testing.T, line string) bool {
	model, result := how.train(t)
	got, ok := reportOf[trainReport](t, line)
	return ok && outputIs(t, model, crf.TrellisFormat) && *got.Iterations == result.Iterations
}

func templateIn(t *testing.T, path string) *crf.Template {
	template, err := crf.ReadTemplate(strings.NewReader(contents(t, path)), path)
	testkit.Must(t, err)
	return template
}

func modelIn(t *testing.T, path string) *crf.Model {
	model, err := crf.Open(path)
	testkit.Must(t, err)
	return model
}

// outputIs reports whether the file out holds the model, to the byte.
func outputIs(t *testing.T, model *crf.Model, format crf.Format) bool {
	testkit.Must(t, model.Save("out.want", format))
	return exists("out") && contents(t, "out") == contents(t, "out.want")
}

// crossValidates checks that train reports the library's score for each of three folds.
func crossValidates(validate func(context.Context, *crf.Dataset, int, crf.Options) ([]crf.Scores, error)) check {
	return func(t *testing.T, line string) bool {
		data := training{}.dataset(t, "few.conll")
		want, err := validate(t.Context(), data, 3, crf.Options{})
		testkit.Must(t, err)

		got, ok := reportOf[trainReport](t, line)
		return ok && slices.EqualFunc(got.Folds, want, func(got foldReport, want crf.Scores) bool {
			return got == foldReport{Accuracy: want.Accuracy, F1: want.F1, Tokens: want.Tokens}
		})
	}
}

func tagEffects() []effect {
	const split = "tag split.model xy.conll"
	return []effect{
		{line: split, flag: "--json", check: prints(`{"labels":["A","A"]}`)},
		{line: split, flag: "--marginals", check: printsMarginals},
		{line: split, flag: "--nbest 2", check: printsTwoBest},
		{line: split, flag: "--decode posterior", check: prints("x A B\n")},
		{line: split, flag: "--decode viterbi", versus: "--decode posterior", check: prints("x A A\n")},

		{line: "tag words.model delhi.conll", flag: "--scheme bio", check: prints("Delhi I-LOC B-")},
		{line: "tag bio.model delhi.conll", flag: "--scheme none", check: prints("Delhi I-LOC I-LOC\n")},
		{line: "tag bioes.model new.conll", flag: "--scheme bioes", check: prints("New B-LOC S-PER\n")},
		{line: "tag words.model train.conll", flag: "--template next.template", check: prints("Ada B-PER O\n")},

		{line: "tag words.model pair.txt", flag: "--format crfsuite", check: prints("a\tx\ta\t")},
		{line: "tag upos.model words.conllu", flag: "--field xpos", check: prints("\tVERB\tVERB\t")},
		{line: "tag words.model first.txt", flag: "--label-column 0", check: prints("B-LOC Oslo B-LOC B-LOC\n")},
		{line: "tag words.model table.txt", flag: "--delimiter semicolon", check: prints("Oslo;B-LOC;B-LOC\n")},
		{line: "tag words.model oslo.conll", flag: "--format text", check: prints("\n-\t")},
		{line: "tag words.model oslo.conll --format text", flag: "--characters", check: prints("\ns\t")},
		{line: "tag words.model oslo.conll", flag: "--spans", check: prints("1\tLOC\t0\t1\t0.")},
		{line: "tag words.model large.conll", flag: "--threads 1", check: usesOneThread},
		{line: "tag words.model partial.conll", flag: "--partial", check: prints("Ada B-LOC|I-LOC B-LOC\n")},
	}
}

// posteriorOfXY returns the library's distribution over the labels of xy.conll, under split.model.
func posteriorOfXY(t *testing.T) *crf.Posterior {
	posterior := new(crf.Posterior)
	testkit.Must(t, modelIn(t, "split.model").Infer(posterior, crf.Tokens("x", "y")))
	return posterior
}

// printsMarginals checks that tag prints the library's marginals for the first item of xy.conll.
func printsMarginals(t *testing.T, line string) bool {
	p := posteriorOfXY(t).Marginals().RawRowView(0)
	want := fmt.Sprintf("x A A A/%.6f B/%.6f C/%.6f\n", p[0], p[1], p[2])
	return prints(want)(t, line)
}

// printsTwoBest checks that tag prints the library's two best paths at the first item of xy.conll.
func printsTwoBest(t *testing.T, line string) bool {
	paths, err := posteriorOfXY(t).NBest(2)
	testkit.Must(t, err)
	want := fmt.Sprintf("x A A A/%.6g B/%.6g\n", math.Exp(paths[0].LogProbability), math.Exp(paths[1].LogProbability))
	return prints(want)(t, line)
}

func evalEffects() []effect {
	const split = "eval split.model xy.conll"
	accuracy := func(value float64) check {
		return prints(fmt.Sprintf(`{"accuracy":%v,`, value))
	}
	return []effect{
		{line: split, flag: "--json", check: accuracy(1)},
		{line: split + " --json", flag: "--decode posterior", check: accuracy(0.5)},
		{line: "eval words.model delhi.conll --json", flag: "--scheme bio", check: accuracy(0)},
		{line: "eval words.model oslo.conll --json", flag: "--template next.template", check: accuracy(0)},
		{
			line:  "eval words.model pair.txt --json",
			flag:  "--format crfsuite",
			check: prints(`"unseen_labels":["a","b"]`),
		},
		{line: "eval upos.model words.conllu --json", flag: "--field xpos", check: prints(`["NNP","VBD"]`)},
		{line: "eval words.model first.txt --json", flag: "--label-column 0", check: accuracy(1)},
		{line: "eval words.model table.txt --json --field kind", flag: "--delimiter semicolon", check: accuracy(1)},
		{line: "eval words.model delhi.conll --json", flag: "--relabel bio", check: accuracy(0)},
		{line: "eval words.model delhi.conll --json", flag: "--strict", check: prints(`"spans":{},`)},
		{line: "eval words.model partial.conll --json", flag: "--partial", check: prints(`"tokens":3,`)},
	}
}

func convertAndWeightsEffects() []effect {
	const line = "convert words.model -o out"
	const ours = line + " --to trellis"

	withTemplate := func(t *testing.T, m *crf.Model) (*crf.Model, error) {
		return m.WithTemplate(templateIn(t, "next.template")), nil
	}
	withDecoder := func(_ *testing.T, m *crf.Model) (*crf.Model, error) {
		return m.WithDecoder(crf.PosteriorDecoder)
	}
	withScheme := func(_ *testing.T, m *crf.Model) (*crf.Model, error) {
		return m.WithScheme(chain.BIO)
	}
	return []effect{
		{
			line:   "convert words.model --to text",
			flag:   "--output out",
			versus: "-o -",
			check:  convertsTo(crf.TextFormat),
		},
		{line: line, flag: "--to trellis", versus: "--to text", check: convertsTo(crf.TrellisFormat)},
		{line: line, flag: "--to crfsuite", versus: "--to trellis", check: convertsTo(crf.CRFsuiteFormat)},
		{line: line, flag: "--to text", versus: "--to trellis", check: convertsTo(crf.TextFormat)},
		{line: ours, flag: "--template next.template", check: convertsAfter(withTemplate)},
		{line: ours, flag: "--decode posterior", check: convertsAfter(withDecoder)},
		{line: ours, flag: "--scheme bio", check: convertsAfter(withScheme)},

		{line: "weights words.model", flag: "--top 3", check: listsWeights(3)},
		{line: "weights words.model", flag: "--kind transition", check: listsOnly(`" -> "`)},
		{line: "weights words.model", flag: "--kind state", check: listsOnly(`" when "`)},
		{line: "weights words.model", flag: "--label I-LOC", check: listsOnly(`"I-LOC"`)},
	}
}

// convertsTo checks that convert writes words.model to the file out, in the format.
func convertsTo(format crf.Format) check {
	return func(t *testing.T, line string) bool {
		return call(t.Context(), line, "").status == 0 && outputIs(t, modelIn(t, "words.model"), format)
	}
}

// convertsAfter checks that convert writes words.model to the file out, with a change to its settings.
func convertsAfter(change func(*testing.T, *crf.Model) (*crf.Model, error)) check {
	return func(t *testing.T, line string) bool {
		want, err := change(t, modelIn(t, "words.model"))
		testkit.Must(t, err)
		return call(t.Context(), line, "").status == 0 && outputIs(t, want, crf.TrellisFormat)
	}
}

// listsWeights checks that weights prints the n heaviest weights of words.model, and no more.
func listsWeights(n int) check {
	return func(t *testing.T, line string) bool {
		var want strings.Builder
		for _, weight := range modelIn(t, "words.model").Heaviest(n) {
			fmt.Fprintln(&want, weight)
		}
		return call(t.Context(), line, "").stdout == want.String()
	}
}

// listsOnly checks that weights prints several lines, and that each has the text.
func listsOnly(text string) check {
	return func(t *testing.T, line string) bool {
		printed := call(t.Context(), line, "").stdout
		lines := strings.Count(printed, "\n")
		return lines > 1 && strings.Count(printed, text) == lines
	}
}

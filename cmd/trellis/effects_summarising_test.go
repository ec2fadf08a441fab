package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

// delimiterOf has the text of each value of --delimiter.
var delimiterOf = map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", "space": " "}

// writeSummarisingFiles writes the files that the effects of select, summarize and align need.
func writeSummarisingFiles(t *testing.T) {
	files := map[string]string{
		"random.csv":   randomMatrix(),
		"long.csv":     strings.Repeat("0.5,1\n", 2000),
		"decimal.csv":  "x\ty\n1,250\t2,500\n7,750\t2,125\n",
		"named.csv":    "x,y\n1,2\n4,3\n",
		"noted.csv":    "x,note\n1,hello\n4,goodbye\n",
		"numbers.csv":  "0,1\n5,2\n3,4\n",
		"three.csv":    "x\n0\n20\n50\n", // The default cost of a key frame among these points is 2.
		"shuffled.csv": shuffledSteps(),
		"groups.csv":   "dish,recording,step\n" + "t,1,a\nu,2,a\nv,3,a\nw,4,a\n",
		"noisy.csv":    noisyFrames(1),
		"other.csv":    noisyFrames(2),
	}
	for name, delimiter := range delimiterOf {
		files["table."+name] = strings.ReplaceAll("x,y\n1.5,2.5\n4.5,3.5\n", ",", delimiter)
		files["steps."+name] = strings.ReplaceAll("recording,step\n1,a\n1,b\n", ",", delimiter)
	}
	writeFiles(t, files)
	writeFilm(t)

	opts := summary.Options{ModelStates: 4, Beta: 3, Lambda: 2}
	model := summarising{train: "other.csv", options: opts}.fit(t)
	testkit.Must(t, model.Save("other.model"))
}

// randomMatrix returns dissimilarities for which neither solver is done after a few iterations.
func randomMatrix() string {
	rng := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for range 20 {
		var cells []string
		for range 8 {
			cells = append(cells, fmt.Sprint(rng.IntN(100)))
		}
		fmt.Fprintln(&text, strings.Join(cells, ","))
	}
	return text.String()
}

// shuffledSteps returns lists that disagree on the order of their steps, so that many alignments are equally good.
func shuffledSteps() string {
	rng := rand.New(rand.NewPCG(1, 1))
	text := "recording,step\n"
	for recording := range 4 {
		for _, step := range rng.Perm(6) {
			text += fmt.Sprintf("%d,s%d\n", recording, step)
		}
	}
	return text
}

// noisyFrames returns four recordings of four steps in random order, with enough noise to cause mistakes.
func noisyFrames(seed uint64) string {
	rng := rand.New(rand.NewPCG(seed, 1))
	text := "recording,label,x,y\n"
	for recording := range 4 {
		for _, step := range rng.Perm(4) {
			for range 5 {
				x := float64(step) + 0.6*rng.NormFloat64()
				text += fmt.Sprintf("r%d,s%d,%.2f,%.2f\n", recording, step, x, rng.NormFloat64())
			}
		}
	}
	return text
}

// delimiterEffects checks that each value of --delimiter reads the file that is named after it, and another does not.
// The line ends with the file's name, less its extension.
func delimiterEffects(line string, reads check) []effect {
	var effects []effect
	for name, other := range map[string]string{"comma": "tab", "semicolon": "tab", "tab": "comma", "space": "comma"} {
		effects = append(effects, effect{
			line:   line + "." + name,
			flag:   "--delimiter " + name,
			versus: "--delimiter " + other,
			check:  reads,
		})
	}
	return effects
}

func selectEffects() []effect {
	const exact = "select random.csv --json"
	const messages = "select random.csv --json --solver messages --max-iterations 5"
	const wide = "select wide.csv --transpose --json"
	const long = "select long.csv --points --max-iterations 1"

	effects := []effect{
		{line: "select problem.json", flag: "--json", check: prints(`{"assignment":[0,0,0,2,2],`)},
		{line: exact, flag: "--lambda 90", check: selectsAfter(func(p *maxsum.Problem) { p.Lambda = 90 })},
		{line: exact, flag: "--beta 0", check: selectsAfter(func(p *maxsum.Problem) { p.Beta = 0 })},
		{line: exact, flag: "--states 2", check: selectsAfter(func(p *maxsum.Problem) {
			p.MaxStates = 2
			p.Lambda = 0
		})},

		{line: exact, flag: "--solver messages", check: selectsWith(maxsum.Options{Solver: maxsum.MessagePassing})},
		{line: exact, flag: "--work 1", check: selectsWith(maxsum.Options{Work: 1})},
		{line: exact, flag: "--max-iterations 1", check: selectsWith(maxsum.Options{MaxIterations: 1})},
		{line: messages, flag: "--schedule flooding", check: selectsWith(maxsum.Options{
			Solver: maxsum.MessagePassing, MaxIterations: 5, Schedule: maxsum.Flooding,
		})},
		{line: exact + " --solver messages", flag: "--damping 0.3", check: selectsWith(maxsum.Options{
			Solver: maxsum.MessagePassing, Damping: 0.3,
		})},
		{line: exact + " --solver messages", flag: "--damping 0", check: selectsWith(maxsum.Options{
			Solver: maxsum.MessagePassing, Damping: maxsum.Zero,
		})},
		{line: long, flag: "--time-limit 1ns", check: failsWith("the --time-limit was 1ns")},
		{line: long, flag: "--memory-limit 1", check: failsWith("the limit is 1.0 MiB")},

		{line: "select wide.csv --json", flag: "--transpose", check: prints(`"assignment":[0,0,1,2,2]`)},
		{line: wide, flag: "--transition stay.csv", check: prints(`"assignment":[1,1,1,1,1]`)},
		{line: wide + " --transition stay.csv", flag: "--initial first.json", check: prints(`"states":[0]`)},

		{line: "select decimal.csv --beta 0 --lambda 0", flag: "--decimal-comma", check: prints("3.375 (proved")},
		{line: "select numbers.csv", flag: "--header yes", check: prints("for 2 steps")},
		{line: "select named.csv", flag: "--header no", check: failsWith("named.csv:1: ")},
		{line: "select named.csv", flag: "--ignore y", check: prints("out of 1,")},
	}
	return slices.Concat(effects, keyFrameEffects(), delimiterEffects("select table", prints("out of 2, for 2 steps")))
}

func keyFrameEffects() []effect {
	const points = "select random.csv --json --points"
	byDefault := choosesKeyFrames(maxsum.KeyFrameOptions{}, nil)

	effects := []effect{
		{line: "select random.csv --json", flag: "--points", check: byDefault},
		{line: points, flag: "--distance euclidean", versus: "--distance cosine", check: byDefault},
		{line: points, flag: "--candidates 7", check: choosesKeyFrames(maxsum.KeyFrameOptions{MaxCandidates: 7}, nil)},
		{line: points, flag: "--contiguous", check: choosesKeyFrames(maxsum.KeyFrameOptions{Contiguous: true}, nil)},
		{line: "select film", flag: "--sheet out.svg", check: draws("for frames 3-5")},
		{line: "select noted.csv --points", flag: "--ignore note", check: prints("out of 2, for 2 steps")},
		{line: "select three.csv --points --json", flag: "--solver messages", check: prints(`"lambda":2,`)},
		{line: points, flag: "--transpose", check: prints(`"candidates":8,`)},
		{line: points, flag: "--lambda 90", check: choosesKeyFrames(maxsum.KeyFrameOptions{}, func(p *maxsum.Problem) {
			p.MaxStates = 0
			p.Lambda = 90
		})},
	}
	for name, distance := range map[string]maxsum.Distance{
		"squared":   maxsum.SquaredEuclidean,
		"manhattan": maxsum.Manhattan,
		"cosine":    maxsum.Cosine,
	} {
		chooses := choosesKeyFrames(maxsum.KeyFrameOptions{Distance: distance}, nil)
		effects = append(effects, effect{line: points, flag: "--distance " + name, check: chooses})
	}
	return effects
}

func randomProblem(t *testing.T) maxsum.Problem {
	p, err := input.ReadProblem(strings.NewReader(randomMatrix()), "random.csv", input.Options{})
	testkit.Must(t, err)
	return p
}

// selectsAfter checks that select gives the library's answer to the problem in random.csv, once that is changed.
func selectsAfter(change func(*maxsum.Problem)) check {
	return func(t *testing.T, line string) bool {
		p := randomProblem(t)
		change(&p)
		return solves(t, line, p, maxsum.Options{})
	}
}

// selectsWith checks that select gives the library's answer to the problem in random.csv, with the options.
func selectsWith(opts maxsum.Options) check {
	return func(t *testing.T, line string) bool {
		return solves(t, line, randomProblem(t), opts)
	}
}

// choosesKeyFrames checks that select gives the library's answer for the points in random.csv. change may be nil.
func choosesKeyFrames(opts maxsum.KeyFrameOptions, change func(*maxsum.Problem)) check {
	return func(t *testing.T, line string) bool {
		p, _, err := maxsum.KeyFrames(randomProblem(t).Dissimilarity, opts)
		testkit.Must(t, err)
		if change != nil {
			change(&p)
		}
		return solves(t, line, p, maxsum.Options{})
	}
}

// solves reports whether select takes as many iterations as the library, to reach the same cost and bound.
func solves(t *testing.T, line string, p maxsum.Problem, opts maxsum.Options) bool {
	want, err := maxsum.Solve(t.Context(), p, opts)
	testkit.Must(t, err)

	got, ok := reportOf[selectReport](t, line)
	sameWeights := got.Lambda == p.Lambda && got.Beta == p.Beta
	sameAnswer := got.Cost == want.Cost && got.LowerBound == want.LowerBound && len(got.States) == len(want.States)
	return ok && sameWeights && sameAnswer && got.Iterations == want.Iterations
}

func summarizeEffects() []effect {
	const fixed = "summarize noisy.csv --json --beta 1 --lambda 1" // With both weights given, fitting is quick.
	const stored = "summarize noisy.csv --json --model other.model"
	const tiny = "summarize --json --beta 1 --lambda 1 --model-states 1 "

	fitted := func(opts summary.Options) summarising {
		opts.Beta = cmp.Or(opts.Beta, 1)
		opts.Lambda = cmp.Or(opts.Lambda, 1)
		return summarising{options: opts}
	}
	reused := func(opts summary.Options) check {
		return summarising{model: "other.model", options: opts}.check
	}
	voted := func(vote summary.AlignOptions) check {
		return summarising{model: "other.model", vote: vote}.check
	}
	trained := summarising{train: "other.csv", options: summary.Options{Beta: 1, Lambda: 1}}
	seeded := summarising{options: summary.Options{Beta: 1, Lambda: 1, Seed: 5}, vote: summary.AlignOptions{Seed: 5}}
	seeded.options.ModelStates = 30

	effects := []effect{
		{line: "summarize noisy.csv --model other.model", flag: "--json", check: prints(`{"baselines":{`)},
		{line: stored, flag: "--plot out.svg", check: draws("consensus")},

		{line: fixed, flag: "--train other.csv", check: trained.check},
		{line: fixed, flag: "--save out", check: fitted(summary.Options{}).isSaved},
		{line: fixed, flag: "--hmm", check: fitted(summary.Options{Method: summary.HMM}).check},
		{line: fixed, flag: "--model-states 6", check: fitted(summary.Options{ModelStates: 6}).check},
		{line: fixed + " --model-states 30", flag: "--seed 5", check: seeded.check},

		{line: "summarize noisy.csv --json", flag: "--model other.model", check: reused(summary.Options{})},
		{line: stored, flag: "--beta 0.5", check: reused(summary.Options{Beta: 0.5})},
		{line: stored, flag: "--lambda 0", check: reused(summary.Options{Lambda: maxsum.Zero})},
		{line: stored, flag: "--states 2", check: reused(summary.Options{MaxStates: 2})},
		{line: stored, flag: "--steps 2", check: reused(summary.Options{Steps: 2})},
		{line: stored, flag: "--min-length 15", check: reused(summary.Options{MinLength: 15})},
		{line: stored, flag: "--solver messages", check: reused(summary.Options{Solver: maxsum.MessagePassing})},

		{line: stored, flag: "--top 2", check: voted(summary.AlignOptions{Top: 2})},
		{line: stored, flag: "--slots 2", check: voted(summary.AlignOptions{Slots: 2})},
		{line: stored, flag: "--seed 5", check: voted(summary.AlignOptions{Seed: 5})},
		{line: stored, flag: "--protocol paper", check: summarising{model: "other.model", paper: true}.check},

		{line: "summarize folder --model-states 1 --beta 1 --lambda 1", flag: "--threads 1", check: usesOneThread},
		{line: tiny + "decimal.csv", flag: "--decimal-comma", check: prints(`"last_row":1}`)},
		{line: tiny + "numbers.csv", flag: "--header yes", check: prints(`"last_row":1}`)},
		{line: tiny + "noted.csv", flag: "--ignore note", check: prints(`"last_row":1}`)},
	}
	return slices.Concat(effects, delimiterEffects(tiny+"table", prints(`"last_row":1}`)))
}

// A summarising says how the library is to summarise noisy.csv.
type summarising struct {
	model   string // A stored model to use in place of fitting one.
	train   string // The recordings to fit on, if they are not noisy.csv.
	options summary.Options
	vote    summary.AlignOptions
	paper   bool
}

func recordingsIn(t *testing.T, path string) []summary.Recording {
	recordings, err := input.ReadRecordings(strings.NewReader(contents(t, path)), path, input.Options{})
	testkit.Must(t, err)
	return recordings
}

func (s summarising) fit(t *testing.T) *summary.Model {
	if s.model != "" {
		model, err := summary.Open(s.model)
		testkit.Must(t, err)
		return model
	}
	model, err := summary.Fit(t.Context(), recordingsIn(t, cmp.Or(s.train, "noisy.csv")), s.options)
	testkit.Must(t, err)
	return model
}

// check reports whether summarize gives the library's selections and consensus.
func (s summarising) check(t *testing.T, line string) bool {
	recordings := recordingsIn(t, "noisy.csv")
	summaries, err := s.fit(t).Summarize(t.Context(), recordings, s.options)
	testkit.Must(t, err)

	got, ok := reportOf[summarizeReport](t, line)
	if !ok {
		return false
	}
	var lists [][]string
	for k, want := range summaries {
		if got.Recordings[k].Cost != want.Selection.Cost || got.Recordings[k].Optimal != want.Selection.Optimal {
			return false
		}
		lists = append(lists, summary.Labels(want.Steps))
		if !slices.Equal(got.Recordings[k].Summary, lists[k]) {
			return false
		}
	}
	alignment, err := summary.Align(t.Context(), lists, s.vote)
	if s.paper {
		alignment, err = summary.AlignToTruth(t.Context(), lists, *got.ConsensusTruth, s.vote)
	}
	testkit.Must(t, err)
	return slices.Equal(got.Consensus, alignment.Consensus)
}

// isSaved reports whether summarize writes the library's model to the file out.
func (s summarising) isSaved(t *testing.T, line string) bool {
	var want bytes.Buffer
	testkit.Must(t, s.fit(t).Write(&want))
	return call(t.Context(), line, "").status == 0 && exists("out") && contents(t, "out") == want.String()
}

func alignEffects() []effect {
	const line = "align shuffled.csv --json"
	effects := []effect{
		{line: "align steps.csv", flag: "--json", check: prints(`"consensus":["a","b"],"pairs":6,`)},
		{line: "align steps.csv", flag: "--group dish", check: prints("t: 3 recordings in 3 slots")},
		{line: line, flag: "--top 2", check: aligns(summary.AlignOptions{Top: 2})},
		{line: line, flag: "--slots 7", check: aligns(summary.AlignOptions{Slots: 7})},
		{line: line, flag: "--seed 5", check: aligns(summary.AlignOptions{Seed: 5})},
		{line: "align steps.csv", flag: "--header no", check: failsWith("the header has no column")},
		{line: "align groups.csv --group dish", flag: "--threads 1", check: usesOneThread},
	}
	return slices.Concat(effects, delimiterEffects("align --json steps", prints(`"consensus":["a","b"]`)))
}

// aligns checks that align gives the library's slots and consensus for shuffled.csv.
func aligns(opts summary.AlignOptions) check {
	return func(t *testing.T, line string) bool {
		groups, err := input.ReadSteps(strings.NewReader(shuffledSteps()), "shuffled.csv", "", input.Options{})
		testkit.Must(t, err)
		want, err := summary.Align(t.Context(), groups[0].Steps, opts)
		testkit.Must(t, err)

		got, ok := reportOf[alignReport](t, line)
		sameSlots := slices.EqualFunc(got.Slots, want.Slots, func(got slotReport, want summary.Slot) bool {
			return got.Step == want.Label && got.Votes == len(want.Members)
		})
		return ok && sameSlots && slices.Equal(got.Consensus, want.Consensus)
	}
}

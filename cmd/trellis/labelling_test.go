package main

import (
	"bufio"
	"fmt"
	"io"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

func TestTrainTagEvalAndConvert(t *testing.T) {
	inFolder(t)
	const unlabelled = "Bo\nleft\nNew\nDelhi\n"
	const labelled = "Bo B-PER\nleft O\nNew B-LOC\nDelhi I-LOC\n"

	// A model of one sequence in CRFsuite's format.
	runSteps(t,
		succeeds("train pair.txt -o pair --format crfsuite --json",
			`"loss":1.16659`, `"features":3`, `"labels":2`, `"evaluations"`, `"seconds"`),
		succeeds("tag pair pair.txt --nbest 10 --marginals --json",
			`"labels":["a","b"]`, `"marginals":[{"a":0.5`, `"nbest":[{"labels":["a","b"]`),
		succeeds("tag pair pair.txt --nbest 5", "a\tx\ta\ta\ta/0.", "\t_\n"),
		succeeds("weights pair --top 1", `+0.3136  "a" -> "b"`),
	)

	// A model of columns, which has a template, a scheme and a decoder.
	runSteps(t,
		succeeds("train train.conll -o m --dev train.conll --scheme bio --objective accuracy --plot c.svg",
			"dev_accuracy", "iteration    1"),
		succeeds("tag m", labelled).reading(unlabelled),
		succeeds("tag m --partial --decode viterbi", "Bo O O\n").reading("Bo O\nleft ?\n"),
		fails("tag m --partial", "standard input:2: no path").reading("\nBo I-LOC\n"),
		succeeds("eval m train.conll --json", `"accuracy":1`, `"f1":1`, `"tokens":21`),
		succeeds("eval m -",
			"0.5000", `never saw count as wrong: ["VERB"]`, "taken for").reading("Bo B-PER\nleft VERB\n"),
		succeeds("eval m - --json", `"accuracy":null`).reading(unlabelled),
	)

	// That model goes to CRFsuite's format and back.
	runSteps(t,
		succeeds("convert m -o m.crfsuite --to crfsuite", "m.crfsuite.template", "--decode posterior", "--scheme"),
		fails("tag m.crfsuite", "--template").reading(labelled),
		succeeds("convert m.crfsuite -o back --to trellis --template m.crfsuite.template"),
		succeeds("tag back", labelled).reading(unlabelled),
		succeeds("convert back -o - --to text", "label\t\"B-PER\""),
	)

	// Other ways to train, and mistakes.
	runSteps(t,
		succeeds("train train.conll --folds 3 --algorithm arow -q --json", `"mean_accuracy"`),
		succeeds("train - -o m --init m", "labels       5").reading("Rome B-CITY\n"),
		fails("train pair.txt -o x", "--format"),
		fails("train - -o x", "holds no sequence").reading("\n\n"),
		fails("train absent.conll -o nowhere/m", "cannot write nowhere/m"),
		fails("train train.conll -o x --c2 -1", "c2 -1"),
		fails("tag train.conll", "train.conll: the model file is damaged, or is not a model"),
		isMisuse("train train.conll -o train.conll", "would replace"),
		isMisuse("train train.conll"),
	)
}

func TestAToleranceThatIsIgnoredGetsAWarning(t *testing.T) {
	inFolder(t)
	const warning = "warning: --algorithm perceptron ignores --tolerance"
	runSteps(t, succeeds("train train.conll -o m --algorithm perceptron --tolerance 0.1", warning))
}

func TestDevelopmentDataIsReadAsTheSavedModelWillReadIt(t *testing.T) {
	inFolder(t)
	const clean = "A\tw=a\n\nB\tw=b\n"
	const spaced = "A\tw=a \n\nB\tw=b \n"
	for _, c := range []struct{ training, development, accuracy string }{
		{training: clean, development: spaced, accuracy: "1"},
		{training: spaced, development: spaced, accuracy: "1"},
		{training: spaced, development: clean, accuracy: "0.5"},
	} {
		writeFiles(t, map[string]string{"held.crfsuite": c.development})
		runSteps(t,
			succeeds("train - --format crfsuite --dev held.crfsuite -o m --json",
				`"dev_accuracy":`+c.accuracy+",").reading(c.training),
			succeeds("eval m held.crfsuite --json", `"accuracy":`+c.accuracy+","),
		)
	}
}

func TestTrainingContinuesWithTheInitialModelsRuleForSpaces(t *testing.T) {
	inFolder(t)
	// If the spaces were kept, the second training would add two attributes.
	runSteps(t,
		succeeds("train - --format crfsuite -o m --json", `"features":2,`).reading("A\tw=a\n\nB\tw=b\n"),
		succeeds("train - --format crfsuite -o m --init m --json", `"features":2,`).reading("A\tw=a \n\nB\tw=b \n"),
	)
}

// A closedPipe is an output whose reader has gone.
type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) {
	return 0, syscall.EPIPE
}

func TestTagPrintsTheSameForAFileAsForAPipe(t *testing.T) {
	inFolder(t)
	runSteps(t, succeeds("train train.conll -o m"))

	cores := runtime.GOMAXPROCS(5)
	defer runtime.GOMAXPROCS(cores)

	// Long words make several parts out of few sequences, each of which differs from the rest.
	var numbered strings.Builder
	for k := range 300 {
		fmt.Fprintf(&numbered, "%0700d O\n%s", k, sentences)
	}
	good := numbered.String()

	for _, c := range []struct {
		name, text, flags string
		wantError         string
	}{
		{name: "text", text: good + "\n\n"},
		{name: "nothing"},
		{name: "JSON", text: good, flags: "--json --marginals --nbest 2"},
		{name: "more results than a worker holds", text: strings.Repeat(sentences, 70), flags: "--nbest 10000"},
		{name: "a long sequence", text: good + strings.Repeat("Ada O\n", 70_000) + "\n" + good},
		{name: "a bad row", text: good + "a O\nb c d\n" + good + "e f g\n", wantError: ":3002: the row has 3"},
		{name: "a bad byte", text: good + "a O\n\x00\n" + good, wantError: ":3002: the line holds a NUL"},
		{name: "a bad label", text: good + "a X\n\n" + good, flags: "--partial", wantError: `:3001: invalid label`},
	} {
		t.Run(c.name, func(t *testing.T) {
			writeFiles(t, map[string]string{"data": c.text})
			want := call(t.Context(), "tag m --format columns "+c.flags, c.text)
			for _, threads := range []string{"1", "5"} {
				got := call(t.Context(), "tag m data --format columns --threads "+threads+" "+c.flags, "")
				if got.stdout != want.stdout {
					t.Errorf("%s threads: %d bytes, unlike a pipe's %d", threads, len(got.stdout), len(want.stdout))
				}
				if (got.status == 0) != (c.wantError == "") || !strings.Contains(got.stderr, c.wantError) {
					t.Errorf("%s threads: the status is %d, with %q", threads, got.status, got.stderr)
				}
			}
		})
	}
}

func TestTagAnswersEachSequenceAtOnceAndSeesAClosedPipe(t *testing.T) {
	inFolder(t)
	runSteps(t, succeeds("train train.conll -o m"))

	stdin, toTag := io.Pipe()
	fromTag, stdout := io.Pipe()
	status := make(chan int)
	go func() { status <- run(t.Context(), []string{"tag", "m", "--json"}, stdin, stdout, io.Discard) }()

	answers := bufio.NewReader(fromTag)
	for range 2 {
		_, err := io.WriteString(toTag, "Ada\nleft\n\n")
		testkit.Must(t, err)
		answer, err := answers.ReadString('\n')
		testkit.Must(t, err)
		if answer != `{"labels":["B-PER","O"]}`+"\n" {
			t.Fatalf("got %q", answer)
		}
	}
	testkit.Must(t, toTag.Close())
	if got := <-status; got != 0 {
		t.Errorf("the status is %d, want 0", got)
	}

	for _, line := range []string{"tag m train.conll", "info", "select problem.json --json"} {
		if got := run(t.Context(), strings.Fields(line), nil, closedPipe{}, io.Discard); got != 1 {
			t.Errorf("%s: the status into a closed pipe is %d, want 1", line, got)
		}
	}
}

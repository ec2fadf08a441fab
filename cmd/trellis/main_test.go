package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/trellis/trellis"
	"github.com/trellis/trellis/internal/testkit"
)

const sentences = "Ada B-PER\nleft O\nOslo B-LOC\n\nBo B-PER\nreached O\nNew B-LOC\nDelhi I-LOC\n\n"

// inFolder moves the test to a new folder with some small files.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	frames := "recording,label,x\n"
	for k := range 120 {
		step := k / 10 % 4
		frames += fmt.Sprintf("r\x1b%d,%s,%g\n", k/40, []string{"<b>&", "", "=1+1", "$x^$"}[step], float64(step)+float64(k%3)/10)
	}
	testkit.Must(t, os.Mkdir("folder", 0o755))
	for name, text := range map[string]string{
		"train.conll":  strings.Repeat(sentences, 3),
		"pair.txt":     "a\tx\nb\ty\n",
		"problem.json": `{"dissimilarity": [[0, 4, 9], [1, 4, 9], [1, 0, 8], [9, 4, 0], [9, 5, 1]], "lambda": 2, "beta": 0}`,
		"wide.csv":     "0;1;1;9;9\n4;4;0;4;5\n9;9;8;0;1\n",
		"stay.csv":     "1,0,0\n0,1,0\n0,0,1\n",
		"first.json":   "[1, 0, 0]",
		"frames.csv":   frames,
		"folder/a.csv": "x\n0\n0.1\n0\n5\n5.1\n5\n",
		"folder/b.csv": "X\n5\n5\n0\n0\n",
		"steps.csv":    "dish,recording,step\nt,1,a\nt,1,b\nt,2,a\nt,2,x\nt,2,b\nt,3,a\nt,3,b\nu,4,z\n",
	} {
		testkit.Must(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func call(t *testing.T, line, stdin string) (status int, stdout, stderr string) {
	var out, log bytes.Buffer
	status = run(t.Context(), strings.Fields(line), strings.NewReader(stdin), &out, &log)
	return status, out.String(), log.String()
}

// A step is a command line, and what its output or its message must hold.
type step struct {
	line, stdin string
	status      int
	want        []string
}

func ok(line string, want ...string) step { return step{line: line, want: want} }

func runSteps(t *testing.T, steps ...step) {
	t.Helper()
	for _, s := range steps {
		status, stdout, stderr := call(t, s.line, s.stdin)
		if status != s.status || strings.Contains(stdout+stderr, "\x1b") || status != 0 && !strings.Contains(stderr, "trellis: ") {
			t.Errorf("%s: status %d, want %d, with %q", s.line, status, s.status, stdout+stderr)
		}
		for line := range strings.Lines(stdout) {
			if strings.Contains(s.line, "--json") && !json.Valid([]byte(line)) {
				t.Errorf("%s: %q is not JSON", s.line, line)
			}
		}
		for _, want := range s.want {
			if !strings.Contains(stdout+stderr, want) {
				t.Errorf("%s: %q is not in\n%s", s.line, want, stdout+stderr)
			}
		}
	}
}

func TestDemoAndInfo(t *testing.T) {
	runSteps(t, ok("info --json", `"kernels":"`+trellis.Kernels()+`"`), ok("info", "why"), ok("--version", "trellis "), ok("tag --help", "--nbest"))
	if !testing.Short() && !testkit.Race {
		runSteps(t, ok("demo", "proved optimal", "a fifth of the labels flipped"), ok("demo --json", `"accuracy_marginals":0.8`))
	}
}

func TestSelect(t *testing.T) {
	inFolder(t)
	const answer = `"assignment":[0,0,0,2,2]`
	runSteps(t,
		ok("select problem.json --json", answer, `"states":[0,2]`, `"cost":7,`, `"optimal":true`, `"lambda":2`, `"lower_bound"`, `"seconds"`),
		ok("select problem.json --solver messages --schedule flooding --damping 0.5 --json", answer, `"converged"`, `"iterations"`),
		ok("select problem.json --time-limit 10s", "0-2", "proved optimal"),
		ok("select problem.json --states 1 --json", `"states":[1]`, `"lambda":0`),
		ok("select wide.csv --transpose --lambda 2 --json", answer, `"beta":1`),
		ok("select wide.csv --transpose --transition stay.csv --initial first.json --json", `"states":[0]`),
		ok("select folder/a.csv --points --candidates 2 --json", `"states":[1,4]`, "thinned to 2"),
		step{"select - --json", "[[0, 50], [100, 0]]", 0, []string{`"lambda":0.5`}},
		step{"select -", `[[1, "inf"], [null, null]]`, 1, []string{"no feasible path"}},
		step{"select - --states 1", `[[1, "inf"], [null, 1]]`, 1, []string{"no feasible path has at most 1"}},
		step{"select problem.json --states 4", "", 1, []string{"4 are asked for, and there are 3"}},
		step{"select problem.json --lambda -1", "", 1, []string{"lambda -1"}},
		step{"select problem.json --transition wide.csv", "", 1, []string{"wide.csv: invalid transition"}},
		step{"select frames.csv", "", 1, []string{"--points"}},
		step{"select absent.json", "", 1, []string{"absent.json"}},
		step{"select problem.json --states 1 --solver messages", "", 2, nil},
		step{"select problem.json --solver guess", "", 2, nil},
		step{"", "", 2, nil},
	)
}

func TestSummarizeAndAlign(t *testing.T) {
	inFolder(t)
	runSteps(t,
		ok("summarize frames.csv --save m --plot p.svg --json", `"summary":["<b>&","=1+1","$x^$"]`, `"mean_f":1`, `"consensus_f":1`, `"first_row":20,"label":"=1+1","last_row":29`, "too good"),
		ok("summarize frames.csv --model m --plot p.png --protocol paper", "rows 20-29", "fixed script", `r\x1b0`),
		ok("summarize frames.csv --train frames.csv --hmm --model-states 4 --states 1 --top 1 --json", `"lambda":0`),
		ok("summarize folder --model-states 2 --beta 0.1 --lambda 0 --json", `"name":"b"`, `"mean_f":null`, `"f":null`, `"first_row":3`),
		ok("align steps.csv --json", `"consensus":["a","b"]`, `"pairs":6`),
		ok("align steps.csv --group dish --top 3", "t: 3 recordings in 3 slots", "2  x", "mean of 2 groups"),
		step{"summarize - --model m", "y\n1\n", 1, []string{`the feature column "x" is missing`}},
		step{"summarize -", "x,note\n1,hi\n", 1, []string{`standard input:2: the column "note"`, "--ignore"}},
		step{"summarize frames.csv --ignore tiem", "", 1, []string{"tiem"}},
		step{"summarize frames.csv --save frames.csv", "", 2, []string{"would replace"}},
		step{"summarize frames.csv --plot p.gif", "", 2, nil},
		step{"tag m", "", 1, []string{"is a summary model"}},
	)
	svg, svgErr := os.ReadFile("p.svg")
	picture, err := os.ReadFile("p.png")
	testkit.Must(t, errors.Join(svgErr, err))
	var parsed struct {
		Text []string `xml:"g>text"`
	}
	_, err = png.Decode(bytes.NewReader(picture))
	testkit.Must(t, errors.Join(err, xml.Unmarshal(svg, &parsed)))
	if text := strings.Join(parsed.Text, "|"); !strings.Contains(text, "|$x^$|<b>&|=1+1") {
		t.Errorf("the picture's text is %s", text)
	}
}

func TestTrainTagEvalAndConvert(t *testing.T) {
	inFolder(t)
	const fresh = "Bo\nleft\nNew\nDelhi\n"
	const labelled = "Bo B-PER\nleft O\nNew B-LOC\nDelhi I-LOC\n"
	runSteps(t,
		ok("train pair.txt -o pair --format crfsuite --json", `"loss":1.16659`, `"features":3`, `"labels":2`, `"evaluations"`, `"seconds"`),
		ok("tag pair pair.txt --nbest 10 --marginals --json", `"labels":["a","b"]`, `"marginals":[{"a":0.5`, `"nbest":[{"labels":["a","b"]`),
		ok("tag pair pair.txt --nbest 5", "a\tx\ta\ta\ta/0.", "\t_\n"),
		ok("weights pair --top 1", `+0.3136  "a" -> "b"`),
		ok("train train.conll -o m --dev train.conll --scheme bio --objective accuracy --plot c.svg", "dev_accuracy", "iteration    1"),
		step{"tag m", fresh, 0, []string{labelled}},
		step{"tag m --partial --decode viterbi", "Bo O\nleft ?\n", 0, []string{"Bo O O\n"}},
		step{"tag m --partial", "\nBo I-LOC\n", 1, []string{"standard input:2: no path"}},
		ok("eval m train.conll --json", `"accuracy":1`, `"f1":1`, `"tokens":21`),
		step{"eval m -", "Bo B-PER\nleft VERB\n", 0, []string{"0.5000", `never saw count as wrong: ["VERB"]`, "taken for"}},
		step{"eval m - --json", fresh, 0, []string{`"accuracy":null`}},
		ok("convert m -o m.crfsuite --to crfsuite", "m.crfsuite.template", "--decode posterior", "--scheme"),
		step{"tag m.crfsuite", labelled, 1, []string{"--template"}},
		ok("convert m.crfsuite -o back --to trellis --template m.crfsuite.template"),
		step{"tag back", fresh, 0, []string{labelled}},
		ok("convert back -o - --to text", `label	"B-PER"`),
		ok("train train.conll --folds 3 --algorithm arow -q --json", `"mean_accuracy"`),
		step{"train - -o m --init m", "Rome B-CITY\n", 0, []string{"labels       5"}},
		step{"train pair.txt -o x", "", 1, []string{"--format"}},
		step{"train - -o x", "\n\n", 1, []string{"holds no sequence"}},
		step{"train absent.conll -o nowhere/m", "", 1, []string{"cannot write nowhere/m"}},
		step{"train train.conll -o train.conll", "", 2, []string{"would replace"}},
		step{"train train.conll -o x --c2 -1", "", 1, []string{"c2 -1"}},
		step{"train train.conll", "", 2, nil},
		step{"tag train.conll", "", 1, []string{"train.conll: the model file is damaged, or is not a model"}},
	)
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestTagAnswersEachSequenceAtOnceAndSeesAClosedPipe(t *testing.T) {
	inFolder(t)
	runSteps(t, ok("train train.conll -o m"))
	in, ask := io.Pipe()
	hear, out := io.Pipe()
	status := make(chan int)
	go func() { status <- run(t.Context(), []string{"tag", "m", "--json"}, in, out, io.Discard) }()
	answers := bufio.NewReader(hear)
	for range 2 {
		_, askErr := io.WriteString(ask, "Ada\nleft\n\n")
		if line, err := answers.ReadString('\n'); errors.Join(askErr, err) != nil || line != `{"labels":["B-PER","O"]}`+"\n" {
			t.Fatalf("got %q, %v", line, err)
		}
	}
	if testkit.Must(t, ask.Close()); <-status != 0 {
		t.Error("the status is not 0")
	}
	for _, line := range []string{"tag m train.conll", "info", "select problem.json --json"} {
		if run(t.Context(), strings.Fields(line), nil, closedPipe{}, io.Discard) != 1 {
			t.Errorf("%s reports success into a closed pipe", line)
		}
	}
}

func TestDataOnATerminalCannotControlIt(t *testing.T) {
	var b strings.Builder
	e := &escaper{w: &b}
	for _, piece := range []string{"a\x1b[2J\t\xc3", "\xa9\xff\u202e\n"} {
		_, err := e.Write([]byte(piece))
		testkit.Must(t, err)
	}
	if got := b.String(); got != `a\x1b[2J`+"\té"+`\xff\u202e`+"\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheManualsCommandsRun(t *testing.T) {
	testkit.Slow(t)
	blocks := testkit.CodeBlocks(t, "sh")
	t.Chdir(t.TempDir())
	testkit.Must(t, os.CopyFS("examples", os.DirFS(testkit.Root("examples"))))
	for line := range strings.Lines(strings.Join(blocks, "")) {
		line, _, _ = strings.Cut(line, "#")
		if line, isOurs := strings.CutPrefix(line, "trellis "); isOurs && !strings.HasPrefix(line, "demo") {
			runSteps(t, ok(line))
		}
	}
}

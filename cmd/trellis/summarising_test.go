package main

import (
	"encoding/xml"
	"image/png"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

func TestSelect(t *testing.T) {
	inFolder(t)
	const answer = `"assignment":[0,0,0,2,2]`
	runSteps(t,
		succeeds("select problem.json --json",
			answer, `"states":[0,2]`, `"cost":7,`, `"optimal":true`, `"lambda":2`, `"lower_bound"`, `"seconds"`),
		succeeds("select problem.json --solver messages --schedule flooding --damping 0.5 --json",
			answer, `"converged"`, `"iterations"`),
		succeeds("select problem.json --time-limit 10s", "0-2", "proved optimal"),
		succeeds("select problem.json --states 1 --json", `"states":[1]`, `"lambda":0`),
		succeeds("select wide.csv --transpose --lambda 2 --json", answer, `"beta":1`),
		succeeds("select wide.csv --transpose --transition stay.csv --initial first.json --json", `"states":[0]`),
		succeeds("select folder/a.csv --points --candidates 2 --json", `"states":[1,4]`, "thinned to 2"),
		succeeds("select - --json", `"lambda":0.5`).reading("[[0, 50], [100, 0]]"),

		fails("select -", "no feasible path").reading(`[[1, "inf"], [null, null]]`),
		fails("select - --states 1", "no feasible path has at most 1").reading(`[[1, "inf"], [null, 1]]`),
		fails("select problem.json --states 4", "4 are asked for, and there are 3"),
		fails("select problem.json --lambda -1", "lambda -1"),
		fails("select problem.json --transition wide.csv", "wide.csv: invalid transition"),
		fails("select frames.csv", "--points"),
		fails("select absent.json", "absent.json"),

		isMisuse("select problem.json --states 1 --solver messages"),
		isMisuse("select problem.json --solver guess"),
		isMisuse(""),
	)
}

func TestSummarizeAndAlign(t *testing.T) {
	inFolder(t)
	runSteps(t,
		succeeds("summarize frames.csv --save m --plot p.svg --json",
			`"summary":["<b>&","=1+1","$x^$"]`, `"mean_f":1`, `"consensus_f":1`, `"frame_accuracy":1`,
			`"first_row":20,"label":"=1+1","last_row":29`, "too good"),
		succeeds("summarize frames.csv --model m --plot p.png --protocol paper",
			"rows 20-29", "fixed script", `r\x1b0`),
		succeeds("summarize frames.csv --train frames.csv --hmm --model-states 4 --states 1 --top 1 --json",
			`"lambda":0`),
		succeeds("summarize folder --model-states 2 --beta 0.1 --lambda 0 --json",
			`"name":"b"`, `"mean_f":null`, `"f":null`, `"first_row":3`),
		succeeds("summarize - --json", `"last_row":8}`).reading("x,y\n1,1\n1,\n1,1\n1,1\n,\n8,8\nNA,8\n8,8\n8,8\n"),
		succeeds("align steps.csv --json", `"consensus":["a","b"]`, `"pairs":6`),
		succeeds("align steps.csv --group dish --top 3", "t: 3 recordings in 3 slots", "2  x", "mean of 2 groups"),

		fails("summarize - --model m", `the feature column "x" is missing`).reading("y\n1\n"),
		fails("summarize -", `standard input:2: the column "note"`, "--ignore").reading("x,note\n1,hi\n"),
		fails("summarize frames.csv --ignore tiem", "tiem"),
		fails("summarize frames.csv --steps 0", "--steps 0"),
		fails("summarize frames.csv --steps 5 --min-length 9", "there are only 40 frames"),
		fails("select - --points", `:3: the column "y" is empty`).reading("x,y\n1,1\n1,\n"),
		fails("tag m", "is a summary model"),

		isMisuse("summarize frames.csv --save frames.csv", "would replace"),
		isMisuse("summarize frames.csv --plot p.gif"),
	)

	_, err := png.Decode(strings.NewReader(contents(t, "p.png")))
	testkit.Must(t, err)
	if text := textOfSVG(t, "p.svg"); !strings.Contains(text, "|$x^$|<b>&|=1+1") {
		t.Errorf("the picture's text is %s", text)
	}
}

func TestAnyLabelGivesAValidSVG(t *testing.T) {
	inFolder(t)
	frames := "label,x\n" + strings.Repeat("a\uffff,0\n", 5) + strings.Repeat("b\ufffe\x01\xff,9\n", 5)
	runSteps(t, succeeds("summarize - --plot p.svg").reading(frames))
	if text := textOfSVG(t, "p.svg"); !strings.Contains(text, `a\uffff|b\ufffe\x01\xff`) {
		t.Errorf("the picture's text is %s", text)
	}
}

// textOfSVG returns the pieces of text in a picture, with "|" between them. The file must be valid XML.
func textOfSVG(t *testing.T, path string) string {
	t.Helper()
	var picture struct {
		Text []string `xml:"g>text"`
	}
	testkit.Must(t, xml.Unmarshal([]byte(contents(t, path)), &picture))
	return strings.Join(picture.Text, "|")
}

// The user cannot know how many states fitting or thinning will leave, so --states may ask for more than that.
func TestAtMostHoldsWhereTrellisChoseTheStates(t *testing.T) {
	inFolder(t)
	runSteps(t,
		succeeds("summarize folder --states 13 --json", `"name":"b"`),
		succeeds("select folder/a.csv --points --candidates 2 --states 3 --json", `"states":[1,4]`),
		fails("select folder/a.csv --points --states 7", "7 are asked for, and there are 6"),
	)
}

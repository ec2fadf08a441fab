package input_test

import (
	"fmt"
	"log"
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
)

func ExampleReadProblem() {
	file := strings.NewReader(`{"dissimilarity": [[0, 50], [100, 0]]}`)
	p, err := input.ReadProblem(file, "problem.json", input.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Lambda, p.Beta)
	// Output: 0.5 1
}

func TestProblemInEveryForm(t *testing.T) {
	const text = `{"dissimilarity": [[1, Infinity],
 [null, -2e0]],
 "note": "to Infinity", "meta": {"lambda": [7]}, "initial": [1, null], "transition": [[0.5, 0.5], [0, 1]],
 "Lambda": 0, "beta": 2}
`
	want := maxsum.Problem{
		Dissimilarity: mat.NewDense(2, 2, []float64{1, math.Inf(1), math.Inf(1), -2}),
		Initial:       []float64{1, 0},
		Transition:    mat.NewDense(2, 2, []float64{0.5, 0.5, 0, 1}),
		Beta:          2,
	}
	for name, form := range testkit.Forms(text) {
		got, err := input.ReadProblem(strings.NewReader(form), "f", input.Options{})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestInfinityInAStringIsOnlyText(t *testing.T) {
	const text = `{"a": "\"Infinity\\", "dissimilarity": [[1, Infinity]], "b": [-Infinity, "-Infinity"]}`
	p, err := input.ReadProblem(strings.NewReader(text), "f", input.Options{})
	testkit.Must(t, err)
	if !mat.Equal(p.Dissimilarity, mat.NewDense(1, 2, []float64{1, math.Inf(1)})) {
		t.Errorf("got %v", p.Dissimilarity)
	}
}

// badProblems maps files to a part of the error that ReadProblem must return.
var badProblems = map[string]string{
	"":                                    "f: the file has no rows",
	`{"costs": 1}`:                        `these are unknown: "costs"`,
	`{"max_states": 1}`:                   "is an option",
	`{"lambda": 1}`:                       `"dissimilarity" is missing`,
	`{"dissimilarity": []}`:               "it is empty",
	`{"dissimilarity": null}`:             "no steps",
	"{\"dissimilarity\": [[1, 2],\n[3]]}": `f:2: "dissimilarity": row 1 has 1 numbers, but row 0 has 2`,

	"{\"dissimilarity\": [[1],\n\n[\"NaN\"]]}":      `f:3: "dissimilarity": row 1: "NaN" is not a number`,
	`{"dissimilarity": [[1e999]]}`:                  `"1e999" is not a number`,
	`{"dissimilarity": [[1]], "lambda": -1}`:        "f: invalid lambda -1",
	`{"dissimilarity": [[1]], "initial": []}`:       "there are 0 for 1 states",
	`{"dissimilarity": [[1]], "lamda": 1}`:          `is it "lambda"?`,
	`{"dissimilarity": [[1]], "transitions": []}`:   `is it "transition"?`,
	`{"dissimilarity": [[1]], "beta": 1, "beta":2}`: "comes twice",
	`{"dissimilarity": [[1]]} {}`:                   "there is more",
	`{"dissimilarity": [[1]`:                        "f:1:",
}

func TestBadProblemsNameTheLineAndCause(t *testing.T) {
	for text, want := range badProblems {
		_, err := input.ReadProblem(strings.NewReader(text), "f", input.Options{})
		testkit.Refused(t, err, want)
	}
}

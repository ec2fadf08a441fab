package input_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

var recordingFiles = map[string]string{
	"clean":      "recording,label,x,y\na,walk,1.5,2\na,,3,-4\nb,sit,5,6.25\n",
	"semicolons": "recording;label;x;y\na;walk;1,5;2\na;;3;-4\nb;sit;5;6,25\n",
	"tabs":       "recording\tlabel\tx\ty\na\twalk\t1,5\t2\na\t\t3\t−4\nb\tsit\t5\t6,25\n",
	"untidy":     "Sensors, May 2026\n,,,\n\n Recording , LABEL ,x,y,\n a, \"walk\" ,1.5 ,2,\n,,,\nb,sit,5,625e-2,\n   \na,,3,-4\n",
	"padded":     "Export,,,\nrecording,label,x,y\na,walk,\"1,5\",2\na,,3,-4\nb,sit,5,\"6,25\"\n",
	"spaces":     "recording label x y\na walk 1.5 2\na \"\" 3 -4\nb sit 5 6.25\n",
	"pandas":     ",recording,x,label,y\n0,a,1.5,walk,2\n1,a,3,,-4\n2,b,5,sit,6.25\n",
}

func TestRecordingsInEveryForm(t *testing.T) {
	names := []string{"x", "y"}
	want := []summary.Recording{
		{Name: "a", Frames: mat.NewDense(2, 2, []float64{1.5, 2, 3, -4}), Features: names, Labels: []string{"walk", ""}},
		{Name: "b", Frames: mat.NewDense(1, 2, []float64{5, 6.25}), Features: names, Labels: []string{"sit"}},
	}
	for name, file := range recordingFiles {
		for form, text := range testkit.Forms(file) {
			if got, err := input.ReadRecordings(strings.NewReader(text), "f", input.Options{}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s: got %+v, %v", name, form, got, err)
			}
		}
	}
	got, err := input.ReadRecordings(strings.NewReader("note,x\nhi,1\n"), "dir/Take 1.CSV.gz", input.Options{Ignore: func(c string) bool { return c == "note" }})
	if err != nil || got[0].Name != "Take 1" || got[0].Labels != nil || got[0].Frames.At(0, 0) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func npyFiles(t testing.TB) (files []string) {
	paths, err := filepath.Glob("testdata/*.npy") // written by NumPy
	if err != nil || len(paths) != 6 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		testkit.Must(t, err)
		files = append(files, string(data))
	}
	return files
}

func TestMatricesInEveryForm(t *testing.T) {
	want := mat.NewDense(2, 3, []float64{1, -2, 3, 4, 5, 6})
	for _, text := range append(npyFiles(t), testkit.Forms(npyFiles(t)[0])["gzip"],
		"1,-2,3\n4,5,6\n", " [[1,-2,3],[4,5,6]]", "a,b,c\n1,-2,3\n4,5,6\n", "Costs\n\n1;-2,0;3\n4;5;6\n", "1.0e+00 -2 3\n  4  5  6\n",
		"# x y z\n1 -2 3\n4 5 6\n", "s0,1,-2,3\ns1,4,5,6\n", "Costs, May 2026\na,b,c\n1,-2,3\n4,5,6\n",
		",0,1,2\n0,1,-2,3\n1,4,5,6\n", "My costs\nstep,a,b,c\nfirst,1,-2,3\nsecond,4,5,6\n",
	) {
		if got, err := input.ReadMatrix(strings.NewReader(text), "f", input.Options{}); err != nil || !mat.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	got, err := input.ReadMatrix(strings.NewReader("step,a,b\n0,5,1\n1,6,1\n2,7,1\n"), "f", input.Options{Ignore: func(c string) bool { return c == "b" }})
	if err != nil || !mat.Equal(got, mat.NewDense(3, 1, []float64{5, 6, 7})) {
		t.Errorf("got %v, %v", got, err)
	}
	p, err := input.ReadProblem(strings.NewReader("0,1,2\n0.5,inf,1\n"), "f", input.Options{Transpose: true, Header: input.NoHeader})
	if err != nil || !mat.Equal(p.Dissimilarity, mat.NewDense(3, 2, []float64{0, 0.5, 1, math.Inf(1), 2, 1})) {
		t.Errorf("got %v, %v", p.Dissimilarity, err)
	}
}

func TestAmbiguousFilesNeedAnOption(t *testing.T) {
	for _, c := range []struct {
		text  string
		err   error
		opts  input.Options
		first float64
	}{
		{"x\ty\n1,234\t2\n", input.ErrAmbiguousDecimal, input.Options{DecimalComma: true}, 1.234},
		{"0,1\n0.5,2.5\n", input.ErrAmbiguousHeader, input.Options{Header: input.WithHeader}, 0.5},
		{"x\n1,5\n2,5\n", input.ErrAmbiguousDelimiter, input.Options{Delimiter: ';'}, 1.5},
		{"x,when\n7,May\n", input.ErrTextColumn, input.Options{Ignore: func(c string) bool { return c == "when" }}, 7},
	} {
		if _, err := input.ReadRecordings(strings.NewReader(c.text), "f", input.Options{}); !errors.Is(err, c.err) {
			t.Errorf("%q: got %v, want %v", c.text, err, c.err)
		}
		if got, err := input.ReadRecordings(strings.NewReader(c.text), "f", c.opts); err != nil || got[0].Frames.At(0, 0) != c.first {
			t.Errorf("%q with its option: got %+v, %v", c.text, got, err)
		}
	}
}

var badTables = map[string]string{
	"":                                "f: the file has no rows",
	"recording,x\n":                   "f: the file has no rows",
	"recording,label\na,b\n":          "f:1: there is no feature column",
	"x,y\n1,2\n\n3\n4,5\n":            "f:4: the rows are ragged: this one has 1 cells",
	"x,y\n1,2\n3,4,5\n4,5\n":          "f:3: the rows are ragged: this one has 3 cells",
	"1,2\n3,4,5\n4,5,6\n":             "the rows are ragged",
	"x,y\n1,2\n3,\n4,5\n":             `f:3: the column "y" is empty`,
	"x,y\n1,NaN\n":                    `f:2: the column "y": "NaN" is not a finite number`,
	"x,y\n1,-inf\n":                   "not a finite number",
	"x,y\n1,1_0\n":                    `f:2: the column "y" holds the text "1_0"`,
	"1,NA\n2,3\n":                     "f:1: the first row could be a header or data",
	"x,y\nmm,kg\n1,2\n":               `f:2: the column "x" holds the text "mm"`,
	"x\n1\n\"\"\n2\n":                 "f:3:",
	"x\n\x00\n":                       "f:2: the line holds a NUL",
	"0,1,2\n5,9,9\n":                  "it counts 0, 1",
	"x,X\n1,2\n":                      "two columns have the name",
	"x;y\n1.234;2,5\n":                "both points and commas",
	"recording,x\n,1\n":               `f:2: the column "recording" is empty`,
	"x,label\n1,\"a\n2,b\n":           "f:2: a quoted cell runs past",
	"x,label\n1,a\nx,label\n":         "f:3: the header comes again",
	"[[1,null]]":                      "null is not a number",
	"PK\x03\x04":                      "zip archive",
	npy("(2, 2, 2)", "<f8"):           "one or two dimensions",
	npy("(2,)", "|O"):                 "plain numbers",
	npy("(99999999999, 9999)", "<f8"): "must have from 1 to",
	npy("(2000000, 100)", "<f8"):      "cut short",
	npy("(1,)", "|u1") + "ab":         "goes on after",
	npy("(1,)", "<f2") + "\xff\x7f":   "row 0, column 0, counting from 0, is NaN",
}

func npy(shape, kind string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }\n", kind, shape)
	return fmt.Sprintf("\x93NUMPY\x01\x00%c\x00%s", len(header), header)
}

func TestBadTablesNameTheLineAndCause(t *testing.T) {
	for text, want := range badTables {
		_, err := input.ReadRecordings(strings.NewReader(text), "f", input.Options{})
		testkit.Refused(t, err, want)
	}
}

func TestStepsByGroup(t *testing.T) {
	const text = "Recipe;Recording;Step\ntea;1;boil, then wait\nsoup;1;chop\ntea;2;\ntea;1;pour\n"
	got, err := input.ReadSteps(strings.NewReader(text), "f", "recipe", input.Options{})
	if want := "[{tea [1 2] [[boil, then wait pour] []]} {soup [1] [[chop]]}]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = input.ReadSteps(strings.NewReader(text), "f", "dish", input.Options{})
	testkit.Refused(t, err, `f:1: the header has no column "dish"`)
}

func FuzzReaders(f *testing.F) {
	for _, seeds := range []map[string]string{badTables, badProblems} {
		for text := range seeds {
			f.Add(text, uint8(0))
		}
	}
	for _, text := range append(npyFiles(f), recordingFiles["untidy"], recordingFiles["tabs"], "recording,step\n1,a\n") {
		f.Add(text, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		opts := input.Options{Header: input.Header(choice % 3), Delimiter: []rune{0, ',', ';', ' '}[choice/3%4]}
		_, stepsErr := input.ReadSteps(strings.NewReader(text), "file", "", opts)
		_, problemErr := input.ReadProblem(strings.NewReader(text), "file", opts)
		recordings, err := input.ReadRecordings(strings.NewReader(text), "file", opts)
		for _, err := range []error{stepsErr, problemErr, err} {
			if err != nil && !strings.HasPrefix(err.Error(), "file") {
				t.Errorf("%v doesn't name the file", err)
			}
		}
		for _, r := range recordings {
			if rows, _ := r.Frames.Dims(); rows == 0 || r.Labels != nil && len(r.Labels) != rows {
				t.Errorf("got %+v", r)
			}
		}
	})
}

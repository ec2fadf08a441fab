package input_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

// recordingFiles holds the same two recordings, written in different ways.
var recordingFiles = map[string]string{
	"clean":      "recording,label,x,y\na,walk,1.5,2\na,,3,-4\nb,sit,5,6.25\n",
	"semicolons": "recording;label;x;y\na;walk;1,5;2\na;;3;-4\nb;sit;5;6,25\n",
	"tabs":       "recording\tlabel\tx\ty\na\twalk\t1,5\t2\na\t\t3\t−4\nb\tsit\t5\t6,25\n",
	"untidy": "Sensors, May 2026\n,,,\n\n Recording , LABEL ,x,y,\n" +
		" a, \"walk\" ,1.5 ,2,\n,,,\nb,sit,5,625e-2,\n   \na,,3,-4\n",
	"padded": "Export,,,\nrecording,label,x,y\na,walk,\"1,5\",2\na,,3,-4\nb,sit,5,\"6,25\"\n",
	"spaces": "recording label x y\na walk 1.5 2\na \"\" 3 -4\nb sit 5 6.25\n",
	"pandas": ",recording,x,label,y\n0,a,1.5,walk,2\n1,a,3,,-4\n2,b,5,sit,6.25\n",
}

func TestRecordingsInEveryForm(t *testing.T) {
	features := []string{"x", "y"}
	want := []summary.Recording{
		{
			Name:     "a",
			Frames:   mat.NewDense(2, 2, []float64{1.5, 2, 3, -4}),
			Features: features,
			Labels:   []string{"walk", ""},
		},
		{
			Name:     "b",
			Frames:   mat.NewDense(1, 2, []float64{5, 6.25}),
			Features: features,
			Labels:   []string{"sit"},
		},
	}
	for name, file := range recordingFiles {
		for form, text := range testkit.Forms(file) {
			got, err := input.ReadRecordings(strings.NewReader(text), "f", input.Options{})
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s: got %+v, %v", name, form, got, err)
			}
		}
	}
}

func TestMissingValuesKeepTheirRows(t *testing.T) {
	for file, want := range map[string]string{
		"x,y\n1,\nNA,2\nnan,#N/A\n":      "[1 NaN NaN 2 NaN NaN]",
		"x,y\n,\n1,2\n,\n\n3,4\n,\n,\n":  "[NaN NaN 1 2 NaN NaN 3 4]",
		"x;y\n1;2\n;\n3;4\n":             "[1 2 NaN NaN 3 4]",
		"x\ty\n1\t2\n\t\n\t4\n":          "[1 2 NaN NaN NaN 4]",
		"recording,x\na,1\n,\na,\na,3\n": "[1 NaN 3]",
		"x\nNA\n1\n\"\"\n2\n":            "[NaN 1 NaN 2]",
		"x\n\n1\n2\n\n\n3\n\n":           "[1 2 NaN NaN 3]",
		"x\n\n1\n\n2\n\n3\n\n":           "[1 2 3]",
		"[[1,null],[null,2]]":            "[1 NaN NaN 2]",
	} {
		for form, text := range testkit.Forms(file) {
			got, err := input.ReadRecordings(strings.NewReader(text), "f", input.Options{})
			if err != nil || fmt.Sprint(got[0].Frames.RawMatrix().Data) != want {
				t.Errorf("%q, %s: got %+v, %v", file, form, got, err)
			}
		}
	}

	npy := npyHeader("(1,)", "<f2") + "\xff\x7f"
	got, err := input.ReadRecordings(strings.NewReader(npy), "f", input.Options{})
	if err != nil || fmt.Sprint(got[0].Frames.At(0, 0)) != "NaN" {
		t.Errorf("NaN in .npy: got %+v, %v", got, err)
	}
}

func TestALoneRecordingIsNamedAfterItsFile(t *testing.T) {
	got, err := input.ReadRecordings(strings.NewReader("note,x\nhi,1\n"), "dir/Take 1.CSV.gz", ignoring("note"))
	if err != nil || got[0].Name != "Take 1" || got[0].Labels != nil || got[0].Frames.At(0, 0) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAmbiguousFilesNeedAnOption(t *testing.T) {
	for _, c := range []struct {
		text  string
		err   error         // This is the error without the option.
		opts  input.Options // These settle the doubt.
		first float64       // This is the first number, with the option.
	}{
		{
			text:  "x\ty\n1,234\t2\n",
			err:   input.ErrAmbiguousDecimal,
			opts:  input.Options{DecimalComma: true},
			first: 1.234,
		},
		{
			text:  "0,1\n0.5,2.5\n",
			err:   input.ErrAmbiguousHeader,
			opts:  input.Options{Header: input.WithHeader},
			first: 0.5,
		},
		{
			text:  "x\n1,5\n2,5\n",
			err:   input.ErrAmbiguousDelimiter,
			opts:  input.Options{Delimiter: ';'},
			first: 1.5,
		},
		{
			text:  "x,when\n7,May\n",
			err:   input.ErrTextColumn,
			opts:  ignoring("when"),
			first: 7,
		},
	} {
		_, err := input.ReadRecordings(strings.NewReader(c.text), "f", input.Options{})
		if !errors.Is(err, c.err) {
			t.Errorf("%q: got %v, want %v", c.text, err, c.err)
		}

		got, err := input.ReadRecordings(strings.NewReader(c.text), "f", c.opts)
		if err != nil || got[0].Frames.At(0, 0) != c.first {
			t.Errorf("%q with its option: got %+v, %v", c.text, got, err)
		}
	}
}

// badTables maps files to a part of the error that ReadRecordings must return, if they are to be complete.
var badTables = map[string]string{
	"":                        "f: the file has no rows",
	"recording,x\n":           "f: the file has no rows",
	"recording,label\na,b\n":  "f:1: there is no feature column",
	"x,y\n1,2\n\n3\n4,5\n":    "f:4: the rows are ragged: this one has 1 cells",
	"x,y\n1,2\n3,4,5\n4,5\n":  "f:3: the rows are ragged: this one has 3 cells",
	"1,2\n3,4,5\n4,5,6\n":     "the rows are ragged",
	"x,y\n1,2\n3,\n4,5\n":     `f:3: the column "y" is empty`,
	"x,y\n1,NaN\n":            `f:2: the column "y": "NaN" is not a finite number`,
	"x,y\n1,-inf\n":           "not a finite number",
	"x,y\n1,1_0\n":            `f:2: the column "y" holds the text "1_0"`,
	"1,NA\n2,3\n":             "f:1: the first row could be a header or data",
	"x,y\nmm,kg\n1,2\n":       `f:2: the column "x" holds the text "mm"`,
	"x\n1\n\"\"\n2\n":         "f:3:",
	"x\n\x00\n":               "f:2: the line holds a NUL",
	"0,1,2\n5,9,9\n":          "it counts 0, 1",
	"x,X\n1,2\n":              "two columns have the name",
	"x;y\n1.234;2,5\n":        "both points and commas",
	"recording,x\n,1\n":       `f:2: the column "recording" is empty`,
	"x,label\n1,\"a\n2,b\n":   "f:2: a quoted cell runs past",
	"x,label\n1,a\nx,label\n": "f:3: the header comes again",
	"[[1,null]]":              "null is not a number",
	"PK\x03\x04":              "zip archive",

	npyHeader("(2, 2, 2)", "<f8"):           "one or two dimensions",
	npyHeader("(2,)", "|O"):                 "plain numbers",
	npyHeader("(99999999999, 9999)", "<f8"): "must have from 1 to",
	npyHeader("(2000000, 100)", "<f8"):      "cut short",
	npyHeader("(1,)", "|u1") + "ab":         "goes on after",
	npyHeader("(1,)", "<f2") + "\xff\x7f":   "row 0, column 0, counting from 0, is NaN",
}

func TestBadTablesNameTheLineAndCause(t *testing.T) {
	for text, want := range badTables {
		_, err := input.ReadRecordings(strings.NewReader(text), "f", input.Options{Complete: true})
		testkit.Refused(t, err, want)
	}
}

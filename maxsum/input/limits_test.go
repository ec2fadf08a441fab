package input_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
)

// npyHeader returns the start of an array of float64, without its numbers.
func npyHeader(rows, columns int) string {
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }\n", rows, columns)
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header
}

// Each of these files has a fault further on, which the refusal must come before.
func TestAProblemIsRefusedAsSoonAsItIsTooLarge(t *testing.T) {
	check := maxsum.Options{MemoryLimit: 1 << 20}.CheckSize
	for _, c := range []struct {
		text      string
		transpose bool
		want      string
	}{
		{npyHeader(10_000, 3), false, "10000 steps and 3 states"},
		{npyHeader(10_000, 3), true, "3 steps and 10000 states"},
		{strings.Repeat("0.5,1,2\n", 3000) + "x", false, "f:2097: with only the numbers up to here: over the memory limit: 2097 steps and 3 states"},
		{strings.Repeat("0.5,1,2\n", 3000) + "x", true, "3 steps and 126 states"},
		{"[" + strings.Repeat("[0,1,2],", 3000), false, "2097 steps and 3 states"},
		{`{"dissimilarity": [[` + strings.Repeat("0,", 70_000), false, "1 steps and 65536 states"},
		{`{"initial": [` + strings.Repeat("0,", 70_000), true, "1 steps and 65536 states"},
		{`{"transition": [` + strings.Repeat("[0],", 200), false, "1 steps and 128 states"},
	} {
		_, err := input.ReadProblem(strings.NewReader(c.text), "f", input.Options{CheckSize: check, Transpose: c.transpose})
		testkit.Refused(t, err, c.want)
		if !errors.Is(err, maxsum.ErrMemoryLimit) {
			t.Errorf("%v is not ErrMemoryLimit", err)
		}
	}
}

func TestAnEndlessRecordingIsRefusedAtItsLimit(t *testing.T) {
	testkit.Slow(t)
	_, err := input.ReadRecordings(io.MultiReader(strings.NewReader("x\n"), testkit.Endless("1\n")), "f", input.Options{})
	testkit.Refused(t, err, "f:16777218: one sequence is over the limit of 16777216 rows")
}

// The readers gather numbers in pieces, of which these tables fill several.
func TestALongTableKeepsItsOrder(t *testing.T) {
	const rows = 70_000
	var csv, list strings.Builder
	npy := []byte(npyHeader(rows, 2))
	for k := range rows {
		fmt.Fprintf(&csv, "%d.5,%d\n", k, -k)
		fmt.Fprintf(&list, ",[%d.5,%d]", k, -k)
		npy = binary.LittleEndian.AppendUint64(npy, math.Float64bits(float64(k)+0.5))
		npy = binary.LittleEndian.AppendUint64(npy, math.Float64bits(float64(-k)))
	}
	want := mat.NewDense(rows, 2, nil)
	want.Apply(func(k, column int, _ float64) float64 { return []float64{float64(k) + 0.5, float64(-k)}[column] }, want)
	for _, text := range []string{csv.String(), "[" + list.String()[1:] + "]", string(npy)} {
		m, err := input.ReadMatrix(strings.NewReader(text), "f", input.Options{})
		testkit.Must(t, err)
		recordings, err := input.ReadRecordings(strings.NewReader(text), "f", input.Options{})
		testkit.Must(t, err)
		if !mat.Equal(m, want) || !mat.Equal(recordings[0].Frames, want) {
			t.Errorf("%.10q is misread", text)
		}
	}
}

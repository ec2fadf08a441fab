package input_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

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

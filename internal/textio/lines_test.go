package textio_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/textio"
)

// readLines returns the lines of r that come before any fault, and the fault.
func readLines(r io.Reader) ([]string, error) {
	var got []string
	lines := textio.NewLines(r, "f")
	for lines.Next() {
		got = append(got, lines.Text())
	}
	if lines.Next() {
		return got, errors.New("a line came after the end")
	}
	return got, lines.Err()
}

// checkLines fails the test unless file has the wanted lines, whether it arrives at once or a byte at a time.
func checkLines(t *testing.T, name, file string, want []string) {
	t.Helper()
	for _, r := range []io.Reader{strings.NewReader(file), iotest.OneByteReader(strings.NewReader(file))} {
		got, err := readLines(r)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

// findFault reads all the lines of r without keeping them, and returns the fault that ended them.
func findFault(r io.Reader) error {
	lines := textio.NewLines(r, "f")
	for lines.Next() {
	}
	return lines.Err()
}

func TestEveryFormGivesTheSameLines(t *testing.T) {
	want := []string{"é a", "", strings.Repeat("x", 1000), "", "", "😀\tb"}
	for name, file := range testkit.Forms(strings.Join(want, "\n") + "\n") {
		checkLines(t, name, file, want)
	}
}

func TestInvalidUTF8PassesThrough(t *testing.T) {
	checkLines(t, "half a BOM", "\xff\xc0a", []string{"\xff\xc0a"})
	checkLines(t, "Latin-1", "caf\xe9\n", []string{"caf\xe9"})
	checkLines(t, "Latin-1 after a BOM", "\ufeffcaf\xe9\n", []string{"caf\xe9"})
	checkLines(t, "shorter than a BOM", "\xe9", []string{"\xe9"})
}

func TestDamagedUTF16GivesTheReplacementCharacter(t *testing.T) {
	checkLines(t, "an odd number of bytes", "\xff\xfea\x00\n\x00b", []string{"a", "\ufffd"})
	checkLines(t, "half a surrogate pair", "\xff\xfe\x00\xd8a\x00", []string{"\ufffda"})
}

// A pipe stays open while its writer waits for an answer, so reading past the lines that it holds would hang.
func TestLinesComeWithoutReadingFurther(t *testing.T) {
	forms := testkit.Forms("a\nb\n\n")
	for _, name := range []string{"clean", "BOM", "CRLF", "CR", "CR CR LF", "UTF-16LE", "UTF-16BE"} {
		readFurther := readerFunc(func([]byte) (int, error) {
			t.Errorf("%s: the reader asked for more than the three lines", name)
			return 0, io.EOF
		})
		lines := textio.NewLines(io.MultiReader(strings.NewReader(forms[name]), readFurther), "f")

		for _, want := range []string{"a", "b", ""} {
			if !lines.Next() || lines.Text() != want {
				t.Errorf("%s: got %q, %v; want %q", name, lines.Text(), lines.Err(), want)
			}
		}
	}
}

type readerFunc func(p []byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestFaultsAreErrors(t *testing.T) {
	packed := testkit.Gzip("a\nb\n")
	for want, r := range map[string]io.Reader{
		"f:1: the line holds a NUL": strings.NewReader("a\x00b\x00"),
		"gzip data is damaged":      strings.NewReader(packed[:len(packed)-3]),
		"f: the gzip data is":       strings.NewReader(packed[:4]),
		"f:1: gone":                 iotest.ErrReader(errors.New("gone")),
	} {
		testkit.Refused(t, findFault(r), want)
	}
}

func TestALineThatAFaultCutsShortIsNotRead(t *testing.T) {
	got, _ := readLines(io.MultiReader(strings.NewReader("1\n23"), iotest.ErrReader(errors.New("gone"))))
	if !slices.Equal(got, []string{"1"}) {
		t.Errorf("got %q", got)
	}
}

func TestALineOverTheLimitIsRefused(t *testing.T) {
	testkit.Slow(t)
	file := "a\n" + strings.Repeat("x", textio.MaxLine+9)
	testkit.Refused(t, findFault(strings.NewReader(file)), "f:2: the line is longer")
}

func TestGzipThatExpandsTooFarIsRefused(t *testing.T) {
	testkit.Slow(t)
	line := strings.Repeat("a", 1<<16) + "\n"
	member := testkit.Gzip(strings.Repeat(line, 16))
	file := strings.Repeat(member, 400)
	testkit.Refused(t, findFault(strings.NewReader(file)), "expands more than")
}

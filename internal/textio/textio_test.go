package textio

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/trellis/trellis/internal/testkit"
)

func all(r io.Reader) ([]string, error) {
	var got []string
	lines := NewLines(r, "f")
	for lines.Next() {
		got = append(got, lines.Text())
	}
	return got, lines.Err()
}

func TestEveryFormGivesTheSameLines(t *testing.T) {
	want := []string{"é a", "", strings.Repeat("x", 1000), "", "", "😀\tb"}
	for name, text := range testkit.Forms(strings.Join(want, "\n") + "\n") {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, err := all(r); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
	if got, err := all(strings.NewReader("\xff\xc0a")); err != nil || got[0] != "\xff\xc0a" {
		t.Errorf("invalid UTF-8 became %q, %v", got, err)
	}
}

func TestFaultsAreErrors(t *testing.T) {
	var bomb bytes.Buffer
	z := gzip.NewWriter(&bomb)
	if _, err := z.Write(bytes.Repeat([]byte(strings.Repeat("a", 1<<16)+"\n"), 16)); err != nil || z.Close() != nil {
		t.Fatal(err)
	}
	packed := testkit.Forms("a\nb\n")["gzip"]
	for want, r := range map[string]io.Reader{
		"f:2: the line is longer":   strings.NewReader("a\n" + strings.Repeat("x", MaxLine+9)),
		"f:1: the line holds a NUL": strings.NewReader("a\x00b\x00"),
		"gzip data is damaged":      strings.NewReader(packed[:len(packed)-3]),
		"f: the gzip data is":       strings.NewReader(packed[:4]),
		"f:2: the UTF-16 text":      strings.NewReader("\xff\xfea\x00\n\x00b"),
		"f:1: the UTF-16 text":      strings.NewReader("\xff\xfe\x00\xd8a\x00"),
		"f:1: gone":                 iotest.ErrReader(errors.New("gone")),
		"expands more than":         bytes.NewReader(bytes.Repeat(bomb.Bytes(), 400)),
	} {
		if testing.Short() && (strings.Contains(want, "expands") || strings.Contains(want, "longer")) {
			continue
		}
		lines := NewLines(r, "f")
		for lines.Next() {
			_ = lines.Bytes()
		}
		if err := lines.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if got, _ := all(io.MultiReader(strings.NewReader("1\n23"), iotest.ErrReader(errors.New("gone")))); !slices.Equal(got, []string{"1"}) {
		t.Errorf("a line cut short by a fault was read: %q", got)
	}
}

package corpus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
)

func TestLongSequencesAreReadWholeAndKeepTheirLines(t *testing.T) {
	const long = 70_000 // At this length the reader finds the end of a sequence before it parses the rest.
	var rows strings.Builder
	for k := range long {
		fmt.Fprintf(&rows, "w%d O\n", k)
	}

	for _, between := range []string{"\n", "-DOCSTART- O\n"} {
		text := rows.String() + between + "last O\n\n" + rows.String()
		got, err := readAll(text, "f.conll", corpus.Options{})
		testkit.Must(t, err)
		if len(got) != 3 || len(got[0].Items) != long || len(got[1].Items) != 1 || len(got[2].Items) != long {
			t.Fatalf("got %d sequences", len(got))
		}
		for k, item := range got[2].Items {
			if item.Columns[0] != fmt.Sprint("w", k) {
				t.Fatalf("item %d is %v", k, item.Columns)
			}
		}

		_, err = readAll(text+"a b c\n", "f.conll", corpus.Options{})
		testkit.Refused(t, err, fmt.Sprintf("f.conll:%d: the row has 3 columns", 2*long+4))
	}
}

func TestAnEndlessSequenceIsRefusedAtItsLimit(t *testing.T) {
	const lowLines, lowBytes = 70_000, 6 << 20
	for _, c := range []struct {
		name   string
		format corpus.Format
		line   string
		// want is in the error at the real limits, and wantLow at the low ones.
		want    string
		wantLow string
	}{
		{
			name:    "tokens",
			format:  corpus.Columns,
			line:    "a O\n",
			want:    "f:16777217: the sequence that starts at line 1 is over the limit of 16777216 lines",
			wantLow: "f:70001: the sequence that starts at line 1 is over the limit of 70000 lines",
		},
		{
			name:    "comments",
			format:  corpus.CoNLLU,
			line:    "#\n\n",
			want:    "f:16777217: ",
			wantLow: "f:70001: ",
		},
		{
			name:    "lines of 1 MiB",
			format:  corpus.CRFsuite,
			line:    "O\t" + strings.Repeat("x", 1<<20-3) + "\n",
			want:    "f:1025: ",
			wantLow: "f:7: ",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			testkit.Long(t)
			checkStaysRefused(t, endlessReader(t, c.line, c.format), c.want)
		})
		t.Run(c.name+" at low limits", func(t *testing.T) {
			r := endlessReader(t, c.line, c.format)
			r.SetLimit(lowLines, lowBytes)
			checkStaysRefused(t, r, c.wantLow)
		})
		t.Run(c.name+" in parts", func(t *testing.T) {
			r := endlessReader(t, c.line, c.format)
			r.SetLimit(lowLines, lowBytes)
			part, err := r.NextPart()
			testkit.Must(t, err)
			checkStaysRefused(t, part, c.wantLow)
			_, err = r.NextPart()
			testkit.Refused(t, err, c.wantLow)
		})
	}
}

// endlessReader returns a reader of a file that repeats a line for ever.
func endlessReader(t *testing.T, line string, format corpus.Format) *corpus.Reader {
	t.Helper()
	r, err := corpus.NewReader(testkit.Endless(line), "f", corpus.Options{Format: format})
	testkit.Must(t, err)
	return r
}

// checkStaysRefused reads twice, because the second Read must not take the rest for a new sequence.
func checkStaysRefused(t *testing.T, r *corpus.Reader, want string) {
	t.Helper()
	for range 2 {
		_, err := r.Read()
		testkit.Refused(t, err, want)
	}
}

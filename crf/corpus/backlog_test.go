package corpus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
)

func TestLongSequencesAreReadWholeAndKeepTheirLines(t *testing.T) {
	const long = 70_000 // past where the reader looks for the end first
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
	testkit.Slow(t)
	for _, c := range []struct {
		format corpus.Format
		line   string
		want   string
	}{
		{corpus.Columns, "a O\n", "f:16777217: the sequence that starts at line 1 is over the limit of 16777216 lines"},
		{corpus.CoNLLU, "#\n\n", "f:16777217: "},
		{corpus.CRFsuite, "O\t" + strings.Repeat("x", 1<<20-3) + "\n", "f:1025: "},
	} {
		r, err := corpus.NewReader(testkit.Endless(c.line), "f", corpus.Options{Format: c.format})
		testkit.Must(t, err)
		for range 2 { // what follows must not pass for a new sequence
			_, err = r.Read()
			testkit.Refused(t, err, c.want)
		}
	}
}

package corpus_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
)

func ExampleReader_NextPart() {
	file := strings.NewReader(strings.Repeat("The DET\ncat NOUN\n\n", 10_000))
	r, err := corpus.NewReader(file, "large.conll", corpus.Options{})
	if err != nil {
		log.Fatal(err)
	}

	var sequences atomic.Int64
	var group sync.WaitGroup
	for {
		part, err := r.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		group.Go(func() {
			data, err := part.Dataset()
			if err != nil {
				log.Fatal(err)
			}
			sequences.Add(int64(data.Len()))
		})
	}
	group.Wait()
	fmt.Println(sequences.Load())
	// Output: 10000
}

// transcribe writes each sequence that a reader has left, and the lines that it came from. It returns the
// first error, or io.EOF.
func transcribe(w io.Writer, r *corpus.Reader) error {
	for {
		seq, readErr := r.Read()
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return readErr
		}
		if readErr == nil {
			fmt.Fprintf(w, "%#v at %v\n", seq, r.Locate(errors.ErrUnsupported))
		}
		if err := r.WriteTagged(w, labelAllP(seq)); err != nil {
			return err
		}
		if readErr != nil {
			return readErr
		}
	}
}

// transcribeParts is transcribe for each part in turn.
func transcribeParts(w io.Writer, r *corpus.Reader) error {
	for {
		part, err := r.NextPart()
		if err != nil {
			return err
		}
		if err := transcribe(w, part); !errors.Is(err, io.EOF) {
			return err
		}
	}
}

// checkParts checks that the parts of a file give what the whole does, wherever it is cut.
func checkParts(t *testing.T, text string, opts corpus.Options) {
	t.Helper()
	transcript := func(read func(io.Writer, *corpus.Reader) error, partBytes int) string {
		r, err := corpus.NewReader(strings.NewReader(text), "file", opts)
		if err != nil {
			return err.Error()
		}
		r.SetPartBytes(partBytes)
		var out strings.Builder
		err = read(&out, r)
		return out.String() + err.Error()
	}

	want := transcript(transcribe, 0)
	for _, partBytes := range []int{1, 30, 1 << 20} {
		if got := transcript(transcribeParts, partBytes); got != want {
			t.Fatalf("%q in parts of %d bytes gives\n%s\nwant\n%s", text, partBytes, got, want)
		}
	}
}

func TestPartsGiveWhatTheWholeFileGives(t *testing.T) {
	const rest = "\t_\t_\tX\t_\t_\t_\t_\t_\t_\n"
	const csvHeader = "sentence,word,tag\n"
	const conlluWord = "1" + rest
	for format, lines := range map[corpus.Format][]string{
		corpus.CRFsuite:  {"A\tx\n", "B\ty:2\n", "@weight:2\n", "@weight:3\n\n", "A\tx:y\n"},
		corpus.Columns:   {"a O\n", "b\tO\n", "-DOCSTART- O\n", "# id = 1\n", "a b O\n", "a\n"},
		corpus.CSV:       {"1,a,O\n", "2,b,O\n", ",c,O\n", "1,\"\n\",O\n", csvHeader, "1,a\n", "1,\"a,O\n"},
		corpus.JSONLines: {`{"words": ["a"], "ner": ["O"]}` + "\n", `{"words": [], "ner": []}` + "\n", "{}\n"},
		corpus.CoNLLU:    {conlluWord + "\n", conlluWord + "2" + rest + "\n", "1-2" + rest, "# c\n", "1-2\n"},
	} {
		for seed := range testkit.Seeds(500) {
			rng := rand.New(rand.NewPCG(uint64(seed), 1))
			text := map[corpus.Format]string{corpus.CSV: csvHeader}[format]
			for range rng.IntN(12) {
				// The last lines of each list are faults, and are drawn least often.
				text += lines[rng.IntN(1+rng.IntN(len(lines)))] + strings.Repeat("\n", rng.IntN(3))
			}
			text += []string{"", "", "\x00"}[rng.IntN(3)]
			checkParts(t, text, corpus.Options{Format: format})
		}
	}
}

package corpus_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit"
)

func FuzzReader(f *testing.F) {
	// These bits of the fuzzer's second argument choose the options.
	const (
		formatBits     = 0b00111
		modelBit       = 0b01000
		partialBit     = 0b10000
		firstColumnBit = 0b100000
	)
	for _, s := range samples {
		for choice := range uint8(partialBit) {
			f.Add(s.text, choice)
		}
	}
	f.Add(testkit.Forms(conllu)["gzipped UTF-16"], uint8(0))

	model := trainModel(f, 0).WithTemplate(crf.DefaultTemplate())
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		format := min(corpus.Text, corpus.Format(choice&formatBits))
		opts := corpus.Options{Format: format, Partial: choice&partialBit != 0}
		if choice&firstColumnBit != 0 {
			opts.LabelColumn = column(0)
		}
		if choice&modelBit != 0 {
			opts.Model = model
		}

		err := addAndWriteAll(text, opts)
		if !errors.Is(err, io.EOF) && !strings.HasPrefix(err.Error(), "file") {
			t.Errorf("%v doesn't name the file", err)
		}
		checkParts(t, text, opts)
	})
}

// addAndWriteAll adds each sequence of text to a data set, and writes it back. It returns the first error, or io.EOF.
func addAndWriteAll(text string, opts corpus.Options) error {
	r, err := corpus.NewReader(strings.NewReader(text), "file", opts)
	if err != nil {
		return err
	}

	data := crf.NewDataset(crf.DefaultTemplate())
	for {
		seq, err := r.Read()
		if err != nil {
			return err
		}
		addErr := r.Locate(data.Add(seq))
		writeErr := r.WriteTagged(io.Discard, labelAllP(seq))
		if err := errors.Join(addErr, writeErr); err != nil {
			return err
		}
	}
}

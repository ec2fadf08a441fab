package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
)

var (
	dataFormats = map[string]corpus.Format{"auto": corpus.Detect, "crfsuite": corpus.CRFsuite, "columns": corpus.Columns, "conllu": corpus.CoNLLU}
	schemes     = map[string]chain.Scheme{"none": chain.NoScheme, "bio": chain.BIO, "bioes": chain.BIOES}
	decoders    = map[string]crf.Decoder{"viterbi": crf.ViterbiDecoder, "posterior": crf.PosteriorDecoder}
)

// dataFlags say how to read labelled sequences.
type dataFlags struct {
	Format  string `enum:"auto,crfsuite,columns,conllu" default:"auto" help:"The data's format: ${enum}."`
	Field   string `placeholder:"NAME" help:"The CoNLL-U field that is the label: upos (the default), xpos, feats, deprel, lemma or misc."`
	Partial bool   `help:"Read the label ? as unknown and A|B as either. Tagging keeps to the labels given."`
}

func (f dataFlags) options() corpus.Options {
	return corpus.Options{Format: dataFormats[f.Format], Field: f.Field, Partial: f.Partial}
}

// eachSequence streams a file for a model, and then calls end.
func (f dataFlags) eachSequence(c *console, path string, m *crf.Model, use func(*corpus.Reader, crf.Sequence) error, end func(*corpus.Reader) error) error {
	return c.read(path, func(in io.Reader, name string) error {
		opts := f.options()
		opts.Model = m
		r, err := corpus.NewReader(flushFirst{in, c}, name, opts)
		for err == nil {
			var seq crf.Sequence
			if seq, err = r.Read(); errors.Is(err, io.EOF) {
				return end(r)
			} else if err == nil {
				err = cmp.Or(use(r, seq), c.ctx.Err())
			}
		}
		return err
	})
}

// flushFirst writes the results so far before it waits for more input, so that
// another program can talk to this one through pipes.
type flushFirst struct {
	io.Reader
	c *console
}

func (f flushFirst) Read(p []byte) (int, error) {
	_ = f.c.out.Flush() // out keeps the error
	return f.Reader.Read(p)
}

// modelFlags name a model, and change its settings.
type modelFlags struct {
	Model    string  `arg:"" help:"A model file: ours or CRFsuite's."`
	Template string  `placeholder:"FILE" help:"A template to use in place of the model's, as a model from CRFsuite needs for columns."`
	Decode   *string `enum:"viterbi,posterior" placeholder:"viterbi|posterior" help:"How to choose labels; the default is the model's."`
	Scheme   *string `enum:"none,bio,bioes" placeholder:"none|bio|bioes" help:"Forbid labels that break this scheme; the default is the model's."`
}

func (f modelFlags) open(c *console) (*crf.Model, error) {
	m, err := c.readModel(f.Model)
	if err != nil {
		return nil, err
	}
	if f.Template != "" {
		t, err := c.readTemplate(f.Template)
		if err != nil {
			return nil, err
		}
		m = m.WithTemplate(t)
	}
	if f.Decode != nil {
		m, err = m.WithDecoder(decoders[*f.Decode])
	}
	if f.Scheme != nil && err == nil {
		m, err = m.WithScheme(schemes[*f.Scheme])
	}
	return m, err
}

func (c *console) readModel(path string) (m *crf.Model, err error) {
	err = c.read(path, func(r io.Reader, name string) error {
		m, err = crf.Read(r)
		return named(name, err)
	})
	return m, err
}

func (c *console) readTemplate(path string) (t *crf.Template, err error) {
	err = c.read(path, func(r io.Reader, name string) error {
		t, err = crf.ReadTemplate(r, name)
		return err
	})
	return t, err
}

// named puts a file's name before an error.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

package main

import (
	"bufio"
	"errors"
	"io"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
)

var dataFormats = map[string]corpus.Format{
	"auto":     corpus.Detect,
	"crfsuite": corpus.CRFsuite,
	"columns":  corpus.Columns,
	"conllu":   corpus.CoNLLU,
}

// dataFormatName returns the value of --format that stands for a format.
func dataFormatName(format corpus.Format) string {
	for name, f := range dataFormats {
		if f == format {
			return name
		}
	}
	return ""
}

// dataFlags say how train, tag and eval read sequences.
type dataFlags struct {
	Format  string `enum:"auto,crfsuite,columns,conllu" default:"auto" help:"The data's format: ${enum}."`
	Field   string `placeholder:"NAME" longhelp:"field"`
	Partial bool   `help:"Read the label ? as unknown and A|B as either. Tagging keeps to the labels given."`
}

func (f dataFlags) options() corpus.Options {
	return corpus.Options{Format: dataFormats[f.Format], Field: f.Field, Partial: f.Partial}
}

// stream opens a file of sequences for a model, and passes its reader to use. Input is live if it could keep the
// command waiting, as a pipe or a terminal can. The results so far are printed before each such wait.
func (f dataFlags) stream(
	c *console, path string, model *crf.Model, use func(reader *corpus.Reader, isLive bool) error,
) error {
	opts := f.options()
	opts.Model = model
	return c.read(path, func(in io.Reader, name string) error {
		file := fileBehind(in)
		isLive := file == nil || !file.Mode().IsRegular()
		if isLive {
			in = flushingReader{in: in, out: c.out}
		}

		reader, err := corpus.NewReader(in, name, opts)
		if err != nil {
			return err
		}
		return use(reader, isLive)
	})
}

// eachSequence calls visit for each sequence in turn. It stops at the first error, or on Ctrl-C.
func (c *console) eachSequence(reader *corpus.Reader, visit func(crf.Sequence) error) error {
	for {
		seq, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(seq); err != nil {
			return err
		}
		if err := c.ctx.Err(); err != nil {
			return err
		}
	}
}

// A flushingReader writes out the results so far before it waits for more input, so that another program can talk to
// this one through pipes.
type flushingReader struct {
	in  io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	_ = r.out.Flush() // The writer keeps the error for the final Flush.
	return r.in.Read(p)
}

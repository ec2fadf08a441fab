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
	"csv":      corpus.CSV,
	"jsonl":    corpus.JSONLines,
	"text":     corpus.Text,
}

// dataFlags say how train, tag and eval read sequences.
type dataFlags struct {
	Format      string  `enum:"auto,crfsuite,columns,conllu,csv,jsonl,text" default:"auto" longhelp:"format"`
	Delimiter   string  `enum:"auto,comma,semicolon,tab,space" default:"auto" help:"What separates columns: ${enum}."`
	Field       string  `xor:"label" placeholder:"NAME" longhelp:"field"`
	LabelColumn *uint16 `xor:"label" placeholder:"N" help:"The column of the label, from 0; the last by default."`
	Partial     bool    `help:"Read the label ? as unknown and A|B as either. Tagging keeps to the labels given."`
}

func (f dataFlags) options() corpus.Options {
	opts := corpus.Options{
		Format:    dataFormats[f.Format],
		Delimiter: delimiters[f.Delimiter],
		Field:     f.Field,
		Partial:   f.Partial,
	}
	if f.LabelColumn != nil {
		column := int(*f.LabelColumn)
		opts.LabelColumn = &column
	}
	return opts
}

// labelledFlags say how train and eval read sequences, whose true labels matter to them.
type labelledFlags struct {
	Data    dataFlags `embed:""`
	Relabel *string   `enum:"bio,bioes" placeholder:"bio|bioes" longhelp:"relabel"`
}

func (f labelledFlags) options() corpus.Options {
	opts := f.Data.options()
	if f.Relabel != nil {
		opts.Relabel = schemes[*f.Relabel]
	}
	return opts
}

// stream opens a file of sequences for the model in opts, passes its reader to use, and then says how it was read.
// Input is live if it could keep the command waiting, as a pipe or a terminal can. The results so far are printed
// before each such wait.
func (c *console) stream(path string, opts corpus.Options, use func(reader *corpus.Reader, isLive bool) error) error {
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
		if err := use(reader, isLive); err != nil {
			return err
		}
		c.logRead(reader.Description())
		return nil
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

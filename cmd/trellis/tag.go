package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
)

const (
	maxNBest       = 100000
	maxNBestLabels = 1 << 24 // This limits the labels in all the paths of one sequence.
)

// tagCommand is trellis tag, which labels data with a CRF.
type tagCommand struct {
	Model      modelFlags `embed:""`
	Data       string     `arg:"" optional:"" default:"-" help:"The data; standard input by default."`
	Reading    dataFlags  `embed:""`
	Characters bool       `help:"With --format text, split each line into characters, and not into words."`
	Spans      bool       `longhelp:"spans"`
	Marginals  bool       `help:"Add the probability of every label at each item."`
	NBest      *int       `name:"nbest" placeholder:"N" help:"Add the N most probable sequences of labels."`
	Threads    uint16     `placeholder:"N" help:"Cores to use on a file; all by default. The result is the same."`
	JSON       bool       `help:"Print the result as JSON."`
}

func (cmd *tagCommand) Run(c *console) error {
	nBest, err := countOption("--nbest", cmd.NBest)
	if err != nil {
		return err
	}
	if nBest > maxNBest {
		return fmt.Errorf("invalid --nbest %d: the limit is %d", nBest, maxNBest)
	}
	if cmd.Spans && !cmd.JSON && (cmd.Marginals || nBest > 0) {
		return usageErrorf("the list of --spans has no room for --marginals or --nbest; add --json")
	}
	if cmd.Characters && cmd.Reading.Format != "text" {
		return usageErrorf("--characters goes with --format text")
	}
	model, err := cmd.Model.load(c)
	if err != nil {
		return err
	}

	if cmd.Spans {
		warnOfStrayLabels(c, model)
	}

	opts := cmd.Reading.options()
	opts.Model = model
	opts.Characters = cmd.Characters
	t := tagger{
		model:     model,
		labels:    model.Labels(),
		asJSON:    cmd.JSON,
		spans:     cmd.Spans,
		marginals: cmd.Marginals,
		nBest:     nBest,
		coverage:  newCoverage(c, model),
	}
	err = c.stream(cmd.Data, opts, func(reader *corpus.Reader, isLive bool) error {
		if isLive {
			return t.tagAll(c.ctx, c.out, reader)
		}
		return tagInParts(c, t, reader, int(cmd.Threads))
	})
	if err == nil {
		t.coverage.judge()
	}
	return err
}

// A tagger labels one sequence after another.
type tagger struct {
	model     *crf.Model
	labels    []string // The model's labels.
	asJSON    bool
	spans     bool
	marginals bool
	nBest     int       // It is 0 without --nbest.
	coverage  *coverage // It is nil in all but the first part of a file.

	posterior crf.Posterior // Its memory is reused for each sequence.
}

// tagAll writes the results for all the sequences that the reader has left.
func (t *tagger) tagAll(ctx context.Context, w io.Writer, reader *corpus.Reader) error {
	for {
		isDone, err := t.tagNext(ctx, w, reader)
		if isDone || err != nil {
			return err
		}
	}
}

// tagNext writes the result for the reader's next sequence: a line of JSON, a line for each span, or the input with
// the labels added. It is done if there was none left.
func (t *tagger) tagNext(ctx context.Context, w io.Writer, reader *corpus.Reader) (isDone bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	seq, err := reader.Read()
	if errors.Is(err, io.EOF) {
		return true, t.writeEnd(w, reader)
	}
	if err != nil {
		return false, err
	}

	if reader.Options().Format == corpus.CoNLLU && (t.marginals || t.nBest > 0) && !t.asJSON {
		return false, usageErrorf("CoNLL-U has no room for --marginals or --nbest; add --json")
	}
	report, err := t.tag(seq)
	if err != nil {
		return false, reader.Locate(err)
	}
	t.coverage.add(seq)

	switch {
	case t.asJSON && reader.Options().Format == corpus.Text:
		report.Tokens = tokensOf(seq.Items)
		return false, writeJSON(w, report)
	case t.asJSON:
		return false, writeJSON(w, report)
	case t.spans:
		return false, writeSpans(w, reader, seq, report.Spans)
	default:
		return false, reader.WriteTagged(w, t.columns(report)...)
	}
}

// writeEnd copies any blank lines and comments that follow the reader's last sequence, if the input is written back.
func (t *tagger) writeEnd(w io.Writer, reader *corpus.Reader) error {
	if t.asJSON || t.spans {
		return nil
	}
	return reader.WriteTagged(w, t.columns(tagReport{})...)
}

// tag returns the labels of a sequence, with its spans, its marginals and its best paths if those are wanted.
func (t *tagger) tag(seq crf.Sequence) (tagReport, error) {
	if !t.spans && !t.marginals && t.nBest == 0 {
		labels, err := t.model.Tag(seq)
		return tagReport{Labels: labels}, err
	}

	items := len(seq.Items)
	if most := maxNBestLabels / max(1, items); t.nBest > most {
		const format = "--nbest %d times this sequence's %d items is over the limit of %d; ask for %d at most"
		return tagReport{}, fmt.Errorf(format, t.nBest, items, maxNBestLabels, most)
	}
	if err := t.model.Infer(&t.posterior, seq); err != nil {
		return tagReport{}, err
	}
	labels, err := t.posterior.Decode()
	if err != nil {
		return tagReport{}, err
	}

	report := tagReport{Labels: labels}
	if t.spans {
		found, err := t.posterior.Spans()
		if err != nil {
			return tagReport{}, err
		}
		report.addSpans(found, seq.Text != "")
	}
	if t.marginals {
		report.Marginals = marginalsByLabel(t.posterior.Marginals(), t.labels)
	}
	if t.nBest > 0 {
		paths, err := t.posterior.NBest(t.nBest)
		if err != nil {
			return tagReport{}, err
		}
		report.NBest = newPathReports(paths)
	}
	return report, nil
}

// columns returns the columns that the text gains: the labels, then one for each label's marginals, and then one for
// each of the best paths.
func (t *tagger) columns(report tagReport) [][]string {
	columns := [][]string{report.Labels}
	if t.marginals {
		for _, label := range t.labels {
			columns = append(columns, report.marginalColumn(label))
		}
	}
	for rank := range t.nBest {
		columns = append(columns, report.pathColumn(rank))
	}
	return columns
}

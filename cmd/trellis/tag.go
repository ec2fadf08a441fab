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
	Model     modelFlags `embed:""`
	Data      string     `arg:"" optional:"" default:"-" help:"The data; standard input by default."`
	Reading   dataFlags  `embed:""`
	Marginals bool       `help:"Add the probability of every label at each item."`
	NBest     *int       `name:"nbest" placeholder:"N" help:"Add the N most probable sequences of labels."`
	Threads   uint16     `placeholder:"N" help:"Cores to use on a file; all by default. The result is the same."`
	JSON      bool       `help:"Print the result as JSON."`
}

func (cmd *tagCommand) Run(c *console) error {
	nBest, err := countOption("--nbest", cmd.NBest)
	if err != nil {
		return err
	}
	if nBest > maxNBest {
		return fmt.Errorf("invalid --nbest %d: the limit is %d", nBest, maxNBest)
	}
	model, err := cmd.Model.load(c)
	if err != nil {
		return err
	}

	t := tagger{model: model, labels: model.Labels(), asJSON: cmd.JSON, marginals: cmd.Marginals, nBest: nBest}
	return cmd.Reading.stream(c, cmd.Data, model, func(reader *corpus.Reader, isLive bool) error {
		if isLive {
			return t.tagAll(c.ctx, c.out, reader)
		}
		return tagInParts(c, t, reader, int(cmd.Threads))
	})
}

// A tagger labels one sequence after another.
type tagger struct {
	model     *crf.Model
	labels    []string // The model's labels.
	asJSON    bool
	marginals bool
	nBest     int // It is 0 without --nbest.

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

// tagNext writes the result for the reader's next sequence: a line of JSON, or the input with the labels added.
// It is done if there was none left.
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

	if reader.Options().Format == corpus.CoNLLU && t.needsPosterior() && !t.asJSON {
		return false, usageErrorf("CoNLL-U has no room for --marginals or --nbest; add --json")
	}
	report, err := t.tag(seq)
	if err != nil {
		return false, reader.Locate(err)
	}
	if t.asJSON {
		return false, writeJSON(w, report)
	}
	return false, reader.WriteTagged(w, t.columns(report)...)
}

// writeEnd copies any blank lines and comments that follow the reader's last sequence. JSON has no place for them.
func (t *tagger) writeEnd(w io.Writer, reader *corpus.Reader) error {
	if t.asJSON {
		return nil
	}
	return reader.WriteTagged(w, t.columns(tagReport{})...)
}

func (t *tagger) needsPosterior() bool {
	return t.marginals || t.nBest > 0
}

// tag returns the labels of a sequence, with its marginals and its best paths if those are wanted.
func (t *tagger) tag(seq crf.Sequence) (tagReport, error) {
	if !t.needsPosterior() {
		labels, err := t.model.Tag(seq)
		return tagReport{Labels: labels}, err
	}

	items := len(seq.Items)
	if most := maxNBestLabels / items; t.nBest > most {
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

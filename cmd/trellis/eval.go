package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/textio"
)

// evalCommand is trellis eval, which scores a CRF on labelled data.
type evalCommand struct {
	Model   modelFlags    `embed:""`
	Data    string        `arg:"" help:"Labelled data, or - for standard input."`
	Reading labelledFlags `embed:""`
	Strict  bool          `longhelp:"strict"`
	JSON    bool          `help:"Print the result as JSON."`
}

func (cmd *evalCommand) Run(c *console) error {
	model, err := cmd.Model.load(c)
	if err != nil {
		return err
	}
	scores, items, err := cmd.score(c, model)
	if err != nil {
		return err
	}
	if items == 0 {
		return fmt.Errorf("%s holds no sequence", cmd.Data)
	}

	unseen := unseenLabels(scores, model)
	if len(unseen) > 0 {
		c.warnf("labels that the model never saw count as wrong: [%s]", textio.QuoteAll(unseen))
	}
	if (cmd.Strict || cmd.Reading.Relabel != nil) && !scores.MarksSpans {
		c.warnf("the labels mark no spans, so --strict and --relabel change nothing")
	}
	warnOfStrayLabels(c, model)
	if scores.Tokens < items {
		c.warnf("%d of %d items have no label, and are not scored", items-scores.Tokens, items)
	}

	if cmd.JSON {
		return c.printJSON(newEvalReport(scores, unseen))
	}
	if scores.Tokens == 0 {
		return fmt.Errorf("%s has no labels to score", cmd.Data)
	}
	printScores(c, scores)
	return nil
}

// score tags the data, and scores the result. It also counts the items, with or without a label.
func (cmd *evalCommand) score(c *console, model *crf.Model) (scores crf.Scores, items int, err error) {
	evaluation := crf.Evaluation{Labels: model.Labels(), Strict: cmd.Strict}
	known := newCoverage(c, model)
	breaks := newSchemeBreaks()
	checksScheme := cmd.Strict || model.Settings().Scheme != chain.NoScheme

	opts := cmd.Reading.options()
	opts.Model = model
	err = c.stream(cmd.Data, opts, func(reader *corpus.Reader, _ bool) error {
		c.warnOf(reader.Warnings()...)
		return c.eachSequence(reader, func(seq crf.Sequence) error {
			truth := make([]string, len(seq.Items))
			for t := range seq.Items {
				truth[t] = seq.Items[t].Label
				seq.Items[t].Allowed = nil // With --partial, this would give the answer away.
			}
			predicted, err := model.Tag(seq)
			if err != nil {
				return reader.Locate(err)
			}
			evaluation.Add(truth, predicted)
			items += len(truth)
			known.add(seq)
			if checksScheme {
				breaks.add(reader, truth)
			}
			return nil
		})
	})
	if err != nil {
		return crf.Scores{}, 0, err
	}

	scores = evaluation.Scores()
	known.judge()
	breaks.warn(c, cmp.Or(model.Settings().Scheme, strictScheme(model, scores)))
	return scores, items, nil
}

// unseenLabels lists the labels that the data has and the model lacks. The list is never nil, which is null in JSON.
func unseenLabels(scores crf.Scores, model *crf.Model) []string {
	known := model.Labels()
	unseen := []string{}
	for _, label := range scores.Labels {
		if !slices.Contains(known, label.Name) {
			unseen = append(unseen, label.Name)
		}
	}
	return unseen
}

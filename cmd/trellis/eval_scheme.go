package main

import (
	"strings"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/spans"
)

// schemeBreaks finds the sequences whose true labels break each scheme. No path within a model's scheme can match
// such a sequence, and --strict leaves out the spans at fault.
type schemeBreaks map[chain.Scheme]*schemeBreak

type schemeBreak struct {
	sequences int
	first     error // It has the file and the line.
}

func newSchemeBreaks() schemeBreaks { return schemeBreaks{chain.BIO: {}, chain.BIOES: {}} }

func rulesOf(scheme chain.Scheme) spans.Rules { return spans.Rules{MarksEnds: scheme == chain.BIOES} }

// add checks the true labels of the sequence that the reader has read last.
func (b schemeBreaks) add(reader *corpus.Reader, truth []string) {
	for scheme, found := range b {
		t, err := rulesOf(scheme).Check(truth)
		if err == nil {
			continue
		}
		found.sequences++
		if found.first == nil {
			found.first = reader.Locate(&crf.ItemError{Item: t, Err: err})
		}
	}
}

// warn reports the sequences that break a scheme, if there are any.
func (b schemeBreaks) warn(c *console, scheme chain.Scheme) {
	if found := b[scheme]; found != nil && found.first != nil {
		c.warnf("%v (sequences that break it: %d); --relabel %s converts or repairs the labels",
			found.first, found.sequences, strings.ToLower(rulesOf(scheme).String()))
	}
}

// strictScheme returns the scheme that --strict holds the spans to, given the labels of the model and of the data.
// It is none for IOE, which marks only the ends.
func strictScheme(model *crf.Model, scores crf.Scores) chain.Scheme {
	labels := model.Labels()
	for _, tally := range scores.Labels {
		labels = append(labels, tally.Name)
	}
	byBounds := map[spans.Bounds]chain.Scheme{spans.MarkedStart: chain.BIO, spans.AllBounds: chain.BIOES}
	return byBounds[spans.BoundsOfScheme(labels)]
}

package corpus

import (
	"cmp"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/internal/tagger"
	"github.com/trellis/trellis/internal/spans"
)

// spellingsOf returns the label that a model has for each mark of a span, if labels are to be rewritten in a scheme.
// The model may be nil.
func spellingsOf(model *crf.Model, relabel chain.Scheme) map[spans.Mark]string {
	if relabel == chain.NoScheme {
		return nil
	}
	spellings := map[spans.Mark]string{}
	for _, label := range model.Labels() {
		if mark := spans.Parse(label); mark.Role != spans.Outside {
			spellings[mark] = label
		}
	}
	return spellings
}

// applySchemes rewrites the labels of a sequence as [Options.Relabel] asks, and checks them against [Options.Scheme].
func (r *Reader) applySchemes(seq crf.Sequence) error {
	if r.opts.Relabel == chain.NoScheme && r.opts.Scheme == chain.NoScheme {
		return nil
	}
	labels := make([]string, len(seq.Items))
	for t := range labels {
		labels[t] = seq.Items[t].Label
	}

	if r.opts.Relabel != chain.NoScheme {
		tagger.RulesOf(r.opts.Relabel).Relabel(labels)
		for t, label := range labels {
			seq.Items[t].Label = cmp.Or(r.spellings[spans.Parse(label)], label)
		}
	}
	if r.opts.Scheme != chain.NoScheme {
		if t, err := tagger.RulesOf(r.opts.Scheme).Check(labels); err != nil {
			return &crf.ItemError{Item: t, Err: err}
		}
	}
	return nil
}

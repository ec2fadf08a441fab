package crf

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trellis/trellis/internal/spans"
)

// An Evaluation compares predicted labels with true ones. The zero value is
// ready.
type Evaluation struct {
	sequences, rightSequences int
	pairs                     map[[2]string]int // by true and predicted label
	spans                     map[string]*Tally
}

// A Tally counts the items that have a label, or the spans of a type.
type Tally struct {
	Name                     string
	True, Predicted, Correct int
}

func ratio(a, b int) float64 { return float64(a) / float64(max(1, b)) }

// Precision returns Correct/Predicted, or 0 if nothing was predicted.
func (t Tally) Precision() float64 { return ratio(t.Correct, t.Predicted) }

// Recall returns Correct/True, or 0 if nothing was true.
func (t Tally) Recall() float64 { return ratio(t.Correct, t.True) }

// F1 returns the harmonic mean of precision and recall.
func (t Tally) F1() float64 { return ratio(2*t.Correct, t.True+t.Predicted) }

// A Confusion counts the items with one true label that were given another.
type Confusion struct {
	True, Predicted string
	Count           int
}

// Scores sum an [Evaluation] up.
type Scores struct {
	// Tokens counts the items that have a true label.
	Tokens, Sequences int
	// Accuracy is the fraction of those items that are right, and
	// SequenceAccuracy that of sequences with none wrong.
	Accuracy, SequenceAccuracy float64
	// F1 is that of AllSpans if the labels mark spans, and otherwise the mean
	// over Labels.
	F1 float64
	// Labels and Spans are in the order of their names. Spans is empty unless the
	// labels mark spans, as B-PER does. A span is right if its start, end and type
	// are, as in conlleval.
	Labels, Spans []Tally
	AllSpans      Tally
	// Confusions has the commonest first.
	Confusions []Confusion
}

func tallyOf(tallies map[string]*Tally, name string) *Tally {
	if tallies[name] == nil {
		name = strings.Clone(name)
		tallies[name] = &Tally{Name: name}
	}
	return tallies[name]
}

// Add counts one sequence. An item whose true label is empty is left out, and
// so are the spans of its sequence.
func (e *Evaluation) Add(truth, predicted []string) {
	if len(truth) != len(predicted) {
		panic(fmt.Sprintf("crf: %d true labels and %d predicted", len(truth), len(predicted)))
	}
	if e.pairs == nil {
		e.pairs, e.spans = map[[2]string]int{}, map[string]*Tally{}
	}
	labelled, right := 0, 0
	for t, label := range truth {
		if label != "" {
			e.pairs[[2]string{label, predicted[t]}]++
			if labelled++; label == predicted[t] {
				right++
			}
		}
	}
	if labelled == 0 {
		return
	}
	if e.sequences++; right == labelled {
		e.rightSequences++
	}
	if labelled < len(truth) {
		return
	}
	trueSpans := map[spans.Span]bool{}
	for _, span := range spans.Find(truth) {
		trueSpans[span] = true
		tallyOf(e.spans, span.Kind).True++
	}
	for _, span := range spans.Find(predicted) {
		tally := tallyOf(e.spans, span.Kind)
		if tally.Predicted++; trueSpans[span] {
			tally.Correct++
		}
	}
}

// Scores returns the scores so far.
func (e *Evaluation) Scores() Scores {
	s := Scores{Sequences: e.sequences, SequenceAccuracy: ratio(e.rightSequences, e.sequences)}
	labels, right := map[string]*Tally{}, 0
	for pair, count := range e.pairs {
		s.Tokens += count
		tallyOf(labels, pair[0]).True += count
		tallyOf(labels, pair[1]).Predicted += count
		if pair[0] == pair[1] {
			tallyOf(labels, pair[0]).Correct, right = count, right+count
		} else {
			s.Confusions = append(s.Confusions, Confusion{pair[0], pair[1], count})
		}
	}
	slices.SortFunc(s.Confusions, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.True, b.True), cmp.Compare(a.Predicted, b.Predicted))
	})
	s.Accuracy, s.Labels = ratio(right, s.Tokens), inOrder(labels)
	// A part of speech may be called S or L-PAREN, so nearly all must fit.
	misfits, typed := 0, false
	for _, tally := range s.Labels {
		_, kind, ok := spans.Parse(tally.Name)
		if typed = typed || kind != ""; !ok {
			misfits += tally.True + tally.Predicted
		}
		s.F1 += tally.F1() / float64(len(s.Labels))
	}
	if (misfits == 0 || typed && misfits < s.Tokens/10) && len(e.spans) > 0 {
		s.Spans = inOrder(e.spans)
		for _, t := range s.Spans {
			s.AllSpans = Tally{"", s.AllSpans.True + t.True, s.AllSpans.Predicted + t.Predicted, s.AllSpans.Correct + t.Correct}
		}
		s.F1 = s.AllSpans.F1()
	}
	return s
}

func inOrder(tallies map[string]*Tally) (list []Tally) {
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		list = append(list, *tallies[name])
	}
	return list
}

// CrossValidate returns the scores of each fold under a model trained on the
// others. Sequence k is in fold k mod folds.
func CrossValidate(ctx context.Context, data *Dataset, folds int, opts Options) ([]Scores, error) {
	if folds < 2 || folds > data.Len() {
		return nil, invalid("number of folds %d: it must be from 2 to the number of sequences, %d", folds, data.Len())
	}
	scores := make([]Scores, folds)
	for fold := range scores {
		rest := NewDataset(data.template)
		for k := range data.Len() {
			if k%folds == fold {
				continue
			}
			seq, err := data.sequence(ctx, k)
			if err != nil {
				return nil, err
			}
			if err := rest.insert(ctx, seq); err != nil {
				return nil, err
			}
		}
		m, _, err := Train(ctx, rest, opts)
		if err != nil {
			return nil, err
		}
		var e Evaluation
		for k := fold; k < data.Len(); k += folds {
			seq, err := data.sequence(ctx, k)
			if err != nil {
				return nil, err
			}
			truth := make([]string, len(seq.Items))
			for t := range truth {
				truth[t], seq.Items[t].Allowed = seq.Items[t].Label, nil
			}
			predicted, err := m.tag(ctx, seq)
			if err != nil {
				return nil, err
			}
			e.Add(truth, predicted)
		}
		scores[fold] = e.Scores()
	}
	return scores, nil
}

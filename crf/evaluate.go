package crf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trellis/trellis/internal/spans"
)

// An Evaluation compares predicted labels with true ones. The zero value is ready.
type Evaluation struct {
	// Labels, if set to [Model.Labels], helps to tell whether the labels mark spans, and in which scheme.
	// Those that have been added may not show it, as when they are all O.
	Labels []string
	// Strict counts only the spans that keep to their scheme, as seqeval's strict mode does: an I-PER that
	// follows O is no span, and under BIOES nor is one that lacks its E-PER. The labels tell the scheme.
	Strict bool

	sequences      int
	rightSequences int
	outcomes       map[outcome]int // The number of items that had each outcome.
	// spans has the tallies of the spans by their type, four times over: of all spans, of those with a marked
	// start, of those with a marked end, and of those with both. Strict scores take the one that the scheme
	// requires, which only all the labels together can tell.
	spans [spans.AllBounds + 1]tallies
}

// An outcome is an item's true label, and the one that was predicted.
type outcome struct {
	truth, predicted string
}

// A Tally counts the items that have a label, or the spans of a type.
type Tally struct {
	Name                     string
	True, Predicted, Correct int
}

// Precision returns Correct/Predicted, or 0 if nothing was predicted.
func (t Tally) Precision() float64 { return ratio(t.Correct, t.Predicted) }

// Recall returns Correct/True, or 0 if nothing was true.
func (t Tally) Recall() float64 { return ratio(t.Correct, t.True) }

// F1 returns the harmonic mean of precision and recall.
func (t Tally) F1() float64 { return ratio(2*t.Correct, t.True+t.Predicted) }

// ratio returns part/whole, or 0 if both are 0.
func ratio(part, whole int) float64 { return float64(part) / float64(max(1, whole)) }

// A Confusion counts the items with one true label that were given another.
type Confusion struct {
	True, Predicted string
	Count           int
}

// Scores are the summary of an [Evaluation].
type Scores struct {
	// Tokens counts the items that have a true label, and Sequences the sequences that have any such item.
	Tokens, Sequences int
	// Accuracy is the fraction of those items that are right. SequenceAccuracy is the fraction of those
	// sequences in which none is wrong.
	Accuracy, SequenceAccuracy float64
	// MarksSpans reports whether the labels belong to a scheme of spans, as B-PER and O do.
	MarksSpans bool
	// F1 is that of AllSpans if the labels mark spans, and otherwise the mean F1 of Labels.
	F1 float64
	// Labels and Spans are in the order of their names. Spans is empty unless the labels mark spans.
	// A span is right if its start, end and type are, as in conlleval.
	Labels, Spans []Tally
	// AllSpans is the sum of Spans.
	AllSpans Tally
	// Confusions has the commonest first.
	Confusions []Confusion
}

// Add counts one sequence. An item whose true label is empty is left out, and so are all the spans of a
// sequence that has such an item.
func (e *Evaluation) Add(truth, predicted []string) {
	if len(truth) != len(predicted) {
		panic(fmt.Sprintf("crf: %d true labels and %d predicted", len(truth), len(predicted)))
	}
	if e.outcomes == nil {
		e.outcomes = map[outcome]int{}
		for bounds := range e.spans {
			e.spans[bounds] = tallies{}
		}
	}

	labelled := 0
	right := 0
	for t, label := range truth {
		if label == "" {
			continue
		}
		e.outcomes[outcome{truth: label, predicted: predicted[t]}]++
		labelled++
		if label == predicted[t] {
			right++
		}
	}
	if labelled == 0 {
		return
	}

	e.sequences++
	if right == labelled {
		e.rightSequences++
	}
	if labelled == len(truth) {
		e.addSpans(truth, predicted)
	}
}

func (e *Evaluation) addSpans(truth, predicted []string) {
	trueMarks := spans.ParseAll(truth)
	predictedMarks := spans.ParseAll(predicted)

	trueBounds := map[spans.Span]spans.Bounds{}
	for _, span := range spans.Find(trueMarks) {
		trueBounds[span] = span.BoundsIn(trueMarks)
		e.countSpan(span.Kind, trueBounds[span], func(tally *Tally) { tally.True++ })
	}
	for _, span := range spans.Find(predictedMarks) {
		bounds := span.BoundsIn(predictedMarks)
		e.countSpan(span.Kind, bounds, func(tally *Tally) { tally.Predicted++ })
		if inTruth, isTrue := trueBounds[span]; isTrue {
			e.countSpan(span.Kind, bounds&inTruth, func(tally *Tally) { tally.Correct++ })
		}
	}
}

// countSpan calls count for each tally that a span belongs in, given its type and the bounds that it marks.
func (e *Evaluation) countSpan(spanType string, marked spans.Bounds, count func(*Tally)) {
	for required, byType := range e.spans {
		if marked.Include(spans.Bounds(required)) {
			count(byType.of(spanType))
		}
	}
}

// Scores returns the scores of the sequences that have been added so far.
func (e *Evaluation) Scores() Scores {
	labels := e.labelTallies()
	total := sumOf(labels)
	s := Scores{
		Tokens:           total.True,
		Sequences:        e.sequences,
		Accuracy:         ratio(total.Correct, total.True),
		SequenceAccuracy: ratio(e.rightSequences, e.sequences),
		Labels:           labels,
		Confusions:       e.confusions(),
	}

	names := slices.Clone(e.Labels)
	for _, tally := range labels {
		names = append(names, tally.Name)
	}
	s.MarksSpans = spans.AreMarks(names)
	if s.MarksSpans {
		var required spans.Bounds
		if e.Strict {
			required = spans.BoundsOfScheme(names)
		}
		s.Spans = e.spans[required].sorted()
		s.AllSpans = sumOf(s.Spans)
		s.F1 = s.AllSpans.F1()
		return s
	}
	for _, tally := range labels {
		s.F1 += tally.F1() / float64(len(labels))
	}
	return s
}

// labelTallies returns a tally for each label, in the order of their names.
func (e *Evaluation) labelTallies() []Tally {
	labels := tallies{}
	for o, count := range e.outcomes {
		labels.of(o.truth).True += count
		labels.of(o.predicted).Predicted += count
		if o.truth == o.predicted {
			labels.of(o.truth).Correct += count
		}
	}
	return labels.sorted()
}

// confusions returns the wrong outcomes, the commonest first.
func (e *Evaluation) confusions() []Confusion {
	var list []Confusion
	for o, count := range e.outcomes {
		if o.truth != o.predicted {
			list = append(list, Confusion{True: o.truth, Predicted: o.predicted, Count: count})
		}
	}
	slices.SortFunc(list, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.True, b.True), cmp.Compare(a.Predicted, b.Predicted))
	})
	return list
}

// sumOf returns the sum of the tallies, which has no name.
func sumOf(list []Tally) Tally {
	var sum Tally
	for _, t := range list {
		sum.True += t.True
		sum.Predicted += t.Predicted
		sum.Correct += t.Correct
	}
	return sum
}

// tallies has a tally for each name.
type tallies map[string]*Tally

// of returns the tally with the given name, which it adds if there is none.
func (ts tallies) of(name string) *Tally {
	tally := ts[name]
	if tally == nil {
		// The name may be part of a much longer string, which a copy doesn't keep alive.
		tally = &Tally{Name: strings.Clone(name)}
		ts[tally.Name] = tally
	}
	return tally
}

// sorted returns the tallies in the order of their names.
func (ts tallies) sorted() []Tally {
	var list []Tally
	for _, name := range slices.Sorted(maps.Keys(ts)) {
		list = append(list, *ts[name])
	}
	return list
}

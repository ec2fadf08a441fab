package crf

import (
	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/internal/spans"
	"github.com/trellis/trellis/internal/textio"
)

// A Span is an entity: items in a row whose labels mark them as one thing, as B-LOC and I-LOC mark a place.
//
// Labels may be written B-LOC, B_LOC, LOC-B or LOC_B, in the scheme BIO, BIOES, BILOU or BMES. They are read as
// conlleval reads them, so an I-LOC that follows no open span of its type starts one. If a model's labels belong
// to no such scheme, a span is a run of any one label but O, and its type is that label.
type Span struct {
	// Type is the label without its letter, such as LOC.
	Type string `json:"type"`
	// The span has the items from Start up to, but not including, End.
	Start int `json:"start"`
	End   int `json:"end"`
	// Probability is that of a span with exactly this type, start and end.
	Probability float64 `json:"probability"`

	// Text is [Sequence.Text] from ByteStart up to ByteEnd. The three are set only if the sequence has
	// [Sequence.Offsets].
	Text      string `json:"text"`
	ByteStart int    `json:"byte_start"`
	ByteEnd   int    `json:"byte_end"`
}

// Spans returns the spans in the labels that [Model.Tag] gives, in order.
func (m *Model) Spans(seq Sequence) ([]Span, error) {
	s := scratchPool.Get().(*scratch)
	defer s.release()

	if err := m.infer(s, seq); err != nil {
		return nil, err
	}
	return m.spansIn(s)
}

// Spans returns what [Model.Spans] would, without scoring the items again.
func (p *Posterior) Spans() ([]Span, error) {
	if p.model == nil {
		return nil, errNoInference
	}
	return p.model.spansIn(&p.scratch)
}

// SpanProbability returns the probability that the items from start up to end are a [Span] of the given type.
// It sums over all the ways to label such a span, and leaves out the paths on which it starts sooner or goes on.
func (p *Posterior) SpanProbability(spanType string, start, end int) (float64, error) {
	if p.model == nil {
		return 0, errNoInference
	}
	if start < 0 || start >= end || end > p.items() {
		return 0, invalid.Errorf("span: a sequence of %d has no items from %d up to %d", p.items(), start, end)
	}
	return p.model.spanProbability(&p.scratch, spans.Span{Kind: spanType, Start: start, End: end})
}

// spansIn returns the spans of the sequence whose distribution is in s. The list is never nil.
func (m *Model) spansIn(s *scratch) ([]Span, error) {
	path, err := m.decodeInferred(s)
	if err != nil {
		return nil, err
	}

	found := []Span{}
	for _, extent := range spans.FindOnPath(path, m.marks().ofLabel) {
		probability, err := m.spanProbability(s, extent)
		if err != nil {
			return nil, err
		}
		span := Span{Type: extent.Kind, Start: extent.Start, End: extent.End, Probability: probability}
		if len(s.offsets) > 0 {
			span.ByteStart = s.offsets[span.Start][0]
			span.ByteEnd = s.offsets[span.End-1][1]
			span.Text = s.text[span.ByteStart:span.ByteEnd]
		}
		found = append(found, span)
	}
	return found, nil
}

// labelMarks has what a model's labels say about spans.
type labelMarks struct {
	ofLabel []spans.Mark
	byType  map[string][]int // The labels that a span of each type can have.
}

func newLabelMarks(labels []string) *labelMarks {
	marks := &labelMarks{ofLabel: spans.OfModel(labels), byType: map[string][]int{}}
	for label, mark := range marks.ofLabel {
		if mark.Role != spans.Outside {
			marks.byType[mark.Kind] = append(marks.byType[mark.Kind], label)
		}
	}
	return marks
}

// spanProbability returns the probability of a span, under the distribution in s.
//
// Let r_t[y] be the probability that a span of the type starts at the item a, reaches the item t, and has the
// label y there. With x ⇝ y for a label y that extends a span whose last label is x,
//
//	r_a[y] = P(y_a = y) − Σ_(x ⇝ y) P(y_(a−1) = x, y_a = y)
//	r_t[y] = Σ_(x ⇝ y) r_(t−1)[x]·P(y_t = y | y_(t−1) = x)
//
// The span ends before the item b if it reaches b − 1, and doesn't reach b: Σ r_(b−1) − Σ r_b.
func (m *Model) spanProbability(s *scratch, span spans.Span) (float64, error) {
	walk := spanWalk{posterior: &s.work.Posterior, marks: m.marks().ofLabel, labels: m.marks().byType[span.Kind]}
	if walk.labels == nil {
		return 0, invalid.Errorf("type %s: no label of the model marks such a span", textio.Quote(span.Kind))
	}

	reached := walk.marginalsAt(span.Start)
	if span.Start > 0 {
		floats.Sub(reached, walk.extend(walk.marginalsAt(span.Start-1), span.Start))
	}
	for t := span.Start + 1; t < span.End; t++ {
		reached = walk.extend(reached, t)
	}

	probability := floats.Sum(reached)
	if span.End < s.items.Len() {
		probability -= floats.Sum(walk.extend(reached, span.End))
	}
	return min(1, max(0, probability)), walk.err
}

// A spanWalk follows the spans of one type along a sequence. Its vectors have an element for each of labels.
type spanWalk struct {
	posterior *chain.Posterior
	marks     []spans.Mark
	labels    []int
	err       error // The first error, after which the results mean nothing.
}

// marginalsAt returns the probability of each label at item t.
func (w *spanWalk) marginalsAt(t int) []float64 {
	marginals := make([]float64, len(w.labels))
	for k, label := range w.labels {
		marginals[k] = w.posterior.Marginals().At(t, label)
	}
	return marginals
}

// extend returns r_t, given r_(t−1).
func (w *spanWalk) extend(reached []float64, t int) []float64 {
	next := make([]float64, len(w.labels))
	for i, from := range w.labels {
		before := w.posterior.Marginals().At(t-1, from)
		for j, to := range w.labels {
			if before == 0 || w.err != nil || !w.marks[to].Extends(w.marks[from]) {
				continue
			}
			var both float64
			both, w.err = w.posterior.Probability(t-1, []int{from, to})
			next[j] += reached[i] / before * both
		}
	}
	return next
}

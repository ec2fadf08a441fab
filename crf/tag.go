package crf

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/compiled"
	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/tagger"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/parallel"
	"github.com/trellis/trellis/internal/textio"
)

// Tag returns a label for each item, chosen by the model's decoder.
func (m *Model) Tag(seq Sequence) ([]string, error) { return m.tag(context.Background(), seq) }

// AppendLabels appends to dst the labels that [Model.Tag] gives. In a steady loop it allocates nothing, as
// long as dst has room. With an error, it returns dst as it was.
func (m *Model) AppendLabels(dst []string, seq Sequence) ([]string, error) {
	return m.appendLabels(context.Background(), dst, seq)
}

// TagBatch tags many sequences on all cores, or on as many as threads says if that is above 0.
// An error names the first sequence that has one.
func (m *Model) TagBatch(ctx context.Context, sequences []Sequence, threads int) ([][]string, error) {
	if m.empty() {
		return nil, errNoModel
	}

	results := make([][]string, len(sequences))
	err := parallel.For(ctx, threads, len(sequences), func(_, k int) error {
		labels, err := m.tag(ctx, sequences[k])
		if err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("sequence %d: %w", k, err))
		}
		results[k] = labels
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

func (m *Model) tag(ctx context.Context, seq Sequence) ([]string, error) {
	labels, err := m.appendLabels(ctx, make([]string, 0, len(seq.Items)), seq)
	if err != nil {
		return nil, err
	}
	return labels, nil
}

func (m *Model) appendLabels(ctx context.Context, dst []string, seq Sequence) ([]string, error) {
	if err := m.check(seq); err != nil {
		return dst, err
	}
	s := scratchPool.Get().(*scratch)
	defer s.release()

	if !m.tagCompiled(ctx, s, seq) {
		if err := m.score(ctx, s, seq); err != nil {
			return dst, err
		}
		if err := m.tagger.Decode(ctx, &s.work); err != nil {
			return dst, err
		}
	}
	return m.appendLabelNames(dst, s.work.Path), nil
}

// check returns an error unless the model can score the sequence.
func (m *Model) check(seq Sequence) error {
	if m.empty() {
		return errNoModel
	}
	return seq.check(m.settings.Template, m.weights.Layout.Dims)
}

// tagCompiled tries to leave a sequence's labels in s.work.Path by the compiled model. It gives up if there
// is none yet, if rounding could have changed a label, and at any error, which the plain way then meets too.
func (m *Model) tagCompiled(ctx context.Context, s *scratch, seq Sequence) (done bool) {
	if !m.tagger.TakesRough() {
		return false
	}
	model := m.compiled.Model()
	if model == nil {
		m.compiled.Count(seq.countAttributes(m.settings.Template))
		return false
	}

	s.encoder.setTokens(seq)
	defer s.encoder.forgetTokens()
	given := func(t int) []Attribute { return seq.Items[t].Attributes }
	rough, ok := compiled.Score(ctx, &s.compiled, model, len(seq.Items), s.encoder.tokens, given)
	if !ok || m.eachAllowed(s, seq, rough.Allow) != nil {
		return false
	}

	if m.weights.Layout.HasEdges() {
		s.items.Truncate(0)
		known := vocabulary{known: m.weights.Attributes}
		if err := s.encoder.encodeEdges(ctx, &s.items.Edge, seq, m.settings.Template, known); err != nil {
			return false
		}
		rough.Edges = weights.Sequence{Items: &s.items, Hi: len(seq.Items)}
	}
	return m.tagger.DecodeRough(ctx, &s.work, rough)
}

// score leaves the scores of a sequence in s.work. Labels that an item doesn't allow are forbidden.
// The sequence must have passed m.check.
func (m *Model) score(ctx context.Context, s *scratch, seq Sequence) error {
	s.items.Truncate(0)
	s.items.Dims = m.weights.Layout.Dims
	known := vocabulary{known: m.weights.Attributes}
	if err := s.encoder.encode(ctx, &s.items, seq, m.settings.Template, known); err != nil {
		return err
	}
	if err := m.tagger.Score(ctx, &s.work, s.items.Sequence(0)); err != nil {
		return err
	}
	return m.eachAllowed(s, seq, func(t int, labels []int) { chain.Allow(&s.work.Scores, t, labels...) })
}

// eachAllowed visits each item that allows only some labels, with the numbers of those.
func (m *Model) eachAllowed(s *scratch, seq Sequence, visit func(t int, labels []int)) error {
	for t := range seq.Items {
		if len(seq.Items[t].Allowed) == 0 {
			continue
		}
		allowed, err := m.appendLabelNumbers(s.allowed[:0], seq.Items[t].Allowed)
		if err != nil {
			return &ItemError{Item: t, Err: err}
		}
		visit(t, allowed)
		s.allowed = allowed
	}
	return nil
}

// labelNames returns the names of the labels on a path.
func (m *Model) labelNames(path []int) []string {
	return m.appendLabelNames(make([]string, 0, len(path)), path)
}

func (m *Model) appendLabelNames(dst []string, path []int) []string {
	for _, label := range path {
		dst = append(dst, m.weights.Labels.Name(label))
	}
	return dst
}

// appendLabelNumbers appends the number of each label to dst. A label that the model lacks is an error.
func (m *Model) appendLabelNumbers(dst []int, labels []string) ([]int, error) {
	for _, label := range labels {
		number := m.weights.Labels.Find(label)
		if number < 0 {
			return nil, invalid.Errorf("label %s: the model has no such label", textio.Quote(label))
		}
		dst = append(dst, number)
	}
	return dst, nil
}

// scratch is the memory for tagging one sequence. The zero value is ready.
type scratch struct {
	encoder  encoder
	items    weights.Items
	allowed  []int
	work     tagger.Work
	compiled compiled.Scorer

	// These are the sequence's, after [Model.infer].
	text    string
	offsets [][2]int
}

// scratchPool lets calls of Tag reuse memory, whichever model they are for.
var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// release returns s to the pool, unless a huge sequence has made it too large to be worth keeping.
func (s *scratch) release() {
	const maxElements = 1 << 20
	s.work.Forget()
	s.text = ""
	entries := s.items.State.Entries() + s.items.Edge.Entries()
	if max(s.work.Size(), cap(s.items.Vectors), entries, s.compiled.Size()) <= maxElements {
		scratchPool.Put(s)
	}
}

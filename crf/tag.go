package crf

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/parallel"
	"github.com/trellis/trellis/internal/textio"
)

// scratch is the memory for tagging one sequence.
type scratch struct {
	encoded   encoded
	sorting   sorting
	padded    []float64
	scores    mat.Dense // a view of padded
	path      []int
	posterior chain.Posterior
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func getScratch() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) release() {
	const maxPooled = 1 << 20
	if max(cap(s.padded), cap(s.encoded.vectors), s.encoded.state.Entries()) <= maxPooled {
		scratches.Put(s)
	}
}

// prepare leaves the scores of seq in s, and returns its chain.
func (m *Model) prepare(ctx context.Context, s *scratch, seq Sequence) (*chain.Model, error) {
	if m.empty() {
		return nil, errNoModel
	}
	if err := seq.check(m.settings.Template, m.layout.dims); err != nil {
		return nil, err
	}
	s.encoded.truncate(0, 0)
	if err := s.encoded.add(ctx, seq, m.settings.Template, m.attributes, nil); err != nil {
		return nil, err
	}
	c, err := m.score(ctx, s, &s.encoded, 0, len(seq.Items))
	for t := 0; t < len(seq.Items) && err == nil; t++ {
		if allowed := seq.Items[t].Allowed; len(allowed) > 0 {
			if s.path, err = m.numbers(s.path[:0], allowed); err != nil {
				return nil, &ItemError{t, err}
			}
			chain.Allow(&s.scores, t, s.path...)
		}
	}
	return c, err
}

// score leaves the scores of items lo up to hi in s, and returns their chain.
func (m *Model) score(ctx context.Context, s *scratch, e *encoded, lo, hi int) (*chain.Model, error) {
	l, shape := m.layout, m.rows.shape
	if s.scores = (mat.Dense{}); lo == hi {
		return m.chain, nil
	}
	s.padded = kernels.Resize(s.padded, (hi-lo)*shape.Stride())
	if err := m.rows.scoreItems(ctx, s.padded, m.w, &s.sorting, e, lo); err != nil {
		return nil, err
	}
	s.scores.SetRawMatrix(blas64.General{Rows: hi - lo, Cols: l.labels, Stride: shape.Stride(), Data: s.padded})
	if len(l.edge.cells) == 0 {
		return m.chain, nil
	}
	c, err := chain.NewVarying(l.labels, func(t int, transition *mat.Dense) {
		transition.Copy(m.transition)
		l.edge.addRow(transition.RawMatrix().Data, m.w, &e.edge, lo+t+1)
	}, nil, nil)
	if err != nil || m.grammar == nil {
		return c, err
	}
	return c.Constrain(m.settings.Scheme, m.Labels())
}

// decode leaves in s the labels that the model's decoder chooses.
func (m *Model) decode(ctx context.Context, s *scratch, c *chain.Model) (err error) {
	c = c.WithContext(ctx)
	if m.settings.Decoder == ViterbiDecoder {
		s.path, _, err = c.Viterbi(s.path, &s.scores)
		return err
	}
	if err := c.Infer(&s.posterior, &s.scores); err != nil {
		return err
	}
	return m.decodeMarginals(ctx, s)
}

func (m *Model) decodeMarginals(ctx context.Context, s *scratch) (err error) {
	if m.grammar == nil || s.scores.IsEmpty() {
		s.path = s.posterior.Decode(s.path)
		return nil
	}
	// The most probable labels, one by one, may break the scheme.
	gain := mat.DenseCopyOf(s.posterior.Marginals())
	gain.Apply(func(t, i int, p float64) float64 {
		if math.IsInf(s.scores.At(t, i), -1) {
			return math.Inf(-1)
		}
		return p
	}, gain)
	s.path, _, err = m.grammar.WithContext(ctx).Viterbi(s.path, gain)
	return err
}

func (m *Model) names(path []int) []string {
	labels := make([]string, len(path))
	for t, label := range path {
		labels[t] = m.labels.Name(label)
	}
	return labels
}

func (m *Model) numbers(dst []int, labels []string) ([]int, error) {
	for _, label := range labels {
		if dst = append(dst, m.labels.Find(label)); dst[len(dst)-1] < 0 {
			return nil, invalid("label %s: the model has no such label", textio.Quote(label))
		}
	}
	return dst, nil
}

// Tag returns a label for each item, chosen by the model's decoder.
func (m *Model) Tag(seq Sequence) ([]string, error) { return m.tag(context.Background(), seq) }

func (m *Model) tag(ctx context.Context, seq Sequence) ([]string, error) {
	s := getScratch()
	defer s.release()
	c, err := m.prepare(ctx, s, seq)
	if err == nil {
		err = m.decode(ctx, s, c)
	}
	if err != nil {
		return nil, err
	}
	return m.names(s.path), nil
}

// TagBatch tags many sequences on all cores, or on as many as threads says if it
// is above 0. An error names the first sequence that has one.
func (m *Model) TagBatch(ctx context.Context, sequences []Sequence, threads int) ([][]string, error) {
	if m.empty() {
		return nil, errNoModel
	}
	labels := make([][]string, len(sequences))
	err := parallel.For(ctx, threads, len(sequences), func(_, k int) (err error) {
		if labels[k], err = m.tag(ctx, sequences[k]); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("sequence %d: %w", k, err))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return labels, nil
}

// Package tagger chooses labels for items whose attributes have been numbered. It scores them through
// the package weights, and decodes the scores through the package chain.
//
// A crf.Model tags with it, and so does training when it measures the accuracy on development data.
//
//   - tagger.go scores and decodes in float64.
//   - varying.go has the chain of a model whose transitions depend on the input.
//   - rough.go takes scores with rounding errors, and vouches for the labels if those errors cannot matter.
//   - single.go is its fastest way, Viterbi in float32.
package tagger

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/spans"
)

// A Decoder is a way to choose labels. The values are those of crf.Decoder, and are stored in model files.
type Decoder int

const (
	// Viterbi takes the most probable path.
	Viterbi Decoder = iota
	// Posterior takes the labels that have the greatest marginals.
	Posterior
)

// Options say how a [Tagger] chooses.
type Options struct {
	Decoder Decoder
	// Scheme forbids the paths that break it.
	Scheme chain.Scheme
}

// A Tagger is a model's weights, made ready for tagging. It never changes, and is safe for concurrent use.
type Tagger struct {
	labels      *dict.Dict
	layout      *weights.Layout
	table       *weights.TagTable
	transitions *weights.Transitions

	opts    Options
	fixed   *chain.Model // The pair weights within the scheme, without any edge weights.
	grammar *chain.Model // The scheme alone, or nil if there is none.
	// single returns the same as fixed, in float32. It makes that on first use.
	single func() *singleChain
	// varying holds the tagger's varyingChains that no Work is using.
	varying *sync.Pool
}

// New checks the weights w and returns their tagger. The weights must not change afterwards.
func New(labels *dict.Dict, layout *weights.Layout, w []float64, opts Options) (*Tagger, error) {
	if err := weights.CheckValues(w); err != nil {
		return nil, err
	}

	t := &Tagger{
		labels:      labels,
		layout:      layout,
		table:       weights.NewTagTable(layout, w),
		transitions: new(weights.Transitions),
	}
	t.transitions.Load(layout, w, 1)
	return t.With(opts)
}

// With returns a tagger that shares t's weights, and has other options.
func (t *Tagger) With(opts Options) (*Tagger, error) {
	if opts.Decoder != Viterbi && opts.Decoder != Posterior {
		return nil, invalid.Errorf("decoder %d", opts.Decoder)
	}

	fixed, err := newChain(t.transitions.Fixed(), opts.Scheme, t.labels)
	if err != nil {
		return nil, err
	}
	var grammar *chain.Model
	if opts.Scheme != chain.NoScheme {
		grammar, err = Grammar(opts.Scheme, t.labels)
		if err != nil {
			return nil, err
		}
	}

	other := *t
	other.opts = opts
	other.fixed = fixed
	other.grammar = grammar
	other.single = sync.OnceValue(other.newSingleChain)
	other.varying = new(sync.Pool)
	return &other, nil
}

// RoughShape returns the shape of the scores that [Tagger.DecodeRough] takes.
func (t *Tagger) RoughShape() kernels.Shape[float32] { return t.table.Shape().InFloat32() }

// RulesOf returns the rules of a scheme, which must be BIO or BIOES.
func RulesOf(scheme chain.Scheme) spans.Rules { return spans.Rules{MarksEnds: scheme == chain.BIOES} }

// Grammar returns the chain that gives the score 0 to every path within a scheme, and forbids the others.
func Grammar(scheme chain.Scheme, labels *dict.Dict) (*chain.Model, error) {
	zeros := make([]float64, labels.Len()*labels.Len())
	return newChain(zeros, scheme, labels)
}

// newChain returns the chain that has an L×L table of transitions, within a scheme.
func newChain(table []float64, scheme chain.Scheme, labels *dict.Dict) (*chain.Model, error) {
	c, err := chain.New(mat.NewDense(labels.Len(), labels.Len(), table), nil, nil)
	if err == nil {
		c, err = c.Constrain(scheme, labels.Names())
	}
	if err != nil {
		return nil, invalid.Errorf("scheme: %v", err)
	}
	return c, nil
}

// A Work holds the scores of one sequence and what was found from them. The zero value is ready, and
// its memory is reused from one sequence to the next. It is for one goroutine at a time.
type Work struct {
	// Scores has a row for each item, and a column for each label. [Tagger.Score] sets it, and the
	// caller may then forbid labels in it.
	Scores mat.Dense
	// Posterior is the distribution over paths, after [Work.Infer].
	Posterior chain.Posterior
	// Chain has the transitions of the sequence. [Tagger.Score] sets it.
	Chain *chain.Model
	// Path is the labels that were chosen last.
	Path []int

	scorer  weights.TagScorer
	padded  []float64 // The memory of Scores.
	rough   roughWork
	varying *varyingChain // This is nil unless the last model had edge weights.
	allowed mat.Dense     // The result of allowedMarginals.
}

// Size returns the number of scores that w has memory for.
func (w *Work) Size() int { return cap(w.padded) }

// Forget drops w's references to the last model, so that a Work in a pool doesn't keep the model alive.
func (w *Work) Forget() {
	w.Chain = nil
	w.scorer.Table = nil
	w.releaseVarying()
}

// Infer computes w.Posterior from the scores.
func (w *Work) Infer() error { return w.Chain.Infer(&w.Posterior, &w.Scores) }

// Score leaves the scores and the transitions of a sequence in w. The transitions may refer to the
// sequence's items, which must not change while w is in use.
func (t *Tagger) Score(ctx context.Context, w *Work, seq weights.Sequence) error {
	w.Scores = mat.Dense{}
	w.Chain = t.fixed
	if seq.Len() == 0 {
		return nil
	}

	t.makeRoom(w, seq.Len())
	w.scorer.Table = t.table
	if err := w.scorer.Score(ctx, w.padded, seq); err != nil {
		return err
	}

	var err error
	w.Chain, err = t.chainOf(w, seq)
	return err
}

// makeRoom gives w.Scores a row for each of so many items, with any values.
func (t *Tagger) makeRoom(w *Work, items int) {
	stride := t.table.Shape().Stride()
	w.padded = kernels.Resize(w.padded, items*stride)
	w.Scores.SetRawMatrix(blas64.General{Rows: items, Cols: t.layout.Labels, Stride: stride, Data: w.padded})
}

// Decode sets w.Path to the labels that the tagger's decoder chooses from the scores in w.
func (t *Tagger) Decode(ctx context.Context, w *Work) error {
	if t.opts.Decoder == Posterior {
		if err := w.Chain.WithContext(ctx).Infer(&w.Posterior, &w.Scores); err != nil {
			return err
		}
	}
	return t.DecodeInferred(ctx, w)
}

// DecodeInferred is Decode for a Work whose Posterior has been computed already.
func (t *Tagger) DecodeInferred(ctx context.Context, w *Work) error {
	var err error
	switch {
	case t.opts.Decoder == Viterbi:
		w.Path, _, err = w.Chain.WithContext(ctx).Viterbi(w.Path, &w.Scores)
	case t.grammar == nil || w.Scores.IsEmpty():
		w.Path = w.Posterior.Decode(w.Path)
	default:
		// The most probable labels, taken one by one, could break the scheme. So this takes the path
		// within the scheme that has the greatest sum of marginals.
		w.Path, _, err = t.grammar.WithContext(ctx).Viterbi(w.Path, w.allowedMarginals())
	}
	return err
}

// allowedMarginals returns a copy of the marginals, with −Inf wherever the scores forbid a label.
func (w *Work) allowedMarginals() *mat.Dense {
	w.allowed.Reset()
	w.allowed.Apply(func(t, label int, p float64) float64 {
		if math.IsInf(w.Scores.At(t, label), -1) {
			return math.Inf(-1)
		}
		return p
	}, w.Posterior.Marginals())
	return &w.allowed
}

package crf

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/kernels"
)

// A Problem is a dataset's loss as a function of a vector of weights, for
// callers who bring their own optimiser or sum over shards. It is safe for
// concurrent use. Nothing may be added to its dataset while it is in use.
type Problem struct {
	data   *Dataset
	opts   Options
	labels *dict.Dict
	layout *layout
	start  [3][]entry // the weights of opts.Init whose attributes the data has

	mu   sync.Mutex
	plan *plan // made on first use
	idle []*pass
}

// NewProblem chooses the weights to train. Of the options it uses Objective,
// Sharpness, MinFrequency, AllStates, AllTransitions, Init, Scheme and Threads.
func NewProblem(data *Dataset, opts Options) (*Problem, error) {
	return newProblem(context.Background(), data, opts)
}

func newProblem(ctx context.Context, data *Dataset, opts Options) (*Problem, error) {
	if err := opts.fillIn(); err != nil {
		return nil, err
	}
	if data.Len() == 0 {
		return nil, invalid("data: it holds no sequence")
	}
	p := &Problem{data: data, opts: opts, labels: new(dict.Dict)}
	for _, label := range slices.Concat(data.labels.Names(), opts.Init.Labels()) {
		p.labels.Add(label)
	}
	switch {
	case data.labels.Len() == 0:
		return nil, invalid("data: no item has a label")
	case p.labels.Len() > maxLabels:
		return nil, invalid("data: with those of the model to continue, it is past the limit of %d labels", maxLabels)
	case opts.Init != nil && opts.Init.layout.dims != data.dims:
		return nil, invalid("data: its vectors have %d values, and those of the model to continue %d", data.dims, opts.Init.layout.dims)
	}
	for w := range opts.Init.Weights() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if w.Kind != VectorWeight && !p.frozen(w) {
			p.start[w.Kind] = append(p.start[w.Kind], entryOf(w, p.labels, data.attributes.Find))
		}
	}
	var err error
	if p.layout, err = chooseFeatures(ctx, data, p.labels.Len(), opts, p.start); err != nil {
		return nil, err
	}
	return p, nil
}

// frozen reports whether the data says nothing of an earlier model's weight,
// which is then kept as it is rather than left to the penalty.
func (p *Problem) frozen(w Weight) bool {
	return (w.Kind == StateWeight || w.Kind == TransitionAttributeWeight) && p.data.attributes.Find(w.Attribute) < 0
}

// Start returns a new vector of the weights to start from: zeros, or those of
// [Options.Init].
func (p *Problem) Start() []float64 {
	if p.layout == nil {
		return nil
	}
	w := make([]float64, p.size())
	for kind, b := range p.layout.blocks() {
		for _, e := range p.start[kind] {
			w[b.find(int(e.attribute), int(e.cell))] = e.value
		}
	}
	for old := range p.opts.Init.Weights() {
		if old.Kind == VectorWeight {
			p.layout.dimension(w, old.Dimension)[p.labels.Find(old.Label)] = old.Value
		}
	}
	return w
}

func (p *Problem) size() int { return p.layout.dense + p.layout.dims*p.layout.labels }

func (p *Problem) check(vectors ...[]float64) error {
	if p.layout == nil {
		return invalid("problem: get one from NewProblem")
	}
	for _, v := range vectors {
		if len(v) != p.size() {
			panic(fmt.Sprintf("crf: a vector has %d weights, want %d", len(v), p.size()))
		}
	}
	return nil
}

func (p *Problem) settings() Settings {
	earlier := p.opts.Init.Settings()
	s := Settings{
		Template: cmp.Or(p.data.template, earlier.Template), Columns: p.data.columns, Field: p.data.Field,
		Scheme: cmp.Or(p.opts.Scheme, earlier.Scheme),
	}
	if p.opts.Objective == Accuracy {
		s.Decoder = PosteriorDecoder
	}
	return s
}

// Model returns the model with the given weights. Those that are 0 are left out.
func (p *Problem) Model(weights []float64) (*Model, error) {
	if err := p.check(weights); err != nil {
		return nil, err
	}
	m, err := build(p.labels, p.layout.dims, func(yield func(Weight) bool) {
		p.layout.weights(p.labels, &p.data.attributes, weights, func(w Weight) bool { return w.Value == 0 || yield(w) })
		p.opts.Init.Weights()(func(w Weight) bool { return !p.frozen(w) || yield(w) })
	}, p.settings())
	if err != nil {
		return nil, err
	}
	m.exactNames = p.exactNames()
	return m, nil
}

// exactNames reports whether spaces around a name will matter to the model. One
// that is continued stays as it was, or its old weights would no longer match.
func (p *Problem) exactNames() bool {
	if p.opts.Init != nil {
		return p.opts.Init.exactNames
	}
	return p.data.spaced
}

// Loss returns the loss of the sequences from up to to, without any penalty,
// and overwrites gradient with its gradient. Both have the same bits for any
// number of threads.
func (p *Problem) Loss(ctx context.Context, gradient, weights []float64, from, to int) (float64, error) {
	if err := p.check(gradient, weights); err != nil {
		return 0, err
	}
	if from < 0 || from > to || to > p.data.Len() {
		panic(fmt.Sprintf("crf: there are no sequences %d up to %d among %d", from, to, p.data.Len()))
	}
	if kernels.Overlap(gradient, weights) {
		panic("crf: gradient overlaps weights")
	}
	if err := checkWeights(weights); err != nil {
		return 0, err
	}
	return p.loss(ctx, p.opts.Objective, gradient, weights, from, to)
}

func (p *Problem) loss(ctx context.Context, objective Objective, gradient, w []float64, from, to int) (float64, error) {
	s, err := p.takePass(ctx)
	if err != nil {
		return 0, err
	}
	loss, err := s.run(ctx, p.opts, objective, gradient, w, from, to)
	if err == nil { // after a fault its sums are not clear
		p.mu.Lock()
		p.idle = append(p.idle, s)
		p.mu.Unlock()
	}
	return loss, err
}

func (p *Problem) takePass(ctx context.Context) (s *pass, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.idle); n > 0 {
		s, p.idle = p.idle[n-1], p.idle[:n-1]
		return s, nil
	}
	if p.plan == nil {
		if p.plan, err = newPlan(ctx, p.data, p.layout); err != nil {
			return nil, err
		}
	}
	return &pass{plan: p.plan, table: p.plan.newTable(), total: p.plan.newTable()}, nil
}

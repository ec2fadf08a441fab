package train

import (
	"context"
	"iter"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/tagger"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/dict"
)

// A Problem is the loss of some data, as a function of a vector of weights. It is safe for concurrent
// use, as long as the data doesn't change.
//
// When a model is continued, the data may lack some of that model's attributes. Their weights are
// "frozen": they are left out of the vector, where the penalty would shrink them to 0, and they are put
// back unchanged in the trained model.
type Problem struct {
	data *Data
	opts Options
	// labels has the data's labels with their numbers, and then any others of the model that is continued.
	labels *dict.Dict
	layout *weights.Layout
	plain  plainLines
	// initial has the weights of the model that is continued, by kind, without the frozen ones.
	initial [weights.SparseKinds][]weights.Entry

	passes passPool
}

// NewProblem checks the data and the options, and chooses the weights to train.
func NewProblem(ctx context.Context, data *Data, opts Options) (*Problem, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	opts.fillInDefaults()

	switch {
	case data.Len() == 0:
		return nil, invalid.Errorf("data: it holds no sequence")
	case data.Labels.Len() == 0:
		return nil, invalid.Errorf("data: no item has a label")
	}

	p := &Problem{data: data, opts: opts, labels: new(dict.Dict), plain: findPlainLines(data, opts.PlainLines)}
	p.addLabels(&data.Labels)
	if opts.Init != nil {
		if err := p.continueFrom(ctx, opts.Init); err != nil {
			return nil, err
		}
	}

	layout, err := p.chooseFeatures(ctx)
	if err != nil {
		return nil, err
	}
	p.layout = layout
	return p, nil
}

func (p *Problem) addLabels(labels *dict.Dict) {
	for _, label := range labels.Names() {
		p.labels.Add(label)
	}
}

// continueFrom takes in the labels and the sparse weights of an earlier model.
func (p *Problem) continueFrom(ctx context.Context, earlier *weights.Model) error {
	p.addLabels(earlier.Labels)
	if p.labels.Len() > weights.MaxLabels {
		return invalid.Errorf("data: with those of the model to continue, it is past the limit of %d labels",
			weights.MaxLabels)
	}
	if earlier.Layout.Dims != p.data.Items.Dims {
		return invalid.Errorf("data: its vectors have %d values, and those of the model to continue %d",
			p.data.Items.Dims, earlier.Layout.Dims)
	}

	for w := range earlier.All() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if w.Kind != weights.Vector && !p.isFrozen(w) {
			p.addInitial(w.Kind, w.Entry(p.labels, p.data.Attributes.Find))
		}
	}
	return nil
}

// addInitial adds a weight of the model that is continued. That model may have edge weights for a plain line.
func (p *Problem) addInitial(kind weights.Kind, e weights.Entry) {
	if kind == weights.Edge && p.plain.has(e) {
		kind = weights.Pair
		e = p.plain.asPair(e)
	}
	p.initial[kind] = append(p.initial[kind], e)
}

// earlierWeights returns the weights of the model that is continued, if there is one.
func (p *Problem) earlierWeights() iter.Seq[weights.Weight] {
	if p.opts.Init == nil {
		return func(func(weights.Weight) bool) {}
	}
	return p.opts.Init.All()
}

// isFrozen reports whether a weight of the model that is continued has an attribute that the data lacks.
func (p *Problem) isFrozen(w weights.Weight) bool {
	return w.Kind.HasAttribute() && p.data.Attributes.Find(w.Attribute) < 0
}

// Size returns the length of the vector of weights.
func (p *Problem) Size() int { return p.layout.Size() }

// Start returns a new vector of the weights to start from: zeros, or those of [Options.Init].
func (p *Problem) Start() []float64 {
	w := make([]float64, p.Size())
	for kind, block := range p.layout.Blocks() {
		for _, e := range p.initial[kind] {
			w[block.Find(int(e.Attribute), int(e.Cell))] += e.Value
		}
	}
	for earlier := range p.earlierWeights() {
		if earlier.Kind == weights.Vector {
			w[p.layout.VectorIndex(earlier.Dimension, p.labels.Find(earlier.Label))] = earlier.Value
		}
	}
	return w
}

// Model returns the model that has the weights in w that are not 0, and the frozen ones.
// It shares no memory with w or with the data.
func (p *Problem) Model(w []float64) weights.Model {
	trained := weights.Model{Labels: p.labels, Attributes: &p.data.Attributes, Layout: p.layout, Values: w}
	kept := func(yield func(weights.Weight) bool) {
		for weight := range trained.All() {
			if weight.Value != 0 && !yield(weight) {
				return
			}
		}
		for weight := range p.earlierWeights() {
			if p.isFrozen(weight) && !yield(weight) {
				return
			}
		}
	}
	return weights.Build(p.labels, p.layout.Dims, kept)
}

// Tagging returns how the trained model should choose its labels.
func (p *Problem) Tagging() tagger.Options {
	return tagger.Options{Decoder: objectives[p.opts.Objective].decoder, Scheme: p.opts.Scheme}
}

// Loss returns the loss of the sequences from up to to at the weights w, without any penalty, and
// overwrites gradient with its gradient. Both have the same bits for any number of threads.
func (p *Problem) Loss(ctx context.Context, gradient, w []float64, from, to int) (float64, error) {
	if err := weights.CheckValues(w); err != nil {
		return 0, err
	}
	return p.loss(ctx, p.opts.Objective, gradient, w, from, to)
}

// loss is Loss for any objective, without the check on the weights.
func (p *Problem) loss(ctx context.Context, objective Objective, gradient, w []float64, from, to int) (float64, error) {
	pass, err := p.passes.take(ctx, p)
	if err != nil {
		return 0, err
	}
	loss, err := pass.run(ctx, objective, gradient, w, from, to)
	if err != nil {
		// The pass still holds partial sums, so it cannot be used again.
		return loss, err
	}
	p.passes.put(pass)
	return loss, nil
}

// lossAtZero returns the negative log-likelihood of fully labelled data when all the weights are 0. Every
// label is then as likely as any other.
func (p *Problem) lossAtZero() float64 {
	return p.data.totalWeight() * math.Log(float64(p.layout.Labels))
}

// CheckScheme returns an error if a label doesn't belong to [Options.Scheme], or if no path within the
// scheme fits what is known of some sequence's labels.
func (p *Problem) CheckScheme(ctx context.Context) error {
	if p.opts.Scheme == chain.NoScheme {
		return nil
	}
	grammar, err := tagger.Grammar(p.opts.Scheme, p.labels)
	if err != nil {
		return err
	}
	grammar = grammar.WithContext(ctx)

	var truth []int
	for k := range p.data.Len() {
		seq := p.data.Items.Sequence(k)
		scores := mat.NewDense(seq.Len(), p.labels.Len(), nil)
		for t := range seq.Len() {
			truth = p.data.AppendTruth(truth[:0], seq.Lo+t)
			if len(truth) > 0 {
				chain.Allow(scores, t, truth...)
			}
		}

		_, _, broken := grammar.Viterbi(nil, scores)
		if err := ctx.Err(); err != nil {
			return err
		}
		if broken != nil {
			return invalid.Errorf("scheme: the labels of sequence %d, counting from 0, break it, "+
				"as an I-X that starts a span does", k)
		}
	}
	return nil
}

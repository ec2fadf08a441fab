package crf

import (
	"cmp"
	"context"
	"fmt"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/train"
	"github.com/trellis/trellis/internal/kernels"
)

// A Problem is a dataset's loss as a function of a vector of weights. It is for callers who bring their own
// optimiser, or who sum the loss over shards. It is safe for concurrent use. Nothing may be added to its
// dataset while it is in use.
type Problem struct {
	data  *Dataset
	opts  Options
	inner *train.Problem // This is nil in the zero value.
}

// NewProblem chooses the weights to train. Of the options it uses Objective, Sharpness, MinFrequency,
// AllStates, AllTransitions, Init, Scheme and Threads.
func NewProblem(data *Dataset, opts Options) (*Problem, error) {
	return newProblem(context.Background(), data, opts)
}

func newProblem(ctx context.Context, data *Dataset, opts Options) (*Problem, error) {
	if data == nil {
		data = new(Dataset)
	}

	inner, err := train.NewProblem(ctx, &data.data, trainOptions(opts, data.template))
	if err != nil {
		return nil, err
	}
	return &Problem{data: data, opts: opts, inner: inner}, nil
}

// trainOptions returns the options as the trainer takes them, for data that has the given template.
func trainOptions(opts Options, template *Template) train.Options {
	converted := train.Options{
		Algorithm:      train.Algorithm(opts.Algorithm),
		NoDualStart:    opts.NoDualStart,
		Objective:      train.Objective(opts.Objective),
		C1:             opts.C1,
		C2:             opts.C2,
		Sharpness:      opts.Sharpness,
		Aggressiveness: opts.Aggressiveness,
		MaxIterations:  opts.MaxIterations,
		Tolerance:      opts.Tolerance,
		Metric:         train.Metric(opts.DevelopmentMetric),
		Anchor:         opts.Anchor,
		Patience:       opts.Patience,
		MinFrequency:   opts.MinFrequency,
		AllStates:      opts.AllStates,
		AllTransitions: opts.AllTransitions,
		NoPairs:        template != nil && !template.parsed.Pairs,
		PlainLines:     template.unwrap().PlainLines(),
		Scheme:         cmp.Or(opts.Scheme, opts.Init.Settings().Scheme),
		Seed:           opts.Seed,
		Threads:        opts.Threads,
	}
	if opts.Init != nil {
		converted.Init = &opts.Init.weights
	}
	return converted
}

// Start returns a new vector of the weights to start from: zeros, or those of [Options.Init].
func (p *Problem) Start() []float64 {
	if p.inner == nil {
		return nil
	}
	return p.inner.Start()
}

// Loss returns the loss of the sequences from up to to, without any penalty, and overwrites gradient with
// its gradient. Both have the same bits for any number of threads.
func (p *Problem) Loss(ctx context.Context, gradient, weights []float64, from, to int) (float64, error) {
	if err := p.checkVectors(gradient, weights); err != nil {
		return 0, err
	}
	if from < 0 || from > to || to > p.data.Len() {
		panic(fmt.Sprintf("crf: there are no sequences %d up to %d among %d", from, to, p.data.Len()))
	}
	if kernels.Overlap(gradient, weights) {
		panic("crf: gradient overlaps weights")
	}
	return p.inner.Loss(ctx, gradient, weights, from, to)
}

// Model returns the model that has the given weights. Those that are 0 are left out.
func (p *Problem) Model(weights []float64) (*Model, error) {
	if err := p.checkVectors(weights); err != nil {
		return nil, err
	}

	tagging := p.inner.Tagging()
	m, err := newModel(p.inner.Model(weights), Settings{
		Decoder:  Decoder(tagging.Decoder),
		Scheme:   tagging.Scheme,
		Template: cmp.Or(p.data.template, p.opts.Init.Settings().Template),
		Columns:  p.data.columns,
		Field:    p.data.Field,
	})
	if err != nil {
		return nil, err
	}

	// A model that is continued must go on treating spaces as it did, or its old weights would no longer match.
	m.exactNames = p.data.spaced
	if p.opts.Init != nil {
		m.exactNames = p.opts.Init.exactNames
	}
	return m, nil
}

// checkVectors returns an error if p is the zero value, and panics if a vector has the wrong length.
func (p *Problem) checkVectors(vectors ...[]float64) error {
	if p.inner == nil {
		return invalid.Errorf("problem: get one from NewProblem")
	}
	for _, v := range vectors {
		if len(v) != p.inner.Size() {
			panic(fmt.Sprintf("crf: a vector has %d weights, want %d", len(v), p.inner.Size()))
		}
	}
	return nil
}

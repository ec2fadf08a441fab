package crf

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
)

var errNoInference = errors.New("crf: the Posterior holds no result of Infer")

// A Posterior is a model's distribution over the labels of one sequence, within
// its scheme and the items' allowed labels. The zero value is ready for
// [Model.Infer], and keeps its memory from one sequence to the next. It is for
// one goroutine at a time, and must not be copied.
type Posterior struct {
	model   *Model // nil without a result
	chain   *chain.Model
	scratch scratch
}

// A Path is a label for each item, and the logarithm of its probability.
type Path struct {
	Labels         []string
	LogProbability float64
}

// Infer leaves the distribution for seq in p. After an error p holds no result.
func (m *Model) Infer(p *Posterior, seq Sequence) (err error) {
	p.model = nil
	if p.chain, err = m.prepare(context.Background(), &p.scratch, seq); err == nil {
		err = p.chain.Infer(&p.scratch.posterior, &p.scratch.scores)
	}
	if err == nil {
		p.model = m
	}
	return err
}

// Marginals returns the probability of each label at each item: a row for each
// item, and a column for each of [Model.Labels]. It is a read-only view, valid
// until the next Infer, and empty if p holds no result.
func (p *Posterior) Marginals() *mat.Dense {
	if p.model == nil {
		return new(mat.Dense)
	}
	return p.scratch.posterior.Marginals()
}

// Decode returns what [Model.Tag] would, without scoring the items again.
func (p *Posterior) Decode() (labels []string, err error) {
	switch {
	case p.model == nil:
		return nil, errNoInference
	case p.model.settings.Decoder == PosteriorDecoder:
		err = p.model.decodeMarginals(context.Background(), &p.scratch)
	default:
		err = p.model.decode(context.Background(), &p.scratch, p.chain)
	}
	if err != nil {
		return nil, err
	}
	return p.model.names(p.scratch.path), nil
}

// NBest returns the n most probable paths in order, or all if there are fewer.
// They take 24 bytes for each item of each, so limit an n that comes from outside.
func (p *Posterior) NBest(n int) ([]Path, error) {
	if p.model == nil {
		return nil, errNoInference
	}
	if n < 1 {
		return nil, invalid("number of paths %d: it must be 1 or more", n)
	}
	paths, scores, err := p.chain.NBest(n, &p.scratch.scores)
	best := make([]Path, len(paths))
	for k, path := range paths {
		best[k] = Path{p.model.names(path), min(0, scores[k]-p.scratch.posterior.LogPartition())}
	}
	return best, err
}

func (p *Posterior) span(start int, labels []string, whole bool) ([]int, error) {
	if p.model == nil {
		return nil, errNoInference
	}
	if items := p.scratch.scores.RawMatrix().Rows; start < 0 || start > items-len(labels) || whole && len(labels) != items {
		return nil, invalid("labels: %d from item %d don't fit a sequence of %d", len(labels), start, items)
	}
	return p.model.numbers(nil, labels)
}

// LogPartition returns log Z, or −Inf if p holds no result.
func (p *Posterior) LogPartition() float64 {
	if p.model == nil {
		return math.Inf(-1)
	}
	return p.scratch.posterior.LogPartition()
}

// Probability returns the probability that the items from start on have the
// given labels: a span, or from 0 a whole path.
func (p *Posterior) Probability(start int, labels []string) (float64, error) {
	path, err := p.span(start, labels, false)
	if err != nil {
		return 0, err
	}
	return p.scratch.posterior.Probability(start, path)
}

// LogProbability returns that of a whole path, which stays accurate where the
// probability itself is too small to write. It is −Inf for a forbidden path.
func (p *Posterior) LogProbability(labels []string) (float64, error) {
	path, err := p.span(0, labels, true)
	if err != nil {
		return 0, err
	}
	score, err := p.chain.Score(path, &p.scratch.scores)
	return math.Min(0, score-p.scratch.posterior.LogPartition()), err
}

// MaxMarginals sets dst, shaped like [Posterior.Marginals] or empty, to the log
// probability of the best path through each label of each item.
func (p *Posterior) MaxMarginals(dst *mat.Dense) error {
	if p.model == nil {
		return errNoInference
	}
	err := p.chain.MaxMarginals(dst, &p.scratch.scores)
	if logZ := p.scratch.posterior.LogPartition(); err == nil && !p.scratch.scores.IsEmpty() {
		dst.Apply(func(_, _ int, score float64) float64 { return min(0, score-logZ) }, dst)
	}
	return err
}

// Sample draws a path with its probability. A nil rng means the shared source
// of math/rand/v2.
func (p *Posterior) Sample(rng *rand.Rand) ([]string, error) {
	if p.model == nil {
		return nil, errNoInference
	}
	path, err := p.scratch.posterior.Sample(nil, rng)
	return p.model.names(path), err
}

// Entropy returns the entropy of the distribution over paths, in nats.
func (p *Posterior) Entropy() (float64, error) {
	if p.model == nil {
		return 0, errNoInference
	}
	return p.scratch.posterior.Entropy()
}

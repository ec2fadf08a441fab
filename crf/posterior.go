package crf

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/crf/internal/invalid"
)

// A Posterior is a model's distribution over the labels of one sequence, within the model's scheme and the
// items' allowed labels. The zero value is ready for [Model.Infer], and keeps its memory from one sequence
// to the next. It is for one goroutine at a time, and must not be copied.
type Posterior struct {
	model   *Model // This is nil while there is no result.
	scratch scratch
}

// A Path is a label for each item, and the logarithm of the probability of those labels together.
type Path struct {
	Labels         []string
	LogProbability float64
}

// Infer leaves the distribution for seq in p. After an error p holds no result.
func (m *Model) Infer(p *Posterior, seq Sequence) error {
	p.model = nil
	if err := m.infer(&p.scratch, seq); err != nil {
		return err
	}
	p.model = m
	return nil
}

// infer leaves the distribution for seq in s, with the places of its items in its text.
func (m *Model) infer(s *scratch, seq Sequence) error {
	if err := m.check(seq); err != nil {
		return err
	}
	if err := seq.checkOffsets(); err != nil {
		return err
	}
	s.text = seq.Text
	s.offsets = append(s.offsets[:0], seq.Offsets...)

	if err := m.score(context.Background(), s, seq); err != nil {
		return err
	}
	return s.work.Infer()
}

// Marginals returns the probability of each label at each item: a row for each item, and a column for
// each of [Model.Labels]. The matrix is a read-only view, which is valid until the next Infer. It is empty
// if p holds no result.
func (p *Posterior) Marginals() *mat.Dense {
	if p.model == nil {
		return new(mat.Dense)
	}
	return p.scratch.work.Posterior.Marginals()
}

// LogPartition returns log Z, or −Inf if p holds no result.
func (p *Posterior) LogPartition() float64 {
	if p.model == nil {
		return math.Inf(-1)
	}
	return p.scratch.work.Posterior.LogPartition()
}

// logProbabilityOf turns the score of a path into its log probability, which rounding must not take above 0.
func (p *Posterior) logProbabilityOf(score float64) float64 { return min(0, score-p.LogPartition()) }

// Decode returns what [Model.Tag] would, without scoring the items again.
func (p *Posterior) Decode() (labels []string, err error) {
	if p.model == nil {
		return nil, errNoInference
	}
	path, err := p.model.decodeInferred(&p.scratch)
	if err != nil {
		return nil, err
	}
	return p.model.labelNames(path), nil
}

// decodeInferred returns the labels that the model's decoder chooses from the distribution in s.
func (m *Model) decodeInferred(s *scratch) ([]int, error) {
	err := m.tagger.DecodeInferred(context.Background(), &s.work)
	return s.work.Path, err
}

// NBest returns the n most probable paths in order, or all the paths if there are fewer. The result takes
// 24 bytes for each item of each path, so limit an n that comes from outside your program.
func (p *Posterior) NBest(n int) ([]Path, error) {
	if p.model == nil {
		return nil, errNoInference
	}
	if n < 1 {
		return nil, invalid.Errorf("number of paths %d: it must be 1 or more", n)
	}

	work := &p.scratch.work
	paths, scores, err := work.Chain.NBest(n, &work.Scores)
	best := make([]Path, len(paths))
	for k, path := range paths {
		best[k] = Path{Labels: p.model.labelNames(path), LogProbability: p.logProbabilityOf(scores[k])}
	}
	return best, err
}

// Probability returns the probability that the items from start on have the given labels, whatever
// comes before and after them. For an entity, which must also end there, see [Posterior.SpanProbability].
func (p *Posterior) Probability(start int, labels []string) (float64, error) {
	if p.model == nil {
		return 0, errNoInference
	}
	if start < 0 || start > p.items()-len(labels) {
		return 0, p.misfit(start, labels)
	}

	path, err := p.model.appendLabelNumbers(nil, labels)
	if err != nil {
		return 0, err
	}
	return p.scratch.work.Posterior.Probability(start, path)
}

// LogProbability returns the logarithm of a whole path's probability, or −Inf for a forbidden path.
// It stays accurate where the probability itself is too small for a float64.
func (p *Posterior) LogProbability(labels []string) (float64, error) {
	if p.model == nil {
		return 0, errNoInference
	}
	if len(labels) != p.items() {
		return 0, p.misfit(0, labels)
	}

	path, err := p.model.appendLabelNumbers(nil, labels)
	if err != nil {
		return 0, err
	}
	work := &p.scratch.work
	score, err := work.Chain.Score(path, &work.Scores)
	return p.logProbabilityOf(score), err
}

// items returns the length of the sequence.
func (p *Posterior) items() int { return p.scratch.items.Len() }

// misfit returns the error for labels that don't fit the sequence from the item start on.
func (p *Posterior) misfit(start int, labels []string) error {
	return invalid.Errorf("labels: %d from item %d don't fit a sequence of %d", len(labels), start, p.items())
}

// MaxMarginals sets dst to the log probability of the best path through each label of each item.
// The matrix dst must be empty, or shaped like [Posterior.Marginals].
func (p *Posterior) MaxMarginals(dst *mat.Dense) error {
	if p.model == nil {
		return errNoInference
	}

	work := &p.scratch.work
	if err := work.Chain.MaxMarginals(dst, &work.Scores); err != nil {
		return err
	}
	if p.items() > 0 {
		logZ := p.LogPartition()
		dst.Apply(func(_, _ int, score float64) float64 { return min(0, score-logZ) }, dst)
	}
	return nil
}

// Sample draws a path at random, each with its own probability. A nil rng means the shared source of
// math/rand/v2.
func (p *Posterior) Sample(rng *rand.Rand) ([]string, error) {
	if p.model == nil {
		return nil, errNoInference
	}
	path, err := p.scratch.work.Posterior.Sample(nil, rng)
	return p.model.labelNames(path), err
}

// Entropy returns the entropy of the distribution over paths, in nats.
func (p *Posterior) Entropy() (float64, error) {
	if p.model == nil {
		return 0, errNoInference
	}
	return p.scratch.work.Posterior.Entropy()
}

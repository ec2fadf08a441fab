package chain

import (
	"fmt"
	"math/rand/v2"
)

// Probability returns the probability that the positions from start on have the
// given labels: a span, or from 0 a whole path. See also [Model.Score].
func (p *Posterior) Probability(start int, labels []int) (float64, error) {
	if !p.inferred {
		return 0, errNoInference
	}
	if start < 0 || start > p.lattice.Len()-len(labels) {
		panic(fmt.Sprintf("chain: %d labels from position %d don't fit in %d", len(labels), start, p.lattice.Len()))
	}
	checkLabels(labels, p.lattice.Shape.Labels())
	probability, err := p.lattice.Probability(start, labels)
	return probability, public(err)
}

// Sample draws a path with its probability, reusing dst. A nil rng means the
// shared source of math/rand/v2.
func (p *Posterior) Sample(dst []int, rng *rand.Rand) ([]int, error) {
	if !p.inferred {
		return dst[:0], errNoInference
	}
	path, uniform := resize(dst, p.lattice.Len()), rand.Float64
	if rng != nil {
		uniform = rng.Float64
	}
	return path, public(p.lattice.Sample(path, uniform))
}

// Entropy returns the entropy of the distribution over paths, in nats.
func (p *Posterior) Entropy() (float64, error) {
	if !p.inferred {
		return 0, errNoInference
	}
	h, err := p.lattice.Entropy()
	return h, public(err)
}

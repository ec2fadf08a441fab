package chain

import (
	"fmt"
	"math/rand/v2"

	"github.com/trellis/trellis/internal/kernels"
)

// Probability returns the probability that the positions from start on have the
// given labels. They may be a span, or with a start of 0 a whole path. For a path
// whose probability is too small for a float64, see [Model.Score].
func (p *Posterior) Probability(start int, labels []int) (float64, error) {
	if !p.inferred {
		return 0, errNoInference
	}
	if start < 0 || start > p.lattice.Len()-len(labels) {
		panic(fmt.Sprintf("chain: %d labels from position %d don't fit in %d", len(labels), start, p.lattice.Len()))
	}
	checkLabels(labels, p.lattice.Shape().Labels())
	probability, err := p.lattice.Probability(start, labels)
	return probability, publicError(err)
}

// Sample draws a random path from the distribution, reusing dst. A nil rng means
// the shared source of math/rand/v2.
func (p *Posterior) Sample(dst []int, rng *rand.Rand) ([]int, error) {
	if !p.inferred {
		return dst[:0], errNoInference
	}
	uniform := rand.Float64
	if rng != nil {
		uniform = rng.Float64
	}
	path := kernels.Reuse(dst, p.lattice.Len())
	err := p.lattice.Sample(path, uniform)
	return path, publicError(err)
}

// Entropy returns the entropy of the distribution over paths, in nats.
func (p *Posterior) Entropy() (float64, error) {
	if !p.inferred {
		return 0, errNoInference
	}
	entropy, err := p.lattice.Entropy()
	return entropy, publicError(err)
}

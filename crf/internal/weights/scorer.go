package weights

import "context"

// A Scorer computes the scores of the labels of items, which the package's comment calls U.
//
// It is called once for a whole sequence, so the interface costs nothing that could be measured.
type Scorer interface {
	// Score fills scores, which has a padded row for each item of seq.
	// The only error is ctx's, and the scores are then of no use.
	Score(ctx context.Context, scores []float64, seq Sequence) error
}

// An Accumulator is the transpose of a [Scorer]. It sums a gradient in the state and vector weights.
type Accumulator interface {
	// Add adds the gradient in the weights that follows from residual, which is the gradient in the
	// scores of seq, in padded rows. The only error is ctx's, and the sum is then of no use.
	Add(ctx context.Context, residual []float64, seq Sequence) error
}

var (
	_ Scorer = (*SparseScorer)(nil)
	_ Scorer = (*BatchScorer)(nil)
	_ Scorer = (*DualWeights)(nil)
	_ Scorer = (*TagScorer)(nil)

	_ Accumulator = (*SparseGradient)(nil)
	_ Accumulator = (*ShardGradient)(nil)
	_ Accumulator = (*DualWeights)(nil)
)

package tagger

import (
	"context"
	"math"
	"slices"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/kernels"
)

// Rough is the scores of a sequence's labels in float32, with bounds on how wrong they are.
type Rough struct {
	Shape kernels.Shape[float32]
	// Scores has a padded row for each of the items, of which there is at least one.
	Scores []float32
	Items  int
	// Error is at least the difference between any score and what [Tagger.Score] would give.
	Error float64
	// Size is at least the magnitude of any score plus that of any transition.
	Size float64
}

// Allow forbids every label at item t but those given.
func (r Rough) Allow(t int, labels []int) {
	row := r.Shape.Row(r.Scores, t)
	for label := range row {
		if !slices.Contains(labels, label) {
			row[label] = kernels.MinusInf[float32]()
		}
	}
}

// roughWork is the scratch memory of [Tagger.DecodeRough].
type roughWork struct {
	single singleWork
	second []int // The path of a second run.
}

// TakesRough reports whether [Tagger.DecodeRough] may be called. It cannot bound the errors of the others.
func (t *Tagger) TakesRough() bool {
	return !t.layout.HasEdges() && (t.opts.Decoder == Viterbi || t.opts.Scheme == chain.NoScheme)
}

// DecodeRough sets w.Path from rough scores. It returns true only if [Tagger.Decode] would choose the same
// labels from the exact ones, and would have no error.
func (t *Tagger) DecodeRough(ctx context.Context, w *Work, r Rough) (isSure bool) {
	if t.opts.Decoder == Posterior {
		return t.decodeRoughMarginals(ctx, w, r)
	}
	w.Path = slices.Grow(w.Path[:0], r.Items)[:r.Items]
	return t.single().decode(&w.rough.single, w.Path, r) || t.decodeTwice(ctx, w, r)
}

// widen sets w's scores to the rough ones. It returns a bound on how far the errors at one item can move a
// path's score, with those that decoding in float64 adds.
func (t *Tagger) widen(w *Work, r Rough) (perItem float64) {
	t.makeRoom(w, r.Items)
	for item := range r.Items {
		row := w.Scores.RawRowView(item)
		for label, score := range r.Shape.Row(r.Scores, item) {
			row[label] = float64(score)
		}
	}
	// No sum along a path is above Items·Size, and each item rounds it a few times.
	return r.Error + 0x1p-49*r.Size*float64(r.Items)
}

// decodeTwice is Viterbi for [Tagger.DecodeRough], on a sequence of any length.
//
// Errors matter only at the items where a rival path differs from the best. So the best path is found, and
// made to bear the worst errors at each of its items, its own and a rival's. If it still wins, it is right.
func (t *Tagger) decodeTwice(ctx context.Context, w *Work, r Rough) (isSure bool) {
	handicap := 2 * t.widen(w, r)
	fixed := t.fixed.WithContext(ctx)
	var err error
	w.Path, _, err = fixed.Viterbi(w.Path, &w.Scores)
	if err != nil {
		return false
	}

	for item, label := range w.Path {
		w.Scores.RawRowView(item)[label] -= handicap
	}
	w.rough.second, _, err = fixed.Viterbi(w.rough.second, &w.Scores)
	return err == nil && slices.Equal(w.rough.second, w.Path)
}

// decodeRoughMarginals is the posterior decoder for [Tagger.DecodeRough].
//
// If the errors move no path's score by more than E, they move the ratio of two marginals by a factor of at
// most exp(2·E). So a label is right if it beats each rival by more than that.
func (t *Tagger) decodeRoughMarginals(ctx context.Context, w *Work, r Rough) (isSure bool) {
	const inferenceError = 1e-9 // This is well above the relative error of a large marginal.
	factor := math.Exp(2*t.widen(w, r)*float64(r.Items)) + inferenceError
	if err := t.fixed.WithContext(ctx).Infer(&w.Posterior, &w.Scores); err != nil {
		return false
	}

	w.Path = w.Posterior.Decode(w.Path)
	marginals := w.Posterior.Marginals()
	for item, best := range w.Path {
		row := marginals.RawRowView(item)
		safe := row[best] / factor
		for label, p := range row {
			if p >= safe && label != best {
				return false
			}
		}
	}
	return true
}

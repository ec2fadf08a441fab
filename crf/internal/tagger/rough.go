package tagger

import (
	"context"
	"math"
	"slices"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/weights"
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
	// Size is at least the magnitude of any score plus that of any weight.
	Size float64
	// Edges is read only if the model has edge weights, and then only for its transition attributes.
	Edges weights.Sequence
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

// TakesRough reports whether [Tagger.DecodeRough] may be called. It has no bound on the errors of
// marginals that are summed along a path, as they are within a scheme.
func (t *Tagger) TakesRough() bool {
	return t.opts.Decoder == Viterbi || t.opts.Scheme == chain.NoScheme
}

// DecodeRough sets w.Path from rough scores. It returns true only if [Tagger.Decode] would choose the same
// labels from the exact ones, and would have no error.
func (t *Tagger) DecodeRough(ctx context.Context, w *Work, r Rough) (isSure bool) {
	if t.opts.Decoder == Viterbi && !t.layout.HasEdges() {
		w.Path = kernels.Reuse(w.Path, r.Items)
		if t.single().decode(&w.rough.single, w.Path, r) {
			return true
		}
	}

	moves, err := t.chainOf(w, r.Edges)
	if err != nil {
		return false
	}
	moves = moves.WithContext(ctx)
	perItem := t.widen(w, r)
	if t.opts.Decoder == Posterior {
		return w.decodeRoughMarginals(moves, perItem)
	}
	return w.decodeTwice(moves, perItem)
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

	// No sum along a path is above Items·size, and each item rounds it a few times.
	size := r.Size
	if t.layout.HasEdges() {
		size *= 1 + largestLoad(r.Edges)
	}
	return r.Error + 0x1p-49*size*float64(r.Items)
}

// largestLoad returns the most that the magnitudes of the values of one move's attributes add up to.
func largestLoad(seq weights.Sequence) float64 {
	lists := &seq.Items.Edge
	largest := 0.0
	for item := seq.Lo; item < seq.Hi; item++ {
		load := 0.0
		for k, end := lists.Row(item); k < end; k++ {
			_, value := lists.At(k)
			load += math.Abs(value)
		}
		largest = max(largest, load)
	}
	return largest
}

// decodeTwice is Viterbi for [Tagger.DecodeRough], on a sequence of any length.
//
// Errors matter only at the items where a rival path differs from the best. So the best path is found, and
// made to bear the worst errors at each of its items, its own and a rival's. If it still wins, it is right.
func (w *Work) decodeTwice(moves *chain.Model, perItem float64) (isSure bool) {
	handicap := 2 * perItem
	var err error
	w.Path, _, err = moves.Viterbi(w.Path, &w.Scores)
	if err != nil {
		return false
	}

	for item, label := range w.Path {
		w.Scores.RawRowView(item)[label] -= handicap
	}
	w.rough.second, _, err = moves.Viterbi(w.rough.second, &w.Scores)
	return err == nil && slices.Equal(w.rough.second, w.Path)
}

// decodeRoughMarginals is the posterior decoder for [Tagger.DecodeRough].
//
// If the errors move no path's score by more than E, they move the ratio of two marginals by a factor of at
// most exp(2·E). So a label is right if it beats each rival by more than that.
func (w *Work) decodeRoughMarginals(moves *chain.Model, perItem float64) (isSure bool) {
	const inferenceError = 1e-9 // This is well above the relative error of a large marginal.
	items, _ := w.Scores.Dims()
	factor := math.Exp(2*perItem*float64(items)) + inferenceError
	if err := moves.Infer(&w.Posterior, &w.Scores); err != nil {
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

package summary

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/maxsum"
)

// A stateSet is the states that a summary chooses from.
type stateSet struct {
	names []string
	// initial and transition are as in [maxsum.Problem].
	initial    []float64
	transition *mat.Dense

	// emission has the density of each class of frame. Each state has one class, unless order is set.
	emission hmm.Emission
	// order, if not nil, is the order in which the steps come. Its nodes say which state each class belongs to.
	order *graph
}

// newStateSet returns the states of a hidden Markov model.
func newStateSet(model *hmm.Model, names []string) *stateSet {
	return &stateSet{names: names, initial: model.Initial, transition: model.Transition, emission: model.Emission}
}

func (s *stateSet) count() int { return len(s.names) }

// classCosts returns −log density, with a row for each frame and a column for each class.
func (s *stateSet) classCosts(ctx context.Context, frames *mat.Dense) (*mat.Dense, error) {
	const chunkRows = 512
	evaluator, err := s.emission.Prepare()
	if err != nil {
		return nil, err
	}

	rows, dims := frames.Dims()
	classes, _ := s.emission.Dims()
	costs := mat.NewDense(rows, classes, nil)
	for lo := 0; lo < rows; lo += chunkRows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		hi := min(rows, lo+chunkRows)
		chunk := costs.Slice(lo, hi, 0, classes).(*mat.Dense)
		evaluator.LogDensities(chunk, frames.Slice(lo, hi, 0, dims).(*mat.Dense))
		chunk.Scale(-1, chunk)
	}
	return costs, nil
}

// stateCosts turns the costs of the classes into dissimilarities. A state's is that of its cheapest class.
func (s *stateSet) stateCosts(classCosts *mat.Dense) *mat.Dense {
	if s.order == nil {
		return classCosts
	}
	stateOf := map[int]int{}
	for _, n := range s.order.nodes {
		stateOf[n.class] = n.state
	}

	costs := mat.NewDense(rowCount(classCosts), s.count(), nil)
	kernels.Fill(costs.RawMatrix().Data, math.Inf(1))
	for class, state := range stateOf {
		for t := range rowCount(costs) {
			row := costs.RawRowView(t)
			row[state] = min(row[state], classCosts.At(t, class))
		}
	}
	return costs
}

// dissimilarities returns −log density, with a row for each frame and a column for each state.
func (s *stateSet) dissimilarities(ctx context.Context, frames *mat.Dense) (*mat.Dense, error) {
	costs, err := s.classCosts(ctx, frames)
	if err != nil {
		return nil, err
	}
	return s.stateCosts(costs), nil
}

// problem returns the problem of selecting among the states, for a recording with
// the given dissimilarities.
func (s *stateSet) problem(dissimilarity *mat.Dense, w weights) maxsum.Problem {
	return maxsum.Problem{
		Dissimilarity: dissimilarity,
		Initial:       s.initial,
		Transition:    s.transition,
		Beta:          w.beta,
		Lambda:        w.lambda,
	}
}

// labels turns a state for each frame into a label for each: the state's name.
func (s *stateSet) labels(assignment []int) []string {
	labels := make([]string, len(assignment))
	for t, state := range assignment {
		labels[t] = s.names[state]
	}
	return labels
}

// steps turns a state for each frame into steps.
func (s *stateSet) steps(assignment []int) []Step { return Steps(s.labels(assignment)) }

// frameAccuracy returns the share of the frames of true steps whose state has their label as its name.
func (s *stateSet) frameAccuracy(assignment []int, labels []string) float64 {
	right, all := 0, 0
	for t, label := range labels {
		if label == background {
			continue
		}
		all++
		if t < len(assignment) && assignment[t] < s.count() && s.names[assignment[t]] == label {
			right++
		}
	}
	return float64(right) / float64(max(1, all))
}

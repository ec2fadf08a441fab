package maxsum

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// mostKeyFrames limits the default number of key frames.
const mostKeyFrames = 12

// chooseGreedily returns as many candidates as the default number of key frames, and how much those lower the sum of
// the distances from what it is with one.
//
// It adds candidates greedily. If the points form k clear clusters, the kth candidate gains far more than the next one
// does. The count is the largest k for which that holds.
func chooseGreedily(ctx context.Context, distances *mat.Dense) (chosen []int, gain float64, err error) {
	const (
		usual     = 6 // The count where no clusters are clear.
		steepFall = 5 // The last cluster must gain this many times as much as one more key frame.
	)
	frames, candidates := distances.Dims()

	// costWith[k] is the sum of the distances to the nearest of k key frames, for k from 1.
	var costWith [mostKeyFrames + 2]float64
	choice := newGreedy(frames, candidates, distances.RawRowView)
	for k := 1; k < len(costWith); k++ {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		var added int
		added, costWith[k] = choice.add()
		chosen = append(chosen, added)
	}

	count := min(usual, candidates)
	for k := 2; k <= min(mostKeyFrames, candidates-1); k++ {
		thisGain := costWith[k-1] - costWith[k]
		nextGain := costWith[k] - costWith[k+1]
		if thisGain > steepFall*nextGain {
			count = k
		}
	}
	return chosen[:count], costWith[1] - costWith[count], nil
}

// countStretches returns the default number of key frames when each stands for one stretch. That is the number of
// stretches that the chosen candidates would stand for, if each could have several.
func countStretches(ctx context.Context, p Problem, chosen []int) (int, error) {
	frames, candidates := p.Dissimilarity.Dims()
	distances := mat.NewDense(frames, len(chosen), nil)
	for k, candidate := range slices.Sorted(slices.Values(chosen)) {
		distances.SetCol(k, mat.Col(nil, candidate, p.Dissimilarity))
	}

	free := Problem{Dissimilarity: distances, Transition: forwardInTime(len(chosen)), Beta: p.Beta}
	result, err := Solve(ctx, free, Options{})
	stretches := len(slices.Compact(result.Assignment))
	return max(len(chosen), min(stretches, mostKeyFrames, candidates)), err
}

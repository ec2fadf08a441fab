package summary

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/trellis/trellis/hmm"
)

// voters is the number of frames that vote on a state's label.
const voters = 5

// nameStates returns a name for each state that Baum-Welch has made.
func nameStates(ctx context.Context, states *stateSet, training trainingSet) ([]string, error) {
	if training.labelled() {
		return nameByVote(ctx, states, training)
	}
	return nameByTypicalFrame(ctx, states, training)
}

// nameByVote gives each state the commonest label among the labelled frames that
// are nearest to its mean.
func nameByVote(ctx context.Context, states *stateSet, training trainingSet) ([]string, error) {
	means := states.emission.(*hmm.Gaussian).Means
	nearest := make([]neighbours, len(states.initial))
	for _, r := range training {
		frames := withoutGaps(r.frames)
		for t, label := range r.labels {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for i := range nearest {
				nearest[i].offer(label, squaredDistance(frames.RawRowView(t), means.RawRowView(i)))
			}
		}
	}

	names := make([]string, len(states.initial))
	for i := range names {
		names[i] = nearest[i].commonestLabel()
	}
	return names, nil
}

// A neighbour is a labelled frame, and how far it is from a state's mean.
type neighbour struct {
	label    string
	distance float64
}

// neighbours are the frames that vote on one state's label, nearest first.
type neighbours []neighbour

// offer adds a frame if it is among the nearest so far. Of two frames that are
// equally near, the one offered first counts as nearer.
func (ns *neighbours) offer(label string, distance float64) {
	rank := len(*ns)
	for rank > 0 && distance < (*ns)[rank-1].distance {
		rank--
	}
	if rank == voters {
		return
	}
	extended := slices.Insert(*ns, rank, neighbour{label: label, distance: distance})
	*ns = extended[:min(voters, len(extended))]
}

// commonestLabel counts the votes. A tie goes to the label of the nearer frame.
func (ns neighbours) commonestLabel() string {
	votes := map[string]int{}
	for _, n := range ns {
		votes[n.label]++
	}
	winner := slices.MaxFunc(ns, func(a, b neighbour) int { return votes[a.label] - votes[b.label] })
	return winner.label
}

// nameByTypicalFrame names each state "recording:row", after the first frame at
// which the state's density is highest.
func nameByTypicalFrame(ctx context.Context, states *stateSet, training trainingSet) ([]string, error) {
	names := make([]string, len(states.initial))
	least := slices.Repeat([]float64{math.Inf(1)}, len(names))
	for _, r := range training {
		costs, err := states.classCosts(ctx, withoutGaps(r.frames))
		if err != nil {
			return nil, err
		}
		for t := range rowCount(costs) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for i, cost := range costs.RawRowView(t) {
				if cost < least[i] {
					least[i] = cost
					names[i] = fmt.Sprintf("%s:%d", r.name, t)
				}
			}
		}
	}
	return names, nil
}

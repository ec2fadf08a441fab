package summary

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/kernels"
)

// A stretch is some frames in a row of one training recording, and the state that they are in.
type stretch struct {
	recording int
	span      span
	state     int
}

// fitStretches sets m's view, states and weights from recordings that have no labels.
//
// Each state is a mean, with the variance 1 in each column, so d is half a squared distance. A switch is e times less
// probable than staying, so it costs β. With β at half the price of a cut, the selection problem then weighs a cut as
// the cutting did, and finds the best place for each.
func (m *Model) fitStretches(ctx context.Context, training trainingSet, opts Options) error {
	c, err := chooseCutting(ctx, training, opts)
	if err != nil {
		return err
	}
	stretches, price, err := c.stretches(ctx, opts.Steps)
	if err != nil {
		return err
	}
	// At the full price, two stretches could share a state that suits them so badly that a cut beside one is lost.
	if err := groupStretches(ctx, c.training, stretches, price/2); err != nil {
		return err
	}

	m.view = c.view
	m.states = statesOf(c.training, stretches)
	m.weights = weights{beta: price / 2}.overriddenBy(opts)
	return nil
}

// stretches cuts each recording into so many stretches, or at c.price if steps is 0. It returns them in order, with a
// price that none of the cuts is worth less than.
func (c *cutting) stretches(ctx context.Context, steps int) (stretches []stretch, price float64, err error) {
	const minPrice = 1e-6 // Even among equal frames, a cut must not be free.
	price = c.price
	for k, ranked := range c.ranked {
		frames := c.training[k].frames
		var spans []span
		if steps == 0 {
			spans, err = bestPartition(ctx, frames, ranked, c.price)
			if err != nil {
				return nil, 0, err
			}
		} else {
			cuts := ranked[:min(steps-1, len(ranked))]
			spans = spansBetween(cuts, rowCount(frames))
			if len(cuts) > 0 {
				price = min(price, max(minPrice, cuts[len(cuts)-1].worth))
			}
		}

		for _, s := range spans {
			stretches = append(stretches, stretch{recording: k, span: s})
		}
	}
	return stretches, price, nil
}

// groupStretches sets the state of each stretch. The longest go first. Each joins the state that costs least, other
// than those of its neighbours, or starts a new one if that cost is above the price.
func groupStretches(ctx context.Context, training trainingSet, stretches []stretch, price float64) error {
	longestFirst := make([]int, len(stretches))
	for k := range stretches {
		stretches[k].state = -1
		longestFirst[k] = k
	}
	slices.SortStableFunc(longestFirst, func(a, b int) int {
		return cmp.Compare(stretches[b].span.length(), stretches[a].span.length())
	})

	most := mostStates(training)
	var states []pool
	for _, k := range longestFirst {
		if err := ctx.Err(); err != nil {
			return err
		}
		s := &stretches[k]
		own := poolOf(training[s.recording].frames, s.span)
		nearest, least := -1, math.Inf(1)
		for state, p := range states {
			if cost := p.joiningCost(own); cost < least && !borders(stretches, k, state) {
				nearest = state
				least = cost
			}
		}

		if least > price && len(states) < most {
			nearest = len(states)
			states = append(states, newPool(training.dims()))
		}
		states[nearest].absorb(own)
		s.state = nearest
	}
	return nil
}

// mostStates returns the limit on the states. It is lower for long recordings, whose dissimilarities have a column for
// each state.
func mostStates(training trainingSet) int {
	const least, most, cells = 32, 256, 1 << 24
	longest := 0
	for _, r := range training {
		longest = max(longest, rowCount(r.frames))
	}
	return max(least, min(most, cells/longest))
}

// borders reports whether the kth stretch has a neighbour in a state.
func borders(stretches []stretch, k, state int) bool {
	return slices.ContainsFunc(stretches[max(0, k-1):min(len(stretches), k+2)], func(other stretch) bool {
		return other.recording == stretches[k].recording && other.state == state
	})
}

// statesOf returns a state for each one that the stretches are in, in the order of their first appearance.
func statesOf(training trainingSet, stretches []stretch) *stateSet {
	var members [][]stretch
	numberOf := map[int]int{}
	for _, s := range stretches {
		if _, found := numberOf[s.state]; !found {
			numberOf[s.state] = len(members)
			members = append(members, nil)
		}
		members[numberOf[s.state]] = append(members[numberOf[s.state]], s)
	}

	count, dims := len(members), training.dims()
	means := mat.NewDense(count, dims, nil)
	names := make([]string, count)
	for state, own := range members {
		p := newPool(dims)
		for _, s := range own {
			p.absorb(poolOf(training[s.recording].frames, s.span))
		}
		means.SetRow(state, p.means)
		names[state] = nameOfNearest(training, own, p.means)
	}

	variances := mat.NewDense(count, dims, slices.Repeat([]float64{1}, count*dims))
	stay := 1 / (1 + float64(count-1)/math.E)
	transition := mat.NewDense(count, count, nil)
	kernels.Fill(transition.RawMatrix().Data, stay/math.E)
	for state := range count {
		transition.Set(state, state, stay)
	}
	return newStateSet(&hmm.Model{
		Initial:    slices.Repeat([]float64{1 / float64(count)}, count),
		Transition: transition,
		Emission:   &hmm.Gaussian{Means: means, Variances: variances},
	}, names)
}

// nameOfNearest returns "recording:row" for the frame of some stretches that is nearest to a mean. A frame that has a
// missing value is taken only if all have one.
func nameOfNearest(training trainingSet, stretches []stretch, mean []float64) string {
	nearest, row := stretches[0], stretches[0].span.start
	least := math.Inf(1)
	for _, s := range stretches {
		for t := s.span.start; t < s.span.end; t++ {
			frame := training[s.recording].frames.RawRowView(t)
			distance := squaredDistance(frame, mean)
			if distance < least && !floats.HasNaN(frame) {
				nearest, row, least = s, t, distance
			}
		}
	}
	return fmt.Sprintf("%s:%d", training[nearest.recording].name, row)
}

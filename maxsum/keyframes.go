package maxsum

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
)

// A Distance compares two points.
type Distance int

const (
	// Euclidean is the length of their difference.
	Euclidean Distance = iota
	// SquaredEuclidean is its square.
	SquaredEuclidean
	// Manhattan is the sum of the magnitudes of the differences.
	Manhattan
	// Cosine is 1 less the cosine of their angle. A point of zeros is at ½ from
	// any other direction.
	Cosine
)

// KeyFrameOptions adjust [KeyFrames]. The zero value gives the defaults.
type KeyFrameOptions struct {
	Distance Distance
	// MaxCandidates is the most frames to choose from; more are thinned evenly.
	// The default is 100, or down to 10 for sequences of over 100,000 frames.
	MaxCandidates int
}

// Candidates returns the number of states that [KeyFrames] gives so many frames.
// With it, [Options.CheckSize] refuses a problem before any distance is computed.
func (o KeyFrameOptions) Candidates(frames int) int {
	const fewest, most, cells = 10, 100, 10_000_000
	byDefault := max(fewest, min(most, cells/max(1, frames)))
	return min(frames, cmp.Or(o.MaxCandidates, byDefault))
}

// KeyFrames returns the problem of choosing key frames among points in time
// order, a row each, and the row that each of its states stands for.
//
// Its transitions favour moving forward in time: 1 to stay, 0.5 to any later
// frame and 0.05 to any earlier. Beta is what a frame gains on average
// from the key frames, so the units don't matter. MaxStates is the number of
// clear clusters if there are up to twelve, and otherwise six; Lambda is 0.
func KeyFrames(points *mat.Dense, opts KeyFrameOptions) (p Problem, candidates []int, err error) {
	return KeyFramesContext(context.Background(), points, opts)
}

// KeyFramesContext is [KeyFrames], and gives up with ctx's error if ctx ends.
func KeyFramesContext(ctx context.Context, points *mat.Dense, opts KeyFrameOptions) (p Problem, candidates []int, err error) {
	switch {
	case points == nil || points.IsEmpty():
		return p, nil, invalid("points: there are none")
	case opts.Distance < Euclidean || opts.Distance > Cosine:
		return p, nil, invalid("distance %d", opts.Distance)
	case opts.MaxCandidates < 0:
		return p, nil, invalid("number of candidates %d", opts.MaxCandidates)
	}
	steps, _ := points.Dims()
	states := opts.Candidates(steps)
	if float64(steps)*float64(states) > maxKeyFrameCells {
		return p, nil, invalid("number of candidates %d: times the %d frames, it is over the limit of %d", states, steps, maxKeyFrameCells)
	}
	if points, err = prepare(ctx, points, opts.Distance); err != nil {
		return p, nil, err
	}
	for i := range states {
		candidates = append(candidates, int((float64(i)+0.5)*float64(steps)/float64(states)))
	}
	d := mat.NewDense(steps, states, nil)
	for t := range steps {
		if err := ctx.Err(); err != nil {
			return p, nil, err
		}
		row := d.RawRowView(t)
		for i, frame := range candidates {
			row[i] = opts.Distance.between(points.RawRowView(t), points.RawRowView(frame))
		}
	}
	count, gain, err := handful(ctx, d)
	if err != nil {
		return p, nil, err
	}
	p = Problem{Dissimilarity: d, Transition: forwardInTime(states), Beta: gain / float64(steps), MaxStates: count}
	return p, candidates, nil
}

// forwardInTime returns the transition probabilities among key frames.
func forwardInTime(states int) *mat.Dense {
	const back, stay, forward = 0.05, 1, 0.5
	transition := mat.NewDense(states, states, nil)
	for i := range states {
		row := transition.RawRowView(i)
		kernels.Fill(row[:i], back)
		row[i] = stay
		kernels.Fill(row[i+1:], forward)
	}
	return transition
}

// handful adds states greedily. It returns the number after which their gain
// last falls steeply, and what those gain over the first alone.
func handful(ctx context.Context, d *mat.Dense) (count int, gain float64, err error) {
	const most, usual, steep = 12, 6, 5
	steps, states := d.Dims()
	g := newGreedy(steps, states, d.RawRowView)
	var costs []float64 // with one state, with two, …
	for range most + 1 {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		_, cost := g.add()
		costs = append(costs, cost)
	}
	count = min(usual, states)
	for k := 2; k <= min(most, states-1); k++ {
		if costs[k-2]-costs[k-1] > steep*(costs[k-1]-costs[k]) {
			count = k
		}
	}
	return count, costs[0] - costs[count-1], nil
}

const (
	maxKeyFrameCells = 1 << 27
	maxCoordinate    = 1e40
)

// prepare checks the points, and for Cosine returns a copy of length 1 each.
func prepare(ctx context.Context, points *mat.Dense, d Distance) (*mat.Dense, error) {
	if d == Cosine {
		points = mat.DenseCopyOf(points)
	}
	steps, dims := points.Dims()
	origin := make([]float64, dims)
	for t := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row := points.RawRowView(t)
		for k, x := range row {
			if !(math.Abs(x) <= maxCoordinate) {
				return nil, invalid("point %d: its value %v in column %d must be within ±%g", t, x, k, maxCoordinate)
			}
		}
		if length := Euclidean.between(row, origin); d == Cosine && length > 0 {
			for k := range row {
				row[k] /= length
			}
		}
	}
	return points, nil
}

// between rounds the same way on every CPU, which gonum's distances don't.
func (d Distance) between(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for k, v := range x {
		if v -= y[k]; d == Manhattan {
			sum += math.Abs(v)
		} else {
			sum += float64(v * v)
		}
	}
	switch d {
	case Euclidean:
		return math.Sqrt(sum)
	case Cosine:
		return sum / 2
	default:
		return sum
	}
}

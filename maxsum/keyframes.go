package maxsum

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
)

const (
	// maxKeyFrameCells limits the frames times the candidates, so that the dissimilarities take at most 1 GiB.
	maxKeyFrameCells = 1 << 27
	// maxCoordinate limits the values in a point, so that a squared distance is still a valid dissimilarity.
	maxCoordinate = 1e40
)

// A Distance is a way to compare two points.
type Distance int

const (
	// Euclidean is the length of the difference between the points.
	Euclidean Distance = iota
	// SquaredEuclidean is the square of that length.
	SquaredEuclidean
	// Manhattan is the sum of the absolute differences between the coordinates.
	Manhattan
	// Cosine is 1 minus the cosine of the angle between the points. A point of zeros has no direction, and is at a
	// distance of ½ from every point that has one.
	Cosine
)

// KeyFrameOptions adjust [KeyFrames]. The zero value gives the defaults.
type KeyFrameOptions struct {
	// Distance compares a frame with a key frame. The default is [Euclidean].
	Distance Distance
	// MaxCandidates is the most frames to choose from. If there are more, the candidates are spaced evenly among
	// them. The default is 100. For a sequence of over 100,000 frames it is lower, but never below 10.
	MaxCandidates int
	// Contiguous makes each key frame stand for one stretch of time, which it lies in. Without it, a key frame stands
	// for all the frames that are like it, so a film's closing credits may stand for its opening.
	Contiguous bool
}

// Candidates returns the number of states that [KeyFrames] gives a sequence of so many frames. With that number,
// [Options.CheckSize] can refuse a problem before any distance is computed.
func (o KeyFrameOptions) Candidates(frames int) int {
	const (
		fewest = 10
		most   = 100
		cells  = 10_000_000 // By default, the frames times the candidates stay below this if they can.
	)
	affordable := cells / max(1, frames)
	byDefault := max(fewest, min(most, affordable))
	return min(frames, cmp.Or(o.MaxCandidates, byDefault))
}

// KeyFrames returns the problem of choosing key frames among points in time order, a row for each. The problem's
// states are the candidates for key frames, and candidates[i] is the row of state i.
//
//   - The transitions favour moving forward in time. Staying has the probability 1, moving to any later frame 0.5,
//     and moving to any earlier frame 0.05.
//   - MaxStates is the number of clear clusters among the points if there are up to twelve, and otherwise six. With
//     Contiguous, a cluster counts each time that it comes back, up to twelve in all.
//   - Beta is how much nearer the average frame is to so many key frames than to a single one. The answer therefore
//     doesn't depend on the units of the points.
//   - Lambda is 0. To pay for each key frame in place of limiting their number, see [KeyFrameLambda].
func KeyFrames(points *mat.Dense, opts KeyFrameOptions) (p Problem, candidates []int, err error) {
	return KeyFramesContext(context.Background(), points, opts)
}

// KeyFramesContext is [KeyFrames], and gives up with ctx's error if ctx ends.
func KeyFramesContext(
	ctx context.Context, points *mat.Dense, opts KeyFrameOptions,
) (p Problem, candidates []int, err error) {
	if err := opts.check(points); err != nil {
		return Problem{}, nil, err
	}
	if err := checkCoordinates(ctx, points); err != nil {
		return Problem{}, nil, err
	}
	if opts.Distance == Cosine {
		points, err = unitVectors(ctx, points)
		if err != nil {
			return Problem{}, nil, err
		}
	}

	frames, _ := points.Dims()
	candidates = evenlySpacedFrames(frames, opts.Candidates(frames))
	distances, err := opts.Distance.toCandidates(ctx, points, candidates)
	if err != nil {
		return Problem{}, nil, err
	}
	chosen, gain, err := chooseGreedily(ctx, distances)
	if err != nil {
		return Problem{}, nil, err
	}

	p = Problem{
		Dissimilarity: distances,
		Transition:    forwardInTime(len(candidates)),
		Beta:          gain / float64(frames),
		MaxStates:     len(chosen),
	}
	if opts.Contiguous {
		p.Anchors = slices.Clone(candidates)
		p.MaxStates, err = countStretches(ctx, p, chosen)
		if err != nil {
			return Problem{}, nil, err
		}
	}
	return p, candidates, nil
}

// KeyFrameLambda returns the default cost of a key frame, for the dissimilarities of a problem from [KeyFrames]. It is
// a twenty-fifth of [LambdaScale].
//
// Make it the problem's Lambda, and set MaxStates to 0, to let that cost decide the number of key frames.
// [MessagePassing] needs this, since it cannot keep to a number of states.
func KeyFrameLambda(dissimilarity *mat.Dense) float64 {
	return LambdaScale(dissimilarity) / 25
}

// check returns an error if the options are invalid, or if the points are none or too many for them.
func (o KeyFrameOptions) check(points *mat.Dense) error {
	switch {
	case points == nil || points.IsEmpty():
		return invalid("points: there are none")
	case o.Distance < Euclidean || o.Distance > Cosine:
		return invalid("distance %d", o.Distance)
	case o.MaxCandidates < 0:
		return invalid("number of candidates %d", o.MaxCandidates)
	}

	frames, _ := points.Dims()
	candidates := o.Candidates(frames)
	if float64(frames)*float64(candidates) > maxKeyFrameCells {
		const format = "number of candidates %d: times the %d frames, it is over the limit of %d"
		return invalid(format, candidates, frames, maxKeyFrameCells)
	}
	return nil
}

// checkCoordinates returns an error for the first value that is NaN or too large.
func checkCoordinates(ctx context.Context, points *mat.Dense) error {
	frames, _ := points.Dims()
	for t := range frames {
		if err := ctx.Err(); err != nil {
			return err
		}
		for k, x := range points.RawRowView(t) {
			if !(math.Abs(x) <= maxCoordinate) {
				return invalid("point %d: its value %v in column %d must be within ±%g", t, x, k, maxCoordinate)
			}
		}
	}
	return nil
}

// unitVectors returns a copy of the points in which each has the length 1. A point of zeros stays as it is.
func unitVectors(ctx context.Context, points *mat.Dense) (*mat.Dense, error) {
	frames, dimensions := points.Dims()
	origin := make([]float64, dimensions)
	scaled := mat.DenseCopyOf(points)
	for t := range frames {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		point := scaled.RawRowView(t)
		length := Euclidean.between(point, origin)
		if length == 0 {
			continue
		}
		for k := range point {
			point[k] /= length
		}
	}
	return scaled, nil
}

// evenlySpacedFrames divides the frames into count equal stretches, and returns the middle frame of each.
func evenlySpacedFrames(frames, count int) []int {
	middles := make([]int, count)
	for i := range middles {
		middles[i] = int((float64(i) + 0.5) * float64(frames) / float64(count))
	}
	return middles
}

// toCandidates returns the distance from each point, a row for each, to each of the candidate points.
func (d Distance) toCandidates(ctx context.Context, points *mat.Dense, candidates []int) (*mat.Dense, error) {
	frames, _ := points.Dims()
	distances := mat.NewDense(frames, len(candidates), nil)
	for t := range frames {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		point := points.RawRowView(t)
		row := distances.RawRowView(t)
		for i, candidate := range candidates {
			row[i] = d.between(point, points.RawRowView(candidate))
		}
	}
	return distances, nil
}

// between returns the distance from x to y. For [Cosine] they must come from unitVectors, since 1 − cos is then half
// of the squared distance. The result has the same bits on every CPU, which gonum's distances don't promise.
func (d Distance) between(x, y []float64) float64 {
	y = y[:len(x)]
	sum := 0.0
	for k := range x {
		difference := x[k] - y[k]
		if d == Manhattan {
			sum += math.Abs(difference)
		} else {
			sum += float64(difference * difference)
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

// forwardInTime returns the transition probabilities among candidates that are in time order.
func forwardInTime(states int) *mat.Dense {
	const (
		back    = 0.05
		stay    = 1
		forward = 0.5
	)
	transition := mat.NewDense(states, states, nil)
	for i := range states {
		row := transition.RawRowView(i)
		kernels.Fill(row[:i], back)
		row[i] = stay
		kernels.Fill(row[i+1:], forward)
	}
	return transition
}

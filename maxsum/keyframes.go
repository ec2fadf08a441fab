package maxsum

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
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

// KeyFrames returns the problem of choosing key frames among points in time
// order, a row each, and the row that each of its states stands for.
//
// Its transitions favour moving forward in time: 1 to stay, 0.5 to any later
// frame and 0.05 to any earlier. Beta is what a frame gains on average
// from the key frames, so the units don't matter. MaxStates is the number of
// clear clusters if there are up to twelve, and otherwise six; Lambda is 0.
func KeyFrames(points *mat.Dense, opts KeyFrameOptions) (p Problem, candidates []int, err error) {
	switch {
	case points == nil || points.IsEmpty():
		return p, nil, invalid("points: there are none")
	case opts.Distance < Euclidean || opts.Distance > Cosine:
		return p, nil, invalid("distance %d", opts.Distance)
	case opts.MaxCandidates < 0:
		return p, nil, invalid("number of candidates %d", opts.MaxCandidates)
	}
	steps, _ := points.Dims()
	states := min(steps, cmp.Or(opts.MaxCandidates, max(10, min(100, 10_000_000/steps))))
	if float64(steps)*float64(states) > maxKeyFrameCells {
		return p, nil, invalid("number of candidates %d: times the %d frames, it is over the limit of %d", states, steps, maxKeyFrameCells)
	}
	if points, err = prepare(points, opts.Distance); err != nil {
		return p, nil, err
	}
	for i := range states {
		candidates = append(candidates, int((float64(i)+0.5)*float64(steps)/float64(states)))
	}
	p.Dissimilarity, p.Transition = mat.NewDense(steps, states, nil), mat.NewDense(states, states, nil)
	p.Dissimilarity.Apply(func(t, i int, _ float64) float64 {
		return opts.Distance.between(points.RawRowView(t), points.RawRowView(candidates[i]))
	}, p.Dissimilarity)
	p.Transition.Apply(func(i, j int, _ float64) float64 { return [3]float64{0.05, 1, 0.5}[1+cmp.Compare(j, i)] }, p.Transition)
	count, gain := handful(p.Dissimilarity)
	p.MaxStates, p.Beta = count, gain/float64(steps)
	return p, candidates, nil
}

// handful adds states greedily. It returns the number after which their gain
// last falls steeply, and what those gain over the first alone.
func handful(d *mat.Dense) (count int, gain float64) {
	const most, usual, steep = 12, 6, 5
	steps, states := d.Dims()
	nearest, totals := slices.Repeat([]float64{math.Inf(1)}, steps), make([]float64, states)
	var costs []float64 // with one state, with two, …
	for range most + 1 {
		clear(totals)
		for t, best := range nearest {
			for i, x := range d.RawRowView(t) {
				totals[i] += min(best, x)
			}
		}
		chosen := floats.MinIdx(totals)
		for t := range nearest {
			nearest[t] = min(nearest[t], d.At(t, chosen))
		}
		costs = append(costs, totals[chosen])
	}
	count = min(usual, states)
	for k := 2; k <= min(most, states-1); k++ {
		if costs[k-2]-costs[k-1] > steep*(costs[k-1]-costs[k]) {
			count = k
		}
	}
	return count, costs[0] - costs[count-1]
}

const (
	maxKeyFrameCells = 1 << 27
	maxCoordinate    = 1e40
)

// prepare checks the points, and for Cosine returns a copy of length 1 each.
func prepare(points *mat.Dense, d Distance) (*mat.Dense, error) {
	if d == Cosine {
		points = mat.DenseCopyOf(points)
	}
	steps, dims := points.Dims()
	origin := make([]float64, dims)
	for t := range steps {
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

package summary

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
)

// A clustering is one run of k-means.
type clustering struct {
	centres *gaussians
	member  []int   // each frame's cluster
	fit     float64 // −½ of the sum of the squared distances, less a constant
	rounds  int
}

// cluster divides frames into at most k clusters, none empty. It returns each
// frame's cluster, and their number.
//
// K-means needs more rounds the more frames it has. So that the time stays in
// proportion to them, the best start is found on a sample, and all the frames
// then get a few rounds.
func cluster(ctx context.Context, frames []float64, dims, k int, rng *rand.Rand) (member []int, count int, err error) {
	const leastSample, samplePerCluster, lastRounds = 2048, 128, 10
	sample := sampleFrames(frames, dims, max(leastSample, samplePerCluster*k), rng)
	best, err := bestOfRuns(ctx, sample, dims, k, rng)
	if err != nil {
		return nil, 0, err
	}
	if len(sample) < len(frames) {
		best, err = lloyd(ctx, best.centres, frames, lastRounds)
		if err != nil {
			return nil, 0, err
		}
	}
	return best.member, renumber(best.member, k), nil
}

// sampleFrames returns all the frames if there are at most size, and otherwise
// one at random from each of size equal stretches.
func sampleFrames(frames []float64, dims, size int, rng *rand.Rand) []float64 {
	n := len(frames) / dims
	if n <= size {
		return frames
	}
	start := func(stretch int) int { return int(int64(stretch) * int64(n) / int64(size)) }
	sample := make([]float64, 0, size*dims)
	for stretch := range size {
		t := start(stretch) + rng.IntN(start(stretch+1)-start(stretch))
		sample = append(sample, frames[t*dims:][:dims]...)
	}
	return sample
}

// bestOfRuns starts k-means several times. Poor clusters cost several points of
// F, so small problems get more runs. The rounds are limited in all, since each
// run takes more of them on more frames.
func bestOfRuns(ctx context.Context, frames []float64, dims, k int, rng *rand.Rand) (best clustering, _ error) {
	const maxRounds, roundsInAll = 100, 240
	runs := max(2, min(20, 20_000_000/k/len(frames)))
	for run, rounds := 0, 0; run < runs && rounds < roundsInAll; run++ {
		c, err := lloyd(ctx, seedCentres(ctx, frames, dims, k, rng), frames, maxRounds)
		if err != nil {
			return best, err
		}
		rounds += c.rounds
		if best.member == nil || c.fit > best.fit {
			best = c
		}
	}
	return best, nil
}

// lloyd gives each frame to its nearest centre and moves the centres to their
// frames' means, until fewer than 1 frame in 10,000 changes its cluster.
func lloyd(ctx context.Context, centres *gaussians, frames []float64, maxRounds int) (clustering, error) {
	const settled = 10_000
	dims := centres.dims
	c := clustering{centres: centres, member: slices.Repeat([]int{-1}, len(frames)/dims)}
	var closeness mat.Dense
	for range maxRounds {
		if err := centres.logDensities(ctx, &closeness, frames); err != nil {
			return c, err
		}
		sums, sizes := make([]float64, len(centres.means)), make([]float64, centres.count)
		moved := 0
		c.fit = 0
		c.rounds++
		for t, before := range c.member {
			i := kernels.Argmax(closeness.RawRowView(t))
			if i != before {
				moved++
			}
			c.member[t] = i
			c.fit += closeness.At(t, i)
			floats.Add(sums[i*dims:][:dims], frames[t*dims:][:dims])
			sizes[i]++
		}
		for i, size := range sizes {
			if size > 0 {
				floats.ScaleTo(centres.mean(i), 1/size, sums[i*dims:][:dims])
			}
		}
		if moved <= (len(c.member)-1)/settled {
			break
		}
	}
	return c, nil
}

// renumber closes the gaps that empty clusters leave among k, and returns how
// many are left.
func renumber(member []int, k int) (count int) {
	used, number := make([]bool, k), make([]int, k)
	for _, i := range member {
		used[i] = true
	}
	for i := range k {
		if used[i] {
			number[i] = count
			count++
		}
	}
	for t, i := range member {
		member[t] = number[i]
	}
	return count
}

// seedCentres is k-means++: each centre is a frame, drawn by its squared
// distance from the nearest so far. It stops early if no frame is left apart, or
// if ctx ends.
func seedCentres(ctx context.Context, frames []float64, dims, k int, rng *rand.Rand) *gaussians {
	g, n := &gaussians{dims: dims}, len(frames)/dims
	apart, cumulative := slices.Repeat([]float64{math.Inf(1)}, n), make([]float64, n)
	for next := rng.IntN(n); ; {
		centre := frames[next*dims:][:dims]
		if g.means, g.count = append(g.means, centre...), g.count+1; g.count == k {
			return g
		}
		for t := range apart {
			apart[t] = min(apart[t], squaredDistance(centre, frames[t*dims:]))
		}
		total := floats.CumSum(cumulative, apart)[n-1]
		if total == 0 || ctx.Err() != nil {
			return g
		}
		next, _ = slices.BinarySearch(cumulative, total*(1-rng.Float64()))
	}
}

func squaredDistance(x, y []float64) (sum float64) {
	for d, v := range y[:len(x)] {
		sum += (x[d] - v) * (x[d] - v)
	}
	return sum
}

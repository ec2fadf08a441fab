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

// cluster divides frames into at most k clusters, none empty, by the best of a few
// runs of k-means. It returns each frame's cluster, and their number.
func cluster(ctx context.Context, frames []float64, dims, k int, rng *rand.Rand) (best []int, count int, err error) {
	const maxRounds, settled = 100, 10000 // a run ends when 1 frame in 10,000 moves
	// Poor clusters cost several points of F, so small problems get more runs.
	runs := max(2, min(20, 20_000_000/k/len(frames)))
	n, most := len(frames)/dims, math.Inf(-1)
	var closeness mat.Dense
	for range runs {
		g, member, fit := seedCentres(frames, dims, k, rng), make([]int, n), 0.0
		for round, moved := 0, n; round < maxRounds && moved*settled >= n; round++ {
			if err := ctx.Err(); err != nil {
				return nil, 0, err
			}
			g.logDensities(&closeness, frames)
			sums, sizes := make([]float64, len(g.means)), make([]float64, g.count)
			moved, fit = 0, 0
			for t := range member {
				i := kernels.Argmax(closeness.RawRowView(t))
				if i != member[t] || round == 0 {
					moved++
				}
				member[t], fit = i, fit+closeness.At(t, i)
				floats.Add(sums[i*dims:][:dims], frames[t*dims:][:dims])
				sizes[i]++
			}
			for i, size := range sizes {
				if size > 0 {
					floats.ScaleTo(g.mean(i), 1/size, sums[i*dims:][:dims])
				}
			}
		}
		if fit > most {
			best, most = member, fit
		}
	}
	used := slices.Compact(slices.Sorted(slices.Values(best)))
	for t, i := range best {
		best[t], _ = slices.BinarySearch(used, i)
	}
	return best, len(used), nil
}

// seedCentres is k-means++: each centre is a frame, drawn by its squared
// distance from the nearest so far. It stops early if no frame is left apart.
func seedCentres(frames []float64, dims, k int, rng *rand.Rand) *gaussians {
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
		if total == 0 {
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

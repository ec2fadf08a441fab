// Package kmeans divides points into clusters. The points of a call lie one after another in a slice, and each has dims
// values. There is at least one.
package kmeans

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/kernels"
)

// maxRoundsPerRun limits the rounds of one run from a random start.
const maxRoundsPerRun = 100

// A clustering is the result of one run of k-means.
type clustering struct {
	dims int
	// centres has a row for each cluster.
	centres []float64
	// assignment has the cluster of each point.
	assignment []int
	// score is −½ of the sum of the squared distances from the points to their
	// centres, plus a constant that depends only on the points. Higher is better.
	score float64
	// rounds is the number of rounds that the run took.
	rounds int
}

// Best divides points into at most k clusters, none of them empty. It returns
// the cluster of each point, and the number of clusters.
//
// K-means needs more rounds the more points it has. To keep the time in proportion
// to the points, the centres are found on a sample, and then get only a few rounds
// on all the points.
func Best(
	ctx context.Context, points []float64, dims, k int, rng *rand.Rand,
) (assignment []int, clusters int, err error) {
	const (
		minSampleSize     = 2048
		samplesPerCluster = 128
		roundsOnAllPoints = 10
	)
	sampleSize := max(minSampleSize, samplesPerCluster*k)
	sample := samplePoints(points, dims, sampleSize, rng)
	best, err := bestOfRuns(ctx, sample, dims, k, rng)
	if err != nil {
		return nil, 0, err
	}

	if len(sample) < len(points) {
		best, err = lloyd(ctx, best.centres, points, dims, roundsOnAllPoints)
		if err != nil {
			return nil, 0, err
		}
	}
	clusters = dropEmptyClusters(best.assignment, k)
	return best.assignment, clusters, nil
}

// Once is like [Best], but makes a single run on all the points. So its clusters vary more with rng.
func Once(
	ctx context.Context, points []float64, dims, k int, rng *rand.Rand,
) (assignment []int, clusters int, err error) {
	c, err := lloyd(ctx, seedCentres(ctx, points, dims, k, rng), points, dims, maxRoundsPerRun)
	if err != nil {
		return nil, 0, err
	}
	clusters = dropEmptyClusters(c.assignment, k)
	return c.assignment, clusters, nil
}

// samplePoints returns all the points if there are at most size. Otherwise it cuts
// them into size equal stretches, and draws one point from each.
func samplePoints(points []float64, dims, size int, rng *rand.Rand) []float64 {
	n := len(points) / dims
	if n <= size {
		return points
	}

	// The product could overflow an int of 32 bits.
	startOf := func(stretch int) int { return int(int64(stretch) * int64(n) / int64(size)) }
	sample := make([]float64, 0, size*dims)
	for stretch := range size {
		start := startOf(stretch)
		end := startOf(stretch + 1)
		t := start + rng.IntN(end-start)
		sample = append(sample, rowOf(points, t, dims)...)
	}
	return sample
}

// bestOfRuns runs k-means from several random starts, and returns the best result.
// One run often ends in poor clusters, so a small problem gets many runs.
func bestOfRuns(ctx context.Context, points []float64, dims, k int, rng *rand.Rand) (clustering, error) {
	const (
		minRuns, maxRuns = 2, 20
		// One round of all the runs together should take about so many multiplications.
		workPerRound = 20_000_000
		// No run starts once the earlier ones have taken so many rounds.
		maxRoundsInAll = 240
	)
	affordableRuns := workPerRound / k / len(points)
	runs := max(minRuns, min(maxRuns, affordableRuns))

	var best clustering
	rounds := 0
	for run := 0; run < runs && rounds < maxRoundsInAll; run++ {
		centres := seedCentres(ctx, points, dims, k, rng)
		c, err := lloyd(ctx, centres, points, dims, maxRoundsPerRun)
		if err != nil {
			return clustering{}, err
		}
		rounds += c.rounds
		if run == 0 || c.score > best.score {
			best = c
		}
	}
	return best, nil
}

// seedCentres chooses k points as the first centres, by k-means++: a point's chance
// is in proportion to its squared distance from the nearest centre so far. It
// returns fewer centres if every point already equals one, or if ctx ends.
func seedCentres(ctx context.Context, points []float64, dims, k int, rng *rand.Rand) []float64 {
	n := len(points) / dims
	toNearest := slices.Repeat([]float64{math.Inf(1)}, n)
	cumulative := make([]float64, n)

	var centres []float64
	chosen := rng.IntN(n)
	for {
		centre := rowOf(points, chosen, dims)
		centres = append(centres, centre...)
		if len(centres) == k*dims {
			return centres
		}

		for t := range toNearest {
			toNearest[t] = min(toNearest[t], squaredDistance(centre, rowOf(points, t, dims)))
		}
		floats.CumSum(cumulative, toNearest)
		total := cumulative[n-1]
		if total == 0 || ctx.Err() != nil {
			return centres
		}

		// The draw is above 0, so it never picks a point that equals a centre.
		draw := total * (1 - rng.Float64())
		chosen, _ = slices.BinarySearch(cumulative, draw)
	}
}

// lloyd is Lloyd's algorithm. Each round gives every point to its nearest centre,
// and moves each centre to the mean of its points. It stops after maxRounds, or
// once fewer than 1 point in 10,000 changes its cluster.
func lloyd(ctx context.Context, centres, points []float64, dims, maxRounds int) (clustering, error) {
	const unassigned, pointsPerChange = -1, 10_000
	n := len(points) / dims
	toleratedChanges := (n - 1) / pointsPerChange

	c := clustering{dims: dims, centres: centres, assignment: slices.Repeat([]int{unassigned}, n)}
	for range maxRounds {
		changes, err := c.assignPoints(ctx, points)
		if err != nil {
			return clustering{}, err
		}
		c.moveCentres(points)
		c.rounds++
		if changes <= toleratedChanges {
			break
		}
	}
	return c, nil
}

// assignPoints gives each point to its nearest centre, and sets the score. It returns how many points changed cluster.
//
// The nearest centre μ to a point x has the highest closeness, x·μ − ½·μ·μ. For many points and centres that is a
// product of matrices, which the kernels compute.
func (c *clustering) assignPoints(ctx context.Context, points []float64) (changes int, err error) {
	const maxChunkValues = 1 << 14
	shape := kernels.NewShape[float64](len(c.centres) / c.dims)
	constants, factors := c.coefficients(shape)
	chunkRows := max(1, min(shape.Chunk(), maxChunkValues/c.dims))
	closeness := kernels.Resize[float64](nil, chunkRows*shape.Stride())

	c.score = 0
	for lo := 0; lo < len(c.assignment); lo += chunkRows {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		rows := min(chunkRows, len(c.assignment)-lo)
		for t := range rows {
			copy(shape.Rows(closeness, t, t+1), constants)
		}
		shape.AddProduct(shape.Rows(closeness, 0, rows), points[lo*c.dims:][:rows*c.dims], factors)

		for t := range rows {
			row := shape.Row(closeness, t)
			nearest := kernels.Argmax(row)
			if nearest != c.assignment[lo+t] {
				changes++
			}
			c.assignment[lo+t] = nearest
			c.score += row[nearest]
		}
	}
	return changes, nil
}

// coefficients returns −½·μ·μ as one padded row, and the centres as the columns of a table of padded rows.
func (c *clustering) coefficients(shape kernels.Shape[float64]) (constants, factors []float64) {
	constants = make([]float64, shape.Stride())
	factors = make([]float64, c.dims*shape.Stride())
	for cluster := range shape.Labels() {
		for d, value := range rowOf(c.centres, cluster, c.dims) {
			constants[cluster] -= value * value / 2
			shape.Row(factors, d)[cluster] = value
		}
	}
	return constants, factors
}

// moveCentres moves each centre to the mean of its points, if it has any.
func (c *clustering) moveCentres(points []float64) {
	sums := make([]float64, len(c.centres))
	sizes := make([]float64, len(c.centres)/c.dims)
	for t, cluster := range c.assignment {
		floats.Add(rowOf(sums, cluster, c.dims), rowOf(points, t, c.dims))
		sizes[cluster]++
	}

	for cluster, size := range sizes {
		if size > 0 {
			floats.ScaleTo(rowOf(c.centres, cluster, c.dims), 1/size, rowOf(sums, cluster, c.dims))
		}
	}
}

// dropEmptyClusters renumbers an assignment to k clusters, so that the numbers in
// use have no gaps. It returns how many are in use.
func dropEmptyClusters(assignment []int, k int) (clusters int) {
	used := make([]bool, k)
	for _, cluster := range assignment {
		used[cluster] = true
	}

	newNumber := make([]int, k)
	for cluster := range k {
		if used[cluster] {
			newNumber[cluster] = clusters
			clusters++
		}
	}
	for t, cluster := range assignment {
		assignment[t] = newNumber[cluster]
	}
	return clusters
}

// squaredDistance returns ‖x − y‖², for vectors of one length.
func squaredDistance(x, y []float64) float64 {
	sum := 0.0
	for d, value := range y[:len(x)] {
		difference := x[d] - value
		sum += difference * difference
	}
	return sum
}

func rowOf(points []float64, i, dims int) []float64 { return points[i*dims:][:dims] }

package maxsum_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
)

func keyFrames(t *testing.T, points *mat.Dense, opts maxsum.KeyFrameOptions) (frames []int) {
	p, candidates, err := maxsum.KeyFrames(points, opts)
	must(t, err)
	r, err := maxsum.Solve(t.Context(), p, maxsum.Options{MaxIterations: 200})
	must(t, err)
	for _, i := range r.States {
		frames = append(frames, candidates[i])
	}
	return frames
}

func TestEachSceneGetsAKeyFrameInAnyUnits(t *testing.T) {
	testkit.Slow(t)
	for distance := maxsum.Euclidean; distance <= maxsum.Cosine; distance++ {
		for _, unit := range []float64{1e-6, 1e6} {
			rng, points := rand.New(rand.NewPCG(1, 1)), mat.NewDense(200, 5, nil)
			points.Apply(func(t, k int, _ float64) float64 {
				return unit * (0.05*rng.NormFloat64() + map[bool]float64{true: 1}[t/40 == k])
			}, points)
			scenes := keyFrames(t, points, maxsum.KeyFrameOptions{Distance: distance, MaxCandidates: 20})
			for k := range scenes {
				scenes[k] /= 40
			}
			if !slices.Equal(scenes, []int{0, 1, 2, 3, 4}) {
				t.Errorf("distance %d, unit %g: the key frames are in the scenes %v", distance, unit, scenes)
			}
		}
	}
}

func TestIdenticalPointsHaveOneKeyFrame(t *testing.T) {
	if frames := keyFrames(t, mat.NewDense(9, 2, nil), maxsum.KeyFrameOptions{}); !slices.Equal(frames, []int{0}) {
		t.Errorf("got %v", frames)
	}
}

func TestDistancesAndDirection(t *testing.T) {
	points := mat.NewDense(2, 2, []float64{3, 0, 0, 4})
	for distance, want := range []float64{maxsum.Euclidean: 5, maxsum.SquaredEuclidean: 25, maxsum.Manhattan: 7, maxsum.Cosine: 1} {
		p, _, err := maxsum.KeyFrames(points, maxsum.KeyFrameOptions{Distance: maxsum.Distance(distance)})
		if must(t, err); p.Dissimilarity.At(0, 1) != want || p.Transition.At(0, 1) <= p.Transition.At(1, 0) || points.At(0, 0) != 3 {
			t.Errorf("distance %d is %v, want %v", distance, p.Dissimilarity.At(0, 1), want)
		}
	}
	points.Set(1, 0, math.NaN())
	_, _, err := maxsum.KeyFrames(points, maxsum.KeyFrameOptions{})
	testkit.Refused(t, err, "point 1: its value NaN in column 0")
}

func TestAnyMotionGetsAHandfulOfKeyFrames(t *testing.T) {
	testkit.Slow(t)
	for name, c := range map[string]struct {
		scene func(t int) int
		want  int
	}{"30 shots": {func(t int) int { return t / 4 }, 6}, "a cycle of three": {func(t int) int { return t / 5 % 3 }, 3}} {
		rng, points := rand.New(rand.NewPCG(1, 1)), mat.NewDense(120, 30, nil)
		points.Apply(func(t, k int, _ float64) float64 {
			return 0.02*rng.NormFloat64() + map[bool]float64{true: 1}[c.scene(t) == k]
		}, points)
		if frames := keyFrames(t, points, maxsum.KeyFrameOptions{MaxCandidates: 30}); len(frames) != c.want {
			t.Errorf("%s has the key frames %v", name, frames)
		}
	}
}

func TestRealVideosAreProvedWithLittleWork(t *testing.T) {
	f, err := os.Open(testkit.Data(t, "salads/embeddings.csv"))
	must(t, err)
	defer f.Close()
	videos, err := input.ReadRecordings(f, f.Name(), input.Options{})
	if err != nil || len(videos) != 10 {
		t.Fatalf("%d videos, %v", len(videos), err)
	}
	for _, video := range videos {
		p, _, err := maxsum.KeyFrames(video.Frames, maxsum.KeyFrameOptions{})
		must(t, err)
		r, err := maxsum.Solve(t.Context(), p, maxsum.Options{Work: 1e9}) // a tenth of the command's
		if err != nil || !r.Optimal {
			t.Errorf("%s: %v to %v, %v", video.Name, r.LowerBound, r.Cost, err)
		}
	}
}

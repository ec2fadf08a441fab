package frames_test

import (
	"context"
	"fmt"
	"image/color"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/frames"
)

func Example() {
	// The clip has two scenes, and each grows brighter. For a folder, frames.Files and frames.Read give the points.
	var points []float64
	greys := []uint8{0, 10, 20, 200, 210, 220}
	for _, grey := range greys {
		points = append(points, frames.Point(halves(32, 24, color.Gray{Y: grey}))...)
	}
	clip := mat.NewDense(len(greys), len(points)/len(greys), points)

	problem, candidates, err := maxsum.KeyFrames(clip, maxsum.KeyFrameOptions{Contiguous: true})
	if err != nil {
		log.Fatal(err)
	}
	problem.MaxStates = 2
	result, err := maxsum.Solve(context.Background(), problem, maxsum.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, state := range result.States {
		fmt.Println("frame", candidates[state])
	}
	// Output:
	// frame 1
	// frame 4
}

// Package frames reads the frames of a video from JPEG and PNG files, as points for
// [github.com/trellis/trellis/maxsum.KeyFrames].
//
// It reads no video file. This line turns one into a folder of frames, two for each second:
//
//	mkdir frames && ffmpeg -i film.mp4 -vf fps=2,scale=640:-2 -start_number 0 frames/%05d.jpg
//
// frames.go reads and describes the pictures, and files.go lists a folder.
package frames

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // These two register their formats.
	_ "image/png"
	"io"
	"os"

	"golang.org/x/image/draw"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/parallel"
)

// maxPixels limits a picture, whose header could otherwise ask for any amount of memory.
const maxPixels = 1 << 26

// A picture is described by its colours on a grid of this size.
const (
	gridWidth  = 8
	gridHeight = 6
	channels   = 3
)

// Open reads the picture in a JPEG or PNG file. It may have up to 2²⁶ pixels. An error names the file.
func Open(path string) (image.Image, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	picture, err := decode(f)
	if err != nil {
		return nil, fmt.Errorf("%s: it cannot be read as JPEG or PNG: %w", path, err)
	}
	return picture, nil
}

func decode(r io.ReadSeeker) (image.Image, error) {
	size, _, err := image.DecodeConfig(r)
	if err != nil {
		return nil, err
	}
	if pixels := int64(size.Width) * int64(size.Height); pixels < 1 || pixels > maxPixels {
		return nil, fmt.Errorf("it is %d×%d, and must have from 1 to %d pixels", size.Width, size.Height, maxPixels)
	}
	if _, err := r.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	picture, _, err := image.Decode(r)
	return picture, err
}

// Read returns a row for each file, which is the [Point] of its picture. It reads on all the cores.
func Read(ctx context.Context, paths []string) (*mat.Dense, error) {
	if len(paths) == 0 {
		return nil, errors.New("there are no frames to read")
	}
	const allCores = 0
	points := mat.NewDense(len(paths), gridWidth*gridHeight*channels, nil)
	err := parallel.For(ctx, allCores, len(paths), func(_, t int) error {
		picture, err := Open(paths[t])
		if err != nil {
			return err
		}
		points.SetRow(t, Point(picture))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return points, nil
}

// Point describes a picture of any size by its colours on a coarse grid, each from 0 to 1. So two pictures are near if
// they have like colours in like places, and a small movement changes little. What is transparent counts as white.
func Point(picture image.Image) []float64 {
	// Each cell is the mean of a square of samples, so the time does not grow with the picture.
	const side = 16
	samples := image.NewRGBA(image.Rect(0, 0, side*gridWidth, side*gridHeight))
	draw.Draw(samples, samples.Rect, image.NewUniform(color.White), image.Point{}, draw.Src)
	draw.ApproxBiLinear.Scale(samples, samples.Rect, picture, picture.Bounds(), draw.Over, nil)

	const share = 1.0 / (255 * side * side)
	point := make([]float64, gridWidth*gridHeight*channels)
	for y := range samples.Rect.Dy() {
		for x := range samples.Rect.Dx() {
			cell := point[(y/side*gridWidth+x/side)*channels:]
			sample := samples.RGBAAt(x, y)
			cell[0] += float64(sample.R)
			cell[1] += float64(sample.G)
			cell[2] += float64(sample.B)
		}
	}
	for k := range point {
		point[k] *= share
	}
	return point
}

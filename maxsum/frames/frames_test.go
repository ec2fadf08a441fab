package frames_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum/frames"
)

// halves returns a picture that is red on the left, and has another colour on the right.
func halves(width, height int, right color.Color) image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.NewUniform(right), image.Point{}, draw.Src)
	red := image.NewUniform(color.RGBA{R: 255, A: 255})
	draw.Draw(picture, image.Rect(0, 0, width/2, height), red, image.Point{}, draw.Src)
	return picture
}

func write(t *testing.T, name string, data []byte) {
	testkit.Must(t, os.WriteFile(name, data, 0o644))
}

func TestFilesAreInNaturalOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	want := []string{
		"a.png", "a2.PNG", "A9.jpg", "a010.jpeg", "a10-2.png", "a10-11.png", "a99999999999999999999.png", "b1.png",
	}
	for _, name := range append([]string{"._a1.jpg", "notes.txt"}, want...) {
		write(t, name, nil)
	}
	testkit.Must(t, os.Mkdir("folder.png", 0o755))

	got, err := frames.Files(".")
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPointIsTheColoursWhateverTheSizeAndFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	var large, small bytes.Buffer
	testkit.Must(t, jpeg.Encode(&large, halves(640, 360, color.White), nil))
	testkit.Must(t, png.Encode(&small, halves(128, 200, color.Transparent)))
	write(t, "large.jpg", large.Bytes())
	write(t, "small.png", small.Bytes())

	points, err := frames.Read(t.Context(), []string{"large.jpg", "small.png"})
	testkit.Must(t, err)
	row := slices.Concat(slices.Repeat([]float64{1, 0, 0}, 4), slices.Repeat([]float64{1, 1, 1}, 4))
	for k := range 2 {
		if got := points.RawRowView(k); !floats.EqualApprox(got, slices.Repeat(row, 6), 0.03) {
			t.Errorf("picture %d: got %.2f", k, got)
		}
	}
}

func TestABadFileIsNamed(t *testing.T) {
	var good bytes.Buffer
	testkit.Must(t, jpeg.Encode(&good, halves(64, 64, color.White), nil))
	huge := bytes.Replace(good.Bytes(), []byte{8, 0, 64, 0, 64}, []byte{8, 200, 0, 200, 0}, 1)

	for want, data := range map[string][]byte{
		"unknown format":    []byte("text"),
		"it cannot be read": good.Bytes()[:good.Len()-20],
		"it is 51200×51200": huge,
	} {
		path := filepath.Join(t.TempDir(), "bad.jpg")
		write(t, path, data)
		_, err := frames.Read(t.Context(), []string{path})
		testkit.Refused(t, err, want)
		testkit.Refused(t, err, path)
	}
}

package main

import (
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	imagedraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/trellis/trellis/maxsum/frames"
)

const (
	// maxSheetFrames is the most key frames that a sheet shows.
	maxSheetFrames = 200
	// A thumbnail fits a square of so many pixels.
	thumbnailPixels = 360
	// pixel is the size of one in a PNG or JPEG picture.
	pixel = vg.Inch / 96
)

// prepareSheet checks, before the work starts, that the file of --sheet can be drawn and written.
func (cmd *selectCommand) prepareSheet(c *console, pictures []string) error {
	sheet := cmd.KeyFrames.Sheet
	if sheet == "" {
		return nil
	}
	if pictures == nil {
		return usageErrorf("--sheet needs a folder of JPEG or PNG frames as the input")
	}
	format := pictureFormat(sheet)
	if !slices.Contains([]string{"png", "jpg", "jpeg", "svg"}, format) {
		return usageErrorf("--sheet needs a name that ends in .png, .jpg or .svg")
	}
	if format != "svg" && isSameFolder(filepath.Dir(sheet), cmd.Input) {
		return usageErrorf("%s would be among the frames, and be read as one next time; put it elsewhere", sheet)
	}
	return c.prepareOutput(sheet, append([]string{cmd.Transition, cmd.Initial}, pictures...)...)
}

func isSameFolder(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// A sheet is the key frames in a grid, in order of time, each above two lines of text.
type sheet struct {
	cells   []sheetCell
	columns int
	// width and height are those of the largest thumbnails.
	width, height vg.Length
}

type sheetCell struct {
	thumbnail  image.Image
	name, note string
}

// drawSheet draws the picture of select --sheet.
func drawSheet(c *console, path string, pictures []string, report selectReport) error {
	keyFrames := report.States
	if len(keyFrames) > maxSheetFrames {
		c.warnf("the sheet shows the first %d of the %d key frames", maxSheetFrames, len(keyFrames))
		keyFrames = keyFrames[:maxSheetFrames]
	}
	stretchesOf := map[int][]string{}
	for _, run := range report.runs() {
		stretchesOf[run.state] = append(stretchesOf[run.state], run.steps())
	}

	s := &sheet{columns: int(math.Ceil(math.Sqrt(float64(len(keyFrames)))))}
	for k, frame := range keyFrames {
		if err := c.ctx.Err(); err != nil {
			return err
		}
		picture, err := frames.Open(pictures[frame])
		if err != nil {
			return err
		}
		note := "for frames " + strings.Join(stretchesOf[frame], ", ")
		s.add(sheetCell{thumbnail: thumbnailOf(picture), name: report.Files[k], note: note})
	}

	rows := (len(s.cells) + s.columns - 1) / s.columns
	step := s.step()
	return c.savePicture(path, margin+vg.Length(s.columns)*step.X, margin+vg.Length(rows)*step.Y, s.paint)
}

// thumbnailOf returns a picture at the size of a thumbnail, on white.
func thumbnailOf(picture image.Image) image.Image {
	size := picture.Bounds().Size()
	scale := thumbnailPixels / float64(max(size.X, size.Y))
	scaled := func(length int) int { return max(1, int(math.Round(scale*float64(length)))) }

	thumbnail := image.NewRGBA(image.Rect(0, 0, scaled(size.X), scaled(size.Y)))
	imagedraw.Draw(thumbnail, thumbnail.Rect, image.NewUniform(color.White), image.Point{}, imagedraw.Src)
	imagedraw.BiLinear.Scale(thumbnail, thumbnail.Rect, picture, picture.Bounds(), imagedraw.Over, nil)
	return thumbnail
}

func (c sheetCell) size() vg.Point {
	pixels := c.thumbnail.Bounds().Size()
	return vg.Point{X: vg.Length(pixels.X) * pixel, Y: vg.Length(pixels.Y) * pixel}
}

func (s *sheet) add(cell sheetCell) {
	const leastWidth = thumbnailPixels / 2 * pixel // This leaves room for the text.
	s.cells = append(s.cells, cell)
	s.width = max(s.width, cell.size().X, leastWidth)
	s.height = max(s.height, cell.size().Y)
}

// step returns how far one cell is from the next, across and down.
func (s *sheet) step() vg.Point {
	return vg.Point{X: s.width + margin, Y: s.height + 2*lineHeight + margin}
}

func (s *sheet) paint(canvas draw.Canvas) {
	for k, cell := range s.cells {
		// This is the lower left corner of the thumbnail. The page is measured from its bottom.
		corner := vg.Point{
			X: margin + vg.Length(k%s.columns)*s.step().X,
			Y: canvas.Max.Y - margin - s.height - vg.Length(k/s.columns)*s.step().Y,
		}
		canvas.DrawImage(vg.Rectangle{Min: corner, Max: corner.Add(cell.size())}, cell.thumbnail)

		line := corner.Sub(vg.Point{Y: 2 * lineHeight / 3})
		fillText(canvas, cell.name, line, s.width, textStyle(11, textColour))
		line.Y -= lineHeight
		fillText(canvas, cell.note, line, s.width, textStyle(9, faintTextColour))
	}
}

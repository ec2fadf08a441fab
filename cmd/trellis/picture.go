package main

import (
	"image/color"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/trellis/trellis/internal/atomicfile"
)

var pictureFont = font.Font{Typeface: "Liberation", Variant: "Sans"}

// pictureFormat returns the extension of a file's name, in lower case and without its dot.
func pictureFormat(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// preparePicture is [console.prepareOutput] for the file of --plot.
func (c *console) preparePicture(path string, others ...string) error {
	if path == "" {
		return nil
	}
	if format := pictureFormat(path); format != "svg" && format != "png" {
		return usageErrorf("--plot needs a name that ends in .svg or .png")
	}
	return c.prepareOutput(path, others...)
}

// savePicture has paint draw on a white page, and writes the page in the format that the file's name asks for.
func (c *console) savePicture(path string, width, height vg.Length, paint func(draw.Canvas)) error {
	picture, err := draw.NewFormattedCanvas(width, height, pictureFormat(path))
	if err != nil {
		return err
	}
	canvas := draw.New(picture)
	fillRectangle(canvas, canvas.Rectangle, color.White)
	paint(canvas)

	if err := c.fate.protectWrite(path); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := picture.WriteTo(w)
		return err
	})
}

func fillRectangle(canvas draw.Canvas, r vg.Rectangle, colour color.Color) {
	corners := []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
	canvas.FillPolygon(colour, corners)
}

// fillText writes users' text to the right of a point. What is wider than the given width is cut short, and ends in an
// ellipsis.
func fillText(canvas draw.Canvas, s string, at vg.Point, width vg.Length, style text.Style) {
	const mostThatCouldFit = 100 // A very long text is cut to this at once, to save measuring it again and again.
	s = escape(s)
	kept := []rune(s)
	for style.Width(s) > width {
		kept = kept[:min(mostThatCouldFit, len(kept)-1)]
		s = string(kept) + "…"
	}
	canvas.FillText(style, at, s)
}

func textStyle(size vg.Length, colour color.Color) text.Style {
	return text.Style{
		Color:   colour,
		Font:    font.From(pictureFont, size),
		YAlign:  draw.YCenter,
		Handler: plot.DefaultTextHandler,
	}
}

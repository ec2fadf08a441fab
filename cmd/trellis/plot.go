package main

import (
	"image/color"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/atomicfile"
)

var sans = font.Font{Typeface: "Liberation", Variant: "Sans"}

func pictureFormat(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func (c *console) checkPlot(path string, others ...string) error {
	if format := pictureFormat(path); path != "" && format != "svg" && format != "png" {
		return usagef("--plot needs a name that ends in .svg or .png")
	}
	return c.checkOutput(path, others...)
}

// savePicture writes what paint draws, in the format of the file's name.
func (c *console) savePicture(path string, width, height vg.Length, paint func(draw.Canvas)) error {
	canvas, err := draw.NewFormattedCanvas(width, height, pictureFormat(path))
	if err != nil {
		return err
	}
	paint(draw.New(canvas))
	if err := c.fate.keepFile(path); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := canvas.WriteTo(w)
		return err
	})
}

// plotCurve draws a panel for the loss of each objective, and one for the
// accuracy on the development data.
func plotCurve(c *console, path string, curve []crf.Progress, development bool) error {
	plot.DefaultFont = sans
	series := make([]plotter.XYs, 3)
	for _, p := range curve {
		series[p.Objective] = append(series[p.Objective], plotter.XY{X: float64(p.Iteration), Y: p.Loss})
		if development {
			series[2] = append(series[2], plotter.XY{X: float64(p.Iteration), Y: p.Accuracy})
		}
	}
	var panels [][]*plot.Plot
	for k, title := range []string{"loss", "loss for accuracy", "development accuracy"} {
		if k > 0 && len(series[k]) == 0 {
			continue
		}
		line, err := plotter.NewLine(series[k])
		if err != nil {
			return err
		}
		line.Color, line.Width = plotutil.DarkColors[2], 1.5
		p := plot.New()
		p.X.Label.Text, p.Y.Label.Text = "iteration", title
		p.Add(plotter.NewGrid(), line)
		if p.Y.Max > 20*p.Y.Min && !slices.ContainsFunc(series[k], func(point plotter.XY) bool { return point.Y <= 0 }) {
			p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
		}
		panels = append(panels, []*plot.Plot{p})
	}
	return c.savePicture(path, 480, 240*vg.Length(len(panels)), func(canvas draw.Canvas) {
		canvas.FillPolygon(color.White, corners(canvas.Rectangle))
		tiles := plot.Align(panels, draw.Tiles{Rows: len(panels), Cols: 1, PadTop: 10, PadRight: 14, PadLeft: 6, PadBottom: 6, PadY: 10}, canvas)
		for k, panel := range panels {
			panel[0].Draw(tiles[k][0])
		}
	})
}

func corners(r vg.Rectangle) []vg.Point {
	return []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}

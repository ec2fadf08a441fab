package report

import (
	"bytes"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/trellis/trellis/bench/internal/results"
)

// A headline is a race that has a bar in the chart.
type headline struct {
	label string
	part  string
	race  string
}

// headlines lists the bars from top to bottom.
var headlines = []headline{
	{label: "Viterbi, 22 labels, against hmmlearn", part: "chains", race: "viterbi/L=22/hmmlearn"},
	{label: "Viterbi, 22 labels, against gcc -O3", part: "chains", race: "viterbi/L=22/c"},
	{label: "Marginals, 22 labels, against hmmlearn", part: "chains", race: "marginals/L=22/hmmlearn"},
	{label: "Viterbi, 45 labels, against hmmlearn", part: "chains", race: "viterbi/L=45/hmmlearn"},
	{label: "Viterbi, 45 labels, against gcc -O3", part: "chains", race: "viterbi/L=45/c"},
	{label: "Marginals, 45 labels, against hmmlearn", part: "chains", race: "marginals/L=45/hmmlearn"},
	{label: "CRF tagging from tokens, against CRFsuite", part: "tagging", race: "conll2000/tokens"},
	{label: "CRF training, against CRFsuite", part: "training", race: "conll2000/l2"},
}

// These are the chart's dimensions, in points.
const (
	chartWidth = 520
	axisHeight = 50
	rowHeight  = 22
	barHeight  = 14
)

var (
	barColour = color.RGBA{R: 0x00, G: 0x72, B: 0xb2, A: 0xff}
	// ratioOffset moves a ratio from the end of its bar to just beyond it.
	ratioOffset = vg.Point{X: 4, Y: -3}
)

// drawChart returns a bar chart of the headline ratios, in SVG.
func drawChart(file *results.File) ([]byte, error) {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	plotter.DefaultFont = plot.DefaultFont

	// The plot counts its rows from the bottom.
	var names []string
	var ratios plotter.Values
	for _, bar := range slices.Backward(headlines) {
		race, err := file.Race(bar.part, bar.race)
		if err != nil {
			return nil, err
		}
		names = append(names, "  "+bar.label) // The spaces make a left margin.
		ratios = append(ratios, race.Ratio)
	}

	chart := plot.New()
	if err := addBars(chart, ratios); err != nil {
		return nil, err
	}
	chart.NominalY(names...)
	chart.X.Label.Text = "times as fast, on one core with " + kernelsName(file.Machine.Kernels)
	chart.X.Max *= 1.12 // This leaves room for the longest bar's ratio.
	chart.Y.Max += 0.4  // This leaves room for the upper half of the top bar.

	height := vg.Length(axisHeight + rowHeight*len(headlines))
	drawing, err := chart.WriterTo(chartWidth, height, "svg")
	if err != nil {
		return nil, err
	}
	var svg bytes.Buffer
	_, err = drawing.WriteTo(&svg)
	return svg.Bytes(), err
}

// addBars adds a horizontal bar for each ratio, with the ratio written at its end.
func addBars(chart *plot.Plot, ratios plotter.Values) error {
	bars, err := plotter.NewBarChart(ratios, barHeight)
	if err != nil {
		return err
	}
	bars.Horizontal = true
	bars.Color = barColour
	bars.LineStyle.Width = 0

	var ends plotter.XYLabels
	for row, x := range ratios {
		ends.XYs = append(ends.XYs, plotter.XY{X: x, Y: float64(row)})
		ends.Labels = append(ends.Labels, ratio(x))
	}
	labels, err := plotter.NewLabels(ends)
	if err != nil {
		return err
	}
	labels.Offset = ratioOffset

	chart.Add(bars, labels)
	return nil
}

package main

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/trellis/trellis/crf"
)

// A curve is one quantity at each iteration of training.
type curve struct {
	title  string
	points plotter.XYs
}

func (c *curve) add(iteration int, value float64) {
	c.points = append(c.points, plotter.XY{X: float64(iteration), Y: value})
}

// plotTraining draws the picture of train --plot, which has a panel for each curve, one above another.
func plotTraining(c *console, path string, log *iterationLog) error {
	const panelWidth, panelHeight = 480, 240 // These are in points.
	plot.DefaultFont = pictureFont

	var grid [][]*plot.Plot
	for _, curve := range trainingCurves(log) {
		panel, err := newPanel(curve)
		if err != nil {
			return err
		}
		grid = append(grid, []*plot.Plot{panel})
	}

	tiles := draw.Tiles{Rows: len(grid), Cols: 1, PadTop: 10, PadRight: 14, PadLeft: 6, PadBottom: 6, PadY: 10}
	return c.savePicture(path, panelWidth, panelHeight*vg.Length(len(grid)), func(canvas draw.Canvas) {
		places := plot.Align(grid, tiles, canvas)
		for k := range grid {
			grid[k][0].Draw(places[k][0])
		}
	})
}

// trainingCurves returns the loss of the likelihood. After it come the loss of the accuracy objective and the score
// on the development data, if the training had those.
func trainingCurves(log *iterationLog) []curve {
	likelihoodLoss := curve{title: "loss"}
	accuracyLoss := curve{title: "loss for accuracy"}
	development := curve{title: log.scoreTitle()}
	for _, p := range log.iterations {
		if p.Objective == crf.Accuracy {
			accuracyLoss.add(p.Iteration, p.Loss)
		} else {
			likelihoodLoss.add(p.Iteration, p.Loss)
		}
		if log.hasDevelopment {
			development.add(p.Iteration, log.score(p))
		}
	}

	curves := []curve{likelihoodLoss}
	for _, optional := range []curve{accuracyLoss, development} {
		if len(optional.points) > 0 {
			curves = append(curves, optional)
		}
	}
	return curves
}

// newPanel plots a curve. The scale is logarithmic if the values are all positive and have a wide range.
func newPanel(c curve) (*plot.Plot, error) {
	const wideRange = 20 // This is the ratio of the largest value to the smallest.
	line, err := plotter.NewLine(c.points)
	if err != nil {
		return nil, err
	}
	line.Color = plotutil.DarkColors[2]
	line.Width = 1.5

	panel := plot.New()
	panel.X.Label.Text = "iteration"
	panel.Y.Label.Text = c.title
	panel.Add(plotter.NewGrid(), line)

	reachesZero := slices.ContainsFunc(c.points, func(point plotter.XY) bool { return point.Y <= 0 })
	if !reachesZero && panel.Y.Max > wideRange*panel.Y.Min {
		panel.Y.Scale = plot.LogScale{}
		panel.Y.Tick.Marker = plot.LogTicks{Prec: -1}
	}
	return panel, nil
}

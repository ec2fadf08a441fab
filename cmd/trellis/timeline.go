package main

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/trellis/trellis/maxsum/summary"
)

// These lengths are in points. From left to right, a timeline has its name, its bars' titles, its bars and its note.
const (
	pageWidth vg.Length = 720
	margin    vg.Length = 12

	nameWidth     vg.Length = 98
	barTitleWidth vg.Length = 42
	noteWidth     vg.Length = 44
	barLeft                 = margin + nameWidth + barTitleWidth
	barRight                = pageWidth - margin - noteWidth

	barHeight  vg.Length = 10
	lineHeight vg.Length = 15
)

const (
	legendColumns    = 4
	maxLegendEntries = 60
)

var (
	textColour       = color.Gray{Y: 40}
	faintTextColour  = color.Gray{Y: 120}
	backgroundColour = color.Gray{Y: 238}
)

// labelColours are the colours of the first labels, as 0xRRGGBB. The first seven are Okabe and Ito's, which
// colour-blind readers can tell apart.
var labelColours = []uint32{
	0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0x56b4e9, 0xcc79a7, 0xf0e442,
	0x5d3a9b, 0x8c564b, 0x333333, 0xa6d854, 0x999999,
}

// A timeline is a bar that shows the steps of a summary. If the truth is known, a bar for that is above it.
type timeline struct {
	name     string
	note     string
	length   int // The length of a whole bar, in the unit of the steps' Start and End.
	hasTruth bool
	truth    []summary.Step
	summary  []summary.Step
}

// height includes the gap below the timeline.
func (t timeline) height() vg.Length {
	if t.hasTruth {
		return 2*barHeight + 9
	}
	return barHeight + 8
}

// A timelinePage draws a heading, some timelines and a legend, from the top down. The last timeline is set apart.
type timelinePage struct {
	timelines []timeline
	labels    []string // They are sorted, and a label's place among them decides its colour.

	canvas draw.Canvas
	y      vg.Length // The top of the line that is being drawn, measured from the bottom of the page.
}

func (p *timelinePage) height() vg.Length {
	height := 2*margin + 2*lineHeight // The heading takes one line, and two gaps take half a line each.
	for _, t := range p.timelines {
		height += t.height()
	}
	entries := min(maxLegendEntries, len(p.labels))
	legendLines := (entries + legendColumns - 1) / legendColumns
	return height + lineHeight*vg.Length(legendLines)
}

func (p *timelinePage) paint(canvas draw.Canvas) {
	const heading = "Each recording from its first row to its last; the consensus by steps"
	p.canvas = canvas
	p.y = p.height() - margin
	p.drawText(heading, margin, pageWidth, textStyle(9, faintTextColour))
	p.y -= lineHeight

	for k, t := range p.timelines {
		if k == len(p.timelines)-1 {
			p.y -= lineHeight / 2
		}
		p.drawTimeline(t)
	}
	p.y -= lineHeight / 2
	p.drawLegend()
}

func (p *timelinePage) drawTimeline(t timeline) {
	bottom := p.y - t.height()
	p.drawText(t.name, margin, nameWidth-4, textStyle(10, textColour))
	if t.hasTruth {
		p.drawBar("truth", t.truth, t.length)
		p.y -= barHeight + 1
	}
	p.drawBar("summary", t.summary, t.length)
	p.drawText(t.note, barRight+8, noteWidth, textStyle(9, textColour))
	p.y = bottom
}

func (p *timelinePage) drawBar(title string, steps []summary.Step, length int) {
	const (
		gap       = 0.4 // It parts a step from the next.
		narrowest = 0.3 // It keeps a short step visible.
	)
	xOf := func(position int) vg.Length {
		return barLeft + (barRight-barLeft)*vg.Length(position)/vg.Length(length)
	}

	p.drawText(title, barLeft-barTitleWidth, barTitleWidth, textStyle(8, faintTextColour))
	p.drawBox(barLeft, barRight, backgroundColour)
	for _, step := range steps {
		left := xOf(step.Start)
		right := max(xOf(step.End)-gap, left+narrowest)
		p.drawBox(left, right, p.colourOf(step.Label))
	}
}

// drawLegend shows the colour of each label. If there are too many, the last entry counts those that are left out.
func (p *timelinePage) drawLegend() {
	const columnWidth = (pageWidth - 2*margin) / legendColumns
	for k, label := range p.labels {
		column := k % legendColumns
		x := margin + columnWidth*vg.Length(column)
		if k == maxLegendEntries-1 && len(p.labels) > maxLegendEntries {
			p.drawText(fmt.Sprintf("and %d more", len(p.labels)-k), x, columnWidth, textStyle(9, faintTextColour))
			return
		}

		p.drawBox(x, x+barHeight, p.colourOf(label))
		p.drawText(label, x+barHeight+4, columnWidth-barHeight-8, textStyle(9, textColour))
		if column == legendColumns-1 {
			p.y -= lineHeight
		}
	}
}

func (p *timelinePage) colourOf(label string) color.Color {
	k, _ := slices.BinarySearch(p.labels, label)
	if k < len(labelColours) {
		rgb := labelColours[k]
		return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}
	}
	// Multiples of the golden ratio spread the hues evenly, however many there are.
	return palette.HSVA{
		H: math.Mod(float64(k)*math.Phi, 1),
		S: 0.3 + 0.25*float64(k%3),
		V: 0.95 - 0.2*float64(k%2),
		A: 1,
	}
}

// drawBox fills a stretch of the current line.
func (p *timelinePage) drawBox(left, right vg.Length, colour color.Color) {
	box := vg.Rectangle{Min: vg.Point{X: left, Y: p.y - barHeight}, Max: vg.Point{X: right, Y: p.y}}
	fillRectangle(p.canvas, box, colour)
}

// drawText writes on the current line, within the given width.
func (p *timelinePage) drawText(s string, left, width vg.Length, style text.Style) {
	fillText(p.canvas, s, vg.Point{X: left, Y: p.y - barHeight/2}, width, style)
}

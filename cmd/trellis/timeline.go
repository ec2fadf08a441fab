package main

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/trellis/trellis/maxsum/summary"
)

// Sizes are in points.
const (
	pageWidth, margin     vg.Length = 720, 12
	namesWidth, noteWidth vg.Length = 140, 44
	barHeight, lineHeight vg.Length = 10, 15
	legendColumns                   = 4
	maxTimelines                    = 200
	maxLegend                       = 60
)

var (
	ink, faint = color.Gray{Y: 40}, color.Gray{Y: 120}
	paper      = color.Gray{Y: 238}
	// The first seven are Okabe and Ito's, which colour-blind readers can tell apart.
	swatches = []uint32{0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0x56b4e9, 0xcc79a7, 0xf0e442, 0x5d3a9b, 0x8c564b, 0x333333, 0xa6d854, 0x999999}
)

// A lane is a name and its bars: the truth, if there is one, above the summary.
type lane struct {
	name, note     string
	truth, summary []summary.Step
	hasTruth       bool
	length         int
}

func (l lane) height() vg.Length {
	if l.hasTruth {
		return 2*barHeight + 9
	}
	return barHeight + 8
}

// evenly gives each label one unit of a bar.
func evenly(labels []string) (steps []summary.Step) {
	for k, label := range labels {
		steps = append(steps, summary.Step{Label: label, Start: k, End: k + 1})
	}
	return steps
}

// runs is like summary.Steps, but leaves background within a step as a gap.
func runs(labels []string) (steps []summary.Step) {
	for t, label := range labels {
		if label != "" && t > 0 && labels[t-1] == label {
			steps[len(steps)-1].End++
		} else if label != "" {
			steps = append(steps, summary.Step{Label: label, Start: t, End: t + 1})
		}
	}
	return steps
}

func lanesOf(o *outcome) (lanes []lane) {
	for k, r := range o.recordings[:min(maxTimelines, len(o.recordings))] {
		var chosen []string
		for _, i := range o.summaries[k].Selection.Assignment {
			chosen = append(chosen, o.states[i])
		}
		l := lane{name: r.Name, truth: runs(r.Labels), summary: runs(chosen), hasTruth: r.Labels != nil, length: r.Frames.RawMatrix().Rows}
		if s := o.scoreOf(k); s != nil {
			l.note = fmt.Sprintf("F %.2f", s.F)
		}
		lanes = append(lanes, l)
	}
	last := lane{name: "consensus", truth: evenly(o.truth), summary: evenly(o.alignment.Consensus), length: max(1, len(o.truth), len(o.alignment.Consensus))}
	if o.score != nil {
		last.hasTruth, last.note = true, fmt.Sprintf("F %.2f", o.score.F)
	}
	return append(lanes, last)
}

// A painter draws down the page.
type painter struct {
	draw.Canvas
	y      vg.Length
	labels []string
}

func plotTimelines(c *console, path string, o *outcome) error {
	if len(o.recordings) > maxTimelines {
		c.warnf("the picture shows the first %d of the %d recordings", maxTimelines, len(o.recordings))
	}
	lanes, p := lanesOf(o), new(painter)
	height := 2*margin + 2*lineHeight
	for _, l := range lanes {
		height += l.height()
		p.labels = slices.Concat(p.labels, summary.Labels(l.truth), summary.Labels(l.summary))
	}
	slices.Sort(p.labels)
	p.labels = slices.Compact(p.labels)
	height += lineHeight * vg.Length((min(maxLegend, len(p.labels))+legendColumns-1)/legendColumns)
	return c.savePicture(path, pageWidth, height, func(canvas draw.Canvas) {
		p.Canvas, p.y = canvas, height-margin
		p.FillPolygon(color.White, corners(canvas.Rectangle))
		p.write(margin, "Each recording from its first row to its last; the consensus by steps", faint, 9, pageWidth)
		p.y -= lineHeight
		for k, l := range lanes {
			if k == len(lanes)-1 {
				p.y -= lineHeight / 2
			}
			p.lane(l)
		}
		p.y -= lineHeight / 2
		p.legend()
	})
}

func (p *painter) colour(label string) color.Color {
	k, _ := slices.BinarySearch(p.labels, label)
	if k < len(swatches) {
		return color.RGBA{R: uint8(swatches[k] >> 16), G: uint8(swatches[k] >> 8), B: uint8(swatches[k]), A: 255}
	}
	return palette.HSVA{H: math.Mod(float64(k)*math.Phi, 1), S: 0.3 + 0.25*float64(k%3), V: 0.95 - 0.2*float64(k%2), A: 1}
}

// write puts text on the current line, cut to the given width.
func (p *painter) write(x vg.Length, s string, c color.Color, size, width vg.Length) {
	style := text.Style{Color: c, Font: font.From(sans, size), YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}
	s = plain(s)
	for runes := []rune(s); style.Width(s) > width; s = string(runes) + "…" {
		runes = runes[:min(100, len(runes)-1)]
	}
	p.FillText(style, vg.Point{X: x, Y: p.y - barHeight/2}, s)
}

func (p *painter) box(from, to vg.Length, c color.Color) {
	p.FillPolygon(c, corners(vg.Rectangle{Min: vg.Point{X: from, Y: p.y - barHeight}, Max: vg.Point{X: to, Y: p.y}}))
}

func (p *painter) lane(l lane) {
	const left, right, kindWidth = margin + namesWidth, pageWidth - margin - noteWidth, 42
	bottom := p.y - l.height()
	at := func(row int) vg.Length { return left + (right-left)*vg.Length(row)/vg.Length(l.length) }
	bar := func(kind string, steps []summary.Step) {
		p.write(left-kindWidth, kind, faint, 8, kindWidth)
		p.box(left, right, paper)
		for _, step := range steps {
			p.box(at(step.Start), max(at(step.End)-0.4, at(step.Start)+0.3), p.colour(step.Label))
		}
	}
	if p.write(margin, l.name, ink, 10, namesWidth-kindWidth-4); l.hasTruth {
		bar("truth", l.truth)
		p.y -= barHeight + 1
	}
	bar("summary", l.summary)
	p.write(right+8, l.note, ink, 9, noteWidth)
	p.y = bottom
}

func (p *painter) legend() {
	const width = (pageWidth - 2*margin) / legendColumns
	for k, label := range p.labels[:min(maxLegend, len(p.labels))] {
		x := margin + width*vg.Length(k%legendColumns)
		if k == maxLegend-1 && len(p.labels) > maxLegend {
			p.write(x, fmt.Sprintf("and %d more", len(p.labels)-k), faint, 9, width)
			return
		}
		p.box(x, x+barHeight, p.colour(label))
		if p.write(x+barHeight+4, label, ink, 9, width-barHeight-8); k%legendColumns == legendColumns-1 {
			p.y -= lineHeight
		}
	}
}

package crf

import (
	"context"
	"math"
)

// An occurrence is an item that has, or may have, a label or a pair of labels.
type occurrence struct{ cell, item int32 }

// chooseFeatures returns the layout of the weights to train: as in CRFsuite,
// those of the attributes, labels and pairs of labels that occur together.
func chooseFeatures(ctx context.Context, d *Dataset, labels int, opts Options, kept [3][]entry) (*layout, error) {
	var states, moves []occurrence
	var before, now []int
	anyPair := opts.AllTransitions
	for k := range d.Len() {
		lo, hi := d.span(k)
		for t := lo; t < hi; t++ {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			before, now = now, d.appendTruth(before[:0], t)
			anyPair = anyPair || len(now) == 0
			for _, to := range now {
				states = append(states, occurrence{int32(to), int32(t)})
				for n := 0; t > lo && n < len(before); n++ {
					moves = append(moves, occurrence{int32(before[n]*labels + to), int32(t)})
				}
			}
		}
	}
	// The pairs' one attribute is on every item, unless a template has no B.
	var always lists
	for range d.items {
		if d.template == nil || d.template.pairs {
			always.Add(0, 1)
		}
		always.End()
	}
	l := &layout{labels: labels, dims: d.dims}
	for n, source := range []struct {
		lists       *lists
		occurrences []occurrence
		cells       int
		all         bool
	}{
		{&d.state, states, labels, opts.AllStates},
		{&always, moves, labels * labels, anyPair},
		{&d.edge, moves, labels * labels, opts.AllTransitions},
	} {
		counts := make([]int32, max(1, d.attributes.Len()))
		var entries []entry
		if source.all {
			var err error
			if entries, err = everyCell(source.lists, counts, source.cells, opts.MinFrequency); err != nil {
				return nil, err
			}
		} else {
			entries = seenCells(ctx, source.lists, counts, source.occurrences, opts.MinFrequency)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		*l.blocks()[n], _ = newBlock(append(entries, kept[n]...))
	}
	if float64(l.dims)*float64(labels) > maxFeatures || l.place() > maxFeatures {
		return nil, errTooManyFeatures
	}
	return l, nil
}

// maxFeatures keeps a model within the size of a model file.
const maxFeatures = math.MaxInt32 / 16

var errTooManyFeatures = invalid("features: there would be more than the limit of %d; raise the minimum frequency", maxFeatures)

// seenCells returns each attribute's cells that occur with it often enough.
// Occurrences are counted, whatever their values.
func seenCells(ctx context.Context, l *lists, counts []int32, occurrences []occurrence, minimum int) (entries []entry) {
	if l.Entries() == 0 {
		return nil
	}
	occurrences = sortedBy(occurrences, func(o occurrence) int32 { return o.cell })
	var seen []int
	for n, o := range occurrences {
		if ctx.Err() != nil {
			return nil
		}
		for k, end := l.Row(int(o.item)); k < end; k++ {
			attribute, _ := l.At(k)
			if counts[attribute]++; counts[attribute] == 1 {
				seen = append(seen, attribute)
			}
		}
		if n+1 < len(occurrences) && occurrences[n+1].cell == o.cell {
			continue
		}
		for _, attribute := range seen {
			if int(counts[attribute]) >= minimum {
				entries = append(entries, entry{attribute: int32(attribute), cell: o.cell})
			}
			counts[attribute] = 0
		}
		seen = seen[:0]
	}
	return entries
}

// everyCell returns all cells of each attribute that occurs often enough.
func everyCell(l *lists, counts []int32, cells, minimum int) ([]entry, error) {
	countAttributes(l, counts)
	var frequent []int32
	for attribute, count := range counts {
		if int(count) >= max(1, minimum) {
			frequent = append(frequent, int32(attribute))
		}
	}
	if len(frequent) > maxFeatures/cells {
		return nil, errTooManyFeatures
	}
	entries := make([]entry, 0, len(frequent)*cells)
	for _, attribute := range frequent {
		for cell := range int32(cells) {
			entries = append(entries, entry{attribute: attribute, cell: cell})
		}
	}
	return entries, nil
}

func countAttributes(l *lists, counts []int32) {
	for k := range l.Entries() {
		attribute, _ := l.At(k)
		counts[attribute]++
	}
}

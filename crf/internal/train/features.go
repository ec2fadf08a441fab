package train

import (
	"context"
	"slices"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/weights"
)

var errTooManyFeatures = invalid.Errorf(
	"features: there would be more than the limit of %d; raise the minimum frequency", weights.MaxWeights)

// chooseFeatures returns the layout of the weights to train. As in CRFsuite, an attribute gets a weight
// for each label, or pair of labels, that it occurs with. The weights of the model that is continued
// are always included.
func (p *Problem) chooseFeatures(ctx context.Context) (*weights.Layout, error) {
	layout := &weights.Layout{Labels: p.labels.Len(), Dims: p.data.Items.Dims}
	seen, err := findOccurrences(ctx, p.data, layout)
	if err != nil {
		return nil, err
	}

	moves := layout.Labels * layout.Labels
	sources := [weights.SparseKinds]featureSource{
		weights.State: {
			attributes:  &p.data.Items.State,
			occurrences: seen.labels,
			cells:       layout.Labels,
			allCells:    p.opts.AllStates,
		},
		weights.Pair: {
			attributes:  p.pairAttribute(),
			occurrences: seen.moves,
			cells:       moves,
			// Next to an item whose label is unknown, any move may have happened.
			allCells: p.opts.AllTransitions || seen.anyUnknown,
		},
		weights.Edge: {
			attributes:  &p.data.Items.Edge,
			occurrences: seen.moves,
			cells:       moves,
			allCells:    p.opts.AllTransitions,
		},
	}

	attributes := max(1, p.data.Attributes.Len()) // The pairs use the attribute 0, even if the data has none.
	for kind, block := range layout.Blocks() {
		entries, err := sources[kind].choose(ctx, attributes, p.opts.MinFrequency)
		if err != nil {
			return nil, err
		}
		if weights.Kind(kind) == weights.Edge {
			entries = slices.DeleteFunc(entries, p.plain.has)
		}
		*block, _ = weights.NewBlock(append(entries, p.initial[kind]...))
	}
	layout.Place()

	// The first test is in floating point, since Size could overflow on a 32-bit system.
	vectorWeights := float64(layout.Dims) * float64(layout.Labels)
	if vectorWeights > weights.MaxWeights || layout.Size() > weights.MaxWeights {
		return nil, errTooManyFeatures
	}
	return layout, nil
}

// pairAttribute returns lists in which every item has the attribute 0, or none has if there are to be no
// pair weights. The pair weights can then be chosen like the others, as those of that one attribute.
func (p *Problem) pairAttribute() *weights.Lists {
	lists := new(weights.Lists)
	for range p.data.Items.Len() {
		if !p.opts.NoPairs || len(p.plain) > 0 {
			lists.Add(0, 1)
		}
		lists.End()
	}
	return lists
}

// An occurrence says that an item has, or may have, the label or the move that a cell stands for.
type occurrence struct {
	cell, item int32
}

// occurrences lists where each label and each move occurs in the data.
type occurrences struct {
	labels, moves []occurrence
	anyUnknown    bool // Nothing is known of the label of some item.
}

func findOccurrences(ctx context.Context, data *Data, layout *weights.Layout) (occurrences, error) {
	var seen occurrences
	var previous, current []int
	for k := range data.Len() {
		seq := data.Items.Sequence(k)
		previous = previous[:0]
		for t := seq.Lo; t < seq.Hi; t++ {
			if err := ctx.Err(); err != nil {
				return occurrences{}, err
			}

			current = data.AppendTruth(current[:0], t)
			if len(current) == 0 {
				seen.anyUnknown = true
			}
			for _, to := range current {
				seen.labels = append(seen.labels, occurrence{cell: int32(to), item: int32(t)})
				for _, from := range previous {
					move := layout.MoveCell(from, to)
					seen.moves = append(seen.moves, occurrence{cell: int32(move), item: int32(t)})
				}
			}
			previous, current = current, previous
		}
	}
	return seen, nil
}

// A featureSource is what the weights of one block are chosen from.
type featureSource struct {
	attributes  *weights.Lists // The attributes of each item.
	occurrences []occurrence
	cells       int  // The number of possible cells in a row.
	allCells    bool // Whether an attribute gets every cell, or only those that it occurs with.
}

// choose returns an entry for each weight of the block. The attributes are numbered below attributes.
func (s *featureSource) choose(ctx context.Context, attributes, minFrequency int) ([]weights.Entry, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	switch {
	case s.attributes.Entries() == 0:
		return nil, nil
	case s.allCells:
		return s.everyCell(attributes, minFrequency)
	}
	return s.seenCells(ctx, attributes, minFrequency)
}

// seenCells returns an entry for each attribute and cell that occur together at least minFrequency times.
// It counts occurrences, whatever the attribute's values.
func (s *featureSource) seenCells(ctx context.Context, attributes, minFrequency int) ([]weights.Entry, error) {
	byCell := weights.SortedBy(s.occurrences, func(o occurrence) int32 { return o.cell })

	var entries []weights.Entry
	counts := make([]int32, attributes) // How often each attribute has occurred with the current cell.
	var counted []int                   // The attributes whose count is not 0.
	for n, o := range byCell {
		if err := ctx.Err(); err != nil {
			return nil, err
		}

		for k, end := s.attributes.Row(int(o.item)); k < end; k++ {
			attribute, _ := s.attributes.At(k)
			counts[attribute]++
			if counts[attribute] == 1 {
				counted = append(counted, attribute)
			}
		}

		lastOfCell := n+1 == len(byCell) || byCell[n+1].cell != o.cell
		if !lastOfCell {
			continue
		}
		for _, attribute := range counted {
			if int(counts[attribute]) >= minFrequency {
				entries = append(entries, weights.Entry{Attribute: int32(attribute), Cell: o.cell})
			}
			counts[attribute] = 0
		}
		counted = counted[:0]
	}
	return entries, nil
}

// everyCell returns an entry for every cell of each attribute that occurs at least minFrequency times.
func (s *featureSource) everyCell(attributes, minFrequency int) ([]weights.Entry, error) {
	var frequent []int32
	for attribute, count := range weights.CountAttributes(s.attributes, attributes) {
		if int(count) >= max(1, minFrequency) {
			frequent = append(frequent, int32(attribute))
		}
	}
	if len(frequent) > weights.MaxWeights/s.cells {
		return nil, errTooManyFeatures
	}

	entries := make([]weights.Entry, 0, len(frequent)*s.cells)
	for _, attribute := range frequent {
		for cell := range int32(s.cells) {
			entries = append(entries, weights.Entry{Attribute: attribute, Cell: cell})
		}
	}
	return entries, nil
}

package weights

import (
	"context"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/internal/kernels"
)

const (
	// minHotCount is how often an attribute must occur in the training set to get a hot row.
	minHotCount = 64
	// minFullLabels is the number of labels from which adding a whole row beats adding its terms.
	minFullLabels = 5
)

// Stripes is the number of ranges that a [Plan] cuts the weights into. Several workers can add to a
// gradient at once, each in a stripe of its own.
const Stripes = 8

// A Plan is a training set's attributes, sorted by the fastest way to add up their weights. It is made
// once, serves every pass over the set, and is safe for concurrent use. There are three groups:
//
//   - A frequent attribute has a row in a table of [hotRows].
//   - A rare attribute that has a weight for every label is "full". Its weights are already a dense
//     row in the vector of weights, and are added from there.
//   - Each weight of any other rare attribute is a [term]. A sequence's terms are added in one flat
//     loop, which has no branch to mispredict.
type Plan struct {
	items *Items
	table hotRows

	hot  Lists // For each item, its rows of the table.
	full Lists // For each item, the index of the first weight of each of its full attributes.

	// stripeStarts has the first weight of each stripe, and then the end of the last. The stripes have
	// about equal shares of the work on rare attributes.
	stripeStarts [Stripes + 1]int

	// The terms are in the order of their sequences, then of their stripes, and then of their items.
	terms      []term
	termValues []float64 // The attribute's value for each term, or nil if all the values are 1.
	termStarts []int     // The first term of each stripe of each sequence, and then the end of the last.
}

// A term says that one weight adds to one element of its sequence's padded scores.
type term struct {
	score, weight int32
}

// NewPlan returns the plan for the items, whose attributes are numbered below attributes.
func NewPlan(ctx context.Context, layout *Layout, items *Items, attributes int) (*Plan, error) {
	counts := CountAttributes(&items.State, attributes)
	table, rowOf := newHotRows(layout, func(attribute, _ int) bool {
		return counts[attribute] >= minHotCount
	})

	p := &Plan{items: items, table: table}
	p.reserve(counts, rowOf)
	b := &planBuilder{plan: p, rowOf: rowOf, stripeOf: p.cutIntoStripes(counts, rowOf)}
	for k := range items.Sequences() {
		if err := b.addSequence(ctx, items.Sequence(k)); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Shape returns the shape of the scores.
func (p *Plan) Shape() Shape { return p.table.shape }

// HotRows returns the number of rows in the dense table that each [ShardGradient] has.
func (p *Plan) HotRows() int { return p.table.rows() }

// addHotGradient adds to a table of hot rows the gradient that follows from the residual of a sequence.
// The error is ctx's.
func (p *Plan) addHotGradient(ctx context.Context, table, residual []float64, seq Sequence) error {
	return p.table.eachChunk(ctx, seq.Len(), func(lo, hi int) {
		vectors := seq.Items.VectorsOf(seq.Lo+lo, seq.Lo+hi)
		p.table.addGradient(table, p.Shape().Rows(residual, lo, hi), &p.hot, seq.Lo+lo, vectors)
	})
}

// isFull reports whether a rare attribute with these cells belongs to the full group.
func (p *Plan) isFull(cells []int32) bool {
	labels := p.table.layout.Labels
	return len(cells) == labels && labels >= minFullLabels
}

// reserve allocates the large lists at their final sizes, from the number of times that each
// attribute occurs.
func (p *Plan) reserve(counts, rowOf []int32) {
	hotEntries := 0
	terms := 0
	for attribute, row := range rowOf {
		cells, _ := p.table.layout.State.Row(attribute)
		switch {
		case row != noRow:
			hotEntries += int(counts[attribute])
		case !p.isFull(cells):
			terms += int(counts[attribute]) * len(cells)
		}
	}

	p.hot.Grow(p.items.Len(), hotEntries)
	p.terms = make([]term, 0, terms)
	p.termStarts = make([]int, 1, Stripes*p.items.Sequences()+1)
}

// cutIntoStripes sets p.stripeStarts, and returns the stripe of each attribute.
func (p *Plan) cutIntoStripes(counts, rowOf []int32) []uint8 {
	state := &p.table.layout.State
	work := func(attribute int) int64 {
		if rowOf[attribute] != noRow {
			return 0
		}
		cells, _ := state.Row(attribute)
		return int64(counts[attribute]) * int64(len(cells))
	}
	var total, done int64
	for attribute := range rowOf {
		total += work(attribute)
	}

	for stripe := 1; stripe <= Stripes; stripe++ {
		p.stripeStarts[stripe] = len(state.Cells)
	}
	stripeOf := make([]uint8, len(rowOf))
	stripe := 0
	for attribute := range rowOf {
		for done*Stripes > total*int64(stripe+1) {
			stripe++
			_, p.stripeStarts[stripe] = state.Row(attribute)
		}
		stripeOf[attribute] = uint8(stripe)
		done += work(attribute)
	}
	return stripeOf
}

// A planBuilder adds sequences to a plan.
type planBuilder struct {
	plan     *Plan
	rowOf    []int32 // By attribute.
	stripeOf []uint8 // By attribute.

	// pending has, by stripe, the attributes of the current sequence that will become terms.
	pending [Stripes][]rareUse
}

// A rareUse is one occurrence of an attribute that is neither hot nor full.
type rareUse struct {
	rowStart  int32 // Where the item's scores start among those of its sequence.
	attribute int32
	value     float64
}

// addSequence puts each attribute of a sequence in its group.
func (b *planBuilder) addSequence(ctx context.Context, seq Sequence) error {
	p := b.plan
	stride := p.table.shape.Stride()
	if seq.Len() > kernels.MaxEntries/stride {
		return invalid.Errorf("sequence %d: its items times the labels are over the limit of 2³¹", seq.Index)
	}

	for t := seq.Lo; t < seq.Hi; t++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		b.addItem(t, (t-seq.Lo)*stride)
	}

	for stripe, uses := range b.pending {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, use := range uses {
			p.appendTerms(use)
		}
		b.pending[stripe] = uses[:0]
		p.termStarts = append(p.termStarts, len(p.terms))
	}
	return nil
}

// addItem puts each attribute of item t in its group. The item's scores start at rowStart.
func (b *planBuilder) addItem(t, rowStart int) {
	p := b.plan
	for k, end := p.items.State.Row(t); k < end; k++ {
		attribute, value := p.items.State.At(k)
		cells, first := p.table.layout.State.Row(attribute)
		switch {
		case len(cells) == 0:
			// The attribute has no state weights.
		case b.rowOf[attribute] != noRow:
			p.hot.Add(int(b.rowOf[attribute]), value)
		case p.isFull(cells):
			p.full.Add(first, value)
		default:
			pending := &b.pending[b.stripeOf[attribute]]
			*pending = append(*pending, rareUse{rowStart: int32(rowStart), attribute: int32(attribute), value: value})
		}
	}
	p.hot.End()
	p.full.End()
}

// appendTerms appends a term for each weight of an attribute.
func (p *Plan) appendTerms(use rareUse) {
	if use.value != 1 && p.termValues == nil {
		p.termValues = make([]float64, cap(p.terms))
		kernels.Fill(p.termValues, 1)
	}
	cells, first := p.table.layout.State.Row(int(use.attribute))
	for n, cell := range cells {
		if p.termValues != nil {
			p.termValues[len(p.terms)] = use.value
		}
		p.terms = append(p.terms, term{score: use.rowStart + cell, weight: int32(first + n)})
	}
}

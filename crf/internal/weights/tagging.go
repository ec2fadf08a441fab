package weights

import (
	"context"

	"github.com/trellis/trellis/internal/kernels"
)

// A TagTable is a copy of a model's state and vector weights, laid out for tagging. It never changes,
// and is safe for concurrent use.
//
// Tagging is limited by waits for memory and by mispredicted branches. So each attribute has one small
// record, which for most attributes holds all their weights. An attribute with many weights has a row
// in a table of [hotRows].
type TagTable struct {
	hot     hotRows
	table   []float64
	values  []float64
	records []tagRecord // By attribute.
}

// inlineWeights is the number of weights that fit in a tagRecord.
const inlineWeights = 2

// A tagRecord holds the weights of an attribute, or says where they are.
type tagRecord struct {
	weights [inlineWeights]float64 // An unused place holds 0.
	labels  [inlineWeights]uint16
	// row is the attribute's hot row, or inRecord, or inBlock.
	row int32
}

const (
	// inRecord says that the record itself holds the weights.
	inRecord = noRow
	// inBlock says that the weights are too many for the record and too few for a hot row, so they are
	// read from the sparse block.
	inBlock = -2
)

// NewTagTable returns the table for the weights w, which must not change afterwards.
func NewTagTable(layout *Layout, w []float64) *TagTable {
	// A hot row is worth its memory if more than one in so many of its elements is a weight.
	const maxSparsity = 12
	hot, rowOf := newHotRows(layout, func(_, weights int) bool {
		return weights > max(inlineWeights, layout.Labels/maxSparsity)
	})

	records := make([]tagRecord, len(rowOf))
	for attribute, row := range rowOf {
		record := &records[attribute]
		cells, first := layout.State.Row(attribute)
		switch {
		case row != noRow:
			record.row = row
		case len(cells) > inlineWeights:
			record.row = inBlock
		default:
			record.row = inRecord
			for n, cell := range cells {
				record.weights[n] = w[first+n]
				record.labels[n] = uint16(cell)
			}
		}
	}

	table := hot.newTable()
	hot.copyIn(table, w)
	return &TagTable{hot: hot, table: table, values: w, records: records}
}

// Shape returns the shape of the scores.
func (t *TagTable) Shape() Shape { return t.hot.shape }

// A TagScorer scores any sequence from a [TagTable]. It holds the scratch memory of one goroutine,
// which it keeps when it is given another table.
type TagScorer struct {
	Table *TagTable

	// These have an element for each attribute of the current chunk of items.
	records []tagRecord
	rows    []int32
	values  []float64

	hot Lists // For each item of the chunk, its hot rows.
}

// Score implements [Scorer].
func (s *TagScorer) Score(ctx context.Context, scores []float64, seq Sequence) error {
	hot := &s.Table.hot
	return hot.eachChunk(ctx, seq.Len(), func(lo, hi int) {
		chunk := hot.shape.Rows(scores, lo, hi)
		lo += seq.Lo
		hi += seq.Lo

		s.fetchRecords(&seq.Items.State, lo, hi)
		s.listHotRows(&seq.Items.State, lo, hi)
		hot.score(chunk, s.Table.table, &s.hot, 0, seq.Items.VectorsOf(lo, hi))
		s.addOtherWeights(chunk, &seq.Items.State, lo, hi)
	})
}

// fetchRecords copies the record and the value of each attribute of the items from lo up to hi. No load
// in its loop depends on another, so the waits for memory overlap.
func (s *TagScorer) fetchRecords(attributes *Lists, lo, hi int) {
	start, _ := attributes.Row(lo)
	_, end := attributes.Row(hi - 1)
	s.records = kernels.Reuse(s.records, end-start)
	s.values = kernels.Reuse(s.values, end-start)

	table := s.Table.records
	records := s.records
	values := s.values
	for k := range records {
		attribute, value := attributes.At(start + k)
		values[k] = value
		if attribute < len(table) {
			records[k] = table[attribute]
		} else {
			records[k] = tagRecord{row: inRecord}
		}
	}
}

// listHotRows lists the hot rows of each item from lo up to hi, from the fetched records.
func (s *TagScorer) listHotRows(attributes *Lists, lo, hi int) {
	s.rows = kernels.Reuse(s.rows, len(s.records))
	for k := range s.records {
		s.rows[k] = s.records[k].row
	}

	start, _ := attributes.Row(lo)
	s.hot.Truncate(0)
	for t := lo; t < hi; t++ {
		from, to := attributes.Row(t)
		// AddRow leaves out the negative rows, which are inRecord and inBlock.
		s.hot.AddRow(s.rows[from-start:to-start], s.values[from-start:to-start])
	}
}

// addOtherWeights adds the weights that are in no hot row to the scores of the items from lo up to hi.
func (s *TagScorer) addOtherWeights(scores []float64, attributes *Lists, lo, hi int) {
	table := s.Table
	start, _ := attributes.Row(lo)
	for t := lo; t < hi; t++ {
		row := table.hot.shape.Row(scores, t-lo)
		for k, end := attributes.Row(t); k < end; k++ {
			record := &s.records[k-start]
			value := s.values[k-start]
			switch record.row {
			case inRecord:
				row[record.labels[0]] += value * record.weights[0]
				row[record.labels[1]] += value * record.weights[1]
			case inBlock:
				attribute, _ := attributes.At(k)
				table.hot.layout.State.addAttribute(row, table.values, attribute, value)
			}
		}
	}
}

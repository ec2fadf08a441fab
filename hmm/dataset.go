package hmm

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

var errNoRows = invalid("sequences: they have no rows")

// rowsPerCheck is how many rows fitting takes between two checks of its context.
const rowsPerCheck = 1024

// A dataset is the sequences that a model is fitted to.
type dataset struct {
	sequences []table
	// paths is nil, or has the known state of each row of each sequence.
	paths         [][]int
	rows, columns int
	// noise has, for each column, a typical small difference between one row and the next. It is above 0. Unlike a
	// standard deviation, it is not changed by a wild value or by states that lie far apart.
	noise []float64
}

// newDataset checks that the sequences have rows, the same number of columns, and values that are within the limit.
func newDataset(ctx context.Context, sequences []*mat.Dense) (*dataset, error) {
	data := &dataset{}
	for k, sequence := range sequences {
		x := viewOf(sequence)
		if data.columns == 0 {
			data.columns = x.Cols
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := checkValues(x, data.columns); err != nil {
			return nil, inSequence(k, err)
		}
		data.sequences = append(data.sequences, x)
		data.rows += x.Rows
	}
	if data.rows == 0 {
		return nil, errNoRows
	}

	const rowsForNoise = 512
	places := data.spread(rowsForNoise, 1)
	for d := range data.columns {
		data.noise = append(data.noise, data.measureNoise(places, d))
	}
	return data, nil
}

// check returns an error for the first row that an emission cannot take. newDataset has checked the values.
func (data *dataset) check(columns int, evaluator Evaluator) error {
	for k, x := range data.sequences {
		if err := checkColumns(x, columns); err != nil {
			return inSequence(k, err)
		}
		if err := checkKinds(x, evaluator); err != nil {
			return inSequence(k, err)
		}
	}
	return nil
}

// A block is some whole sequences, one after another. It is one task of an iteration.
type block struct {
	x table
	// The block has the dataset's sequences from first up to end.
	first, end int
}

// blocks deals the sequences into blocks. Short ones are copied together until they have at least minRows, so that the
// emission always works on many rows at once.
func (data *dataset) blocks(minRows int) []block {
	var blocks []block
	first := 0
	rows := 0
	for k, x := range data.sequences {
		rows += x.Rows
		if rows >= minRows || k == len(data.sequences)-1 && rows > 0 {
			blocks = append(blocks, block{x: data.join(first, k+1, rows), first: first, end: k + 1})
			first = k + 1
			rows = 0
		}
	}
	return blocks
}

// join returns the sequences from first up to end as one table, which has so many rows.
func (data *dataset) join(first, end, rows int) table {
	if end == first+1 {
		return data.sequences[first]
	}
	joined := newTable(rows, data.columns)
	lo := 0
	for _, x := range data.sequences[first:end] {
		if x.Rows > 0 {
			copyTable(joined.rows(lo, lo+x.Rows), x)
			lo += x.Rows
		}
	}
	return joined
}

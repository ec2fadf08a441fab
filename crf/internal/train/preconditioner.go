package train

import (
	"slices"

	"github.com/trellis/trellis/crf/internal/weights"
)

// largeMeanSquare is the mean square of an attribute's values above which its weights get shorter steps.
const largeMeanSquare = 16

// preconditioner returns a diagonal guess at the inverse Hessian for L-BFGS, or nil if the identity will do.
//
// A weight that multiplies large values needs small steps. Without them, a single attribute with values
// in the thousands stalls L-BFGS far from the minimum. So the guess is 1 over the mean square of the
// values for such a weight, and 1 for all the others.
func preconditioner(data *Data, layout *weights.Layout) []float64 {
	d := diagonal{size: layout.Size()}
	d.shortenAttributes(&layout.State, &data.Items.State, data.Attributes.Len())
	d.shortenAttributes(&layout.Edge, &data.Items.Edge, data.Attributes.Len())
	d.shortenDimensions(layout, &data.Items)
	return d.values
}

// A diagonal has an element for each weight. It takes no memory while all the elements are 1.
type diagonal struct {
	size   int
	values []float64
}

// shorten sets the elements of count weights from first on, if the values that they multiply are large.
func (d *diagonal) shorten(first, count int, meanSquare float64) {
	if meanSquare <= largeMeanSquare {
		return
	}
	if d.values == nil {
		d.values = slices.Repeat([]float64{1}, d.size)
	}
	for k := range count {
		d.values[first+k] = 1 / meanSquare
	}
}

// shortenAttributes calls shorten for each row of a block, whose attributes occur in the lists.
func (d *diagonal) shortenAttributes(block *weights.Block, lists *weights.Lists, attributes int) {
	if lists.AllOnes() {
		return
	}

	counts := weights.CountAttributes(lists, attributes)
	for attribute, meanSquare := range attributeMeanSquares(lists, counts) {
		cells, first := block.Row(attribute)
		d.shorten(first, len(cells), meanSquare)
	}
}

// shortenDimensions calls shorten for each dimension of the items' vectors.
func (d *diagonal) shortenDimensions(layout *weights.Layout, items *weights.Items) {
	for dimension, meanSquare := range dimensionMeanSquares(items) {
		d.shorten(layout.VectorIndex(dimension, 0), layout.Labels, meanSquare)
	}
}

// attributeMeanSquares returns the mean square of each attribute's values. The counts say how often each
// occurs in the lists.
func attributeMeanSquares(lists *weights.Lists, counts []int32) []float64 {
	squares := make([]float64, len(counts))
	for k := range lists.Entries() {
		attribute, value := lists.At(k)
		squares[attribute] += value * value
	}
	for attribute, count := range counts {
		squares[attribute] /= float64(max(1, count))
	}
	return squares
}

// dimensionMeanSquares returns the mean square of each dimension of the items' vectors.
func dimensionMeanSquares(items *weights.Items) []float64 {
	squares := make([]float64, items.Dims)
	for t := range items.Len() {
		for dimension, x := range items.VectorsOf(t, t+1) {
			squares[dimension] += x * x
		}
	}
	for dimension := range squares {
		squares[dimension] /= float64(items.Len())
	}
	return squares
}

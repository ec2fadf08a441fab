package weights

import (
	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/kernels"
)

// Transitions computes the scores of the moves between labels, which the package's comment calls A.
// Its tables are L×L without padding, and have a row for each label that a move can leave.
//
// The zero value is ready to load. Between loads it is safe for concurrent use.
type Transitions struct {
	layout *Layout
	values []float64
	scale  float64
	fixed  []float64
}

// Load makes the transitions those of the weights scale·w. The vector w must not change while they
// are in use.
func (tr *Transitions) Load(layout *Layout, w []float64, scale float64) {
	tr.layout = layout
	tr.values = w
	tr.scale = scale

	tr.fixed = kernels.Resize(tr.fixed, layout.Labels*layout.Labels)
	clear(tr.fixed)
	cells, first := layout.Pair.Row(0)
	for n, cell := range cells {
		tr.fixed[cell] = w[first+n]
	}
	if scale != 1 {
		floats.Scale(scale, tr.fixed)
	}
}

// Fixed returns the table of the pair weights, which the caller must not change. Unless the layout has
// edge weights, this is the table of every move.
func (tr *Transitions) Fixed() []float64 { return tr.fixed }

// Step sets dst to the table of the move into item t.
//
// It starts from the pair weights, and adds the item's transition attributes in their order. Any other
// order would change the last bits of the probabilities that stored models give.
func (tr *Transitions) Step(dst []float64, items *Items, t int) {
	copy(dst, tr.fixed)
	for k, end := items.Edge.Row(t); k < end; k++ {
		attribute, value := items.Edge.At(k)
		tr.layout.Edge.addAttribute(dst, tr.values, attribute, tr.scale*value)
	}
}

// Move returns the score of one move into item t.
func (tr *Transitions) Move(items *Items, t, from, to int) float64 {
	cell := tr.layout.MoveCell(from, to)
	score := tr.fixed[cell]
	for k, end := items.Edge.Row(t); k < end; k++ {
		attribute, value := items.Edge.At(k)
		index := tr.layout.Edge.Find(attribute, cell)
		if index >= 0 {
			score += tr.scale * tr.values[index] * value
		}
	}
	return score
}

// A TransitionGradient is the transpose of [Transitions]. It sums a gradient in the pair and edge
// weights, and holds it until Drain. The tables that it takes have a padded row for each label.
type TransitionGradient struct {
	layout *Layout
	shape  Shape
	pairs  []float64 // A padded table.
	edges  []increment
}

// An increment is an amount to add to the gradient in one weight.
type increment struct {
	index  int
	amount float64
}

// NewTransitionGradient returns a gradient of 0.
func NewTransitionGradient(layout *Layout, shape Shape) *TransitionGradient {
	return &TransitionGradient{layout: layout, shape: shape, pairs: make([]float64, layout.Labels*shape.Stride())}
}

// AddFixed adds factor times a gradient in the table of [Transitions.Fixed].
func (g *TransitionGradient) AddFixed(table []float64, factor float64) {
	floats.AddScaled(g.pairs, factor, table)
}

// AddStep adds factor times a gradient in the table of the move into item t.
func (g *TransitionGradient) AddStep(items *Items, t int, table []float64, factor float64) {
	g.AddFixed(table, factor)

	labels := g.layout.Labels
	stride := g.shape.Stride()
	for k, end := items.Edge.Row(t); k < end; k++ {
		attribute, value := items.Edge.At(k)
		cells, first := g.layout.Edge.Row(attribute)
		for n, cell := range cells {
			from := int(cell) / labels
			to := int(cell) % labels
			amount := factor * value * table[from*stride+to]
			g.edges = append(g.edges, increment{index: first + n, amount: amount})
		}
	}
}

// AddMove adds a gradient of the given amount in the score of one move into item t.
func (g *TransitionGradient) AddMove(items *Items, t, from, to int, amount float64) {
	g.pairs[from*g.shape.Stride()+to] += amount
	for k, end := items.Edge.Row(t); k < end; k++ {
		attribute, value := items.Edge.At(k)
		index := g.layout.Edge.Find(attribute, g.layout.MoveCell(from, to))
		if index >= 0 {
			g.edges = append(g.edges, increment{index: index, amount: amount * value})
		}
	}
}

// Drain adds factor times the gradient to sum, which is laid out like the weights, and then clears it.
func (g *TransitionGradient) Drain(sum []float64, factor float64) {
	g.addPairsTo(g.layout.Pair.Values(sum), factor)
	for _, e := range g.edges {
		sum[e.index] += factor * e.amount
	}
	g.Clear()
}

// DrainPairs sets dst, which has an element for each pair weight, to the gradient in those. It then clears
// the whole gradient.
func (g *TransitionGradient) DrainPairs(dst []float64) {
	clear(dst)
	g.addPairsTo(dst, 1)
	g.Clear()
}

// addPairsTo adds factor times the gradient in each pair weight to its element of dst.
func (g *TransitionGradient) addPairsTo(dst []float64, factor float64) {
	labels := g.layout.Labels
	padding := g.shape.Stride() - labels

	// The cells increase, so each one's row is found without a division.
	from := 0
	for n, cell := range g.layout.Pair.Cells {
		for int(cell) >= (from+1)*labels {
			from++
		}
		dst[n] += factor * g.pairs[int(cell)+from*padding]
	}
}

// Clear sets the gradient to 0.
func (g *TransitionGradient) Clear() {
	clear(g.pairs)
	g.edges = g.edges[:0]
}

package crf

import "slices"

// metric tells L-BFGS which weights multiply large values, and so need small
// steps. One attribute in the thousands would otherwise stall it far from the
// minimum. It returns nil if there are none.
func (p *Problem) metric() (metric []float64) {
	const large = 16 // as a mean square
	shorten := func(first, count int, meanSquare float64) {
		if meanSquare > large && metric == nil {
			metric = slices.Repeat([]float64{1}, p.size())
		}
		for k := first; k < first+count && meanSquare > large; k++ {
			metric[k] = 1 / meanSquare
		}
	}
	d, l := p.data, p.layout
	for b, attributes := range map[*block]*lists{&l.state: &d.state, &l.edge: &d.edge} {
		if attributes.AllOnes() {
			continue
		}
		squares, counts := make([]float64, d.attributes.Len()), make([]int32, d.attributes.Len())
		for k := range attributes.Entries() {
			attribute, value := attributes.At(k)
			squares[attribute] += value * value
			counts[attribute]++
		}
		for attribute, count := range counts {
			cells, first := b.row(attribute)
			shorten(first, len(cells), squares[attribute]/float64(max(1, count)))
		}
	}
	squares := make([]float64, l.dims)
	for k, x := range d.vectors {
		squares[k%l.dims] += x * x
	}
	for dim, sum := range squares {
		shorten(l.dense+dim*l.labels, l.labels, sum/float64(d.items))
	}
	return metric
}

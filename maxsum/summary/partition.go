package summary

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"
)

// worthMore returns the first of some ranked cuts, which are worth more than a price.
func worthMore(ranked []cut, price float64) []cut {
	return ranked[:sort.Search(len(ranked), func(k int) bool { return ranked[k].worth <= price })]
}

// spansBetween returns the stretches into which some cuts divide so many frames.
func spansBetween(cuts []cut, frames int) []span {
	edges := []int{0, frames}
	for _, c := range cuts {
		edges = append(edges, c.before)
	}
	slices.Sort(edges)

	spans := make([]span, len(edges)-1)
	for k := range spans {
		spans[k] = span{start: edges[k], end: edges[k+1]}
	}
	return spans
}

// bestPartition returns the stretches that have the least sum of squared distances from their means, plus a price for
// each. The ranking of the cuts was greedy, so this takes many more of them than the price would, and chooses among
// those by dynamic programming. Its time follows their number, where a search of all frames could take the frames
// squared.
func bestPartition(ctx context.Context, frames *mat.Dense, ranked []cut, price float64) ([]span, error) {
	const (
		piecesPerStretch = 16
		// This bounds the work. If it forces a cut that is not worth its price, selection drops that again.
		maxPiecesInStretch = 256
	)
	candidates := min(len(ranked), piecesPerStretch*(1+len(worthMore(ranked, price))))
	pieces := spansBetween(ranked[:candidates], rowCount(frames))
	pools := make([]pool, len(pieces))
	for k, piece := range pieces {
		pools[k] = poolOf(frames, piece)
	}

	// least[n] is the least cost of the first n pieces, and begins[n] is the piece at which their last stretch begins.
	least := make([]float64, len(pieces)+1)
	begins := make([]int, len(pieces)+1)
	for n := 1; n <= len(pieces); n++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		least[n] = math.Inf(1)
		last := newPool(columnCount(frames))
		cost := price
		for first := n - 1; first >= max(0, n-maxPiecesInStretch) && cost < least[n]; first-- {
			cost += last.joiningCost(pools[first])
			last.absorb(pools[first])
			if least[first]+cost < least[n] {
				least[n] = least[first] + cost
				begins[n] = first
			}
		}
	}

	var spans []span
	for n := len(pieces); n > 0; n = begins[n] {
		spans = append(spans, span{start: pieces[begins[n]].start, end: pieces[n-1].end})
	}
	slices.Reverse(spans)
	return spans, nil
}

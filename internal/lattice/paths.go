package lattice

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/trellis/trellis/internal/kernels"
)

// Score returns the score of a path of valid labels, summed as Decode sums it.
func (v *Viterbi[F]) Score(path []int, c Chain[F], scores Rows[F]) (F, error) {
	s := c.Shape
	v.Chain, v.pair = c, kernels.Resize(v.pair, s.Stride())
	var sum F
	for t, label := range path {
		if err := v.interrupted(); err != nil {
			return 0, err
		}
		if err := v.loadInto(v.pair, scores, t, t+1); err != nil {
			return 0, err
		}
		if t > 0 {
			table, err := v.table(t-1, false)
			if err != nil {
				return 0, err
			}
			sum += s.Row(table.scores, path[t-1])[label]
		}
		sum += v.pair[label]
	}
	return sum, nil
}

// MaxMarginals fills dst with the score of the best path through each cell,
// after Decode of the same scores.
func (v *Viterbi[F]) MaxMarginals(dst, scores Rows[F]) error {
	s := v.Shape
	v.pair = kernels.Resize(v.pair, 2*s.Stride())
	later, rest := s.Rows(v.pair, 0, 1), s.Rows(v.pair, 1, 2) // rest is the best score after t
	clear(rest)
	for t := scores.N - 1; t >= 0; t-- {
		if err := v.interrupted(); err != nil {
			return err
		}
		if err := v.loadInto(later, scores, t, t+1); err != nil {
			return err
		}
		for i, best := range s.Row(v.delta, t) {
			dst.Data[t*dst.Stride+i] = best + rest[i]
		}
		if t > 0 {
			table, err := v.table(t-1, false)
			if err != nil {
				return err
			}
			s.Add(later, later, rest)
			clear(rest)
			s.MaxPlus(v.pair, table.scoresInto)
		}
	}
	return nil
}

// A detour is a path that follows its parent back from the end, takes another
// label at one position, and goes on by the best way from there.
type detour[F Float] struct {
	score            F
	parent, t, label int
}

type detours[F Float] []detour[F]

func compareDetours[F Float](a, b detour[F]) int {
	return cmp.Or(cmp.Compare(b.score, a.score), a.parent-b.parent, a.t-b.t, a.label-b.label)
}

func (d *detours[F]) Len() int           { return len(*d) }
func (d *detours[F]) Less(a, b int) bool { return compareDetours((*d)[a], (*d)[b]) < 0 }
func (d *detours[F]) Swap(a, b int)      { (*d)[a], (*d)[b] = (*d)[b], (*d)[a] }
func (d *detours[F]) Push(x any)         { *d = append(*d, x.(detour[F])) }

func (d *detours[F]) Pop() any {
	last := (*d)[len(*d)-1]
	*d = (*d)[:len(*d)-1]
	return last
}

// NBest returns up to n paths of finite score, the best first. Every path but
// the first is a detour from exactly one better path, so the work is n·T·L after
// Decode, however many paths tie.
func (v *Viterbi[F]) NBest(n int, c Chain[F], scores Rows[F]) (paths [][]int, totals []F, err error) {
	s, steps := c.Shape, scores.N
	first := make([]int, steps)
	best, err := v.Decode(first, c, scores)
	if err != nil {
		return nil, nil, err
	}
	var queue detours[F]
	floor, reach := kernels.MinusInf[F](), make([]F, s.Labels())
	for path, from := first, (detour[F]{score: F(best), t: steps}); ; {
		for t := from.t - 1; t >= 0; t-- {
			if err := v.interrupted(); err != nil {
				return nil, nil, err
			}
			copy(reach, s.Row(v.delta, t))
			if t < steps-1 {
				table, err := v.table(t, false)
				if err != nil {
					return nil, nil, err
				}
				for i, move := range s.Row(table.scoresInto, path[t+1]) {
					reach[i] += move
				}
			}
			path[t] = kernels.Argmax(reach)
			for i, x := range reach {
				if score := from.score - (reach[path[t]] - x); score > floor && i != path[t] {
					heap.Push(&queue, detour[F]{score, len(paths), t, i})
				}
			}
			if len(queue)/2 > n { // keep only those that can still be wanted
				slices.SortFunc(queue, compareDetours)
				queue, floor = queue[:n], queue[n-1].score
			}
		}
		if paths, totals = append(paths, path), append(totals, from.score); len(paths) == n || len(queue) == 0 {
			return paths, totals, nil
		}
		from = heap.Pop(&queue).(detour[F])
		path = slices.Clone(paths[from.parent])
		path[from.t] = from.label
	}
}

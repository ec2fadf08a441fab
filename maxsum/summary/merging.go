package summary

import (
	"container/heap"
	"context"

	"gonum.org/v1/gonum/mat"
)

// A pool is some frames taken together. It has the mean of each column, and the number of values in that mean.
type pool struct {
	means, counts []float64
}

func newPool(dims int) pool { return pool{means: make([]float64, dims), counts: make([]float64, dims)} }

// poolOf returns the pool of a span of frames.
func poolOf(frames *mat.Dense, s span) pool {
	p := newPool(columnCount(frames))
	for t := s.start; t < s.end; t++ {
		p.addFrame(frames.RawRowView(t))
	}
	return p
}

func (p pool) addFrame(frame []float64) {
	for d, x := range frame {
		if isPresent(x) {
			p.counts[d]++
			p.means[d] += (x - p.means[d]) / p.counts[d]
		}
	}
}

// absorb adds the frames of another pool to p.
func (p pool) absorb(other pool) {
	for d, count := range other.counts {
		if count > 0 {
			p.counts[d] += count
			p.means[d] += (other.means[d] - p.means[d]) * count / p.counts[d]
		}
	}
}

// joiningCost returns how much the frames' squared distances from their mean would rise in all, if the two pools were
// one. This is Ward's criterion.
func (p pool) joiningCost(other pool) float64 {
	cost := 0.0
	for d, count := range other.counts {
		difference := other.means[d] - p.means[d]
		cost += difference * difference * count * p.counts[d] / max(1, count+p.counts[d])
	}
	return cost
}

// A cut is a boundary between two frames, and how much it is worth in squared distances.
type cut struct {
	// before is the frame that comes after the cut.
	before int
	worth  float64
}

// rankCuts starts with a stretch for each frame, and joins the two neighbours that cost least until one is left.
// Stretches shorter than minLength are joined first. It returns the cuts that remain after those, the last to go first.
// A cut's worth is the highest cost paid up to its going, so the worths never rise along the list.
func rankCuts(ctx context.Context, frames *mat.Dense, minLength int) ([]cut, error) {
	m := newMerger(frames, minLength)
	cuts := make([]cut, rowCount(frames)-1)
	highest := 0.0
	kept := len(cuts)
	for left := len(cuts); left > 0; left-- {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		next := m.queue[0]
		if next.urgent {
			kept = left - 1
		} else {
			highest = max(highest, next.cost)
		}
		cuts[left-1] = cut{before: next.before, worth: highest}
		m.join(next.before)
	}
	return cuts[:kept], nil
}

// A merger holds stretches that cover a recording, and a heap of the joins between neighbours. A stretch is known by
// its first frame.
type merger struct {
	dims, minLength int
	// means and counts have each stretch's pool, in the row of its first frame.
	means, counts []float64
	// previous and next have the first frames of each stretch's neighbours. After the last, next has the number of
	// frames.
	previous, next []int

	queue []join
	// place has, for each stretch but the first, the index in queue of its join with the one before it.
	place []int
}

// A join would remove the cut before a frame.
type join struct {
	before int
	cost   float64
	urgent bool // One of the two stretches is too short.
}

func newMerger(frames *mat.Dense, minLength int) *merger {
	rows, dims := frames.Dims()
	m := &merger{
		dims:      dims,
		minLength: minLength,
		means:     make([]float64, rows*dims),
		counts:    make([]float64, rows*dims),
		previous:  make([]int, rows),
		next:      make([]int, rows),
		place:     make([]int, rows),
	}
	for t := range rows {
		m.pool(t).addFrame(frames.RawRowView(t))
		m.previous[t] = t - 1
		m.next[t] = t + 1
		if t > 0 {
			m.place[t] = len(m.queue)
			m.queue = append(m.queue, m.joinBefore(t))
		}
	}
	heap.Init(m)
	return m
}

func (m *merger) pool(t int) pool {
	return pool{means: m.means[t*m.dims:][:m.dims], counts: m.counts[t*m.dims:][:m.dims]}
}

// joinBefore returns the join of the stretch at t with the one before it.
func (m *merger) joinBefore(t int) join {
	shorter := min(t-m.previous[t], m.next[t]-t)
	return join{before: t, cost: m.pool(m.previous[t]).joiningCost(m.pool(t)), urgent: shorter < m.minLength}
}

// join makes the stretch at t part of the one before it.
func (m *merger) join(t int) {
	heap.Remove(m, m.place[t])
	start, end := m.previous[t], m.next[t]
	m.pool(start).absorb(m.pool(t))
	m.next[start] = end
	if end < len(m.next) {
		m.previous[end] = start
		m.update(end)
	}
	if start > 0 {
		m.update(start)
	}
}

func (m *merger) update(t int) {
	m.queue[m.place[t]] = m.joinBefore(t)
	heap.Fix(m, m.place[t])
}

// These methods implement heap.Interface. Joins are only changed and removed, so nothing is pushed or wanted back.

func (m *merger) Len() int { return len(m.queue) }

func (m *merger) Less(i, j int) bool {
	a, b := &m.queue[i], &m.queue[j]
	if a.urgent != b.urgent {
		return a.urgent
	}
	return a.cost < b.cost
}

func (m *merger) Swap(i, j int) {
	m.queue[i], m.queue[j] = m.queue[j], m.queue[i]
	m.place[m.queue[i].before] = i
	m.place[m.queue[j].before] = j
}

func (m *merger) Push(any) { panic("summary: a join was pushed") }

func (m *merger) Pop() any {
	m.queue = m.queue[:len(m.queue)-1]
	return nil
}

package summary

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A script is what the training recordings show of the order of the steps. Labels are known by their numbers.
type script struct {
	// labels counts the labels. background is the number of the empty one, or −1 if no frame has that.
	labels, background int
	// following has, for each history, how often each step came next. The last element counts the recording's end.
	following map[history][]float64
	// gaps counts the stretches of background after each label, and resumptions those after which it went on.
	gaps, resumptions []float64
}

// A history is the latest step, and the one before it.
type history struct {
	previous, latest int
}

// These stand for a step in a history.
const (
	atStart = -1 // There has been none.
	anyStep = -2 // It doesn't matter which.
)

var (
	startHistory = history{previous: anyStep, latest: atStart}
	anyHistory   = history{previous: anyStep, latest: anyStep}
)

// learnScript counts the order in some recordings, given the label of each of their frames.
func learnScript(paths [][]int, labels, background int) *script {
	s := &script{
		labels:      labels,
		background:  background,
		following:   map[history][]float64{},
		gaps:        make([]float64, labels),
		resumptions: make([]float64, labels),
	}
	for _, path := range paths {
		h := startHistory
		for _, label := range slices.Compact(slices.Clone(path)) {
			switch {
			case label == h.latest:
				s.resumptions[label]++
			case label != background:
				s.count(h, label)
				h = history{previous: h.latest, latest: label}
			case h != startHistory:
				s.gaps[h.latest]++
			}
		}
		s.count(h, s.end())
	}
	return s
}

// end returns the number that stands for the end of a recording, where a step could.
func (s *script) end() int { return s.labels }

// shorter returns a history without its oldest step.
func (h history) shorter() history {
	if h.previous != anyStep {
		return history{previous: anyStep, latest: h.latest}
	}
	return anyHistory
}

// count notes that a step came after a history, and so after each shorter one.
func (s *script) count(h history, next int) {
	if s.following[h] == nil {
		s.following[h] = make([]float64, s.labels+1)
	}
	s.following[h][next]++
	if h != anyHistory {
		s.count(h.shorter(), next)
	}
}

// next returns the probability of each step, and of the end, after a history. It smooths the counts by interpolated
// absolute discounting: each gives up a fixed amount, and that is shared out as the shorter history would.
func (s *script) next(h history) []float64 {
	const discount = 0.75
	counts := s.following[h]
	if h == anyHistory {
		return s.normalised(counts, 1, s.background)
	}

	p := s.next(h.shorter())
	if h.latest != atStart {
		p = s.normalised(p, 0, h.latest) // A step never follows itself.
	}
	total := floats.Sum(counts)
	seen := floats.Count(func(count float64) bool { return count > 0 }, counts)
	for step, count := range counts {
		p[step] = (max(0, count-discount) + discount*float64(seen)*p[step]) / total
	}
	return p
}

// normalised turns counts into probabilities, after adding extra to each. Background and one more label get 0.
func (s *script) normalised(counts []float64, extra float64, excluded int) []float64 {
	p := make([]float64, len(counts))
	for step, count := range counts {
		if step != s.background && step != excluded {
			p[step] = count + extra
		}
	}
	total := floats.Sum(p)
	for step := range p {
		if p[step] > 0 {
			p[step] /= total
		}
	}
	return p
}

// histories returns those that the graph tells apart: the start, each step, and the commonest pairs of steps.
func (s *script) histories() []history {
	const maxPairs, minCount = 48, 2
	inOrder := func(a, b history) int { return cmp.Or(a.latest-b.latest, a.previous-b.previous) }
	count := func(h history) float64 { return floats.Sum(s.following[h]) }

	var singles, pairs []history
	for _, h := range slices.SortedFunc(maps.Keys(s.following), inOrder) {
		if h.previous != anyStep && count(h) >= minCount {
			pairs = append(pairs, h)
		} else if h.previous == anyStep && h != anyHistory {
			singles = append(singles, h)
		}
	}
	slices.SortStableFunc(pairs, func(a, b history) int { return cmp.Compare(count(b), count(a)) })
	return append(singles, pairs[:min(maxPairs, len(pairs))]...)
}

// graph returns the script as a graph, given each label's classes in the order in which a step goes through them.
//
// Each history has a chain of nodes for the classes of its latest step, and a node of background. Only a change of step
// has a price. Staying, going on along the chain and entering background are free, because the learnt probabilities of
// those would favour the longest steps.
func (s *script) graph(classesOf [][]int) *graph {
	// A recording may end in the middle of a step, at about the probability 1e-12.
	const earlyEnd = -27.6

	g := new(graph)
	histories := s.histories()
	first := map[history]int{}   // This has the node at which each history's step begins.
	exits := map[history][]int{} // This has the nodes after which another step may begin.
	for _, h := range histories {
		end := math.Log(s.next(h)[s.end()])
		if h != startHistory {
			first[h] = len(g.nodes)
			last := g.addChain(h.latest, classesOf[h.latest], earlyEnd)
			g.nodes[last].end = end
			exits[h] = append(exits[h], last)
		}
		if s.background < 0 {
			continue
		}

		pause := g.addChain(s.background, classesOf[s.background], end)
		if h == startHistory {
			g.nodes[pause].start = 0
		} else {
			g.connect(exits[h][0], pause, 0)
			g.connect(pause, first[h], math.Log((s.resumptions[h.latest]+0.5)/(s.gaps[h.latest]+1)))
		}
		exits[h] = append(exits[h], pause)
	}

	for _, h := range histories {
		for step, p := range s.next(h)[:s.labels] {
			if p == 0 {
				continue
			}
			after := history{previous: h.latest, latest: step}
			if _, found := first[after]; !found {
				after = after.shorter()
			}
			if h == startHistory {
				g.nodes[first[after]].start = math.Log(p)
			}
			for _, exit := range exits[h] {
				g.connect(exit, first[after], math.Log(p))
			}
		}
	}
	return g
}

// addChain adds a node of a state for each class, and returns the last. A path may stay at each, or go on to the next.
func (g *graph) addChain(state int, classes []int, end float64) (last int) {
	for k, class := range classes {
		last = g.add(node{state: state, class: class, start: forbidden, end: end})
		g.connect(last, last, 0)
		if k > 0 {
			g.connect(last-1, last, 0)
		}
	}
	return last
}

// transitions returns the script as far as a selection problem can hold it, with one state for each label. A step
// follows another as often as in training. After background, which forgets the step before it, it follows as often as
// it comes at all. As in the graph, staying and entering background are free.
func (s *script) transitions() (initial []float64, transition *mat.Dense) {
	after := func(h history, label int) []float64 {
		p := s.normalised(s.following[h][:s.labels], pseudocount, label)
		if s.background >= 0 {
			p[s.background] = 1
		}
		return p
	}

	transition = mat.NewDense(s.labels, s.labels, nil)
	for label := range s.labels {
		h := history{previous: anyStep, latest: label}
		if label == s.background {
			h = anyHistory
		}
		transition.SetRow(label, after(h, label))
		transition.Set(label, label, 1)
	}
	return after(startHistory, atStart), transition
}

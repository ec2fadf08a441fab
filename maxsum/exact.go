package maxsum

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A node is the assignments that use no closed state, with every open one paid for.
type node struct {
	status  []status
	bound   float64
	spreads []spread // the parent's best, or nil to start from even ones
	nu      float64
}

func (n *node) entries() (sum int) {
	for _, s := range n.spreads {
		sum += len(s.steps)
	}
	return sum
}

// A search is branch and bound, depth first, on which states are used.
type search struct {
	*relaxation
	local localSearch
	opts  Options

	stack    []*node
	stored   int     // entries of μ on the stack
	finished float64 // the least bound of a node that is done with
	ceiling  float64 // above the cost of any assignment
	passes   int

	searchedAt  float64 // the best cost after the last local search
	nextRestart int
	paid, usage []float64 // usage is a running mean of paid
	bestSpreads []spread
}

// searchBytes returns the most memory that the exact search takes.
func searchBytes(steps, states int) float64 {
	const perCell, perStep, perMove = 100, 200, 64
	t, m := float64(steps), float64(states)
	return perCell*t*m + perStep*t + perMove*m*m
}

func searchExactly(ctx context.Context, j *judge, opts Options) (Result, error) {
	root := &node{status: make([]status, j.states), bound: j.lambda - j.score}
	s := &search{
		relaxation:  newRelaxation(j),
		opts:        opts,
		finished:    math.Inf(1),
		ceiling:     ceiling(j.scores),
		searchedAt:  math.Inf(1),
		nextRestart: 20,
		paid:        make([]float64, j.states),
		usage:       make([]float64, j.states),
		bestSpreads: make([]spread, j.states),
	}
	s.local = localSearch{judge: j, stop: s.exhausted, seen: map[string]bool{}}
	if s.limited && !s.proves(root.bound, s.upper()) && !s.cancelled() {
		s.startLimited(root)
	}
	s.push(root)
	for len(s.stack) > 0 {
		n := s.stack[len(s.stack)-1]
		if !s.proves(n.bound, s.upper()) && s.exhausted() {
			break
		}
		s.stack, s.stored = s.stack[:len(s.stack)-1], s.stored-n.entries()
		s.explore(n)
	}
	r := Result{LowerBound: s.lower(), Iterations: s.passes, Converged: len(s.stack) == 0}
	switch {
	case r.Converged && j.best == nil:
		return r, ErrInfeasible
	case r.Converged:
		return r, nil
	case j.best == nil:
		return r, cmp.Or(ctx.Err(), ErrWorkLimit)
	}
	return r, ctx.Err()
}

func ceiling(s *scores) float64 {
	worstMove, _ := finiteRange(s.w)
	c := float64(s.lambda*float64(s.maxStates)) - float64(float64(s.steps-1)*worstMove)
	for t := range s.steps {
		worst, _ := finiteRange(s.row(t))
		c -= worst
	}
	return c + 1 + float64(1e-6*(math.Abs(c)+s.lambda))
}

func (s *search) upper() float64 { return min(s.cost, s.ceiling) }

func (s *search) lower() float64 {
	bound := min(s.finished, s.cost)
	for _, n := range s.stack {
		bound = min(bound, n.bound)
	}
	return bound
}

func (s *search) spent() float64 {
	if s.opts.MaxIterations == 0 {
		return s.work / s.opts.Work
	}
	return max(s.work/s.opts.Work, float64(s.passes)/float64(s.opts.MaxIterations))
}

func (s *search) exhausted() bool { return s.spent() >= 1 || s.cancelled() }

// undecided reports whether state i may be branched on. Without a limit on states,
// a folded one pays its exact price already.
func (s *search) undecided(n *node, i int) bool {
	return n.status[i] == free && (s.limited || !s.folded[i])
}

// settle closes what the limit on states rules out, and reports whether any
// state is left to branch on.
func (s *search) settle(n *node) (undecided bool) {
	opened := 0
	for _, st := range n.status {
		if st == open {
			opened++
		}
	}
	for i, st := range n.status {
		if st == free && opened == s.maxStates {
			n.status[i] = closed
		}
		undecided = undecided || s.undecided(n, i)
	}
	if !undecided || n.spreads == nil {
		n.nu = 0
	}
	return undecided
}

// explore raises a node's bound by subgradient steps until it is pruned, or until
// branching looks better. If the work runs out, the node goes back on the stack.
func (s *search) explore(n *node) {
	const patience, maxPasses, memory = 20, 1000, 0.9
	if s.proves(n.bound, s.upper()) {
		s.finished = min(s.finished, n.bound)
		return
	}
	undecided, root := s.settle(n), s.passes == 0
	s.enter(n)
	clear(s.usage)
	theta, stale, best, checked, weight := 2.0, 0, math.Inf(-1), math.Inf(-1), 0.0
	for pass := 1; ; pass++ {
		bound := s.bound()
		if s.cancelled() {
			break // the bound may be cut short
		}
		s.passes++
		if stale++; bound > best {
			best, stale, n.bound, n.nu = bound, 0, max(n.bound, bound), s.nu
			s.copySpreads(s.bestSpreads, s.spreads)
		} else if stale == patience {
			theta, stale = theta/2, 0
		}
		if s.opts.Progress != nil {
			s.opts.Progress(Progress{Iteration: s.passes, Spent: min(1, s.spent()), Cost: s.cost, LowerBound: min(s.lower(), n.bound)})
		}
		// Only the bound may close a node that has undecided states.
		if !undecided || s.proves(n.bound, s.upper()) {
			s.finished = min(s.finished, n.bound)
			return
		}
		norm, alongNu := s.survey(s.paid)
		for i, paid := range s.paid {
			s.usage[i] = float64(memory*s.usage[i]) + float64((1-memory)*paid)
		}
		weight = float64(memory*weight) + (1 - memory)
		if norm == 0 {
			// In exact arithmetic the bound would now be the path's cost. It is not,
			// so the multipliers have drowned the costs, and the children start afresh.
			n.nu = 0
			clear(s.bestSpreads)
			s.branch(n, weight)
			return
		}
		s.step(float64(theta*(s.upper()-bound))/norm, alongNu)
		if pass%10 == 0 {
			s.searchLocally()
			gain, gap := best-checked, s.upper()-best
			if checked = best; pass == maxPasses || !root && gain < 0.2*gap || root && theta < 0.1 && gain < 0.05*gap {
				s.branch(n, weight)
				return
			}
		}
		if s.exhausted() {
			break
		}
	}
	s.push(&node{status: n.status, bound: n.bound})
}

func (s *search) copySpreads(dst, src []spread) {
	for i := 0; i < len(dst) && !s.cancelled(); i++ {
		dst[i].set(src[i])
	}
}

func (s *search) push(n *node) { s.stack, s.stored = append(s.stack, n), s.stored+n.entries() }

// branch splits n on the undecided state whose usage is most in doubt. The child
// that opens it is explored first.
func (s *search) branch(n *node, weight float64) {
	doubtful := 0.7
	if s.limited {
		doubtful = 0.5
	}
	chosen, nearest := -1, math.Inf(1)
	for i := range n.status {
		distance := math.Abs(s.usage[i]/weight - doubtful)
		if s.undecided(n, i) && (chosen < 0 || distance < nearest) {
			chosen, nearest = i, distance
		}
	}
	spreads := make([]spread, s.states)
	s.copySpreads(spreads, s.bestSpreads)
	for _, decision := range []status{closed, open} {
		child := &node{slices.Clone(n.status), n.bound, spreads, n.nu}
		// A deep stack forgets μ rather than outgrow T·M.
		if child.status[chosen] = decision; decision == closed && s.stored+child.entries() > max(1<<16, len(s.sigma)) {
			child.spreads = nil
		}
		s.push(child)
	}
}

// searchLocally improves a new best answer, and at ever longer intervals starts
// afresh from the states that the bound's paths use most.
func (s *search) searchLocally() {
	if s.cost < s.searchedAt {
		s.local.improve(distinct(s.best))
	}
	if s.passes >= s.nextRestart {
		s.nextRestart *= 2
		count, ranked := s.maxStates, slices.DeleteFunc(s.allStates(), func(i int) bool { return s.status[i] == closed })
		if s.best != nil {
			count = len(distinct(s.best))
		}
		merit := func(i int) float64 {
			if s.status[i] == open {
				return 2
			}
			return s.usage[i]
		}
		slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(merit(b), merit(a)) })
		s.local.improve(distinct(ranked[:min(count, len(ranked))]))
	}
	s.searchedAt = s.cost
}

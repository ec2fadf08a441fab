package maxsum

import (
	"cmp"
	"math"
	"slices"
)

// Without its transitions, a problem with at most K states is K-medians. That
// has a cheap dual, whose multipliers are a far better start for the exact
// search's bound than prices spread evenly.
//
// With u the costs, step t offers v_t, and state i collects
//
//	ρ_i = Σ_t max(0, v_t − u[t][i]).
//
// With S the K states of largest ρ, Σ_t v_t − Σ_S (ρ_i − λ) is a lower bound for
// K-medians, which subgradient steps on v raise. The search takes only its
// starting point from here, and no proof rests on it.

// medians is that dual.
type medians struct {
	problem *scores
	offers  []float64 // v
	income  []float64 // ρ
	ranked  []int     // the states, by falling ρ
	slope   []float64 // the subgradient in v

	// At the best bound so far.
	bestOffers []float64
	nu         float64

	// The cheapest S so far, if any has beaten the first answer, and its cost.
	cheapest []int
	upper    float64
}

// newMedians starts from an assignment, in which each step offers what it costs.
func newMedians(s *scores, assignment []int) *medians {
	m := &medians{
		problem: s,
		offers:  make([]float64, s.steps),
		income:  make([]float64, s.states),
		ranked:  s.allStates(),
		slope:   make([]float64, s.steps),
		upper:   float64(s.lambda * float64(len(distinct(assignment)))),
	}
	for t, i := range assignment {
		m.offers[t] = -s.row(t)[i]
		m.upper += m.offers[t]
	}
	m.bestOffers = slices.Clone(m.offers)
	return m
}

// ascend raises the bound. It asks another before each round whether to go on.
func (m *medians) ascend(another func() bool) {
	const maxRounds, patience, leastTheta = 300, 10, 0.01
	theta, best, stale := 2.0, math.Inf(-1), 0
	for round := 0; round < maxRounds && theta > leastTheta && another(); round++ {
		chosen, bound := m.choose()
		stale++
		if bound > best {
			best, stale = bound, 0
			m.keep()
		} else if stale == patience {
			theta, stale = theta/2, 0
		}
		norm := m.survey(chosen)
		gap := m.upper - bound
		if norm == 0 || gap <= 1e-9*math.Abs(m.upper) {
			return
		}
		length := float64(theta*gap) / norm
		for t, g := range m.slope {
			m.offers[t] += float64(length * g)
		}
	}
}

// choose returns S and the bound. S leaves out the states that collect no more
// than λ, but is never empty.
func (m *medians) choose() (chosen []int, bound float64) {
	s := m.problem
	clear(m.income)
	for t, offer := range m.offers {
		bound += offer
		for i, sigma := range s.row(t) {
			m.income[i] += max(0, offer+sigma)
		}
	}
	slices.SortFunc(m.ranked, func(a, b int) int { return cmp.Or(cmp.Compare(m.income[b], m.income[a]), a-b) })
	count := s.maxStates
	for count > 1 && m.income[m.ranked[count-1]] <= s.lambda {
		count--
	}
	for _, i := range m.ranked[:count] {
		bound -= m.income[i] - s.lambda
	}
	return m.ranked[:count], bound
}

// keep remembers v, and the ν that puts a state's price, λ + ν, between the
// K-th largest ρ and the next.
func (m *medians) keep() {
	k := m.problem.maxStates
	price := (m.income[m.ranked[k-1]] + m.income[m.ranked[k]]) / 2
	m.nu = max(0, price-m.problem.lambda)
	copy(m.bestOffers, m.offers)
}

// survey tries S as an answer, and sets the subgradient, whose squared norm it
// returns: g_t = 1 − #{i in S: u[t][i] < v_t}.
func (m *medians) survey(chosen []int) (norm float64) {
	s := m.problem
	cost := float64(s.lambda * float64(len(chosen)))
	for t, offer := range m.offers {
		row := s.row(t)
		least, g := math.Inf(1), 1.0
		for _, i := range chosen {
			least = min(least, -row[i])
			if -row[i] < offer {
				g--
			}
		}
		cost += least
		m.slope[t] = g
		norm += float64(g * g)
	}
	if cost < m.upper {
		m.upper = cost
		m.cheapest = distinct(chosen)
	}
	return norm
}

// spreads returns μ[t][i] = max(0, v_t − u[t][i]) at the best bound.
func (m *medians) spreads() []spread {
	spreads := make([]spread, m.problem.states)
	for t, offer := range m.bestOffers {
		for i, sigma := range m.problem.row(t) {
			if amount := offer + sigma; amount > 0 {
				spreads[i].add(t, amount)
			}
		}
	}
	return spreads
}

// startLimited finds a first answer within the limit on states, and gives the
// root the multipliers of K-medians.
func (s *search) startLimited(root *node) {
	s.local.improve(s.chooseGreedily())
	if s.best == nil || s.proves(root.bound, s.cost) || s.exhausted() {
		return
	}
	m := newMedians(s.scores, s.best)
	m.ascend(s.spendLinearWork)
	if m.cheapest != nil {
		s.local.improve(m.cheapest)
	}
	s.searchedAt = s.cost
	root.nu = min(m.nu, maxMultiplier)
	root.spreads = m.spreads()
	for i := range root.spreads {
		if mu := &root.spreads[i]; mu.uneven {
			s.project(mu, s.lambda+root.nu)
			mu.dropZeros()
		}
	}
}

// chooseGreedily returns up to K states, in order, and at least one.
func (s *search) chooseGreedily() []int {
	costs := make([]float64, s.states)
	g := newGreedy(s.steps, s.states, func(t int) []float64 {
		for i, sigma := range s.row(t) {
			costs[i] = -sigma
		}
		return costs
	})
	var chosen []int
	for len(chosen) == 0 || len(chosen) < s.maxStates && s.spendLinearWork() {
		state, _ := g.add()
		chosen = append(chosen, state)
	}
	return distinct(chosen)
}

// spendLinearWork charges one loop over the scores, and reports whether there
// was work left for it.
func (s *search) spendLinearWork() bool {
	if s.exhausted() {
		return false
	}
	s.work += linearWork(s.steps, s.states)
	return true
}

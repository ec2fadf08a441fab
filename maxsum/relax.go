package maxsum

import (
	"math"
	"slices"

	"github.com/trellis/trellis/internal/kernels"
)

// The lower bound spreads each state's price over the steps: a path pays μ[t][i]
// for using i at t, with μ ≥ 0 and Σ_t μ[t][i] the price, so it never pays more
// than it owes. What is left is a Viterbi problem. The price is λ + ν, where ν
// is the multiplier of the limit on the number of states.

// maxMultiplier bounds ν and the length of a step. It is above any cost, and low
// enough that no sum overflows, which would pass for a forbidden path.
const maxMultiplier = 1e200

type status uint8

const (
	free   status = iota
	open          // paid for in full
	closed        // not to be used
)

// A relaxation is the bound at one node of the search. Once the context ends its
// methods stop part way, and no bound from it may be believed.
type relaxation struct {
	*judge
	limited bool // by maxStates
	// A folded state is on no cycle but its own loop, so a path enters it once at
	// most, and can be charged its whole price there.
	folded []bool

	status  []status
	opened  int
	spreads []spread
	nu      float64

	charged []float64 // σ − μ
	moves   moves
	entries []float64 // w, less the price of entering a folded state
	visits  [][]int32 // of the last path
	merged  []spread  // each μ, with entries of 0 for those visits
	kept    []float64
}

func newRelaxation(j *judge) *relaxation {
	r := &relaxation{
		judge:   j,
		limited: j.maxStates < min(j.states, j.steps),
		folded:  offCycles(j.scores),
		spreads: make([]spread, j.states),
		charged: make([]float64, len(j.sigma)),
		visits:  make([][]int32, j.states),
		merged:  make([]spread, j.states),
	}
	// The judge has just loaded the moves among all states, for its first path.
	r.moves, j.trialMoves = j.trialMoves, moves{}
	return r
}

// offCycles reports which states no path can leave and come back to. They are
// the strong components of one state, by Kosaraju's two searches.
func offCycles(s *scores) []bool {
	seen := make([]bool, s.states)
	var order []int
	var visit func(i int, forward bool)
	visit = func(i int, forward bool) {
		seen[i] = forward
		for j := range s.states {
			if forward && !seen[j] && finite(s.from(i)[j]) || !forward && seen[j] && finite(s.from(j)[i]) {
				visit(j, forward)
			}
		}
		order = append(order, i)
	}
	for i := range s.states {
		if !seen[i] {
			visit(i, true)
		}
	}
	alone := make([]bool, s.states)
	for _, i := range slices.Backward(slices.Clone(order)) {
		if order = order[:0]; seen[i] {
			visit(i, false)
			alone[i] = len(order) == 1
		}
	}
	return alone
}

func (r *relaxation) price() float64 { return r.lambda + r.nu }

// spreading reports whether state i's price is spread over the steps.
func (r *relaxation) spreading(i int) bool { return r.status[i] == free && !r.folded[i] }

// enter sets the relaxation to a node.
func (r *relaxation) enter(n *node) {
	r.status, r.nu, r.opened = n.status, n.nu, 0
	for i := range r.spreads {
		if r.spreads[i].set(spread{}); n.spreads != nil && r.spreading(i) {
			r.spreads[i].set(n.spreads[i])
		}
		if r.status[i] == open {
			r.opened++
		}
	}
	r.chargeAll()
}

// chargeAll sets charged and moves afresh.
func (r *relaxation) chargeAll() {
	even := kernels.Resize(r.kept, r.states)
	for i := range even {
		switch even[i] = 0; {
		case r.status[i] == closed:
			even[i] = math.Inf(1)
		case r.spreading(i) && !r.spreads[i].uneven:
			even[i] = r.price() / float64(r.steps)
		}
	}
	for t := 0; t < r.steps && !r.cancelled(); t++ {
		charged := r.charged[t*r.states:][:r.states]
		for i, x := range r.row(t) {
			charged[i] = x - even[i]
		}
	}
	r.kept = even
	for i := range r.spreads {
		r.charge(i, r.spreads[i])
	}
	if !slices.Contains(r.folded, true) {
		return
	}
	r.entries = append(r.entries[:0], r.w...)
	for j := range r.states {
		if r.folded[j] && r.status[j] == free {
			r.charged[j] -= r.price()
			for i := range r.states {
				if i != j {
					r.entries[i*r.states+j] -= r.price()
				}
			}
		}
	}
	r.moves.load(r.entries, r.states)
}

func (r *relaxation) charge(i int, s spread) {
	for n, t := range s.steps {
		k := int(t)*r.states + i
		r.charged[k] = r.sigma[k] - s.amounts[n]
	}
}

// bound returns the lower bound, which is +Inf if the node has no path, and
// offers the path that gave it.
func (r *relaxation) bound() float64 {
	if !r.decode(&r.moves, r.charged) {
		return math.Inf(1)
	}
	r.offer(r.path)
	bound := -r.score + float64(r.lambda*float64(r.opened)) + float64(r.nu*float64(r.opened-r.maxStates))
	// The path pays up to ν·K, which is then given back. A huge cost can make ν
	// huge too, so the most that rounding could gain on the way is taken off.
	const epsilon = 0x1p-52
	rounding := (float64(4*float64(r.steps)) + 64) * epsilon * r.nu * float64(r.maxStates)
	return bound - float64(rounding)
}

// survey compares the last path with μ. It sets paid to the share of each free
// state's price that the path paid, and returns the squared norm of the
// subgradient and its part along ν. A norm of 0 leaves no step to take.
func (r *relaxation) survey(paid []float64) (norm, alongNu float64) {
	for i := range r.visits {
		r.visits[i] = r.visits[i][:0]
	}
	for t, i := range r.path {
		r.visits[i] = append(r.visits[i], int32(t))
	}
	excess, freedom := float64(r.opened-r.maxStates), 0.0
	for i, visits := range r.visits {
		if r.cancelled() {
			break
		}
		n := float64(len(visits))
		switch paid[i] = 0; {
		case r.status[i] != free:
		case r.folded[i]:
			paid[i] = min(1, n)
			excess, freedom = excess+paid[i], freedom+1
		case n == 0 && r.spreads[i].uneven:
			freedom += 1 / float64(len(r.spreads[i].steps))
		case n == 0:
			freedom += 1 / float64(r.steps)
		default:
			amount := r.merge(i)
			if paid[i] = 1; r.price() > 0 {
				paid[i] = amount / r.price()
			}
			active := float64(len(r.merged[i].steps))
			norm, excess, freedom = norm+float64(n*(1-n/active)), excess+n/active, freedom+1/active
			r.work += float64(40 * active)
		}
	}
	// An excess that is only rounding would give a step without bound.
	if !r.limited || freedom == 0 || r.nu == 0 && excess < 0 || math.Abs(excess) < 1e-11 {
		return norm, 0
	}
	return norm + excess*excess/freedom, excess / freedom
}

// merge sets merged[i], and returns the sum of μ over the visits.
func (r *relaxation) merge(i int) (visited float64) {
	s, m := &r.spreads[i], &r.merged[i]
	if !s.uneven && r.price() > 0 {
		r.fill(s, r.price()/float64(r.steps))
	}
	steps, amounts, k := m.steps[:0], m.amounts[:0], 0
	for _, t := range r.visits[i] {
		for ; k < len(s.steps) && s.steps[k] < t; k++ {
			steps, amounts = append(steps, s.steps[k]), append(amounts, s.amounts[k])
		}
		amount := 0.0
		if k < len(s.steps) && s.steps[k] == t {
			amount = s.amounts[k]
			k++
		}
		steps, amounts, visited = append(steps, t), append(amounts, amount), visited+amount
	}
	steps, amounts = append(steps, s.steps[k:]...), append(amounts, s.amounts[k:]...)
	m.steps, m.amounts = steps, amounts
	return visited
}

// step raises μ along the last path, moves ν, and brings each μ back to its price.
func (r *relaxation) step(length, alongNu float64) {
	length = min(length, maxMultiplier)
	nu := min(max(0, r.nu+float64(length*alongNu)), maxMultiplier)
	repriced := nu != r.nu
	r.nu = nu
	for i := 0; i < r.states && !r.cancelled(); i++ {
		s := &r.spreads[i]
		switch visited := len(r.visits[i]) > 0; {
		case !r.spreading(i), !visited && (!repriced || !s.uneven):
			continue
		case visited:
			*s, r.merged[i] = r.merged[i], *s
			for n, t := range s.steps {
				if r.path[t] == i {
					s.amounts[n] += length
				}
			}
		}
		r.project(s, r.price())
		if !repriced {
			r.charge(i, *s)
		}
		s.dropZeros()
	}
	if repriced {
		r.chargeAll()
	}
}

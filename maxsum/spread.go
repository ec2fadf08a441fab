package maxsum

import "slices"

// A spread is one state's μ.
type spread struct {
	steps   []int32 // where it is not 0, in order
	amounts []float64
	uneven  bool // if not, it is the same at every step, and the lists are empty
}

func (s *spread) set(from spread) {
	s.steps, s.amounts, s.uneven = append(s.steps[:0], from.steps...), append(s.amounts[:0], from.amounts...), from.uneven
}

// add appends an entry, at a later step than the others.
func (s *spread) add(t int, amount float64) {
	s.steps = append(s.steps, int32(t))
	s.amounts = append(s.amounts, amount)
	s.uneven = true
}

// fill gives s an entry at every step, adding amount to each.
func (r *relaxation) fill(s *spread, amount float64) {
	k := len(s.steps) - 1
	s.steps, s.amounts = slices.Grow(s.steps, r.steps-k-1)[:r.steps], slices.Grow(s.amounts, r.steps-k-1)[:r.steps]
	for t := r.steps - 1; t >= 0; t-- {
		old := 0.0
		if k >= 0 && int(s.steps[k]) == t {
			old = s.amounts[k]
			k--
		}
		s.steps[t], s.amounts[t] = int32(t), old+amount
	}
	s.uneven = true
}

// project moves s to the nearest μ ≥ 0 that sums to the price, by Michelot's
// method: max(0, μ − τ), with τ found from ever fewer entries. With a limit on
// states, a μ that is short of the price is scaled up instead.
func (r *relaxation) project(s *spread, price float64) {
	sum := 0.0
	for _, x := range s.amounts {
		sum += x
	}
	r.work += float64(20 * len(s.amounts))
	switch {
	case sum < price && sum > 0 && r.limited:
		// ν raises the price at almost every step. Scaling keeps μ sparse.
		for n, x := range s.amounts {
			s.amounts[n] = x / sum * price
		}
		return
	case sum < price:
		r.fill(s, (price-sum)/float64(r.steps))
		return
	}
	r.kept = append(r.kept[:0], s.amounts...)
	kept, tau := r.kept, 0.0
	for before := 0; len(kept) != before && len(kept) > 0; {
		before, tau = len(kept), (sum-price)/float64(len(kept))
		n := 0
		sum = 0
		for _, x := range kept {
			if x > tau {
				kept[n], sum = x, sum+x
				n++
			}
		}
		kept = kept[:n]
	}
	sum = 0
	for n, x := range s.amounts {
		s.amounts[n] = max(0, x-tau)
		sum += s.amounts[n]
	}
	// After a step far longer than the price, rounding could leave too much.
	if sum > price+float64(1e-14*price) {
		for n := range s.amounts {
			s.amounts[n] *= price / sum
		}
	}
}

func (s *spread) dropZeros() {
	n := 0
	for k, x := range s.amounts {
		if x > 0 {
			s.steps[n], s.amounts[n] = s.steps[k], x
			n++
		}
	}
	s.steps, s.amounts, s.uneven = s.steps[:n], s.amounts[:n], n > 0
}

package maxsum

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A localSearch drops, swaps and adds one state at a time, and scores each set
// by the best path over it.
type localSearch struct {
	*judge
	stop func() bool
	seen map[string]bool

	// Where the search stands.
	set, route []int
	value      float64

	key   []byte
	trial []int
	gain  []float64
}

// improve goes from a set of states until no change helps.
func (l *localSearch) improve(start []int) {
	l.set, l.route, l.value = start, l.route[:0], math.Inf(1)
	l.accept(l.try(start))
	for !l.stop() {
		dropped, swapped := l.sweep(true, l.drop), l.sweep(true, l.swap)
		if !dropped && !swapped && !l.sweep(false, l.add) {
			return
		}
	}
}

// sweep tries a change for each state that is used, or not used. It takes any
// improvement at once, and goes on from the next state.
func (l *localSearch) sweep(used bool, change func(i int) bool) (improved bool) {
	for i := 0; i < l.states && !l.stop(); i++ {
		if _, in := slices.BinarySearch(l.set, i); in == used && change(i) {
			improved = true
		}
	}
	return improved
}

func (l *localSearch) drop(i int) bool { return len(l.set) > 1 && l.change(i, -1) }
func (l *localSearch) add(i int) bool  { return len(l.set) < l.maxStates && l.change(-1, i) }

// swap tries the three unused states that would best take i's place on the path.
func (l *localSearch) swap(i int) bool {
	const tries = 3
	l.gain = append(l.gain[:0], make([]float64, l.states)...)
	stays := 0
	for t, state := range l.route {
		if state != i {
			continue
		}
		floats.Add(l.gain, l.row(t))
		if t > 0 && l.route[t-1] == i {
			stays++
		} else if t > 0 {
			floats.Add(l.gain, l.from(l.route[t-1]))
		}
		for j := 0; t+1 < l.steps && l.route[t+1] != i && j < l.states; j++ {
			l.gain[j] += l.from(j)[l.route[t+1]]
		}
	}
	for j := 0; stays > 0 && j < l.states; j++ {
		l.gain[j] += float64(float64(stays) * l.from(j)[j])
	}
	others := slices.DeleteFunc(l.allStates(), func(j int) bool { return slices.Contains(l.set, j) })
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(l.gain[b], l.gain[a]) })
	return slices.ContainsFunc(others[:min(tries, len(others))], func(j int) bool { return l.change(i, j) })
}

// change tries the set without one state and with another, either of which may
// be −1, unless it has been tried before.
func (l *localSearch) change(without, with int) bool {
	const maxSeenBytes = 8 << 20
	l.trial = slices.DeleteFunc(append(l.trial[:0], l.set...), func(i int) bool { return i == without })
	if with >= 0 {
		at, _ := slices.BinarySearch(l.trial, with)
		l.trial = slices.Insert(l.trial, at, with)
	}
	l.key = append(l.key[:0], make([]byte, (l.states+7)/8)...)
	for _, i := range l.trial {
		l.key[i/8] |= 1 << (i % 8)
	}
	if l.seen[string(l.key)] {
		return false
	}
	if len(l.seen)*(len(l.key)+48) > maxSeenBytes {
		clear(l.seen)
	}
	l.seen[string(l.key)] = true
	return l.accept(l.try(l.trial))
}

// accept moves to the judge's last path if its cost is lower.
func (l *localSearch) accept(cost float64) bool {
	if cost >= l.value {
		return false
	}
	l.set, l.route, l.value = l.set[:0], append(l.route[:0], l.path...), cost
	for i, used := range l.used {
		if used {
			l.set = append(l.set, i)
		}
	}
	return true
}

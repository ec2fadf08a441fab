package summary

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
)

// AlignOptions adjust [Align]. The zero value gives the defaults.
type AlignOptions struct {
	// Top is the number of slots in the consensus. The default is the median
	// length of the sequences.
	Top int
	// Slots, if not 0, limits the slots. Steps that then fit none are left out.
	Slots int
	Seed  uint64
}

// A Slot is one step, and the sequences that have it at this place.
type Slot struct {
	Label   string
	Members []int
}

// An Alignment puts the steps of each sequence into slots, in their order.
type Alignment struct {
	Slots []Slot
	// Pairs counts the pairs of steps that share a slot.
	Pairs int
	// Consensus has the labels of the slots with the most members, in order.
	Consensus []string
}

// Align seeks the alignment with the most pairs, the problem of Alayrac and
// others, "Unsupervised Learning from Narrated Instruction Videos" (2016), and
// takes the vote. The search is a heuristic, whose budget of work is in
// proportion to the number of steps.
func Align(ctx context.Context, sequences [][]string, opts AlignOptions) (Alignment, error) {
	b, err := align(ctx, sequences, opts)
	if err != nil {
		return Alignment{}, err
	}
	b = b.limit(opts.Slots)
	if err := ctx.Err(); err != nil {
		return Alignment{}, err
	}
	return b.vote(opts.Top), nil
}

// AlignToTruth scores as the paper does, which takes the truth: the consensus
// has the truth's length, and of all limits on the slots from that length up to
// [AlignOptions.Slots], or to no limit, the one with the best F is returned.
func AlignToTruth(ctx context.Context, sequences [][]string, truth []string, opts AlignOptions) (best Alignment, _ error) {
	const mostLimits = 100
	b, err := align(ctx, sequences, opts)
	if err != nil {
		return best, err
	}
	top, f := max(1, len(truth)), -1.0
	widest := min(len(b.slots), cmp.Or(opts.Slots, len(b.slots)))
	for slots := widest; (slots >= top || slots == widest) && ctx.Err() == nil; slots -= 1 + (slots-top)/mostLimits*4 {
		a := b.limit(slots).vote(top)
		if score := compare(ctx, a.Consensus, truth); score.F > f {
			best, f = a, score.F
		}
	}
	return best, ctx.Err()
}

func (b *board) vote(top int) Alignment {
	a := Alignment{Slots: []Slot{}, Consensus: []string{}, Pairs: b.pairs()}
	if lengths := make([]int, len(b.sequences)); top == 0 && len(lengths) > 0 {
		for k, sequence := range b.sequences {
			lengths[k] = len(sequence)
		}
		slices.Sort(lengths)
		top = (lengths[(len(lengths)-1)/2] + lengths[len(lengths)/2] + 1) / 2
	}
	for _, s := range b.slots {
		a.Slots = append(a.Slots, Slot{b.labels[s.label], slices.Sorted(slices.Values(s.members))})
	}
	for _, s := range b.fullest(top) {
		a.Consensus = append(a.Consensus, b.labels[s.label])
	}
	return a
}

// align inserts the sequences one by one, and then takes each out and puts it
// back. It starts afresh several times, and between starts shakes the result by
// taking many sequences out at once.
func align(ctx context.Context, sequences [][]string, opts AlignOptions) (*board, error) {
	const restarts, shakes = 8, 30
	const leastBudget, budgetPerStep, mostBudget = 5e7, 1e5, 2e9
	if opts.Top < 0 || opts.Slots < 0 {
		return nil, invalid("alignment: the top %d and the slots %d must not be negative", opts.Top, opts.Slots)
	}
	a := &aligner{rng: rand.New(rand.NewPCG(opts.Seed, 0)), stop: func() bool { return ctx.Err() != nil }}
	index, steps := map[string]int{}, 0
	for _, sequence := range sequences {
		numbers := make([]int, len(sequence))
		for k, label := range sequence {
			if _, seen := index[label]; !seen {
				index[label], a.labels = len(a.labels), append(a.labels, label)
			}
			numbers[k] = index[label]
		}
		a.sequences = append(a.sequences, numbers)
		steps += len(sequence)
	}
	budget := max(leastBudget, min(budgetPerStep*float64(steps), mostBudget))
	var best *board
	for restart := 0; restart < restarts && (best == nil || a.work < budget); restart++ {
		b := &board{aligner: a}
		for shake := 0; shake <= shakes && (shake == 0 || a.work < budget); shake++ {
			trial, moved := b.clone(), a.rng.Perm(len(sequences))
			if shake > 0 {
				moved = moved[:len(moved)*(2+a.rng.IntN(4))/8]
			}
			trial.removeAll(moved)
			for _, k := range moved {
				trial.insert(k, true)
			}
			if trial.refine(true, budget); shake == 0 || trial.pairs() >= b.pairs() {
				b = trial
			}
			if err := cmp.Or(ctx.Err(), a.err); err != nil {
				return nil, err
			}
		}
		if best == nil || b.pairs() > best.pairs() {
			best = b
		}
	}
	return best, nil
}

package summary

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/parallel"
)

// pseudocount is added to the count of every start and every move.
const pseudocount = 0.1

// A take is a training recording, standardised.
type take struct {
	name   string
	frames []float64
	labels []string // nil if it has none
}

func (tk take) labelled() bool { return tk.labels != nil }

// states is a transition model, with a name for each state.
type states struct {
	gaussians
	names      []string
	initial    []float64
	transition *mat.Dense
	likelihood float64 // in logs, in the last round of Baum-Welch
	leastStay  float64 // the least probability of staying in a state
}

// fitStates makes the states of the given takes, by the method in opts.
func fitStates(ctx context.Context, takes []take, dims int, opts Options) (*states, error) {
	// The frames of each label are clustered apart, or else all together.
	groups := map[string][]float64{}
	groupOf := func(tk take, t int) string {
		if opts.Method == HMM {
			return ""
		}
		return tk.labels[t]
	}
	for _, tk := range takes {
		for t := range len(tk.frames) / dims {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			groups[groupOf(tk, t)] = append(groups[groupOf(tk, t)], tk.frames[t*dims:][:dims]...)
		}
	}
	if len(groups) > maxStates {
		return nil, invalid("labels: there are %d, and the limit is %d", len(groups), maxStates)
	}
	s, members, rng := &states{gaussians: gaussians{dims: dims}}, map[string][]int{}, rand.New(rand.NewPCG(opts.Seed, 0))
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		member, count, err := cluster(ctx, groups[name], dims, max(1, opts.ModelStates/len(groups)), rng)
		if err != nil {
			return nil, err
		}
		for t := range member {
			member[t] += s.count
		}
		members[name], s.count, s.names = member, s.count+count, append(s.names, slices.Repeat([]string{name}, count)...)
	}
	s.means, s.variances = make([]float64, s.count*dims), make([]float64, s.count*dims)
	if !slices.ContainsFunc(takes, take.labelled) {
		// Each state will be a step of its own, so states that take turns from
		// frame to frame would make a summary as long as the recording.
		s.leastStay = 0.9
	}
	c := newCounts(s)
	for _, tk := range takes {
		before := 0
		err := c.add(ctx, tk.frames, func(t int, weights []float64) {
			group := groupOf(tk, t)
			now := members[group][0]
			if members[group], weights[now] = members[group][1:], 1; t == 0 {
				c.starts[now]++
			} else {
				c.moves.RawRowView(before)[now]++
			}
			before = now
		})
		if err != nil {
			return nil, err
		}
	}
	if c.apply(s); opts.Method != HMM {
		return s, nil
	}
	if err := s.baumWelch(ctx, takes, opts.Threads); err != nil {
		return nil, err
	}
	return s, s.nameByFrames(ctx, takes)
}

// counts are what states are estimated from.
type counts struct {
	*moments
	starts []float64
	moves  *mat.Dense
}

func newCounts(s *states) *counts {
	return &counts{newMoments(s.count, s.dims), make([]float64, s.count), mat.NewDense(s.count, s.count, nil)}
}

func (c *counts) apply(s *states) {
	normalise := func(row []float64) {
		floats.AddConst(pseudocount, row)
		sum := floats.Sum(row)
		for k := range row {
			row[k] /= sum
		}
	}
	c.update(&s.gaussians)
	s.initial, s.transition = c.starts, c.moves
	normalise(s.initial)
	for i := range s.count {
		row := s.transition.RawRowView(i)
		if normalise(row); row[i] < s.leastStay {
			floats.Scale((1-s.leastStay)/(1-row[i]), row)
			row[i] = s.leastStay
		}
	}
}

// baumWelch re-estimates the states until the likelihood settles.
func (s *states) baumWelch(ctx context.Context, takes []take, threads int) error {
	const maxRounds, settled = 50, 1e-4 // in nats, for each value of each frame
	type worker struct {
		*counts
		scores    mat.Dense
		posterior chain.Posterior
	}
	workers, values := make([]worker, parallel.Workers(threads, len(takes))), 0
	for _, tk := range takes {
		values += len(tk.frames)
	}
	for round, before := 0, math.Inf(-1); round < maxRounds; round++ {
		var moves mat.Dense
		moves.Apply(func(_, _ int, p float64) float64 { return math.Log(p) }, s.transition)
		start := slices.Clone(s.initial)
		kernels.NewShape[float64](s.count).Log(start, start)
		model, err := chain.New(&moves, start, nil)
		if err != nil {
			return err
		}
		model = model.WithContext(ctx)
		total, likelihood := newCounts(s), 0.0
		err = parallel.Reduce(ctx, threads, len(takes), func(id, k int) error {
			w := &workers[id]
			if err := s.logDensities(ctx, &w.scores, takes[k].frames); err != nil {
				return err
			}
			if err := model.Infer(&w.posterior, &w.scores); err != nil {
				return err
			}
			w.counts = newCounts(s)
			marginals := func(t int, weights []float64) { copy(weights, w.posterior.Marginals().RawRowView(t)) }
			if err := w.add(ctx, takes[k].frames, marginals); err != nil {
				return err
			}
			return w.posterior.PairMarginals(w.moves)
		}, func(id, _ int) {
			w := &workers[id]
			total.merge(w.moments)
			total.moves.Add(total.moves, w.moves)
			floats.Add(total.starts, w.posterior.Marginals().RawRowView(0))
			likelihood += w.posterior.LogPartition()
		})
		if err != nil {
			return err
		}
		s.likelihood = likelihood
		if total.apply(s); likelihood-before < settled*float64(values) {
			break
		}
		before = likelihood
	}
	return nil
}

// nameByFrames names each state by the vote of the five labelled frames nearest
// to its mean, the nearer winning a tie. Without labels, its name is the
// recording and row of its most typical frame: the one of highest density.
func (s *states) nameByFrames(ctx context.Context, takes []take) error {
	const voters = 5
	type neighbour struct {
		name     string
		distance float64
	}
	labelled := slices.ContainsFunc(takes, take.labelled)
	nearest := make([][]neighbour, s.count)
	var densities mat.Dense
	for _, tk := range takes {
		if labelled && tk.labels == nil {
			continue
		}
		if err := s.logDensities(ctx, &densities, tk.frames); err != nil {
			return err
		}
		for t := range len(tk.frames) / s.dims {
			if err := ctx.Err(); err != nil {
				return err
			}
			for i, list := range nearest {
				n := neighbour{distance: -densities.At(t, i)}
				if labelled {
					n = neighbour{tk.labels[t], squaredDistance(s.mean(i), tk.frames[t*s.dims:])}
				}
				if len(list) == voters && n.distance >= list[voters-1].distance {
					continue
				} else if !labelled {
					n.name = fmt.Sprintf("%s:%d", tk.name, t)
				}
				list = append(list, n)
				slices.SortStableFunc(list, func(a, b neighbour) int { return cmp.Compare(a.distance, b.distance) })
				nearest[i] = list[:min(voters, len(list))]
			}
		}
	}
	for i, list := range nearest {
		votes := map[string]int{}
		for _, n := range list {
			votes[n.name]++
		}
		s.names[i] = slices.MaxFunc(list, func(a, b neighbour) int { return votes[a.name] - votes[b.name] }).name
	}
	return nil
}

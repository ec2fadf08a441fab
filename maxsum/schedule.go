package maxsum

import (
	"cmp"
	"context"
	"slices"

	"github.com/trellis/trellis/internal/kernels"
)

// passMessages iterates, and shows j the best path over the states that win
// some step each time. The beliefs' own argmax is often a forbidden path.
func passMessages(ctx context.Context, j *judge, opts Options) (Result, error) {
	r := Result{LowerBound: j.lambda - j.score, Converged: j.states == 1}
	if r.Converged {
		return r, nil
	}
	m, limit := newMessages(ctx, j.scores, opts.Damping), cmp.Or(opts.MaxIterations, 1000)
	iterate := m.sweep
	if opts.Schedule == Flooding {
		iterate = m.flood
	}
	wins := make([]bool, j.states)
	var winners, tried []int
	for r.Iterations < limit && !r.Converged {
		change := iterate(ctx)
		if err := ctx.Err(); err != nil {
			return r, err
		}
		r.Iterations++
		r.Converged = change <= opts.Tolerance
		if winners = m.winners(winners[:0], wins); !slices.Equal(winners, tried) {
			j.try(winners)
			winners, tried = tried, winners
		}
		if opts.Progress != nil {
			opts.Progress(Progress{r.Iterations, float64(r.Iterations) / float64(limit), j.cost, min(r.LowerBound, j.cost), change, m})
		}
		if r.Iterations%64 == 0 {
			m.flush(ctx)
		}
	}
	return r, nil
}

// winners appends the states that have the largest belief at some step.
func (m *Messages) winners(dst []int, wins []bool) []int {
	clear(wins)
	for t := range m.steps {
		wins[kernels.Argmax(m.row(m.belief, t)[:m.states])] = true
	}
	for i, won := range wins {
		if won {
			dst = append(dst, i)
		}
	}
	return dst
}

// sweep updates γ′, α and η forwards, and then γ, α and η backwards. It returns
// the largest move, and gives up part way if ctx ends.
func (m *Messages) sweep(ctx context.Context) (change float64) {
	visit := func(t int) {
		m.refresh(t)
		change = max(change, m.updateAlpha(t))
		m.refresh(t)
		change = max(change, m.updateEta(t))
		m.refresh(t)
		m.refreshShare(t)
	}
	for t := 0; t < m.steps && ctx.Err() == nil; t++ {
		if t > 0 {
			change = max(change, m.updateGammaPrime(t-1, m.table(m.gamma, t-1)))
		}
		visit(t)
	}
	for t := m.steps - 1; t >= 0 && ctx.Err() == nil; t-- {
		if t < m.steps-1 {
			change = max(change, m.updateGamma(t))
		}
		visit(t)
	}
	return change
}

// flood is like sweep, but leaves the beliefs alone until every message is new.
func (m *Messages) flood(ctx context.Context) (change float64) {
	for t := 0; t < m.steps && ctx.Err() == nil; t++ {
		change = max(change, m.updateAlpha(t), m.updateEta(t))
		if t < m.steps-1 {
			copy(m.spare, m.table(m.gamma, t))
			change = max(change, m.updateGamma(t), m.updateGammaPrime(t, m.spare))
		}
	}
	for t := 0; t < m.steps && ctx.Err() == nil; t++ {
		m.refresh(t)
		m.refreshShare(t)
	}
	return change
}

package crf

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/kernels"
)

// online is what the algorithms that learn from one sequence at a time share.
type online struct {
	*learner
	rng    *rand.Rand
	order  []int
	scores []float64
}

func (t *trainer) newOnline() *online {
	o := &online{
		learner: newLearner(t.data, t.layout, kernels.NewShape[float64](t.layout.labels), new(moves)),
		rng:     rand.New(rand.NewPCG(t.opts.Seed, 0)),
	}
	o.order = o.rng.Perm(t.data.Len())
	return o
}

func (o *online) shuffle() {
	o.rng.Shuffle(len(o.order), func(a, b int) { o.order[a], o.order[b] = o.order[b], o.order[a] })
}

// visit turns to sequence k, and scores it with the weights scale·w.
func (o *online) visit(ctx context.Context, k int, w []float64, scale float64, exponentiate bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := o.moves.load(o.layout, o.shape, w, scale, exponentiate); err != nil {
		return err
	}
	o.begin(ctx, k)
	o.scores = kernels.Resize(o.scores, (o.hi-o.lo)*o.shape.Stride())
	if err := o.layout.score(ctx, o.rows(o.scores), w, &o.data.encoded, o.lo); err != nil {
		return err
	}
	floats.Scale(scale, o.scores)
	return nil
}

// epochs calls pass until the limit, or until it or early stopping says that
// there is no more to gain. pass returns the weights to keep, and their loss.
func (t *trainer) epochs(ctx context.Context, o *online, limit int, pass func() (w []float64, loss float64, done bool, err error)) error {
	for range limit {
		o.shuffle()
		w, loss, done, err := pass()
		if err != nil {
			return err
		}
		copy(t.w, w)
		t.result.Evaluations++
		if goOn := t.observe(ctx, t.w, loss); done || !goOn {
			t.result.Converged = t.err == nil
			break
		}
	}
	return nil
}

package crf

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
)

// A corrector runs the algorithms that move the weights along δ, the features
// of the true labels less those of the predicted ones. They differ in how far.
type corrector struct {
	*online
	opts      Options
	viterbi   lattice.Viterbi[float64]
	predicted []int // beside path, the truth

	w []float64
	// The average of the weights so far is w − lagged/visits.
	lagged, average []float64
	visits          float64
	variance        []float64 // AROW's, of each weight

	delta   []float64 // 0 but at touched
	touched []int
	listed  []bool // whether each weight is in touched
}

func (t *trainer) correct(ctx context.Context) error {
	n := len(t.w)
	c := &corrector{online: t.newOnline(), opts: t.opts, w: slices.Clone(t.w), delta: make([]float64, n), listed: make([]bool, n), visits: 1}
	if t.opts.Algorithm == AROW {
		c.variance = make([]float64, n)
		kernels.Fill(c.variance, 1)
	} else {
		c.lagged, c.average = make([]float64, n), make([]float64, n)
	}
	return t.epochs(ctx, c.online, cmp.Or(t.opts.MaxIterations, 100), func() (w []float64, sum float64, done bool, _ error) {
		for _, k := range c.order {
			loss, err := c.learn(ctx, k)
			if err != nil {
				return nil, 0, false, err
			}
			sum += loss
			c.visits++
		}
		if w = c.w; c.lagged != nil {
			w = floats.AddScaledTo(c.average, c.w, -1/c.visits, c.lagged)
		}
		// With no mistakes the weights stay, and their average only nears them.
		return w, sum, sum == 0, nil
	})
}

// learn predicts sequence k, corrects the weights if need be, and returns the loss.
func (c *corrector) learn(ctx context.Context, k int) (loss float64, err error) {
	weight := c.data.weights[k]
	wrong, err := c.predict(ctx, k)
	if err != nil || wrong == 0 || weight == 0 {
		return 0, err
	}
	if err := c.findDelta(ctx); err != nil {
		return 0, err
	}
	margin, length := 0.0, 0.0
	for _, i := range c.touched {
		margin += c.w[i] * c.delta[i]
		if c.variance != nil {
			length += c.variance[i] * c.delta[i] * c.delta[i]
		} else {
			length += c.delta[i] * c.delta[i]
		}
	}
	step := weight
	switch loss = float64(wrong) / float64(len(c.path)); c.opts.Algorithm {
	case PassiveAggressive:
		loss = math.Sqrt(float64(wrong)) - margin
		step = min(weight*c.opts.Aggressiveness, loss/length)
	case AROW:
		loss = float64(wrong) - margin
		step = loss / (length + 1/(weight*c.opts.Aggressiveness))
	}
	for _, i := range c.touched {
		if d := c.delta[i]; c.variance != nil {
			c.w[i] += step * c.variance[i] * d
			c.variance[i] = 1 / (1/c.variance[i] + weight*c.opts.Aggressiveness*d*d)
		} else {
			c.w[i] += step * d
			c.lagged[i] += c.visits * step * d
		}
		c.delta[i], c.listed[i] = 0, false
	}
	return weight * loss, nil
}

// predict sets the two paths, and returns at how many items they differ. Where
// labels are missing, the truth is the best path that fits those known.
func (c *corrector) predict(ctx context.Context, k int) (wrong int, err error) {
	if err := c.visit(ctx, k, c.w, 1, false); err != nil {
		return 0, err
	}
	n := c.hi - c.lo
	labelled := c.labelled()
	c.predicted = slices.Grow(c.predicted[:0], n)[:n]
	if _, err = c.viterbi.Decode(c.predicted, c.chain, c.rows(c.scores)); err == nil && !labelled {
		_, err = c.viterbi.Decode(c.path, c.chain, c.restricted(c.scores))
	}
	for t, label := range c.path {
		if label != c.predicted[t] {
			wrong++
		}
	}
	return wrong, err
}

func (c *corrector) findDelta(ctx context.Context) error {
	l, e := c.layout, &c.data.encoded
	c.touched = c.touched[:0]
	add := func(index int, value float64) {
		if index < 0 {
			return
		}
		c.delta[index] += value
		if !c.listed[index] {
			c.listed[index] = true
			c.touched = append(c.touched, index)
		}
	}
	addRow := func(b *block, attributes *lists, t, cell int, sign float64) {
		for k, end := attributes.Row(t); k < end; k++ {
			attribute, value := attributes.At(k)
			add(b.find(attribute, cell), sign*value)
		}
	}
	for t := range c.path {
		if err := ctx.Err(); err != nil {
			return err
		}
		differs := c.path[t] != c.predicted[t]
		for n, path := range [][]int{c.path, c.predicted} {
			sign := float64(1 - 2*n)
			if differs {
				addRow(&l.state, &e.state, c.lo+t, path[t], sign)
				for d, x := range e.vectors[(c.lo+t)*l.dims:][:l.dims] {
					add(l.dense+d*l.labels+path[t], sign*x)
				}
			}
			if t > 0 && (differs || c.path[t-1] != c.predicted[t-1]) {
				add(l.pairs.find(0, path[t-1]*l.labels+path[t]), sign)
				addRow(&l.edge, &e.edge, c.lo+t, path[t-1]*l.labels+path[t], sign)
			}
		}
	}
	slices.Sort(c.touched)
	return nil
}

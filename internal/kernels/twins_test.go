package kernels

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A trial makes the arguments of one call from a seed, and collects its results.
type trial struct {
	Shape[float64]
	tested Set // whose padding the twin gets too
	rng    *rand.Rand
	n      int // rows
	atEnd  bool
	free   []func()
	got    []float64
}

var minusInf = math.Inf(-1)

func (c *trial) flat(n int, draw func() float64) []float64 {
	x, free := guarded[float64](n, c.atEnd)
	c.free = append(c.free, free)
	for k := range x {
		x[k] = draw()
	}
	return x
}

func (c *trial) rows(n int, pad float64, draw func() float64) []float64 {
	x := c.flat(n*c.stride, draw)
	for t := range n {
		Fill(c.Rows(x, t, t+1)[c.labels:], pad)
	}
	return x
}

// score has ties and −Inf.
func (c *trial) score() float64 {
	switch c.rng.IntN(8) {
	case 0:
		return minusInf
	case 1, 2:
		return c.rng.NormFloat64()
	}
	return float64(c.rng.IntN(3))
}

func (c *trial) scores(n int) []float64 { return c.rows(n, minusInf, c.score) }
func (c *trial) signed(n int) []float64 { return c.rows(n, 0, c.rng.NormFloat64) }
func (c *trial) scratch(n int) []float64 {
	return c.flat(n*c.stride, math.NaN)
}

func (c *trial) shares(n int) []float64 {
	return c.rows(n, 0, func() float64 { return 2 * c.rng.Float64() / float64(c.labels) })
}

func (c *trial) costs(n int) []float64 {
	return c.rows(n, 0, func() float64 { return -c.rng.ExpFloat64() })
}

func (c *trial) beliefs() []float64 {
	return c.rows(1, minusInf, func() float64 { return math.Round(8*c.rng.NormFloat64()) / 3 })
}

// lists returns two more lists than the trial has rows, some of them empty.
func (c *trial) lists(bound int) *Lists[float64] {
	l, ones := new(Lists[float64]), c.rng.IntN(2) == 0
	for range c.n + 2 {
		for range c.rng.IntN(5) {
			value := 1.0
			if !ones && c.rng.IntN(3) == 0 {
				value = c.rng.NormFloat64()
			}
			l.Add(c.rng.IntN(bound), value)
		}
		l.End()
	}
	return l
}

func (c *trial) direction() Direction { return Direction(2*c.rng.IntN(2) - 1) }

func (c *trial) keep(xs ...[]float64) {
	for _, x := range xs {
		c.got = append(c.got, x...)
	}
}

// messages changes the trial's shape to that of the messages.
func (c *trial) messages() Messages {
	m := NewMessages(max(2, c.labels), []float64{0, 0.7}[c.rng.IntN(2)])
	m.shape.set = c.set
	c.Shape = m.shape
	return m
}

func pairTrial(update func(m Messages, dst, sums, other, w, b []float64) float64) func(*trial) {
	return func(c *trial) {
		m := c.messages()
		dst, sums := c.costs(c.labels), c.signed(1)
		c.keep([]float64{update(m, dst, sums, c.costs(c.labels), c.costs(c.labels), c.beliefs())}, dst, sums)
	}
}

func elementwiseTrial(op func(s Shape[float64], dst, x, y []float64)) func(*trial) {
	return func(c *trial) {
		dst := c.signed(c.n)
		op(c.Shape, dst, c.signed(c.n), c.signed(c.n))
		c.keep(dst)
	}
}

const exact, rounding = 0, 1e-11

var trials = []struct {
	name      string
	tolerance float64
	run       func(*trial)
}{
	{"Pad", exact, func(c *trial) {
		apart := c.labels + c.rng.IntN(3)
		src, dst := c.flat((c.n-1)*apart+c.labels, c.score), c.scratch(c.n)
		bad := []float64{0, math.NaN(), math.Inf(1), 11}[c.rng.IntN(4)]
		src[c.rng.IntN(len(src))] = bad // perhaps between rows, where it doesn't count
		if c.Pad(dst, src, apart, -7, []float64{minusInf, -10}[c.rng.IntN(2)], 10) {
			c.keep(dst)
		}
	}},
	{"Centre", exact, func(c *trial) {
		x, top := c.scores(c.n), c.flat(c.n, math.NaN)
		c.Centre(x, top)
		c.keep(x, top)
	}},
	{"CentreWeights", rounding, func(c *trial) {
		x := c.signed(c.n)
		c.CentreWeights(x, c.shares(c.n))
		c.keep(x)
	}},
	{"Add", exact, elementwiseTrial(Shape[float64].Add)},
	{"Mul", exact, elementwiseTrial(Shape[float64].Mul)},
	{"MulAdd", rounding, elementwiseTrial(Shape[float64].MulAdd)},
	{"Exp", 1e-15, func(c *trial) {
		dst := c.flat(c.labels, math.NaN)
		c.Exp(dst, c.flat(c.labels, c.score))
		c.keep(dst)
	}},
	{"Log", exact, func(c *trial) {
		dst := c.flat(c.labels, math.NaN)
		c.Log(dst, c.flat(c.labels, func() float64 {
			return math.Ldexp(c.rng.Float64(), []int{-1080, -1030, -c.rng.IntN(1000), 0, 1, 900}[c.rng.IntN(6)])
		}))
		c.keep(dst)
	}},
	{"MaxPlus", exact, func(c *trial) {
		delta := c.scores(c.n)
		c.MaxPlus(delta, c.scores(c.labels))
		c.keep(delta)
	}},
	{"Backtrace", exact, func(c *trial) {
		n := c.n * c.n
		path, free := guarded[int](n, c.atEnd)
		defer free()
		path[n-1] = c.rng.IntN(c.labels)
		into, stay := c.scores(c.labels), float64(c.rng.IntN(6)) // sticky paths meet late
		for j := range c.labels {
			c.Row(into, j)[j] = stay
		}
		if c.rng.IntN(3) == 0 {
			c.BacktraceEach(path, c.scores(n), into, c.n)
		} else {
			c.Backtrace(path, c.scores(n), into)
		}
		for _, label := range path {
			c.got = append(c.got, float64(label))
		}
	}},
	{"Alpha", rounding, func(c *trial) {
		alpha, e, u, scale := c.shares(c.n), c.shares(c.n), c.scores(c.n), c.flat(c.n, c.rng.Float64)
		table, unreachable := c.shares(c.labels), c.rng.IntN(2*c.labels)
		if unreachable < c.labels {
			for i := range c.labels {
				c.Row(table, i)[unreachable] = 0
			}
			for t := range c.rng.IntN(c.n + 1) {
				c.Row(u, t)[unreachable] = minusInf
			}
		}
		if t := c.rng.IntN(4 * c.n); t < c.n {
			clear(c.Row(e, t))
		}
		done := c.Alpha(alpha, e, u, scale, table, c.scratch(ScratchRows), 1e-130)
		c.keep([]float64{float64(done)}, alpha, e, scale)
	}},
	{"Beta", rounding, func(c *trial) {
		beta := c.signed(c.n)
		c.Beta(beta, c.signed(c.n), c.shares(c.labels), c.scratch(ScratchRows))
		c.keep(beta)
	}},
	{"AlphaStar", rounding, func(c *trial) {
		a := c.signed(c.n)
		c.AlphaStar(a, c.shares(c.n), c.signed(c.n), c.signed(c.n), c.signed(c.n), c.shares(c.labels))
		c.keep(a)
	}},
	{"BetaStar", rounding, func(c *trial) {
		b, u := c.signed(c.n), c.signed(c.n)
		c.BetaStar(b, u, c.shares(c.n), c.signed(c.n), c.signed(c.n), c.signed(c.n), c.shares(c.labels))
		c.keep(b, u)
	}},
	{"Outer", rounding, func(c *trial) {
		dst := c.signed(c.labels)
		c.Outer(dst, c.signed(c.n), c.signed(c.n))
		c.keep(dst)
	}},
	{"AddProduct", rounding, func(c *trial) {
		dst, dims := c.signed(c.n), 1+c.rng.IntN(40)
		c.AddProduct(dst, c.flat(c.n*dims, c.rng.NormFloat64), c.signed(dims))
		c.keep(dst)
	}},
	{"AddTransposedProduct", rounding, func(c *trial) {
		dims := 1 + c.rng.IntN(40)
		dst := c.signed(dims)
		c.AddTransposedProduct(dst, c.flat(c.n*dims, c.rng.NormFloat64), c.signed(c.n))
		c.keep(dst)
	}},
	{"Gather", rounding, func(c *trial) {
		dst := c.signed(c.n)
		c.Gather(dst, c.signed(5), c.lists(5), 2)
		c.keep(dst)
	}},
	{"Scatter", rounding, func(c *trial) {
		table := c.signed(5)
		c.Scatter(table, c.signed(c.n), c.lists(5), 2)
		c.keep(table)
	}},
	{"LogSweep", rounding, func(c *trial) {
		sums, top := c.scores(c.n), c.flat(c.n, c.score)
		c.LogSweep(c.direction(), sums, c.scores(c.n), top, c.scores(c.labels), c.scratch(1))
		c.keep(sums, top)
	}},
	{"LogStar", rounding, func(c *trial) {
		r, sums := c.signed(c.n), c.rows(c.n, minusInf, func() float64 { return 8 })
		c.LogStar(c.direction(), r, c.signed(c.n), c.scores(c.n), sums, c.shares(c.n), c.scores(c.labels))
		c.keep(r)
	}},
	{"LogPairs", rounding, func(c *trial) {
		dst, sums := c.signed(c.labels), c.rows(c.n, minusInf, c.rng.Float64)
		c.LogPairs(dst, c.scores(c.n), c.signed(c.n), sums, c.signed(c.n), c.signed(c.n), c.scores(c.labels))
		c.keep(dst)
	}},
	{"Gamma", exact, pairTrial(Messages.Gamma)},
	{"GammaPrime", exact, pairTrial(Messages.GammaPrime)},
	{"Eta", exact, func(c *trial) {
		m := c.messages()
		eta := c.rows(1, 99, func() float64 { return float64(c.rng.IntN(2)) })
		c.keep([]float64{m.Eta(eta, c.beliefs())}, c.Row(eta, 0))
	}},
	{"MessageAlpha", exact, func(c *trial) {
		m := c.messages()
		alpha := c.rows(1, -99, c.rng.NormFloat64)
		c.keep([]float64{m.Alpha(alpha, c.beliefs(), c.signed(1), c.signed(1), 0.3)}, c.Row(alpha, 0))
	}},
	{"Belief", exact, func(c *trial) {
		m := c.messages()
		b := c.scratch(1)
		m.Belief(b, c.beliefs(), c.signed(1), c.signed(1), c.signed(1), c.signed(1))
		c.keep(b)
	}},
	{"Share", exact, func(c *trial) {
		m := c.messages()
		share, total := c.signed(1), c.signed(1)
		m.Share(share, total, c.beliefs(), c.signed(1))
		c.keep(share, total)
	}},
}

func TestKernelsEqualTheirTwins(t *testing.T) {
	for _, kernel := range trials {
		compareWithTwin(t, kernel.name, kernel.tolerance, kernel.run)
	}
}

func compareWithTwin(t *testing.T, name string, tolerance float64, run func(*trial)) {
	for _, set := range available[:len(available)-1] {
		t.Run(set.String()+"/"+name, func(t *testing.T) {
			for seed := range 100 {
				// Every small length, then every width of block on every set.
				labels := 1 + seed%20
				if seed >= 60 {
					labels = 21 + (seed-60)*5
				}
				results := func(running Set) []float64 {
					c := &trial{tested: set, rng: rand.New(rand.NewPCG(uint64(seed), 1)), atEnd: seed%3 != 0}
					c.Shape = Shape[float64]{running, labels, roundUp(labels, vectorBytes[set]/8)}
					c.n = 1 + c.rng.IntN(min(14, 2+400/labels))
					run(c)
					for _, free := range c.free {
						free()
					}
					return c.got
				}
				got, want := results(set), results(Generic)
				if len(got) != len(want) {
					t.Fatalf("seed %d, L = %d: %d results, want %d", seed, labels, len(got), len(want))
				}
				for k, w := range want {
					if got[k] != w && !(math.Abs(got[k]-w) <= tolerance*(1+min(math.Abs(got[k]), math.Abs(w)))) {
						t.Fatalf("seed %d, L = %d: result %d is %v, want %v", seed, labels, k, got[k], w)
					}
				}
			}
		})
	}
}

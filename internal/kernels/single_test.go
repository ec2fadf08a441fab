package kernels

import (
	"math"
	"testing"
)

// narrow returns a float32 copy of x against a guard page, to be kept as a result.
func (c *trial) narrow(x []float64) []float32 {
	y, free := guarded[float32](len(x), c.atEnd)
	for k, v := range x {
		y[k] = float32(v)
	}
	c.free = append(c.free, func() {
		for _, v := range y {
			if c.got = append(c.got, float64(v)); math.IsNaN(float64(v)) { // put there for Pad to find
				c.got[len(c.got)-1] = 0.125
			}
		}
		free()
	})
	return y
}

func (c *trial) scratch32(rows int) []float32 {
	y, free := guarded[float32](rows*c.stride, c.atEnd)
	c.free = append(c.free, free)
	return y
}

// The kernels that have assembly for float32, on the data of the float64 trials.
var singleTrials = []struct {
	name      string
	tolerance float64
	run       func(*trial, Shape[float32])
}{
	{"Pad", exact, func(c *trial, s Shape[float32]) {
		src := c.flat(c.n*c.labels, c.score)
		src[c.rng.IntN(len(src))] = []float64{0, math.NaN(), 11}[c.rng.IntN(3)]
		if dst := c.scratch32(c.n); s.Pad(dst, c.narrow(src), c.labels, -7, MinusInf[float32](), 10) {
			copy(c.narrow(c.signed(c.n)), dst)
		}
	}},
	{"Centre", exact, func(c *trial, s Shape[float32]) { s.Centre(c.narrow(c.scores(c.n)), c.narrow(c.flat(c.n, c.score))) }},
	{"Add", exact, func(c *trial, s Shape[float32]) {
		s.Add(c.narrow(c.signed(c.n)), c.narrow(c.signed(c.n)), c.narrow(c.signed(c.n)))
	}},
	{"Mul", exact, func(c *trial, s Shape[float32]) {
		s.Mul(c.narrow(c.signed(c.n)), c.narrow(c.signed(c.n)), c.narrow(c.signed(c.n)))
	}},
	{"Exp", 3e-7, func(c *trial, s Shape[float32]) {
		x := c.narrow(c.flat(c.labels, func() float64 { return min(88, c.score()*40) }))
		s.Exp(x, x)
	}},
	{"Log", 2e-7, func(c *trial, s Shape[float32]) {
		x := c.narrow(c.flat(c.labels, func() float64 { return math.Ldexp(c.rng.Float64(), []int{-160, -135, -20, 0, 1, 100}[c.rng.IntN(6)]) }))
		s.Log(x, x)
	}},
	{"MaxPlus", exact, func(c *trial, s Shape[float32]) { s.MaxPlus(c.narrow(c.scores(c.n)), c.narrow(c.scores(c.labels))) }},
	{"Backtrace", exact, func(c *trial, s Shape[float32]) {
		path := make([]int, c.n*c.n)
		s.Backtrace(path, c.narrow(c.scores(len(path))), c.narrow(c.scores(c.labels)))
		for _, label := range path {
			c.got = append(c.got, float64(label))
		}
	}},
	{"Alpha", 2e-5, func(c *trial, s Shape[float32]) {
		e := c.shares(c.n)
		if t := c.rng.IntN(4 * c.n); t < c.n {
			clear(c.Row(e, t))
		}
		done := s.Alpha(c.narrow(c.shares(c.n)), c.narrow(e), c.narrow(c.scores(c.n)), c.narrow(c.flat(c.n, c.score)),
			c.narrow(c.shares(c.labels)), c.scratch32(ScratchRows), 1e-14)
		c.got = append(c.got, float64(done))
	}},
	{"Beta", 2e-5, func(c *trial, s Shape[float32]) {
		s.Beta(c.narrow(c.signed(c.n)), c.narrow(c.signed(c.n)), c.narrow(c.shares(c.labels)), c.scratch32(ScratchRows))
	}},
	{"LogSweep", 2e-5, func(c *trial, s Shape[float32]) {
		s.LogSweep(c.direction(), c.narrow(c.scores(c.n)), c.narrow(c.scores(c.n)), c.narrow(c.flat(c.n, c.score)), c.narrow(c.scores(c.labels)), c.scratch32(1))
	}},
}

func TestFloat32KernelsEqualTheirTwins(t *testing.T) {
	for _, kernel := range singleTrials {
		compareWithTwin(t, kernel.name, kernel.tolerance, func(c *trial) {
			s := Shape[float32]{c.set, c.labels, roundUp(c.labels, vectorBytes[c.tested]/4)}
			c.stride = s.stride
			kernel.run(c, s)
		})
	}
}

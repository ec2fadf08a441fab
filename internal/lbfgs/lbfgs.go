// Package lbfgs minimises f(x) + c1·‖x‖₁ + c2·‖x‖² by limited-memory BFGS, or
// when c1 is not 0 by its orthant-wise form (Andrew and Gao, "Scalable Training
// of L1-Regularized Log-Linear Models", 2007).
//
// It stops by CRFsuite's rules, and takes the same steps for any number of threads.
package lbfgs

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/parallel"
)

const (
	memories    = 6
	period      = 10   // iterations over which progress is judged
	sufficient  = 1e-4 // of the decrease that the slope promises
	maxHalvings = 60
)

// ErrNotFinite reports that f has no finite value at the starting point.
var ErrNotFinite = errors.New("the loss is not finite")

// A Problem is a function to minimise, and when to stop.
type Problem struct {
	// F returns the value at x and overwrites gradient. It may return +Inf.
	F      func(gradient, x []float64) (float64, error)
	C1, C2 float64
	// Metric, if not nil, is the square of each variable's natural step. It stands
	// in for the inverse Hessian until the history knows better.
	Metric []float64
	// Tolerance ends the search once ‖gradient‖/max(1, ‖x‖) is below it, or the
	// value has fallen by less than that fraction in ten iterations.
	Tolerance     float64
	MaxIterations int // 0 for no limit
	Threads       int
	// Step, if not nil, sees each new point, and returns false to stop there.
	Step func(x []float64, r Result) bool
}

// A Result describes the best point.
type Result struct {
	Value                   float64
	Iterations, Evaluations int
	Converged               bool
}

type point struct {
	x, gradient []float64 // of all but the L1 term
	value       float64
}

// A pair is a step s, and the change y that it made in the gradient.
type pair struct {
	s, y   []float64
	sy, yy float64
}

type search struct {
	Problem
	Result
	now, trial point
	steepest   []float64 // the gradient, or with L1 the least steep of them
	direction  []float64
	history    []pair // oldest first; the rest of its capacity is spare
	partial    [][3]float64
}

// Minimize moves x to the best point that it finds, even if F fails.
func Minimize(x []float64, p Problem) (Result, error) {
	n := len(x)
	s := &search{
		Problem: p, now: point{x: x, gradient: make([]float64, n)}, trial: point{x: make([]float64, n), gradient: make([]float64, n)},
		direction: make([]float64, n), history: make([]pair, 0, memories),
	}
	if p.C1 > 0 {
		s.steepest = make([]float64, n)
	}
	err := s.run()
	copy(x, s.now.x)
	return s.Result, err
}

// each calls f on fixed blocks of the vectors, in parallel, and sums its results
// in order.
func (s *search) each(f func(lo, hi int) (a, b, c float64)) (a, b, c float64) {
	const block, blocksPerTask = 1 << 11, 8 // a block of each vector stays in cache
	n := len(s.direction)
	tasks := (n + block*blocksPerTask - 1) / (block * blocksPerTask)
	s.partial = append(s.partial[:0], make([][3]float64, tasks)...)
	// Nothing here can fail.
	_ = parallel.For(context.Background(), s.Threads, tasks, func(_, task int) error {
		var sum [3]float64
		for lo := task * block * blocksPerTask; lo < min(n, (task+1)*block*blocksPerTask); lo += block {
			a, b, c := f(lo, min(n, lo+block))
			sum = [3]float64{sum[0] + a, sum[1] + b, sum[2] + c}
		}
		s.partial[task] = sum
		return nil
	})
	for _, sum := range s.partial {
		a, b, c = a+sum[0], b+sum[1], c+sum[2]
	}
	return a, b, c
}

// squares returns the squared norm of a block that starts at lo: with the power 1
// that of a gradient in the metric, and with −1 that of a step.
func (s *search) squares(v []float64, lo, power int) (sum float64) {
	if s.Metric == nil {
		return floats.Dot(v, v)
	}
	for k, m := range s.Metric[lo:][:len(v)] {
		if power < 0 {
			m = 1 / m
		}
		sum += v[k] * m * v[k]
	}
	return sum
}

// scale sets a block that starts at lo to factor·Metric*v.
func (s *search) scale(dst []float64, factor float64, v []float64, lo int) {
	if floats.ScaleTo(dst, factor, v); s.Metric != nil {
		floats.Mul(dst, s.Metric[lo:][:len(dst)])
	}
}

func (s *search) evaluate(p *point) error {
	value, err := s.F(p.gradient, p.x)
	if err != nil {
		return err
	}
	s.Evaluations++
	squares, magnitudes, _ := s.each(func(lo, hi int) (squares, magnitudes, _ float64) {
		x := p.x[lo:hi]
		floats.AddScaled(p.gradient[lo:hi], 2*s.C2, x)
		for k := 0; s.C1 > 0 && k < len(x); k++ {
			magnitudes += math.Abs(x[k])
		}
		return floats.Dot(x, x), magnitudes, 0
	})
	p.value = value + s.C2*squares + s.C1*magnitudes
	return nil
}

func (s *search) run() error {
	if err := s.evaluate(&s.now); err != nil {
		return err
	}
	if s.Value = s.now.value; !(math.Abs(s.Value) <= math.MaxFloat64) {
		return ErrNotFinite
	}
	values := []float64{s.Value}
	for {
		slope, size := s.findSteepest()
		stalled := len(values) > period && values[len(values)-1-period]-s.Value < s.Tolerance*math.Abs(s.Value)
		if s.Converged = slope <= s.Tolerance*max(1, size) || stalled; s.Converged || s.Iterations == s.MaxIterations && s.MaxIterations > 0 {
			return nil
		}
		s.findDirection(slope)
		found, err := s.lineSearch()
		switch {
		case err != nil:
			return err
		case !found && len(s.history) == 0:
			s.Converged = true // not even the steepest direction goes down
			return nil
		case !found:
			s.history = s.history[:0]
			continue
		}
		s.remember()
		s.now, s.trial = s.trial, s.now
		s.Value = s.now.value
		s.Iterations++
		values = append(values, s.Value)
		if s.Step != nil && !s.Step(s.now.x, s.Result) {
			return nil
		}
	}
}

// findSteepest sets steepest, and returns its norm and that of x.
func (s *search) findSteepest() (slope, size float64) {
	if s.C1 == 0 {
		s.steepest = s.now.gradient
	}
	slope, size, _ = s.each(func(lo, hi int) (_, _, _ float64) {
		x, v := s.now.x[lo:hi], s.steepest[lo:hi]
		for k := 0; s.C1 > 0 && k < len(x); k++ {
			if g := s.now.gradient[lo+k]; x[k] != 0 {
				v[k] = g + math.Copysign(s.C1, x[k])
			} else {
				v[k] = g - max(-s.C1, min(s.C1, g))
			}
		}
		return s.squares(v, lo, 1), s.squares(x, lo, -1), 0
	})
	return math.Sqrt(slope), math.Sqrt(size)
}

// findDirection is the two-loop recursion. Each pass over the vectors finishes
// one update and computes the product that the next one needs.
func (s *search) findDirection(slope float64) {
	d, last := s.direction, len(s.history)-1
	pass := func(update func(d []float64, lo, hi int), next []float64) float64 {
		product, _, _ := s.each(func(lo, hi int) (product, _, _ float64) {
			if update(d[lo:hi], lo, hi); next != nil {
				product = floats.Dot(d[lo:hi], next[lo:hi])
			}
			return product, 0, 0
		})
		return product
	}
	if last < 0 {
		pass(func(d []float64, lo, hi int) { s.scale(d, -1/slope, s.steepest[lo:hi], lo) }, nil)
		return
	}
	var alpha [memories]float64
	product := pass(func(d []float64, lo, hi int) { floats.ScaleTo(d, -1, s.steepest[lo:hi]) }, s.history[last].s)
	for k := last; k >= 0; k-- {
		h, next := s.history[k], s.history[0].y
		if alpha[k] = product / h.sy; k > 0 {
			next = s.history[k-1].s
		}
		product = pass(func(d []float64, lo, hi int) {
			if floats.AddScaled(d, -alpha[k], h.y[lo:hi]); k == 0 {
				s.scale(d, s.history[last].sy/s.history[last].yy, d, lo)
			}
		}, next)
	}
	for k, h := range s.history {
		var next []float64
		if k < last {
			next = s.history[k+1].y
		}
		step := alpha[k] - product/h.sy
		product = pass(func(d []float64, lo, hi int) { floats.AddScaled(d, step, h.s[lo:hi]) }, next)
	}
}

// lineSearch halves the step until the value falls enough, and leaves the point
// in trial. With L1, no weight moves uphill or crosses 0.
func (s *search) lineSearch() (found bool, err error) {
	for step, tries := 1.0, 0; tries < maxHalvings; step, tries = step/2, tries+1 {
		promised, _, _ := s.each(func(lo, hi int) (promised, _, _ float64) {
			from, to, d, v := s.now.x[lo:hi], s.trial.x[lo:hi], s.direction[lo:hi], s.steepest[lo:hi]
			if floats.AddScaledTo(to, from, step, d); s.C1 == 0 {
				return step * floats.Dot(d, v), 0, 0
			}
			for k, x := range from {
				if d[k]*v[k] >= 0 {
					to[k] = x
				} else if to[k]*x < 0 {
					to[k] = 0
				}
				promised += v[k] * (to[k] - x)
			}
			return promised, 0, 0
		})
		if !(s.now.value+promised < s.now.value) {
			break // uphill, or lost in rounding
		}
		if err := s.evaluate(&s.trial); err != nil {
			return false, err
		}
		if s.trial.value < s.now.value && s.trial.value <= s.now.value+sufficient*promised {
			return true, nil
		}
	}
	return false, nil
}

// remember adds the step to trial to the history, or clears the history if the
// function did not curve upwards along it.
func (s *search) remember() {
	if len(s.history) == memories {
		oldest := s.history[0]
		s.history = append(s.history[:copy(s.history, s.history[1:])], oldest)
	} else {
		s.history = s.history[:len(s.history)+1]
	}
	h := &s.history[len(s.history)-1]
	if h.s == nil {
		h.s, h.y = make([]float64, len(s.direction)), make([]float64, len(s.direction))
	}
	var ss float64
	h.sy, h.yy, ss = s.each(func(lo, hi int) (_, _, _ float64) {
		step := floats.AddScaledTo(h.s[lo:hi], s.trial.x[lo:hi], -1, s.now.x[lo:hi])
		change := floats.AddScaledTo(h.y[lo:hi], s.trial.gradient[lo:hi], -1, s.now.gradient[lo:hi])
		return floats.Dot(step, change), s.squares(change, lo, 1), s.squares(step, lo, -1)
	})
	// The test is on the angle, so that it doesn't depend on the data's units.
	if !(h.sy > 1e-10*math.Sqrt(h.yy)*math.Sqrt(ss)) {
		s.history = s.history[:0]
	}
}

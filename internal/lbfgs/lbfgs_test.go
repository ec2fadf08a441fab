package lbfgs

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/trellis/trellis/internal/testkit"
)

func TestTheMinimumIsGonums(t *testing.T) {
	const c2 = 0.3
	var f functions.ExtendedRosenbrock
	start := []float64{-1.2, 1, 0.5, -0.7, 2, 0}
	want, err := optimize.Minimize(optimize.Problem{
		Func: func(x []float64) float64 { return f.Func(x) + c2*floats.Dot(x, x) },
		Grad: func(g, x []float64) { f.Grad(g, x); floats.AddScaled(g, 2*c2, x) },
	}, start, &optimize.Settings{GradientThreshold: 1e-6}, &optimize.LBFGS{})
	testkit.Must(t, err)
	got, err := Minimize(start, Problem{C2: c2, Tolerance: 1e-10, F: func(g, x []float64) (float64, error) {
		f.Grad(g, x)
		return f.Func(x), nil
	}})
	if err != nil || !got.Converged || !testkit.Near(got.Value, want.F, 1e-9) || !floats.EqualApprox(start, want.X, 1e-5) {
		t.Errorf("got %v at %v, %v; want %v at %v", got, start, err, want.F, want.X)
	}
}

// Σ a(x − b)² with both penalties has its minimum at b, shrunk and scaled.
func TestElasticNetHasExactZerosOnAnyThreads(t *testing.T) {
	const n, c1, c2 = 40000, 1.0, 0.25
	rng := rand.New(rand.NewPCG(1, 1))
	a, b := make([]float64, n), make([]float64, n)
	for k := range a {
		a[k], b[k] = 0.5+rng.Float64(), rng.NormFloat64()
	}
	solve := func(threads int) []float64 {
		x := slices.Repeat([]float64{0.1}, n)
		_, err := Minimize(x, Problem{C1: c1, C2: c2, Tolerance: 1e-9, Threads: threads, F: func(g, x []float64) (sum float64, _ error) {
			for k := range x {
				sum += a[k] * (x[k] - b[k]) * (x[k] - b[k])
				g[k] = 2 * a[k] * (x[k] - b[k])
			}
			return sum, nil
		}})
		testkit.Must(t, err)
		return x
	}
	x := solve(1)
	for k := range x {
		excess := math.Abs(2*a[k]*b[k]) - c1
		want := math.Copysign(max(0, excess), b[k]) / (2 * (a[k] + c2))
		if math.Abs(x[k]-want) > 1e-4 || excess < -1e-3 && x[k] != 0 {
			t.Fatalf("x[%d] = %v, want %v", k, x[k], want)
		}
	}
	if !slices.Equal(x, solve(3)) {
		t.Error("three threads give another point")
	}
}

func TestAFailureLeavesTheBestPoint(t *testing.T) {
	var f functions.ExtendedRosenbrock
	x, calls, stop := []float64{-1.2, 1}, 0, errors.New("stop")
	r, err := Minimize(x, Problem{F: func(g, x []float64) (float64, error) {
		if calls++; calls == 9 {
			return 0, stop
		}
		f.Grad(g, x)
		return f.Func(x), nil
	}})
	if !errors.Is(err, stop) || r.Iterations == 0 || r.Value != f.Func(x) {
		t.Errorf("got %+v, %v at %v", r, err, x)
	}
}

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

// rosenbrock is Rosenbrock's function, in the form of [Problem.F].
func rosenbrock(gradient, x []float64) (float64, error) {
	var f functions.ExtendedRosenbrock
	f.Grad(gradient, x)
	return f.Func(x), nil
}

func TestTheMinimumIsGonums(t *testing.T) {
	const c2 = 0.3
	x := []float64{-1.2, 1, 0.5, -0.7, 2, 0}

	var f functions.ExtendedRosenbrock
	penalised := optimize.Problem{
		Func: func(x []float64) float64 { return f.Func(x) + c2*floats.Dot(x, x) },
		Grad: func(gradient, x []float64) {
			f.Grad(gradient, x)
			floats.AddScaled(gradient, 2*c2, x)
		},
	}
	want, err := optimize.Minimize(penalised, x, &optimize.Settings{GradientThreshold: 1e-6}, &optimize.LBFGS{})
	testkit.Must(t, err)

	got, err := Minimize(x, Problem{F: rosenbrock, C2: c2, Tolerance: 1e-10})
	testkit.Must(t, err)
	if !got.Converged || !testkit.Near(got.Value, want.F, 1e-9) || !floats.EqualApprox(x, want.X, 1e-5) {
		t.Errorf("got %v at %v; want %v at %v", got, x, want.F, want.X)
	}
}

// With both penalties, a·(x − b)² is least at sign(b)·max(0, |2ab| − c1) / 2(a + c2).
func TestElasticNetHasExactZerosOnAnyThreads(t *testing.T) {
	const n, c1, c2 = 40000, 1.0, 0.25
	rng := rand.New(rand.NewPCG(1, 1))
	a := make([]float64, n)
	b := make([]float64, n)
	for k := range a {
		a[k] = 0.5 + rng.Float64()
		b[k] = rng.NormFloat64()
	}
	problem := Problem{C1: c1, C2: c2, Tolerance: 1e-9}
	problem.F = func(gradient, x []float64) (float64, error) {
		sum := 0.0
		for k := range x {
			sum += a[k] * (x[k] - b[k]) * (x[k] - b[k])
			gradient[k] = 2 * a[k] * (x[k] - b[k])
		}
		return sum, nil
	}
	solve := func(threads int) []float64 {
		x := slices.Repeat([]float64{0.1}, n)
		problem.Threads = threads
		_, err := Minimize(x, problem)
		testkit.Must(t, err)
		return x
	}

	x := solve(1)
	for k := range x {
		excess := math.Abs(2*a[k]*b[k]) - c1
		want := math.Copysign(max(0, excess), b[k]) / (2 * (a[k] + c2))
		mustBeZero := excess < -1e-3
		if math.Abs(x[k]-want) > 1e-4 || (mustBeZero && x[k] != 0) {
			t.Fatalf("x[%d] = %v, want %v", k, x[k], want)
		}
	}
	if !slices.Equal(x, solve(3)) {
		t.Error("three threads give another point")
	}
}

func TestAFailureLeavesTheBestPoint(t *testing.T) {
	errStop := errors.New("stop")
	calls := 0
	failOnNinthCall := func(gradient, x []float64) (float64, error) {
		calls++
		if calls == 9 {
			return 0, errStop
		}
		return rosenbrock(gradient, x)
	}

	x := []float64{-1.2, 1}
	result, err := Minimize(x, Problem{F: failOnNinthCall})
	var f functions.ExtendedRosenbrock
	if !errors.Is(err, errStop) || result.Iterations == 0 || result.Value != f.Func(x) {
		t.Errorf("got %+v, %v at %v", result, err, x)
	}
}

func TestAFirstStepThatIsFarTooLongIsCutAtOnce(t *testing.T) {
	parabola := func(gradient, x []float64) (float64, error) {
		gradient[0] = 2 * x[0]
		return x[0] * x[0], nil
	}
	x := []float64{0.002}
	got, err := Minimize(x, Problem{F: parabola, MaxIterations: 1})
	testkit.Must(t, err)
	if got.Evaluations != 3 || math.Abs(x[0]) > 1e-12 {
		t.Errorf("got %+v at %v", got, x)
	}
}

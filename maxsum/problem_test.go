package maxsum_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
)

func TestBadProblemsNameTheCause(t *testing.T) {
	type problem = *maxsum.Problem
	type options = *maxsum.Options
	for want, spoil := range map[string]func(problem, options){
		"no steps":                         func(p problem, _ options) { *p = maxsum.Problem{} },
		"NaN at step 2, state 1":           func(p problem, _ options) { p.Dissimilarity.Set(2, 1, math.NaN()) },
		"-Inf at step 0, state 0":          func(p problem, _ options) { p.Dissimilarity.Set(0, 0, math.Inf(-1)) },
		"lambda -1":                        func(p problem, _ options) { p.Lambda = -1 },
		"beta NaN":                         func(p problem, _ options) { p.Beta = math.NaN() },
		"there are 1 for 2 states":         func(p problem, _ options) { p.Initial = []float64{1} },
		"probability 1.5 of state 1":       func(p problem, _ options) { p.Initial = []float64{1, 1.5} },
		"they are 1×2 for 2":               func(p problem, _ options) { p.Transition = mat.NewDense(1, 2, nil) },
		"-0.1 from state 1 to 0":           func(p problem, _ options) { p.Transition = mat.NewDense(2, 2, []float64{1, 1, -0.1, 1}) },
		"3 are asked for, and there are 2": func(p problem, _ options) { p.MaxStates = 3 },
		"only the exact search":            func(p problem, o options) { p.MaxStates, o.Solver = 1, maxsum.MessagePassing },
		"damping 1":                        func(_ problem, o options) { o.Damping = 1 },
		"iterations -1":                    func(_ problem, o options) { o.MaxIterations = -1 },
	} {
		p, opts := maxsum.NewProblem(mat.NewDense(3, 2, nil), nil, nil), maxsum.Options{}
		spoil(&p, &opts)
		_, err := maxsum.Solve(t.Context(), p, opts)
		if testkit.Refused(t, err, want); !errors.Is(err, maxsum.ErrInvalid) {
			t.Errorf("%v is not ErrInvalid", err)
		}
	}
}

func TestScale(t *testing.T) {
	// The states cost 0+4+3 and 2+0+0 more than each step's best; the forbidden
	// entry counts as 4.
	d := mat.NewDense(3, 3, []float64{1, 3, 9, 5, 1, 9, math.Inf(1), 1, 4})
	if p := maxsum.NewProblem(d, nil, nil); maxsum.LambdaScale(d) != 2 || p.Lambda != 0.02 || p.Beta != 1 {
		t.Errorf("G = %v, λ = %v, β = %v", maxsum.LambdaScale(d), p.Lambda, p.Beta)
	}
}

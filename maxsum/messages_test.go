package maxsum_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
)

func TestMessagesMatchTheWorkedExample(t *testing.T) {
	type table = [][]float64
	var worked struct {
		Sigma      table
		Iterations []struct {
			Eta, Alpha, Belief table
			Gamma              []table
			GammaPrime         []table `json:"gamma_prime"`
		}
	}
	text, err := os.ReadFile("testdata/messages.json")
	must(t, errors.Join(err, json.Unmarshal(text, &worked)))
	testkit.EachSet(t, func(t *testing.T) {
		same := func(name string, got *mat.Dense, want table) {
			if !mat.EqualApprox(got, mat.NewDense(len(want), 2, slices.Concat(want...)), 1e-12) {
				t.Errorf("%s is\n%v, want %v", name, mat.Formatted(got), want)
			}
		}
		calls := 0
		opts := maxsum.Options{Solver: maxsum.MessagePassing, Schedule: maxsum.Flooding, Damping: maxsum.Zero, MaxIterations: 2}
		opts.Progress = func(p maxsum.Progress) {
			m, want := p.Messages, worked.Iterations[p.Iteration-1]
			calls++
			same("σ", m.Sigma(), worked.Sigma)
			same("η", m.Eta(), want.Eta)
			same("α", m.Alpha(), want.Alpha)
			same("b", m.Belief(), want.Belief)
			for step := range want.Gamma {
				same("γ", m.Gamma(step), want.Gamma[step])
				same("γ′", m.GammaPrime(step), want.GammaPrime[step])
			}
		}
		r, err := maxsum.Solve(t.Context(), load(t, "testdata/messages.json").Problem, opts)
		if err != nil || calls != 2 || r.Iterations != 2 || r.Converged {
			t.Errorf("%d calls, %+v, %v", calls, r, err)
		}
	})
}

func TestMessagesComeCloseToTheOptimum(t *testing.T) {
	testkit.Slow(t)
	for schedule, limit := range map[maxsum.Schedule]float64{maxsum.Sweep: 0.015, maxsum.Flooding: 0.05} {
		gap, optimal, converged := 0.0, 0, 0
		for _, s := range loadAll(t) {
			r, err := maxsum.Solve(t.Context(), s.Problem, maxsum.Options{Solver: maxsum.MessagePassing, Schedule: schedule})
			must(t, err)
			checkResult(t, s.Problem, r, s.Optimum)
			gap += (r.Cost - s.Optimum) / math.Abs(s.Optimum) / 40
			if testkit.Near(r.Cost, s.Optimum, 1e-9) {
				optimal++
			}
			if r.Converged {
				converged++
			} else if r.Iterations != 1000 {
				t.Errorf("%s stopped after %d iterations", s.name, r.Iterations)
			}
		}
		t.Logf("schedule %d: mean gap %.2f%%, %d optimal, %d converged", schedule, 100*gap, optimal, converged)
		if gap > limit || converged == 0 || converged == 40 {
			t.Fail()
		}
	}
}

func TestMessagesOnTinyProblems(t *testing.T) {
	for seed := range testkit.Seeds(500) {
		p := tiny(seed)
		optimum := enumerate(p, math.MaxInt)
		r, err := maxsum.Solve(t.Context(), p, maxsum.Options{Solver: maxsum.MessagePassing, Schedule: maxsum.Schedule(seed % 2), MaxIterations: 70})
		if math.IsInf(optimum, 1) != errors.Is(err, maxsum.ErrInfeasible) {
			t.Fatalf("seed %d: the optimum is %v, and the error %v", seed, optimum, err)
		} else if err == nil {
			checkResult(t, p, r, optimum)
		}
	}
}

func TestMessagesAreIdenticalOnAllSets(t *testing.T) {
	var want []any
	testkit.EachSet(t, func(t *testing.T) {
		var changes []float64
		opts := maxsum.Options{Solver: maxsum.MessagePassing, MaxIterations: 70, Progress: func(p maxsum.Progress) { changes = append(changes, p.Change) }}
		r, err := maxsum.Solve(t.Context(), load(t, "testdata/problems/random_m20_t25.json").Problem, opts)
		must(t, err)
		if got := []any{r, changes}; want == nil {
			want = got
		} else if !reflect.DeepEqual(got, want) {
			t.Error("the run differs from the first set's")
		}
	})
}

func TestCancellingKeepsTheBestSoFar(t *testing.T) {
	s := load(t, "testdata/problems/random_m20_t25.json")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	best := 0.0
	r, err := maxsum.Solve(ctx, s.Problem, maxsum.Options{Solver: maxsum.MessagePassing, Progress: func(p maxsum.Progress) {
		if best = p.Cost; p.Iteration == 5 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || r.Iterations != 5 || r.Converged || r.Cost != best {
		t.Errorf("got %+v, %v", r, err)
	}
	checkResult(t, s.Problem, r, s.Optimum)
}

func TestTheMemoryLimitComesBeforeAllocating(t *testing.T) {
	p := maxsum.Problem{Dissimilarity: mat.NewDense(20, 50000, nil)} // 800 GB of messages
	_, err := maxsum.Solve(t.Context(), p, maxsum.Options{Solver: maxsum.MessagePassing})
	if testkit.Refused(t, err, "the limit is 2048.0 MiB"); !errors.Is(err, maxsum.ErrMemoryLimit) {
		t.Error(err)
	}
	_, err = maxsum.Solve(t.Context(), tiny(3), maxsum.Options{Solver: maxsum.MessagePassing, MemoryLimit: 100})
	testkit.Refused(t, err, "over the memory limit")
}

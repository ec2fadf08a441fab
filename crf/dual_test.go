package crf_test

// These tests are of the first stage of L-BFGS, dual coordinate ascent.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// dualSequences returns the least data that gets a first stage, after change has been applied to each item.
func dualSequences(seed uint64, change func(k int, item *crf.Item)) []crf.Sequence {
	sequences := rich(seed, 400)
	for k, item := range itemsOf(sequences) {
		item.TransitionAttributes = nil
		item.Attributes[1].Name = fmt.Sprint("noise", k%7) // It would give the label away.
		if change != nil {
			change(k, item)
		}
	}
	return sequences
}

// trainLogged is train, and also returns the progress of each iteration.
func trainLogged(t *testing.T, d *crf.Dataset, opts crf.Options) (*crf.Model, crf.Result, []crf.Progress) {
	t.Helper()
	var log []crf.Progress
	opts.Progress = func(p crf.Progress) { log = append(log, p) }
	m, r := train(t, d, opts)
	return m, r, log
}

// countPasses returns the number of iterations of the first stage, which must come before all the others.
func countPasses(t *testing.T, log []crf.Progress) int {
	t.Helper()
	passes := 0
	for k, p := range log {
		if p.Iteration != k+1 || p.Dual && k > passes {
			t.Fatalf("entry %d of the progress is %+v", k, p)
		}
		if p.Dual {
			passes++
		}
	}
	return passes
}

// objectiveOf returns what training minimises, by inference with the finished model.
func objectiveOf(t *testing.T, m *crf.Model, sequences []crf.Sequence, c1, c2 float64) float64 {
	t.Helper()
	sum := 0.0
	for w := range m.Weights() {
		sum += c1*math.Abs(w.Value) + c2*w.Value*w.Value
	}

	var p crf.Posterior
	for _, seq := range sequences {
		var truth []string
		for _, item := range seq.Items {
			truth = append(truth, item.Label)
		}
		must(t, m.Infer(&p, seq))
		logProbability, err := p.LogProbability(truth)
		must(t, err)

		weight := seq.Weight
		if weight == 0 {
			weight = 1
		}
		sum -= weight * logProbability
	}
	return sum
}

func TestBothStagesFindTheMinimumOfLBFGSAlone(t *testing.T) {
	testkit.Slow(t)
	onlyOnes := func(_ int, item *crf.Item) {
		item.Vector = nil
		for k := range item.Attributes {
			item.Attributes[k].Value = 1
		}
	}
	large := func(_ int, item *crf.Item) { item.Attributes[0].Value *= 1e4 }
	tests := map[string]struct {
		change func(int, *crf.Item)
		opts   crf.Options
	}{
		"the defaults":  {},
		"values of 1":   {change: onlyOnes},
		"large values":  {change: large},
		"a small c2":    {opts: crf.Options{C2: 0.01}},
		"both":          {opts: crf.Options{C1: 0.5, C2: 0.1}},
		"only c1":       {opts: crf.Options{C1: 1, C2: crf.Zero}},
		"every weight":  {opts: crf.Options{AllStates: true, AllTransitions: true, C1: 0.1}},
		"fewer weights": {opts: crf.Options{MinFrequency: 10}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			d := dataset(t, nil, dualSequences(1, test.change)...)
			opts := test.opts
			_, r, log := trainLogged(t, d, opts)
			opts.NoDualStart = true
			opts.Tolerance = 1e-8
			_, alone, aloneLog := trainLogged(t, d, opts)

			passes := countPasses(t, log)
			if passes == 0 || passes == len(log) || countPasses(t, aloneLog) > 0 || !r.Converged {
				t.Fatalf("%d of %d iterations were passes: %+v", passes, len(log), r)
			}
			near(t, "the loss", r.Loss/alone.Loss, 1, 1e-4)
			// L-BFGS would mend any start, so this is the check on the first stage itself.
			near(t, "the loss after one step of L-BFGS", log[passes].Loss/alone.Loss, 1, 2e-3)
		})
	}
}

func TestBothStagesGiveOneModelForAnyThreadsOrSeed(t *testing.T) {
	testkit.Slow(t)
	d := dataset(t, template(t, "U:%x[0,0]\nU1:%suffix[1,0,2]\nB\n"), babble(400, 10)...)
	want, _, log := trainLogged(t, d, crf.Options{Threads: 1, C1: 0.1})
	if countPasses(t, log) == 0 {
		t.Fatal("there was no first stage")
	}
	for _, threads := range []int{2, 7} {
		m, _ := train(t, d, crf.Options{Threads: threads, C1: 0.1, Seed: uint64(threads)})
		if !sameModel(t, m, want) {
			t.Errorf("%d threads give another model", threads)
		}
	}
}

func TestTheLimitOnIterationsCoversBothStages(t *testing.T) {
	sequences := dualSequences(1, nil)
	d := dataset(t, nil, sequences...)
	_, _, whole := trainLogged(t, d, crf.Options{C1: 0.1})
	passes := countPasses(t, whole)

	for _, limit := range []int{1, 2, passes, passes + 1, passes + 3} {
		m, r, log := trainLogged(t, d, crf.Options{C1: 0.1, MaxIterations: limit})
		if len(log) != limit || r.Iterations != limit || r.Converged || log[limit-1].Loss != r.Loss {
			t.Errorf("a limit of %d gives %d iterations and %+v", limit, len(log), r)
		}
		near(t, fmt.Sprint("the loss at the limit ", limit), r.Loss, objectiveOf(t, m, sequences, 0.1, 1), 1e-9)
	}
}

func TestDevelopmentDataCanStopTheFirstStage(t *testing.T) {
	sequences := dualSequences(1, nil)
	heldOut := dualSequences(2, nil)
	opts := crf.Options{Development: dataset(t, nil, heldOut...), Patience: 1}
	m, r, log := trainLogged(t, dataset(t, nil, sequences...), opts)
	if countPasses(t, log) != len(log) || !r.Converged {
		t.Fatalf("it did not stop in the first stage: %+v", log)
	}

	near(t, "the accuracy", r.Accuracy, log[len(log)-2].Accuracy, 0)
	near(t, "the model's accuracy", evaluate(t, m, heldOut).Accuracy, r.Accuracy, 1e-12)
	near(t, "the loss", r.Loss, objectiveOf(t, m, sequences, 0, 1), 1e-9)
}

func TestCancellingTheFirstStageKeepsItsLastPass(t *testing.T) {
	d := dataset(t, nil, dualSequences(1, nil)...)
	want, _ := train(t, d, crf.Options{MaxIterations: 3})

	for _, looks := range []int{0, 500} { // The second is in the middle of the next pass.
		ctx, cancel := context.WithCancel(t.Context())
		late := &lateContext{Context: ctx}
		m, r, err := crf.Train(late, d, crf.Options{Progress: func(p crf.Progress) {
			if p.Iteration == 3 {
				late.looksLeft = looks
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) || r.Iterations != 3 || r.Converged || !sameModel(t, m, want) {
			t.Errorf("after %d looks: %v, %+v", looks, err, r)
		}
	}
}

// A lateContext hides its end from so many looks.
type lateContext struct {
	context.Context
	looksLeft int
}

func (c *lateContext) Err() error {
	if c.looksLeft > 0 {
		c.looksLeft--
		return nil
	}
	return c.Context.Err()
}

func TestWhenTheFirstStageIsSkipped(t *testing.T) {
	plain := dataset(t, nil, dualSequences(1, nil)...)
	earlier, _ := train(t, plain, crf.Options{MaxIterations: 1})
	oneUnknown := dualSequences(1, nil)
	oneUnknown[9].Items[0].Label = ""

	tests := map[string]struct {
		data *crf.Dataset
		opts crf.Options
	}{
		"few sequences":         {data: dataset(t, nil, dualSequences(1, nil)[1:]...)},
		"an unknown label":      {data: dataset(t, nil, oneUnknown...)},
		"transition attributes": {data: dataset(t, nil, rich(1, 400)...)},
		"a large c2":            {data: plain, opts: crf.Options{C2: 100}},
		"no penalty":            {data: plain, opts: crf.Options{C2: crf.Zero}},
		"an earlier model":      {data: plain, opts: crf.Options{Init: earlier}},
	}
	for name, test := range tests {
		test.opts.MaxIterations = 1
		_, _, log := trainLogged(t, test.data, test.opts)
		if slices.ContainsFunc(log, func(p crf.Progress) bool { return p.Dual }) {
			t.Errorf("there is a first stage with %s", name)
		}
	}
}

// With so small a penalty the first stage stalls, at a gap that is wide beside the loss, but with good weights.
func TestLBFGSGoesOnFromAFirstStageThatStalls(t *testing.T) {
	sequences := babble(400, 3)
	sequences[0] = words("same/B-1")
	sequences[10] = words("same/B-2")
	d := dataset(t, crf.DefaultTemplate(), sequences...)
	_, _, log := trainLogged(t, d, crf.Options{C2: 1e-7, MaxIterations: 101})
	passes := countPasses(t, log)
	if passes == 0 || passes == len(log) {
		t.Fatalf("%d of the %d iterations were passes", passes, len(log))
	}
	if before, after := log[passes-1].Loss, log[passes].Loss; after > 2*before {
		t.Errorf("the loss rose from %g to %g as L-BFGS took over", before, after)
	}
}

// Such weights are beyond the range of the first stage's residuals.
func TestLBFGSTakesOverFromAFirstStageThatFails(t *testing.T) {
	testkit.Slow(t)
	for _, scale := range []float64{1e45, 1e-48} {
		sequences := dualSequences(1, nil)
		for k := range sequences {
			sequences[k].Weight = scale
		}
		d := dataset(t, nil, sequences...)

		for _, limit := range []int{1, 0} {
			opts := crf.Options{C2: scale, MaxIterations: limit}
			_, r := train(t, d, opts)
			opts.NoDualStart = true
			_, alone := train(t, d, opts)
			if isAsGood := r.Loss < 1.0001*alone.Loss; !isAsGood {
				t.Errorf("weights of %g, limit %d: the loss is %g, and without the stage %g",
					scale, limit, r.Loss, alone.Loss)
			}
		}
	}
}

package crf_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// longJobs returns each kind of work that takes a context, on one thread.
func longJobs(t testing.TB, sequences []crf.Sequence) map[string]func(context.Context) error {
	data := dataset(t, crf.DefaultTemplate(), sequences...)
	m, _ := train(t, data, crf.Options{MaxIterations: 1})
	training := func(opts crf.Options) func(context.Context) error {
		opts.MaxIterations = 2
		opts.Threads = 1
		return func(ctx context.Context) error {
			_, _, err := crf.Train(ctx, data, opts)
			return err
		}
	}

	return map[string]func(context.Context) error{
		"lbfgs":       training(crf.Options{Objective: crf.Accuracy}),
		"perceptron":  training(crf.Options{Algorithm: crf.Perceptron}),
		"sgd":         training(crf.Options{Algorithm: crf.SGD}),
		"development": training(crf.Options{Development: data, Init: m, Scheme: chain.BIO}),
		"folds": func(ctx context.Context) error {
			_, err := crf.CrossValidate(ctx, data, 2, crf.Options{MaxIterations: 1, Threads: 1})
			return err
		},
		"tagging": func(ctx context.Context) error {
			_, err := m.TagBatch(ctx, sequences, 1)
			return err
		},
	}
}

// Each job is stopped after ever more looks at its context, until it has time to finish.
func TestWorkThatIsStoppedAnywhereGivesTheContextsError(t *testing.T) {
	testkit.Slow(t)
	for name, job := range longJobs(t, babble(2, 100)) {
		for looks := 0; ; looks += 1 + looks/4 {
			ctx := testkit.EndsAfter(t, looks)
			err := job(ctx)
			finished := err == nil && !testkit.HasEnded(ctx)
			if finished {
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("%s, after %d looks: got %v", name, looks, err)
			}
		}
	}
}

func TestTaggingGoesOnRightlyAfterItWasStopped(t *testing.T) {
	sequences := babble(1, 200)
	m, _ := train(t, dataset(t, crf.DefaultTemplate(), sequences...), crf.Options{MaxIterations: 3})
	want := tag(t, m, sequences[0])

	compiled := crf.Compiled(m)
	for name, model := range map[string]func() *crf.Model{
		"plain":    func() *crf.Model { return m.WithTemplate(crf.DefaultTemplate()) }, // A new copy is not compiled.
		"compiled": func() *crf.Model { return compiled },
	} {
		for looks := 0; ; looks++ {
			stopped := model()
			ctx := testkit.EndsAfter(t, looks)
			_, err := stopped.TagBatch(ctx, sequences, 1)
			if finished := err == nil && !testkit.HasEnded(ctx); finished && looks > 3 {
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("%s, after %d looks: got %v", name, looks, err)
			}
			if tag(t, stopped, sequences[0]) != want {
				t.Errorf("%s, after %d looks: the next call's labels differ", name, looks)
			}
		}
	}
}

// BenchmarkResponsiveness reports how long a cancellation could wait. The time to build the model at the
// end of training counts, though that is never cut short.
func BenchmarkResponsiveness(b *testing.B) {
	const items = 200_000
	for _, count := range []int{2, 10_000} {
		b.Run(fmt.Sprint("sequences=", count), func(b *testing.B) {
			for name, job := range longJobs(b, babble(count, items/count)) {
				b.Run(name, func(b *testing.B) { testkit.ReportDeafness(b, job) })
			}
		})
	}
}

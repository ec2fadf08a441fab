package summary_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum/summary"
)

// A workload is some recordings of random scripts.
type workload struct {
	recordings, steps int
	labelled          bool
}

func (w workload) generate() []summary.Recording {
	const alphabet = "abcd_"
	rng := rand.New(rand.NewPCG(1, 1))
	recordings := make([]summary.Recording, w.recordings)
	for k := range recordings {
		script := make([]byte, w.steps)
		for n := range script {
			script[n] = alphabet[rng.IntN(len(alphabet))]
		}

		recordings[k] = perform(uint64(k), string(script))
		recordings[k].Name = strconv.Itoa(k)
		if !w.labelled {
			recordings[k].Labels = nil
		}
	}
	return recordings
}

// runAllStages fits, summarises, evaluates and aligns, as the summarize command does.
func runAllStages(ctx context.Context, recordings []summary.Recording, opts summary.Options) error {
	model, err := summary.Fit(ctx, recordings, opts)
	if err != nil {
		return err
	}
	summaries, err := model.Summarize(ctx, recordings, opts)
	if err != nil {
		return err
	}
	if _, err := model.Evaluate(ctx, recordings, summaries, opts); err != nil {
		return err
	}

	var sequences [][]string
	for _, s := range summaries {
		sequences = append(sequences, summary.Labels(s.Steps))
	}
	_, err = summary.Align(ctx, sequences, summary.AlignOptions{Slots: 20})
	return err
}

func TestWorkThatIsStoppedAnywhereGivesTheContextsError(t *testing.T) {
	testkit.Slow(t)
	for _, labelled := range []bool{true, false} {
		recordings := workload{recordings: 3, steps: 4, labelled: labelled}.generate()
		checkStopsAnywhere(t, recordings, summary.Options{ModelStates: 5, Threads: 1})
		checkStopsAnywhere(t, recordings, summary.Options{Steps: 2, Threads: 1})
	}
}

// checkStopsAnywhere ends the context after more and more checks, until the work finishes first.
func checkStopsAnywhere(t *testing.T, recordings []summary.Recording, opts summary.Options) {
	stopped := 0
	for checks := 0; ; checks += 1 + checks/8 {
		ctx := testkit.EndsAfter(t, checks)
		err := runAllStages(ctx, recordings, opts)
		if err == nil && !testkit.HasEnded(ctx) {
			break
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("after %d checks of the context: got %v", checks, err)
		}
		stopped++
	}
	if stopped < 50 {
		t.Errorf("the work could be stopped at only %d of the places tried", stopped)
	}
}

// BenchmarkGrowth compares a small workload with one of ten times the frames, and
// one of ten times the recordings. It also reports how long a cancellation could wait.
func BenchmarkGrowth(b *testing.B) {
	for _, labelled := range []bool{true, false} {
		for _, w := range []workload{
			{recordings: 6, steps: 25, labelled: labelled},
			{recordings: 6, steps: 250, labelled: labelled},
			{recordings: 60, steps: 25, labelled: labelled},
		} {
			name := fmt.Sprintf("labels=%v/recordings=%d/frames=%d", labelled, w.recordings, framesPerStep*w.steps)
			b.Run(name, func(b *testing.B) {
				recordings := w.generate()
				testkit.ReportDeafness(b, func(ctx context.Context) error {
					return runAllStages(ctx, recordings, summary.Options{Threads: 1})
				})
			})
		}
	}
}

package summary_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum/summary"
)

// improvise returns recordings of so many random steps, of 40 frames each.
func improvise(recordings, steps int, labelled bool) (all []summary.Recording) {
	rng := rand.New(rand.NewPCG(1, 1))
	for k := range recordings {
		script := make([]byte, steps)
		for n := range script {
			script[n] = "abcd_"[rng.IntN(5)]
		}
		r := perform(uint64(k), string(script))
		r.Name = fmt.Sprint(k)
		if !labelled {
			r.Labels = nil
		}
		all = append(all, r)
	}
	return all
}

// everything does all that the summarize command does.
func everything(ctx context.Context, recordings []summary.Recording, opts summary.Options) error {
	m, err := summary.Fit(ctx, recordings, opts)
	if err != nil {
		return err
	}
	summaries, err := m.Summarize(ctx, recordings, opts)
	if err != nil {
		return err
	}
	if _, err := m.Evaluate(ctx, recordings, summaries, opts); err != nil {
		return err
	}
	var lists [][]string
	for _, s := range summaries {
		lists = append(lists, summary.Labels(s.Steps))
	}
	_, err = summary.Align(ctx, lists, summary.AlignOptions{Slots: 20})
	return err
}

func TestWorkThatIsStoppedAnywhereGivesTheContextsError(t *testing.T) {
	testkit.Slow(t)
	for _, labelled := range []bool{true, false} {
		recordings := improvise(3, 4, labelled)
		stopped := 0
		for looks := 0; ; looks += 1 + looks/8 {
			ctx := testkit.EndsAfter(t, looks)
			err := everything(ctx, recordings, summary.Options{ModelStates: 5, Threads: 1})
			if err == nil && !testkit.HasEnded(ctx) {
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("after %d looks: got %v", looks, err)
			}
			stopped++
		}
		if stopped < 50 {
			t.Errorf("it could be stopped at only %d of the places", stopped)
		}
	}
}

// K-means starts from a sample here, in which the short step must not be lost.
func TestAShortStepInALongRecordingIsFound(t *testing.T) {
	testkit.Slow(t)
	r := perform(1, strings.Repeat("a", 100)+"ddd"+strings.Repeat("_", 100))
	r.Labels = nil
	_, got, _ := run(t, []summary.Recording{r}, []summary.Recording{r}, summary.Options{})
	if steps := got[0].Steps; len(steps) != 3 || steps[1].Start != 4000 || steps[1].End != 4120 {
		t.Errorf("got %v", steps)
	}
}

// BenchmarkGrowth has ten times the frames, or the recordings, from one size to
// the next. It also reports how long a cancellation could wait.
func BenchmarkGrowth(b *testing.B) {
	for _, labelled := range []bool{true, false} {
		for _, size := range [][2]int{{6, 25}, {6, 250}, {60, 25}} {
			b.Run(fmt.Sprintf("labels=%v/recordings=%d/frames=%d", labelled, size[0], 40*size[1]), func(b *testing.B) {
				recordings := improvise(size[0], size[1], labelled)
				testkit.ReportDeafness(b, func(ctx context.Context) error {
					return everything(ctx, recordings, summary.Options{Threads: 1})
				})
			})
		}
	}
}

package parts

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/trellis/trellis/bench/internal/results"
	"github.com/trellis/trellis/bench/internal/timing"
	"github.com/trellis/trellis/internal/testkit/changes"
	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

// measureBoundaries sets summaries without labels beside ruptures: on generated signals, and on real recordings if
// TRELLIS_TEST_DATA names the folder of the public data.
func measureBoundaries(rec *recorder) {
	const seeds, rows, columns, noise = 10, 5000, 3, 1
	for _, count := range []int{4, 30} {
		var signals []changes.Signal
		for seed := range uint64(seeds) {
			signals = append(signals, changes.Piecewise(seed, rows, columns, count, noise))
		}
		raceBoundaries(rec, fmt.Sprintf("changes=%d", count), signals, "linear", 10)
	}

	folder := os.Getenv("TRELLIS_TEST_DATA")
	if folder == "" {
		return
	}
	for name, margin := range map[string]int{"mocap6": 10, "chest": 5, "gesture": 10, "salads": 3} {
		raceBoundaries(rec, name, readSignals(filepath.Join(folder, name, name+".csv")), "rbf", margin)
	}
}

func readSignals(path string) []changes.Signal {
	f, err := os.Open(path)
	check(err)
	defer f.Close()
	recordings, err := input.ReadRecordings(f, path, input.Options{})
	check(err)

	var signals []changes.Signal
	for _, r := range recordings {
		signals = append(signals, changes.Labelled(r))
	}
	return signals
}

// raceBoundaries runs both on one signal at a time. It records the means of their times, of the F1 of their boundaries
// within a margin of so many rows, and of the numbers of those.
func raceBoundaries(rec *recorder, name string, signals []changes.Signal, kernel string, margin int) {
	share := 1 / float64(len(signals))
	var theirSeconds, ourSeconds float64
	for _, signal := range signals {
		var theirs struct {
			Boundaries []int
			Seconds    float64
		}
		theirTimer := func() float64 {
			rec.python(&theirs, "ruptures_peer.boundaries", rowsOf(signal.Frames), kernel)
			return theirs.Seconds
		}
		var ours []int
		ourTimer := timing.Of(func() {
			var err error
			ours, err = changes.Find(rec.ctx, signal.Frames, summary.Options{})
			check(err)
		})
		best := timing.Best(slowRounds, theirTimer, ourTimer)
		theirSeconds += share * best[0]
		ourSeconds += share * best[1]

		rec.figures[name+"/true"] += share * float64(len(signal.Boundaries))
		for who, found := range map[string][]int{"theirs": theirs.Boundaries, "ours": ours} {
			rec.figures[name+"/found/"+who] += share * float64(len(found))
			rec.figures[name+"/f1/"+who] += share * changes.F1(found, signal.Boundaries, margin)
		}
	}
	rec.races[name] = results.NewRace(theirSeconds, ourSeconds)
}

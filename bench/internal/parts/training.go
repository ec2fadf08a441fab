package parts

import (
	"fmt"
	"math"
	"slices"

	"github.com/trellis/trellis/bench/internal/programs"
	"github.com/trellis/trellis/bench/internal/results"
	"github.com/trellis/trellis/bench/internal/timing"
	"github.com/trellis/trellis/internal/testkit/peers"
)

// These are the ways in which the trellis command is built and run.
var (
	oneCore  = programs.Setup{Cores: 1}
	twoCores = programs.Setup{Cores: 2}
	pureGo   = programs.Setup{Cores: 1, Tags: "purego"}
)

// measureTraining races the training of a CRF against CRFsuite's L-BFGS. Both keep their defaults, but for the penalty.
func measureTraining(rec *recorder) {
	corpora := rec.corpora()
	raceEvaluations(rec, corpora[0])
	for _, c := range corpora {
		raceToConvergence(rec, c, "l2", penalty{c2: 1})
		raceToConvergence(rec, c, "l1", penalty{c1: 0.1, c2: 0.1})
	}

	converged := func(setup programs.Setup, flags ...string) timing.Timer {
		return func() float64 { return trainTrellis(rec, corpora[0], setup, flags...).WallSeconds }
	}
	rec.raceFor(1, "dual-start", converged(oneCore, "--no-dual-start"), converged(oneCore))
	rec.raceFor(slowRounds, "threads", converged(oneCore), converged(twoCores))
}

// raceEvaluations races the time for one evaluation of the loss and its gradient. For both rivals that time includes
// the optimiser's work, and leaves out the choice of features.
func raceEvaluations(rec *recorder, c textCorpus) {
	theirs := func() float64 {
		trained := trainCRFsuite(rec, c, map[string]any{"max_iterations": 10})
		return trained.Iterating / float64(trained.Evaluations)
	}
	ours := func(setup programs.Setup) timing.Timer {
		return func() float64 {
			short := trainTrellis(rec, c, setup, "--no-dual-start", "--max-iterations", "1")
			long := trainTrellis(rec, c, setup, "--no-dual-start", "--max-iterations", "30")
			return (long.Seconds - short.Seconds) / float64(long.Evaluations-short.Evaluations)
		}
	}

	rec.raceFor(slowRounds, "evaluation", theirs, ours(oneCore))

	// Training without assembly is slow, so it is read only once.
	portable := ours(pureGo)
	rec.races["evaluation/portable"] = results.NewRace(rec.races["evaluation"].Theirs, portable())

	const threadRounds = 2
	rec.raceFor(threadRounds, "evaluation/threads", ours(oneCore), ours(twoCores))
}

// A penalty holds the factors of the two norms of the weights.
type penalty struct {
	c1, c2 float64
}

// raceToConvergence trains once with CRFsuite, which starts from data in memory. Trellis starts from the file. It
// trains just before CRFsuite and just after. The mean counts, since CRFsuite's time too spans good and bad moments.
func raceToConvergence(rec *recorder, c textCorpus, name string, p penalty) {
	flags := []string{"--c1", fmt.Sprint(p.c1), "--c2", fmt.Sprint(p.c2)}
	before := trainTrellis(rec, c, oneCore, flags...)
	theirs := trainCRFsuite(rec, c, map[string]any{"c1": p.c1, "c2": p.c2})
	ours := trainTrellis(rec, c, oneCore, flags...)

	tolerance := 1e-4
	if p.c1 > 0 {
		tolerance = 1e-3 // With this penalty, both rivals stop further from the minimum.
	}
	agree(math.Abs(ours.Loss/theirs.Loss-1) < tolerance, "the loss")
	agree(p.c1 > 0 || theirs.Features == ours.Features, "the number of weights")

	name = c.name + "/" + name
	rec.races[name] = results.NewRace(theirs.Seconds, (before.WallSeconds+ours.WallSeconds)/2)
	rec.figures[name+"/weights"] = float64(ours.Features)
	rec.figures[name+"/loss/ours"] = ours.Loss
	rec.figures[name+"/loss/theirs"] = theirs.Loss
	rec.figures[name+"/peak-bytes"] = ours.PeakBytes
}

func trainCRFsuite(rec *recorder, c textCorpus, params map[string]any) peers.Trained {
	const noTemplate = ""
	model := rec.runner.TempPath("trained.crfsuite")

	var trained peers.Trained
	rec.python(&trained, "crfsuite_peer.train", c.attributes.train, noTemplate, model, "lbfgs", params)
	return trained
}

// trainTrellis runs trellis train on a corpus, with some further flags.
func trainTrellis(rec *recorder, c textCorpus, setup programs.Setup, flags ...string) programs.Outcome {
	command := []string{"train", "-q", "-o", rec.runner.TempPath("trained.trellis")}
	return rec.trellis(setup, slices.Concat(command, c.ourTraining, flags)...)
}

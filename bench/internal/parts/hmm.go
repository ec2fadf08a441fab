package parts

import (
	"fmt"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/bench/internal/timing"
	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/hmms"
)

const fewStates, manyStates = 3, 24

// measureHMM races Baum-Welch against hmmlearn's. Diagonal Gaussians, the commonest kind, also run on fewer and on more
// columns.
func measureHMM(rec *recorder) {
	for _, states := range []int{fewStates, manyStates} {
		for _, kind := range hmms.Kinds {
			switch kind.Name {
			case "diagonal":
				raceBaumWelch(rec, kind, states, 1)
				raceBaumWelch(rec, kind, states, 4)
				raceBaumWelch(rec, kind, states, 13)
			case "full", "tied", "diagonal-mixture", "categorical", "poisson":
				raceBaumWelch(rec, kind, states, 4)
			}
		}
	}
}

// raceBaumWelch has both fit the same sequences from the same start, for the same number of iterations.
func raceBaumWelch(rec *recorder, kind hmms.Kind, states, columns int) {
	const sequenceCount, length, iterations, tolerance = 20, 1000, 20, 1e-5
	rounds := slowRounds
	if states == fewStates {
		rounds = quickRounds
	}
	name := fmt.Sprintf("%s/states=%d/columns=%d", kind.Name, states, columns)
	truth := kind.Model(1, states, columns)
	sequences, paths := hmms.Draw(truth, 1, slices.Repeat([]int{length}, sequenceCount)...)
	if kind.Family != hmm.Categoricals && kind.Family != hmm.Poissons {
		blur(sequences, 2*math.Sqrt(float64(columns)))
	}

	// The start is fitted to states that are wrong in every sequence but the first. So it is near enough that no state
	// collapses, which hmmlearn would not survive.
	for _, path := range paths[1:] {
		slices.Reverse(path)
	}
	start, err := hmm.FitLabelled(rec.ctx, sequences, paths, hmm.Options{Init: truth, MaxIterations: 1, Pseudocount: 1})
	check(err)

	var ours *hmm.Model
	var result hmm.Result
	timer := timing.Of(func() {
		ours, result, err = hmm.Fit(rec.ctx, sequences, hmm.Options{Init: start, MaxIterations: iterations})
		check(err)
	})

	var theirs hmm.Model
	rec.python(nil, "hmm_peer.load", start, hmms.Lists(sequences))
	rec.python(&theirs, "hmm_peer.fit", result.Iterations)
	agree(floats.EqualApprox(hmms.Parameters(ours), hmms.Parameters(&theirs), tolerance), name)
	runtime.GC() // Sending the data to Python left much garbage.
	rec.raceFor(rounds, name, rec.pythonTimer("hmm_peer.seconds", result.Iterations), timer)
	rec.figures[name+"/iterations"] = float64(result.Iterations)
}

// blur adds noise, so that the states overlap. States that lie well apart are fitted in a few iterations.
func blur(sequences []*mat.Dense, deviation float64) {
	for k, x := range sequences {
		rows, columns := x.Dims()
		floats.AddScaled(x.RawMatrix().Data, deviation, testkit.Normal(uint64(k), rows, columns).RawMatrix().Data)
	}
}

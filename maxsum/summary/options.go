package summary

import (
	"github.com/trellis/trellis/maxsum"
)

const maxStates = 1000

// A Method is a way to make states.
type Method int

const (
	// Clusters divides each label's frames by k-means. Where no recording has
	// labels, HMM takes its place.
	Clusters Method = iota
	// HMM is the paper's way: a Gaussian hidden Markov model, fitted by Baum-Welch
	// without the labels. Each state takes the label of most of its five nearest
	// frames, or else is named recording:row after its most typical frame.
	HMM
)

// Options adjust [Fit], [Model.Summarize] and [Model.Evaluate]. The zero value
// gives the defaults.
type Options struct {
	// Method, ModelStates and Seed are for Fit. The default is 30 states, or
	// without labels as many as the data supports, up to 12.
	Method      Method
	ModelStates int
	Seed        uint64

	// Beta and Lambda are as in [maxsum.Problem]. By default Fit chooses them, and
	// the others use the model's, except that Lambda is 0 with MaxStates. See
	// also [maxsum.Zero].
	Beta, Lambda float64
	// MaxStates, if not 0, is the most states in one recording's summary. It may
	// be more than the model has. Fit uses neither it nor Solver.
	MaxStates int
	Solver    maxsum.Solver

	// Threads limits the cores to use, if it is above 0.
	Threads int
	// Progress, if not nil, is called as the work goes on, one call at a time.
	Progress func(Progress)
}

// Progress is how far a stage of the work has come.
type Progress struct {
	Stage       string
	Done, Total int
}

func (o Options) check() error {
	switch {
	case o.Method != Clusters && o.Method != HMM:
		return invalid("method %d", o.Method)
	case o.ModelStates < 0 || o.ModelStates > maxStates:
		return invalid("number of model states %d: it must be from 1 to %d", o.ModelStates, maxStates)
	case !(o.Beta >= 0 && o.Beta <= maxValue):
		return invalid("beta %v: it must not be negative, nor above %g", o.Beta, maxValue)
	case !(o.Lambda >= 0 && o.Lambda <= maxValue):
		return invalid("lambda %v: it must not be negative, nor above %g", o.Lambda, maxValue)
	}
	return nil
}

// weights are β and λ.
type weights struct{ beta, lambda float64 }

// over returns w with those that the options fix.
func (o Options) over(w weights) weights {
	fix := func(weight *float64, option float64) {
		if option == maxsum.Zero {
			*weight = 0
		} else if option != 0 {
			*weight = option
		}
	}
	if o.MaxStates != 0 {
		w.lambda = 0
	}
	fix(&w.beta, o.Beta)
	fix(&w.lambda, o.Lambda)
	return w
}

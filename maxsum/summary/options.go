package summary

import (
	"github.com/trellis/trellis/maxsum"
)

const (
	// defaultModelStates is about how many clusters the frames are divided into, given labels.
	defaultModelStates = 30
	// maxModelStates limits the states of a model, and so the number of labels.
	maxModelStates = 1000
)

// A Method is a way to make the states of a plain hidden Markov model, which [Fit]
// does if Options.ModelStates is set or the method is HMM.
//
// With two labelled recordings or more, such a model's weights are chosen by
// cross-validation. β is the power of 2 that gives the best F, and λ is the largest
// value tried whose F cannot be told from the best.
//
// With fewer, they follow a rule of thumb. Let a recording's gain be what its frames
// save by each having their nearest state, instead of all sharing the best single
// state; see [maxsum.LambdaScale]. β is half the mean gain per frame. λ is 10β, or
// a quarter of the mean recording's gain per state if that is less.
type Method int

const (
	// Clusters divides each label's frames into states by k-means. If no recording
	// has labels, HMM is used instead.
	Clusters Method = iota
	// HMM is the paper's method: a Gaussian hidden Markov model, fitted by Baum-Welch
	// without the labels. Each state then takes the commonest label of its five
	// nearest frames. If there are no labels, a state is named recording:row, after
	// its most typical frame.
	HMM
)

// Options adjust [Fit], [Model.Summarize] and [Model.Evaluate]. The zero value
// gives the defaults.
type Options struct {
	// Method is how Fit makes the states of a plain model.
	Method Method
	// ModelStates, if not 0, asks Fit for a plain model with about so many states. The
	// default for HMM is 30 with labels, and otherwise as many as the data supports, up to 12.
	ModelStates int
	// Seed decides the random choices of Fit.
	Seed uint64

	// Beta and Lambda are as in [maxsum.Problem]. A value of 0 asks for the default,
	// and [maxsum.Zero] for a true zero. By default Fit chooses them, and the other
	// calls use the model's, except that Lambda is 0 if MaxStates or Steps is set.
	Beta, Lambda float64
	// MaxStates, if not 0, limits the states in one recording's summary. It may be
	// more than the model has. Fit ignores it.
	MaxStates int
	// Solver is how Summarize selects the states. Fit ignores it.
	Solver maxsum.Solver

	// Steps, if not 0, is the exact number of steps in each summary. MinLength is the
	// least number of frames in a row that have one label, background included. A shorter
	// recording is one stretch. Without labels, pass both to Fit too, so that it makes
	// states that suit them. A model keeps neither.
	Steps, MinLength int

	// Threads limits the cores to use, if it is above 0.
	Threads int
	// Progress, if not nil, is called as the work goes on, one call at a time.
	Progress func(Progress)
}

func (o Options) check() error {
	switch {
	case o.Method != Clusters && o.Method != HMM:
		return invalid("method %d", o.Method)
	case o.ModelStates < 0 || o.ModelStates > maxModelStates:
		return invalid("number of model states %d: it must be from 1 to %d", o.ModelStates, maxModelStates)
	case o.Steps < 0:
		return invalid("number of steps %d: it must not be negative", o.Steps)
	case o.MinLength < 0:
		return invalid("least length %d: it must not be negative", o.MinLength)
	case !isValidWeight(o.Beta):
		return invalid("beta %v: it must not be negative, nor above %g", o.Beta, maxValue)
	case !isValidWeight(o.Lambda):
		return invalid("lambda %v: it must not be negative, nor above %g", o.Lambda, maxValue)
	}
	return nil
}

// isValidWeight reports whether x can be β or λ. NaN cannot.
func isValidWeight(x float64) bool { return x >= 0 && x <= maxValue }

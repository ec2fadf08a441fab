package hmm

import "cmp"

// maxStates limits the states of a model that fitting makes, times the components of each.
const maxStates = 1 << 12

// Options adjust [Fit] and [FitLabelled]. Fit needs States or Init, and every other field has a default.
type Options struct {
	// States is the number of states. With Init it may be left at 0.
	States int
	// Family is the kind of emission. The default is DiagonalGaussians.
	Family Family
	// Components, if above 1, makes the emission a [Mixture] with so many components in each state.
	Components int
	// Symbols is the number of symbols of Categoricals. By default they go up to the largest in the data.
	Symbols int

	// Init, if not nil, is the model to start from, and is never changed. A probability that is 0 in it stays 0. If it
	// has an Emission, then Family, Components, Symbols and Restarts must be left at 0. If it has none, those
	// options make one.
	Init *Model
	// KeepTransitions keeps the initial and transition probabilities of Init, and KeepEmission keeps its emission,
	// which the result then shares with it.
	KeepTransitions, KeepEmission bool

	// Restarts is the number of starts that Fit tries. It returns the most likely result. The default is 5.
	Restarts int
	// Seed decides the starts.
	Seed uint64

	// MaxIterations limits the iterations from each start. The default is 200.
	MaxIterations int
	// Tolerance ends the iterations once one raises the log-likelihood by no more than this for each row. The default
	// is 1e-6. But from an Init that has an emission, a MaxIterations without a Tolerance asks for that many
	// iterations, and only one that gains nothing ends them early.
	Tolerance float64

	// Pseudocount is added to the count of every start, move, symbol and component whose probability is not 0. Without
	// it, what the data never shows becomes impossible. It is hmmlearn's Dirichlet prior, less 1.
	Pseudocount float64
	// MinVariance is the least variance of a Gaussian in any direction, which keeps a state from collapsing onto a few
	// equal rows. By default each column has its own, whatever its units. As a standard deviation, that is a
	// hundredth of a typical small difference between one value and the next.
	MinVariance float64
	// MinStay is the least probability of staying in a state, unless that is 0 in Init. It is below 1.
	MinStay float64

	// Threads limits the cores to use, if it is above 0. The result is the same for any number.
	Threads int
	// Progress, if not nil, is called after each iteration, one call at a time.
	Progress func(Progress)
}

// Progress is the state of one start's iterations.
type Progress struct {
	// Start counts from 0, and Iteration from 1.
	Start, Iteration int
	// LogLikelihood is that of the model which the iteration began with. For FitLabelled, it is that of the rows given
	// their states.
	LogLikelihood float64
}

// A Result says how [Fit] came to its model.
type Result struct {
	// LogLikelihood is that of all the sequences under the model.
	LogLikelihood float64
	// Iterations counts the iterations from the best start.
	Iterations int
	// Converged reports that they were ended by the tolerance, and not by the limit on their number.
	Converged bool
}

// hasEmission reports whether Init gives the emission to start from.
func (o Options) hasEmission() bool { return o.Init != nil && o.Init.Emission != nil }

// check returns an error for the first option that has an impossible value.
func (o Options) check() error {
	// The tests of floats are negated so that a NaN fails them.
	switch {
	case o.States < 0 || o.Components < 0 || o.Symbols < 0 || o.Restarts < 0 || o.MaxIterations < 0:
		return invalid("options: States, Components, Symbols, Restarts and MaxIterations must not be negative")
	case o.Family < DiagonalGaussians || o.Family > Poissons:
		return invalid("family %d", o.Family)
	case !(o.Tolerance >= 0):
		return invalid("tolerance %v: it must not be negative", o.Tolerance)
	case !(o.Pseudocount >= 0 && o.Pseudocount <= maxValue):
		return invalid("pseudocount %v: it must be from 0 to %g", o.Pseudocount, maxValue)
	case !(o.MinVariance >= 0 && o.MinVariance <= maxValue):
		return invalid("least variance %v: it must be from 0 to %g", o.MinVariance, maxValue)
	case !(o.MinStay >= 0 && o.MinStay < 1):
		return invalid("least probability of staying %v: it must be from 0 to below 1", o.MinStay)
	}
	return o.checkStart()
}

// checkStart returns an error if Init is invalid, or disagrees with the options that would otherwise make a start.
func (o Options) checkStart() error {
	switch {
	case o.KeepTransitions && o.Init == nil, o.KeepEmission && !o.hasEmission():
		return invalid("options: KeepTransitions and KeepEmission need what they keep in Init")
	case o.hasEmission() && (o.Family != DiagonalGaussians || o.Components > 1 || o.Symbols > 0 || o.Restarts > 1):
		return invalid("options: Init has an emission, so Family, Components, Symbols and Restarts must not be set")
	case o.Init == nil && o.States == 0:
		return invalid("options: they need States or Init")
	case o.States > maxStates/max(1, o.Components):
		return invalid("number of states %d: times their components, the limit is %d", o.States, maxStates)
	case o.Init == nil:
		return nil
	case o.States != 0 && o.States != len(o.Init.Initial):
		return invalid("number of states %d: Init has %d", o.States, len(o.Init.Initial))
	}
	return o.Init.checkMoves()
}

// withDefaults returns o, once it has been checked, with the default in place of each zero value.
func (o Options) withDefaults() Options {
	const (
		defaultRestarts   = 5
		defaultIterations = 200
		defaultTolerance  = 1e-6
	)
	if o.Init != nil {
		o.States = len(o.Init.Initial)
	}
	if o.hasEmission() {
		o.Restarts = 1
	}
	if o.MaxIterations == 0 || !o.hasEmission() {
		o.Tolerance = cmp.Or(o.Tolerance, defaultTolerance)
	}
	o.MaxIterations = cmp.Or(o.MaxIterations, defaultIterations)
	o.Restarts = cmp.Or(o.Restarts, defaultRestarts)
	o.Components = max(1, o.Components)
	return o
}

// smoothing returns the smoothing that the options ask for, on some data.
func (o Options) smoothing(data *dataset) Smoothing {
	const shareOfNoise = 0.01
	smoothing := Smoothing{Pseudocount: o.Pseudocount, MinVariances: make([]float64, data.columns)}
	for d, noise := range data.noise {
		deviation := shareOfNoise * noise
		smoothing.MinVariances[d] = cmp.Or(o.MinVariance, deviation*deviation)
	}
	return smoothing
}

package crf

import (
	"cmp"
	"time"

	"github.com/trellis/trellis/chain"
)

// An Objective is what training minimises, beside the penalty.
type Objective int

const (
	// Likelihood is −Σ log P(labels | items).
	Likelihood Objective = iota
	// Accuracy is a smoothed count of wrong labels (Gross, Russakovsky, Do and
	// Batzoglou, "Training Conditional Random Fields for Maximum Labelwise
	// Accuracy", 2006). Training for it starts by training for Likelihood. It
	// pays when labels are noisy and the model too small to memorise them.
	Accuracy
)

// An Algorithm is a way to train.
type Algorithm int

const (
	// LBFGS is limited-memory BFGS, or OWL-QN when C1 is not 0. It alone uses
	// several cores, C1, and the objective Accuracy.
	LBFGS Algorithm = iota
	// SGD is stochastic gradient descent, with a learning rate that it calibrates.
	SGD
	// Perceptron is the averaged perceptron.
	Perceptron
	// PassiveAggressive is averaged PA-I, with a margin that grows with the errors.
	PassiveAggressive
	// AROW is adaptive regularisation of weight vectors.
	AROW
)

// Options adjust [Train]. The zero value gives CRFsuite's defaults.
type Options struct {
	Algorithm Algorithm
	Objective Objective
	// C1 and C2 weigh the penalty C1·‖w‖₁ + C2·‖w‖². C2 is for LBFGS and SGD.
	// Its default is 1; see also [Zero].
	C1, C2 float64
	// Sharpness is how closely Accuracy follows the true count. The default is 15.
	Sharpness float64
	// Aggressiveness bounds a step of PassiveAggressive, and is AROW's 1/γ. The
	// default is 1.
	Aggressiveness float64

	// MaxIterations limits the steps of LBFGS for each objective, or the passes
	// over the data. By default there is no limit for Likelihood by LBFGS, 1,000
	// for SGD, and otherwise 100.
	MaxIterations int
	// Tolerance ends LBFGS and SGD once ten iterations lower the loss by less
	// than this fraction. The default is 1e-5, and for SGD 1e-6. The other
	// algorithms ignore it.
	Tolerance float64
	// Development, if not nil, is tagged after each iteration. Training stops
	// once its accuracy hasn't risen for Patience iterations, 20 by default, and
	// the model that did best on it is returned.
	Development *Dataset
	Patience    int

	// MinFrequency leaves out the weights whose attribute and label, or pair of
	// labels, occur together fewer times than this.
	MinFrequency int
	// AllStates gives each attribute a weight for every label, and AllTransitions
	// for every pair of labels, and not just for those seen with it. MinFrequency
	// then counts the attribute.
	AllStates, AllTransitions bool
	// Init, if not nil, is a model to continue from. The data may have new
	// labels and attributes. The weights of attributes that it lacks stay as they are.
	Init *Model
	// Scheme becomes the model's [Settings.Scheme]. The default is Init's.
	// It plays no part in the loss, but labels that break it are an error.
	Scheme chain.Scheme

	// Seed decides the order in which all but LBFGS see the sequences.
	Seed uint64
	// Threads limits the cores to use, if it is above 0. The model is the same.
	Threads int
	// Progress, if not nil, is called after each iteration.
	Progress func(Progress)
}

// Progress is the state of [Train] after an iteration.
type Progress struct {
	// Objective is the one now being minimised.
	Objective Objective
	// Iteration counts from 1, and goes on from one objective to the next.
	Iteration int
	// Loss is as in [Result].
	Loss float64
	// Accuracy is that on [Options.Development], if there is one.
	Accuracy float64
	// Elapsed is the time since Train was called.
	Elapsed time.Duration
}

// A Result describes a run of [Train].
type Result struct {
	// Loss is the objective with its penalty at the model's weights. For all but
	// LBFGS it is summed along a pass: for Perceptron, the fraction of wrong
	// labels in each sequence; for PassiveAggressive and AROW, the missed margins.
	Loss float64
	// Accuracy is the model's on [Options.Development], if there is one.
	Accuracy float64
	// Iterations counts the steps or passes, and Evaluations the times that the
	// whole loss was computed.
	Iterations, Evaluations int
	// Candidates counts the weights that were trained. The model leaves out those
	// that came to 0.
	Candidates int
	// Converged reports that training stopped because it had no more to gain.
	Converged bool
}

func (o *Options) fillIn() error {
	for _, field := range []struct {
		name  string
		value float64
	}{
		{"c1", o.C1}, {"c2", o.C2}, {"sharpness", o.Sharpness}, {"aggressiveness", o.Aggressiveness}, {"tolerance", o.Tolerance},
		{"number of iterations", float64(o.MaxIterations)}, {"patience", float64(o.Patience)}, {"minimum frequency", float64(o.MinFrequency)},
	} {
		if !(field.value >= 0 && field.value <= maxValue) {
			return invalid("%s %v: it must be from 0 to %g", field.name, field.value, maxValue)
		}
	}
	switch {
	case o.Algorithm < LBFGS || o.Algorithm > AROW:
		return invalid("algorithm %d", o.Algorithm)
	case o.Objective != Likelihood && o.Objective != Accuracy:
		return invalid("objective %d", o.Objective)
	case o.Algorithm != LBFGS && (o.Objective == Accuracy || o.C1 > Zero):
		return invalid("algorithm: only L-BFGS takes c1, or trains for accuracy")
	case o.Algorithm > SGD && o.C2 > Zero:
		return invalid("algorithm: only L-BFGS and SGD take c2")
	case o.Init != nil && o.Init.empty():
		return errNoModel
	case o.Sharpness == Zero || o.Aggressiveness == Zero:
		return invalid("sharpness or aggressiveness: it must be above 0")
	}
	tolerance := 1e-5
	if o.Algorithm == SGD {
		tolerance = 1e-6
	}
	o.C1, o.C2, o.Tolerance = orDefault(o.C1, 0), orDefault(o.C2, 1), orDefault(o.Tolerance, tolerance)
	o.Sharpness, o.Aggressiveness, o.Patience = cmp.Or(o.Sharpness, 15), cmp.Or(o.Aggressiveness, 1), cmp.Or(o.Patience, 20)
	return nil
}

package crf

import (
	"math"
	"time"

	"github.com/trellis/trellis/chain"
)

// Zero asks for 0 in a field whose zero value asks for a default, such as [Options.C2].
const Zero = math.SmallestNonzeroFloat64

// An Objective is what training minimises, beside the penalty.
type Objective int

const (
	// Likelihood is −Σ log P(labels | items).
	Likelihood Objective = iota
	// Accuracy is a smoothed count of wrong labels (Gross, Russakovsky, Do and Batzoglou, "Training
	// Conditional Random Fields for Maximum Labelwise Accuracy", 2006). Training for it starts by training
	// for Likelihood. It helps when the labels are noisy, and the model is too small to memorise them.
	Accuracy
)

// An Algorithm is a way to train.
type Algorithm int

const (
	// LBFGS is limited-memory BFGS, or OWL-QN when C1 is not 0. It is the only algorithm that uses
	// several cores, that takes C1, and that trains for Accuracy. Where it pays, a first stage of
	// dual coordinate ascent brings the weights near the same minimum; see [Options.NoDualStart].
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

// A Metric is what [Options.Development] is judged by.
type Metric int

const (
	// LabelAccuracy is the fraction of the labels that are right.
	LabelAccuracy Metric = iota
	// SpanF1 is the F1 of the spans, as in [Scores]. The labels must mark spans.
	SpanF1
)

// Options adjust [Train]. The zero value gives CRFsuite's defaults.
type Options struct {
	Algorithm Algorithm
	// NoDualStart makes LBFGS do without its first stage. That stage takes far fewer iterations,
	// but runs on one core.
	NoDualStart bool
	Objective   Objective
	// C1 and C2 set the penalty C1·‖w‖₁ + C2·‖w‖² on the weights w. Only LBFGS takes C1, and only LBFGS
	// and SGD take C2. The default of C2 is 1; see also [Zero].
	C1, C2 float64
	// Sharpness is how closely Accuracy follows the true count of wrong labels. The default is 15.
	Sharpness float64
	// Aggressiveness bounds a step of PassiveAggressive, and is AROW's 1/γ. The
	// default is 1.
	Aggressiveness float64

	// MaxIterations limits the iterations for each objective. An iteration is a step
	// of LBFGS, or a pass over the data by its first stage or by another algorithm. By
	// default there is no limit for Likelihood by LBFGS, 1,000 for SGD, and otherwise 100.
	MaxIterations int
	// Tolerance ends LBFGS and SGD once ten iterations lower the loss by less
	// than this fraction. The default is 1e-5, and for SGD 1e-6. The other
	// algorithms ignore it.
	Tolerance float64
	// Development, if not nil, is tagged after each iteration. Training stops
	// once its DevelopmentMetric hasn't risen for Patience iterations, 20 by
	// default, and the model that did best on it is returned.
	Development       *Dataset
	DevelopmentMetric Metric
	Patience          int

	// MinFrequency leaves out the weights whose attribute and label, or pair of
	// labels, occur together fewer times than this.
	MinFrequency int
	// AllStates gives each attribute a weight for every label, and not just for those seen with it.
	// AllTransitions does the same for pairs of labels. MinFrequency then counts how often the attribute
	// occurs, with any label.
	AllStates, AllTransitions bool
	// Init, if not nil, is a model to continue from. The data may have new labels and attributes.
	// The weights of the attributes that the data lacks stay as they are.
	Init *Model
	// Anchor puts the penalty on the distance from the weights w₀ of Init: on 10·(w − w₀) for a weight that
	// Init has, and on w/2 for a new one. The model then keeps what it knew, and learns from a few new
	// sequences. Only LBFGS takes it.
	Anchor bool
	// Scheme becomes the model's [Settings.Scheme]. The default is Init's.
	// It plays no part in the loss, but labels that break it are an error.
	Scheme chain.Scheme

	// Seed decides the order in which the sequences are visited, by every algorithm but LBFGS.
	Seed uint64
	// Threads limits the cores to use, if it is above 0. The model doesn't depend on it.
	Threads int
	// Progress, if not nil, is called after each iteration.
	Progress func(Progress)
}

// Progress is the state of [Train] after an iteration.
type Progress struct {
	// Objective is the one that this iteration minimised.
	Objective Objective
	// Iteration counts from 1, and goes on from one objective to the next.
	Iteration int
	// Dual reports that the iteration was a pass of the first stage of LBFGS.
	Dual bool
	// Loss is as in [Result]. If Dual is set it is summed along the pass, and so may rise.
	Loss float64
	// Accuracy is that on [Options.Development], if there is one. So is F1, if the metric is [SpanF1].
	Accuracy, F1 float64
	// Elapsed is the time since Train was called.
	Elapsed time.Duration
}

// A Result describes a run of [Train].
type Result struct {
	// Loss is, for LBFGS, the objective with its penalty at the model's weights. The other algorithms sum
	// it along a pass over the data, while the weights change. For Perceptron it sums the fraction of
	// wrong labels in each sequence, and for PassiveAggressive and AROW the amounts by which the true
	// labels missed their margins. The first stage of LBFGS gives such a sum only if the context ends in it.
	Loss float64
	// Accuracy is the model's on [Options.Development], if there is one. So is F1, if the metric is [SpanF1].
	Accuracy, F1 float64
	// Iterations counts the steps or passes, and Evaluations the times that the
	// whole loss was computed.
	Iterations, Evaluations int
	// Candidates counts the weights that were trained. The model leaves out those
	// that came to 0.
	Candidates int
	// Converged reports that training stopped because it had no more to gain.
	Converged bool
}

package train

import (
	"cmp"
	"math"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/weights"
)

// zero is the value of crf.Zero, which asks for 0 in a field where 0 itself asks for the default.
const zero = math.SmallestNonzeroFloat64

// The defaults that all algorithms share. The others are in the table of algorithms.
const (
	defaultC2             = 1
	defaultSharpness      = 15
	defaultAggressiveness = 1
	defaultPatience       = 20
)

// Options adjust training. A field that has no comment here means what it does in crf.Options.
type Options struct {
	Algorithm      Algorithm
	NoDualStart    bool
	Objective      Objective
	C1, C2         float64
	Sharpness      float64
	Aggressiveness float64

	MaxIterations int
	Tolerance     float64
	Metric        Metric
	Patience      int

	MinFrequency              int
	AllStates, AllTransitions bool
	// NoPairs leaves out the weights for pairs of labels, as a template without a bare B does.
	NoPairs bool
	// PlainLines has the template's B lines that have a name and no macro, such as B0. Each counts as a bare B.
	PlainLines []string
	// Init, if not nil, has the weights to continue from.
	Init   *weights.Model
	Anchor bool
	// Scheme is the scheme that the trained model will have.
	Scheme chain.Scheme

	Seed    uint64
	Threads int
}

// OrDefault returns the meaning of a field that has a default: 0 for crf.Zero, the default for 0, and
// otherwise the field's value.
func OrDefault(value, byDefault float64) float64 {
	if value == zero {
		return 0
	}
	return cmp.Or(value, byDefault)
}

// check returns an error for the first option that cannot be used.
func (o *Options) check() error {
	if err := o.checkRanges(); err != nil {
		return err
	}
	if o.Algorithm < 0 || int(o.Algorithm) >= len(algorithms) {
		return invalid.Errorf("algorithm %d", o.Algorithm)
	}
	if o.Objective < 0 || int(o.Objective) >= len(objectives) {
		return invalid.Errorf("objective %d", o.Objective)
	}

	if o.Metric != LabelAccuracy && o.Metric != SpanF1 {
		return invalid.Errorf("metric %d", o.Metric)
	}

	algorithm := algorithms[o.Algorithm]
	refusesC1 := o.C1 > zero && !algorithm.takesC1
	refusesAccuracy := o.Objective == Accuracy && !algorithm.takesAccuracy
	switch {
	case refusesC1 || refusesAccuracy:
		return invalid.Errorf("algorithm: only L-BFGS takes c1, or trains for accuracy")
	case o.C2 > zero && !algorithm.takesC2:
		return invalid.Errorf("algorithm: only L-BFGS and SGD take c2")
	case o.Anchor && !algorithm.takesAnchor:
		return invalid.Errorf("algorithm: only L-BFGS takes an anchor")
	case o.Anchor && o.Init == nil:
		return invalid.Errorf("anchor: it needs a model to continue from")
	case o.Init != nil && o.Init.Layout == nil:
		return weights.ErrNoModel
	case o.Sharpness == zero || o.Aggressiveness == zero:
		return invalid.Errorf("sharpness or aggressiveness: it must be above 0")
	}
	return nil
}

// checkRanges returns an error for the first number that is negative, too large or NaN.
func (o *Options) checkRanges() error {
	numbers := []struct {
		name  string
		value float64
	}{
		{name: "c1", value: o.C1},
		{name: "c2", value: o.C2},
		{name: "sharpness", value: o.Sharpness},
		{name: "aggressiveness", value: o.Aggressiveness},
		{name: "tolerance", value: o.Tolerance},
		{name: "number of iterations", value: float64(o.MaxIterations)},
		{name: "patience", value: float64(o.Patience)},
		{name: "minimum frequency", value: float64(o.MinFrequency)},
	}
	for _, n := range numbers {
		within := n.value >= 0 && n.value <= weights.MaxValue
		if !within {
			return invalid.Errorf("%s %v: it must be from 0 to %g", n.name, n.value, weights.MaxValue)
		}
	}
	return nil
}

// fillInDefaults replaces each option by its meaning. The options must have passed check.
func (o *Options) fillInDefaults() {
	algorithm := algorithms[o.Algorithm]
	o.MaxIterations = cmp.Or(o.MaxIterations, algorithm.maxIterations)
	o.Tolerance = OrDefault(o.Tolerance, algorithm.tolerance)

	o.C1 = OrDefault(o.C1, 0)
	o.C2 = OrDefault(o.C2, defaultC2)
	o.Sharpness = cmp.Or(o.Sharpness, defaultSharpness)
	o.Aggressiveness = cmp.Or(o.Aggressiveness, defaultAggressiveness)
	o.Patience = cmp.Or(o.Patience, defaultPatience)
}

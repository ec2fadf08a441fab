package train

import "context"

// An Algorithm is a way to train. The values are those of crf.Algorithm.
type Algorithm int

// The algorithms, which crf.Algorithm describes.
const (
	LBFGS Algorithm = iota
	SGD
	Perceptron
	PassiveAggressive
	AROW
)

// An algorithmSpec is all that the rest of the package knows about an algorithm.
type algorithmSpec struct {
	// run improves t.w for the objective t.objective. After each iteration it calls t.observe, and it
	// stops if that tells it to. When it returns, even with an error, t.w must be the weights to keep.
	run func(ctx context.Context, t *trainer) error

	// These say whether the algorithm accepts each penalty, an anchor for them, and the objective Accuracy.
	takesC1, takesC2, takesAnchor, takesAccuracy bool

	// These are the defaults of the options with the same names. For maxIterations, 0 means no limit.
	maxIterations int
	tolerance     float64
}

// algorithms has a row for each [Algorithm]. The defaults are CRFsuite's.
var algorithms = [...]algorithmSpec{
	LBFGS: {
		run: runLBFGS, takesC1: true, takesC2: true, takesAnchor: true, takesAccuracy: true, tolerance: 1e-5,
	},
	SGD:               {run: runSGD, takesC2: true, maxIterations: 1000, tolerance: 1e-6},
	Perceptron:        {run: runPerceptron, maxIterations: 100},
	PassiveAggressive: {run: runPassiveAggressive, maxIterations: 100},
	AROW:              {run: runAROW, maxIterations: 100},
}

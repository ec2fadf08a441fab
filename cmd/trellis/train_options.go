package main

import (
	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
)

var objectives = map[string]crf.Objective{
	"likelihood": crf.Likelihood,
	"accuracy":   crf.Accuracy,
}

var algorithms = map[string]crf.Algorithm{
	"lbfgs":      crf.LBFGS,
	"sgd":        crf.SGD,
	"perceptron": crf.Perceptron,
	"pa":         crf.PassiveAggressive,
	"arow":       crf.AROW,
}

var metrics = map[string]crf.Metric{
	"accuracy": crf.LabelAccuracy,
	"f1":       crf.SpanF1,
}

// trainingFlags say what to train for, and how.
type trainingFlags struct {
	Objective      string   `enum:"likelihood,accuracy" default:"likelihood" help:"What to train for: ${enum}."`
	Algorithm      string   `enum:"lbfgs,sgd,perceptron,pa,arow" default:"lbfgs" help:"One of ${enum}."`
	NoDualStart    bool     `help:"Run lbfgs without its first stage, which is dual coordinate ascent."`
	C1             float64  `name:"c1" placeholder:"X" help:"The L1 penalty; 0 by default."`
	C2             *float64 `name:"c2" placeholder:"X" help:"The L2 penalty; 1 by default."`
	Sharpness      *float64 `placeholder:"X" longhelp:"sharpness"`
	Aggressiveness *float64 `placeholder:"X" help:"The largest step of pa, or 1/gamma of arow; 1 by default."`
	Init           string   `placeholder:"MODEL" help:"A model to continue from. Its template is the default."`
	Anchor         bool     `longhelp:"anchor"`
	Scheme         *string  `enum:"none,bio,bioes" placeholder:"none|bio|bioes" longhelp:"train-scheme"`
	Seed           uint64   `placeholder:"N" help:"Decides the order of the sequences, except for lbfgs."`
}

// weightFlags say which weights the model has.
type weightFlags struct {
	MinFrequency   int  `placeholder:"N" help:"Leave out weights seen fewer times than this."`
	AllStates      bool `help:"Give each attribute a weight for every label."`
	AllTransitions bool `help:"Give every pair of labels a weight."`
}

// stoppingFlags say when training ends.
type stoppingFlags struct {
	MaxIterations *int     `placeholder:"N" help:"Stop after this many iterations of each objective."`
	Tolerance     *float64 `placeholder:"X" longhelp:"tolerance"`
	Dev           string   `placeholder:"DATA" longhelp:"dev"`
	DevMetric     *string  `enum:"accuracy,f1" placeholder:"accuracy|f1" longhelp:"dev-metric"`
	Patience      *int     `placeholder:"N" help:"Iterations to wait for that rise; 20 by default."`
}

// checkFlags refuses flags that don't go together, and warns of one that will be ignored.
func (cmd *trainCommand) checkFlags(c *console) error {
	needsModel := cmd.Validation.Folds == 0 || cmd.Plot != ""
	if needsModel && cmd.Output == "" {
		return usageErrorf("name the model file to write with -o")
	}

	algorithm := algorithms[cmd.Training.Algorithm]
	takesAggressiveness := algorithm == crf.PassiveAggressive || algorithm == crf.AROW
	strayPatience := cmd.Stopping.Patience != nil && cmd.Stopping.Dev == ""
	straySharpness := cmd.Training.Sharpness != nil && cmd.Training.Objective != "accuracy"
	strayAggressiveness := cmd.Training.Aggressiveness != nil && !takesAggressiveness
	if strayPatience || straySharpness || strayAggressiveness {
		return usageErrorf("--patience goes with --dev, --sharpness with --objective accuracy, " +
			"and --aggressiveness with pa or arow")
	}

	choosesFolds := cmd.Validation.FoldBy != nil || cmd.Validation.Groups != ""
	switch {
	case cmd.Training.NoDualStart && algorithm != crf.LBFGS:
		return usageErrorf("--no-dual-start goes with --algorithm lbfgs")
	case cmd.Training.Anchor && (cmd.Training.Init == "" || algorithm != crf.LBFGS):
		return usageErrorf("--anchor goes with --init, and with --algorithm lbfgs")
	case cmd.Stopping.DevMetric != nil && cmd.Stopping.Dev == "":
		return usageErrorf("--dev-metric goes with --dev")
	case choosesFolds && cmd.Validation.Folds == 0:
		return usageErrorf("--fold-by and --groups go with --folds")
	}

	takesTolerance := algorithm == crf.LBFGS || algorithm == crf.SGD
	if cmd.Stopping.Tolerance != nil && !takesTolerance {
		c.warnf("--algorithm %s ignores --tolerance; "+
			"it stops at --max-iterations, by --dev, or after a pass with no mistake", cmd.Training.Algorithm)
	}
	return nil
}

// options turns the flags into the library's options, all but the development data.
func (cmd *trainCommand) options(c *console) (crf.Options, error) {
	maxIterations, err := countOption("--max-iterations", cmd.Stopping.MaxIterations)
	if err != nil {
		return crf.Options{}, err
	}
	patience, err := countOption("--patience", cmd.Stopping.Patience)
	if err != nil {
		return crf.Options{}, err
	}
	initial, err := cmd.Training.initialModel(c)
	if err != nil {
		return crf.Options{}, err
	}

	opts := crf.Options{
		Objective:      objectives[cmd.Training.Objective],
		Algorithm:      algorithms[cmd.Training.Algorithm],
		NoDualStart:    cmd.Training.NoDualStart,
		C1:             cmd.Training.C1,
		C2:             floatOption(cmd.Training.C2),
		Sharpness:      floatOption(cmd.Training.Sharpness),
		Aggressiveness: floatOption(cmd.Training.Aggressiveness),
		Init:           initial,
		Anchor:         cmd.Training.Anchor,
		Seed:           cmd.Training.Seed,
		MinFrequency:   cmd.Weights.MinFrequency,
		AllStates:      cmd.Weights.AllStates,
		AllTransitions: cmd.Weights.AllTransitions,
		MaxIterations:  maxIterations,
		Tolerance:      floatOption(cmd.Stopping.Tolerance),
		Patience:       patience,
		Threads:        int(cmd.Threads),
	}
	if cmd.Training.Scheme != nil {
		opts.Scheme = schemes[*cmd.Training.Scheme]
	}
	if cmd.Stopping.DevMetric != nil {
		opts.DevelopmentMetric = metrics[*cmd.Stopping.DevMetric]
	}
	return opts, nil
}

// initialModel reads the model of --init, or returns nil without that flag.
func (f trainingFlags) initialModel(c *console) (*crf.Model, error) {
	if f.Init == "" {
		return nil, nil
	}
	model, err := parseFile(c, f.Init, readCRF)
	if err != nil {
		return nil, err
	}

	// Training with no scheme in its options keeps the initial model's, so --scheme none must remove that one.
	if f.Scheme != nil && schemes[*f.Scheme] == chain.NoScheme {
		return model.WithScheme(chain.NoScheme)
	}
	return model, nil
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/spans"
)

// trainCommand is trellis train, which trains a CRF, cross-validates one, or does both.
type trainCommand struct {
	Data     string        `arg:"" help:"Labelled data, or - for standard input."`
	Output   string        `short:"o" placeholder:"MODEL" help:"The model file to write."`
	Template string        `placeholder:"FILE" longhelp:"train-template"`
	Reading  labelledFlags `embed:""`

	Training   trainingFlags `embed:"" group:"Training"`
	Weights    weightFlags   `embed:"" group:"Weights"`
	Stopping   stoppingFlags `embed:"" group:"Stopping"`
	Validation foldFlags     `embed:"" group:"Cross-validation"`

	Plot    string `placeholder:"FILE" help:"Draw the loss, as SVG or PNG."`
	Quiet   bool   `short:"q" help:"Show no progress."`
	Threads uint16 `placeholder:"N" help:"Cores to use; all by default. The result is the same."`
	JSON    bool   `help:"Print the result as JSON."`
}

func (cmd *trainCommand) Run(c *console) error {
	if err := cmd.checkFlags(c); err != nil {
		return err
	}
	inputs := []string{cmd.Data, cmd.Template, cmd.Stopping.Dev, cmd.Validation.Groups}
	if err := c.prepareOutput(cmd.Output, inputs...); err != nil {
		return err
	}
	if err := c.preparePicture(cmd.Plot, append(inputs, cmd.Output, cmd.Training.Init)...); err != nil {
		return err
	}

	// The heap is a few large arrays without pointers, so collecting often is cheap. It saves a third of the peak
	// memory.
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(20)
		defer debug.SetGCPercent(usual)
	}

	opts, err := cmd.options(c)
	if err != nil {
		return err
	}
	data, development, err := cmd.readData(c, opts.Init, cmp.Or(opts.Scheme, opts.Init.Settings().Scheme))
	if err != nil {
		return err
	}
	opts.Development = development
	return cmd.trainAndReport(c, data, opts)
}

// readData reads the training data, and the development data if there is any. The initial model may be nil.
// The training data must keep to the scheme.
func (cmd *trainCommand) readData(
	c *console, initial *crf.Model, scheme chain.Scheme,
) (data, development *crf.Dataset, err error) {
	opts, err := cmd.readingOptions(c, initial)
	if err != nil {
		return nil, nil, err
	}
	opts.Scheme = scheme
	data, opts, err = cmd.readDataset(c, cmd.Data, opts)
	if err != nil {
		return nil, nil, err
	}

	if cmd.Stopping.Dev != "" {
		if initial == nil {
			opts.Match = data
		}
		opts.Scheme = chain.NoScheme
		development, _, err = cmd.readDataset(c, cmd.Stopping.Dev, opts)
		if err != nil {
			return nil, nil, err
		}
	}
	return data, development, nil
}

// readingOptions says how to read the data. The initial model, which may be nil, supplies what the flags leave open.
func (cmd *trainCommand) readingOptions(c *console, initial *crf.Model) (corpus.Options, error) {
	inherited := initial.Settings()
	opts := cmd.Reading.options()
	opts.Match = initial
	opts.Field = cmp.Or(opts.Field, inherited.Field)
	if opts.Format != corpus.CRFsuite {
		opts.Template = inherited.Template
	}
	if cmd.Template == "" {
		return opts, nil
	}

	template, err := c.readTemplate(cmd.Template)
	opts.Template = template
	return opts, err
}

// readDataset reads a whole file, and says how. It also returns the options with what the reader detected, such as
// the format.
func (cmd *trainCommand) readDataset(
	c *console, path string, opts corpus.Options,
) (*crf.Dataset, corpus.Options, error) {
	var detected corpus.Options
	data, err := parseFile(c, path, func(in io.Reader, name string) (*crf.Dataset, error) {
		reader, err := corpus.NewReader(in, name, opts)
		if err != nil {
			return nil, err
		}
		c.warnOf(reader.Warnings()...)
		detected = reader.Options()
		data, err := reader.Dataset()
		if err != nil {
			return nil, err
		}
		if data.Len() == 0 {
			return nil, fmt.Errorf("%s holds no sequence", name)
		}
		if !cmd.Quiet {
			c.logRead(reader.Description())
		}
		return data, nil
	})
	return data, detected, err
}

// trainAndReport does the work that the flags ask for. After Ctrl-C it still draws and prints what it has.
func (cmd *trainCommand) trainAndReport(c *console, data *crf.Dataset, opts crf.Options) error {
	log := &iterationLog{
		console:        c,
		quiet:          cmd.Quiet,
		hasDevelopment: opts.Development != nil,
		metric:         opts.DevelopmentMetric,
	}
	opts.Progress = log.add

	var report trainReport
	if cmd.Validation.Folds != 0 {
		scores, err := cmd.crossValidate(c, data, opts)
		if err != nil {
			return err
		}
		report.addFolds(scores)
		if !cmd.JSON {
			report.printFolds(c)
		}
		log.iterations = nil // The picture is of the final training alone.
	}

	var trainErr, plotErr, printErr error
	if cmd.Output != "" {
		trainErr = cmd.trainAndSave(c, data, opts, &report)
	}
	if trainErr != nil && !errors.Is(trainErr, errInterrupted) {
		return trainErr
	}
	if cmd.Plot != "" {
		plotErr = plotTraining(c, cmd.Plot, log)
	}
	if cmd.JSON {
		printErr = c.printJSON(report)
	}
	return cmp.Or(printErr, plotErr, trainErr)
}

// trainAndSave trains the model, saves it, and adds it to the report. After Ctrl-C it does so with the best model so
// far, and returns an error that wraps errInterrupted.
func (cmd *trainCommand) trainAndSave(c *console, data *crf.Dataset, opts crf.Options, report *trainReport) error {
	if err := c.fate.protect(); err != nil {
		return err
	}
	began := time.Now()
	model, result, trainErr := crf.Train(c.ctx, data, opts)
	elapsed := time.Since(began)
	if model == nil && c.ctx.Err() != nil {
		return errors.New("interrupted before the first iteration ended; no model was saved")
	}
	if model == nil {
		return trainErr
	}
	if err := model.Save(cmd.Output, crf.TrellisFormat); err != nil {
		return err
	}

	report.addModel(model, result, elapsed)
	if cmd.Stopping.Dev != "" {
		report.DevAccuracy = &result.Accuracy
	}
	if opts.DevelopmentMetric == crf.SpanF1 {
		report.DevF1 = &result.F1
	}
	warnOfForgetting(c, data, opts, result)
	warnOfStrayLabels(c, model)
	if cmd.Reading.Relabel != nil && !spans.AreMarks(model.Labels()) {
		c.warnf("the labels mark no spans, so --relabel changes nothing")
	}
	if !cmd.JSON {
		report.printModel(c)
	}
	if trainErr != nil {
		return fmt.Errorf("%w; %s holds the best model so far", errInterrupted, cmd.Output)
	}
	return nil
}

// warnOfForgetting suggests --anchor if a model was continued on little data: a few sequences, or so few that they
// bear on less than half as many weights as the model had.
func warnOfForgetting(c *console, data *crf.Dataset, opts crf.Options, result crf.Result) {
	if opts.Init == nil || opts.Anchor {
		return
	}
	const fewSequences = 100
	if data.Len() < fewSequences || 2*result.Candidates < opts.Init.Len() {
		c.warnf("the data is small beside the model of --init, which may have forgotten much to fit it; " +
			"--anchor keeps the old weights, and so does training on the old data too")
	}
}

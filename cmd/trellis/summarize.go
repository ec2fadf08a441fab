package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/trellis/trellis/maxsum/frames"
	"github.com/trellis/trellis/maxsum/summary"
)

var protocols = map[string]summary.Protocol{
	"plain": summary.PlainProtocol,
	"paper": summary.PaperProtocol,
}

// summarizeCommand is trellis summarize, which summarises recordings and merges their summaries into one.
type summarizeCommand struct {
	Input []string `arg:"" help:"Recordings: CSV or .npy files, or folders of them."`
	Train []string `sep:"none" xor:"source" placeholder:"INPUT" longhelp:"train-on"`
	Model string   `xor:"source" placeholder:"FILE" help:"A fitted model to use."`
	Save  string   `placeholder:"FILE" help:"Write the fitted model."`
	Plot  string   `placeholder:"FILE" help:"Draw the timelines, as SVG or PNG."`

	HMM         bool `group:"Fitting" name:"hmm" longhelp:"hmm"`
	ModelStates *int `group:"Fitting" placeholder:"M" longhelp:"model-states"`

	Selection selectionFlags `embed:""`
	Steps     *int           `placeholder:"N" help:"Give each summary exactly N steps; lambda is then 0 by default."`
	MinLength *int           `placeholder:"N" help:"Keep each label for at least N rows at a time."`

	Consensus consensusFlags `embed:""`
	Protocol  string         `group:"Consensus" enum:"plain,paper" default:"plain" longhelp:"protocol"`

	CSV     csvFlags `embed:"" group:"CSV"`
	Ignore  []string `group:"CSV" placeholder:"COLUMN" help:"Columns to leave out."`
	Threads uint16   `placeholder:"N" help:"Cores to use; all by default. The result is the same."`
	JSON    bool     `help:"Print the result as JSON."`
}

// A summarizeJob is the recordings and the options that summarize works with.
type summarizeJob struct {
	recordings []summary.Recording
	training   []summary.Recording
	opts       summary.Options
	alignOpts  summary.AlignOptions
}

// A summarizeResult is all that summarize prints and draws.
type summarizeResult struct {
	recordings []summary.Recording
	stateNames []string
	summaries  []summary.Summary
	evaluation *summary.Evaluation // It is nil without labels, and so are the truth and the score of the consensus.
	consensus  summary.MergeResult
}

// scoreOf returns the score of the kth recording's summary, or nil if it has none.
func (r *summarizeResult) scoreOf(k int) *summary.Score {
	if r.evaluation == nil {
		return nil
	}
	return r.evaluation.Scores[k]
}

func (cmd *summarizeCommand) Run(c *console) error {
	opts, err := cmd.options()
	if err != nil {
		return err
	}
	alignOpts, err := cmd.Consensus.options()
	if err != nil {
		return err
	}
	if err := cmd.prepareOutputs(c); err != nil {
		return err
	}
	recordings, training, err := cmd.read(c)
	if err != nil {
		return err
	}

	job := summarizeJob{recordings: recordings, training: training, opts: opts, alignOpts: alignOpts}
	result, err := cmd.summarizeAndSave(c, job)
	if err != nil {
		return err
	}
	if result.evaluation != nil && cmd.Model == "" && cmd.Train == nil {
		c.warnf("the states were fitted on these same labels, so the scores are too good; --train keeps them apart")
	}

	if cmd.Plot != "" {
		if err := plotTimelines(c, cmd.Plot, result); err != nil {
			return err
		}
	}
	if cmd.JSON {
		return c.printJSON(newSummarizeReport(result))
	}
	printSummaries(c, result)
	return nil
}

// options turns the flags into the library's options for fitting and summarising.
func (cmd *summarizeCommand) options() (summary.Options, error) {
	hasFittingFlag := cmd.HMM || cmd.ModelStates != nil || cmd.Save != ""
	if cmd.Model != "" && hasFittingFlag {
		const message = "--hmm, --model-states and --save are for fitting, and --model is already fitted"
		return summary.Options{}, usageErrorf(message)
	}
	if cmd.Protocol == "paper" && cmd.Consensus.Top != nil {
		return summary.Options{}, usageErrorf("--protocol paper takes --top from the truth")
	}
	maxStates, err := cmd.Selection.maxStates()
	if err != nil {
		return summary.Options{}, err
	}
	modelStates, err := countOption("--model-states", cmd.ModelStates)
	if err != nil {
		return summary.Options{}, err
	}
	steps, err := countOption("--steps", cmd.Steps)
	if err != nil {
		return summary.Options{}, err
	}
	minLength, err := countOption("--min-length", cmd.MinLength)
	if err != nil {
		return summary.Options{}, err
	}

	opts := summary.Options{
		ModelStates: modelStates,
		Solver:      solvers[cmd.Selection.Solver],
		Lambda:      floatOption(cmd.Selection.Lambda),
		Beta:        floatOption(cmd.Selection.Beta),
		MaxStates:   maxStates,
		Steps:       steps,
		MinLength:   minLength,
		Seed:        cmd.Consensus.Seed,
		Threads:     int(cmd.Threads),
	}
	if cmd.HMM {
		opts.Method = summary.HMM
	}
	return opts, nil
}

func (cmd *summarizeCommand) prepareOutputs(c *console) error {
	inputs, err := expandFolders(slices.Concat(cmd.Input, cmd.Train))
	if err != nil {
		if pictures, _ := frames.Files(cmd.Input[0]); pictures != nil {
			return fmt.Errorf("%w; trellis select chooses key frames among pictures", err)
		}
		return err
	}
	if err := c.prepareOutput(cmd.Save, inputs...); err != nil {
		return err
	}
	return c.preparePicture(cmd.Plot, append(inputs, cmd.Save, cmd.Model)...)
}

// read returns the recordings to summarise and those to fit on, which are the same without --train.
func (cmd *summarizeCommand) read(c *console) (recordings, training []summary.Recording, err error) {
	for _, path := range slices.Concat(cmd.Input, cmd.Train) {
		if err := refuseVideo(path); err != nil {
			return nil, nil, err
		}
	}
	filter := newColumnFilter(cmd.Ignore)
	reading := cmd.CSV.options(c)
	reading.Ignore = filter.ignores

	recordings, err = c.readRecordings(cmd.Input, reading)
	if err != nil {
		return nil, nil, err
	}
	training = recordings
	if cmd.Train != nil {
		training, err = c.readRecordings(cmd.Train, reading)
		if err != nil {
			return nil, nil, err
		}
	}
	if cmd.Model == "" {
		warnOfTimeColumns(c, training...)
	}
	return recordings, training, filter.checkAllMet()
}

// summarizeAndSave does the work under a progress bar. It saves the model only if all the rest has succeeded.
func (cmd *summarizeCommand) summarizeAndSave(c *console, job summarizeJob) (*summarizeResult, error) {
	bar := c.newProgressBar()
	defer bar.clear()
	job.opts.Progress = func(p summary.Progress) { bar.show(p.Stage, p.Done, p.Total) }

	model, err := cmd.loadOrFit(c, job)
	if err != nil {
		return nil, err
	}
	result := &summarizeResult{recordings: job.recordings, stateNames: model.States()}
	result.summaries, err = model.Summarize(c.ctx, job.recordings, job.opts)
	if err != nil {
		return nil, err
	}
	result.evaluation, err = model.Evaluate(c.ctx, job.recordings, result.summaries, job.opts)
	if err != nil {
		return nil, err
	}
	result.consensus, err = cmd.merge(c, result, job.alignOpts)
	if err != nil {
		return nil, err
	}

	if cmd.Save == "" {
		return result, nil
	}
	if err := c.fate.protectWrite(cmd.Save); err != nil {
		return nil, err
	}
	return result, model.Save(cmd.Save)
}

func (cmd *summarizeCommand) loadOrFit(c *console, job summarizeJob) (*summary.Model, error) {
	if cmd.Model == "" {
		return summary.Fit(c.ctx, job.training, job.opts)
	}
	return parseFile(c, cmd.Model, func(r io.Reader, name string) (*summary.Model, error) {
		model, err := summary.Read(r)
		return model, inFile(name, err)
	})
}

// merge takes the consensus of the summaries, and scores it if they were scored.
func (cmd *summarizeCommand) merge(
	c *console, result *summarizeResult, opts summary.AlignOptions,
) (summary.MergeResult, error) {
	protocol := protocols[cmd.Protocol]
	var labelled []summary.Recording
	if result.evaluation != nil {
		labelled = result.recordings
	} else if protocol == summary.PaperProtocol {
		const message = "--protocol paper needs labels, in the input and in the training recordings"
		return summary.MergeResult{}, errors.New(message)
	}
	return summary.Merge(c.ctx, labelled, result.summaries, protocol, opts)
}

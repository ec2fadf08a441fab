package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
)

// selectCommand is trellis select, which chooses the few states that represent a sequence best.
type selectCommand struct {
	Input     string         `arg:"" longhelp:"problem"`
	Selection selectionFlags `embed:""`

	Transpose  bool   `help:"The matrix has a row for each state."`
	Transition string `placeholder:"FILE" help:"Transition probabilities, a row for each state that is left."`
	Initial    string `placeholder:"FILE" help:"Initial probabilities."`

	KeyFrames keyFrameFlags `embed:"" group:"Key frames"`
	Limits    limitFlags    `embed:"" group:"Limits"`
	Messages  messageFlags  `embed:"" group:"Messages"`

	CSV    csvFlags `embed:"" group:"CSV"`
	Ignore []string `group:"CSV" placeholder:"COLUMN" help:"Columns to leave out."`
	JSON   bool     `help:"Print the result as JSON."`
}

// A selectInput is all that select has read.
type selectInput struct {
	problem maxsum.Problem // With --points, it is empty until it has been built from the video.
	video   *video         // It is nil without --points.

	transition *mat.Dense // It is nil without --transition.
	initial    *mat.Dense // It is nil without --initial.
}

func (cmd *selectCommand) Run(c *console) error {
	maxStates, err := cmd.Selection.maxStates()
	if err != nil {
		return err
	}
	pictures, err := cmd.findPictures()
	if err != nil {
		return err
	}
	cmd.KeyFrames.Points = cmd.KeyFrames.Points || pictures != nil
	opts, err := cmd.options()
	if err != nil {
		return err
	}
	if err := cmd.prepareSheet(c, pictures); err != nil {
		return err
	}
	in, err := cmd.read(c, pictures, opts)
	if err != nil {
		return err
	}

	// The time limit starts once the input has been read, so it covers computing the distances between frames.
	ctx := c.ctx
	if cmd.Limits.TimeLimit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cmd.Limits.TimeLimit)
		defer cancel()
	}
	if in.video != nil {
		in.problem, err = in.video.buildProblem(ctx, c)
		if err != nil {
			return cmd.explain(inFile(cmd.Input, err), maxStates)
		}
	}
	if err := cmd.setProbabilities(in); err != nil {
		return err
	}
	cmd.setWeights(in, maxStates)

	began := time.Now()
	result, solveErr := cmd.solve(ctx, c, in.problem, opts)
	if result.Assignment == nil {
		return cmd.explain(solveErr, maxStates)
	}
	report := cmd.report(in, result, time.Since(began))
	if cmd.KeyFrames.Sheet != "" && !errors.Is(solveErr, context.Canceled) {
		if err := drawSheet(c, cmd.KeyFrames.Sheet, pictures, report); err != nil {
			return err
		}
	}
	printErr := cmd.print(c, in, report)
	if errors.Is(solveErr, context.Canceled) {
		return fmt.Errorf("%w; that is the best answer so far", errInterrupted)
	}
	return printErr
}

// read reads all the input. It refuses a file as soon as that is known to be too large for the solver's options.
// pictures is nil unless the input is a folder of frames.
func (cmd *selectCommand) read(c *console, pictures []string, opts maxsum.Options) (*selectInput, error) {
	var in selectInput
	var err error
	switch {
	case pictures != nil:
		in.video, err = cmd.readPictures(c, pictures, opts)
	case cmd.KeyFrames.Points:
		in.video, err = cmd.readVideo(c, opts)
	case cmd.KeyFrames.Distance != nil || cmd.KeyFrames.Candidates != nil || cmd.KeyFrames.Contiguous:
		err = usageErrorf("--contiguous, --distance and --candidates go with --points")
	default:
		in.problem, err = cmd.readProblem(c, opts)
	}
	if err != nil {
		return nil, err
	}

	in.transition, err = cmd.readProbabilities(c, cmd.Transition, opts)
	if err != nil {
		return nil, err
	}
	in.initial, err = cmd.readProbabilities(c, cmd.Initial, opts)
	if err != nil {
		return nil, err
	}
	return &in, nil
}

func (cmd *selectCommand) readProblem(c *console, opts maxsum.Options) (maxsum.Problem, error) {
	filter := newColumnFilter(cmd.Ignore)
	reading := cmd.CSV.options(c)
	reading.Ignore = filter.ignores
	reading.Transpose = cmd.Transpose
	reading.CheckSize = opts.CheckSize

	problem, err := parseFile(c, cmd.Input, func(r io.Reader, name string) (maxsum.Problem, error) {
		return input.ReadProblem(r, name, reading)
	})
	if err != nil {
		return maxsum.Problem{}, err
	}
	return problem, filter.checkAllMet()
}

// readProbabilities reads the file of --transition or --initial. It returns nil if the path is empty.
func (cmd *selectCommand) readProbabilities(c *console, path string, opts maxsum.Options) (*mat.Dense, error) {
	if path == "" {
		return nil, nil
	}
	reading := cmd.CSV.options(c)
	reading.CheckSize = func(rows, columns int) error {
		states := max(rows, columns)
		return opts.CheckSize(1, states)
	}
	return c.readMatrix(path, reading)
}

// setProbabilities applies --transition and --initial. It checks the problem after each, to blame the right file.
func (cmd *selectCommand) setProbabilities(in *selectInput) error {
	if in.transition != nil {
		in.problem.Transition = in.transition
		if err := in.problem.Check(); err != nil {
			return inFile(cmd.Transition, err)
		}
	}
	if in.initial != nil {
		in.problem.Initial = in.initial.RawMatrix().Data
		if err := in.problem.Check(); err != nil {
			return inFile(cmd.Initial, err)
		}
	}
	return nil
}

// setWeights applies --states, --lambda and --beta. maxStates is 0 without --states.
func (cmd *selectCommand) setWeights(in *selectInput, maxStates int) {
	problem := &in.problem
	flags := cmd.Selection
	if maxStates > 0 {
		problem.MaxStates = maxStates
		problem.Lambda = 0
	} else if in.video != nil && (flags.Lambda != nil || flags.Solver != "exact") {
		// A cost for each key frame takes the place of the default limit on their number.
		problem.MaxStates = 0
		problem.Lambda = maxsum.KeyFrameLambda(problem.Dissimilarity)
	}

	// To ask for more key frames than there are frames is an error, but to ask for more than the candidates is not.
	if in.video != nil && maxStates <= in.video.frames() {
		problem.MaxStates = min(problem.MaxStates, len(in.video.candidates))
	}

	if flags.Lambda != nil {
		problem.Lambda = *flags.Lambda
	}
	if flags.Beta != nil {
		problem.Beta = *flags.Beta
	}
}

// solve runs the solver, and shows its progress.
func (cmd *selectCommand) solve(
	ctx context.Context, c *console, problem maxsum.Problem, opts maxsum.Options,
) (maxsum.Result, error) {
	if err := c.fate.protect(); err != nil {
		return maxsum.Result{}, err
	}

	bar := c.newProgressBar()
	defer bar.clear()
	if !bar.hidden() {
		opts.Progress = func(p maxsum.Progress) {
			spent := p.Spent
			if deadline, ok := ctx.Deadline(); ok {
				timeLeft := float64(time.Until(deadline)) / float64(cmd.Limits.TimeLimit)
				spent = max(spent, 1-timeLeft)
			}
			text := fmt.Sprintf("cost %.6g, at least %.6g", p.Cost, p.LowerBound)
			bar.show(text, int(progressSteps*spent), progressSteps)
		}
	}
	return maxsum.Solve(ctx, problem, opts)
}

// explain rewords the error of a run that found no path.
func (cmd *selectCommand) explain(err error, maxStates int) error {
	switch {
	case errors.Is(err, maxsum.ErrInfeasible) && maxStates > 0:
		return fmt.Errorf("%s: no feasible path has at most %d states", cmd.Input, maxStates)
	case errors.Is(err, maxsum.ErrInfeasible):
		return fmt.Errorf("%s: there is no feasible path: each has a forbidden state or move", cmd.Input)
	case errors.Is(err, context.DeadlineExceeded):
		const format = "%s: the time ran out before any path was found; the --time-limit was %v"
		return fmt.Errorf(format, cmd.Input, cmd.Limits.TimeLimit)
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("%w before any path was found", errInterrupted)
	default:
		return err
	}
}

func (cmd *selectCommand) report(in *selectInput, result maxsum.Result, elapsed time.Duration) selectReport {
	report := newSelectReport(in.problem, result, cmd.Selection.Solver, elapsed)
	if in.video != nil {
		report.Assignment = in.video.framesOf(result.Assignment)
		report.States = in.video.framesOf(result.States)
		report.Files = in.video.namesOf(report.States)
	}
	return report
}

func (cmd *selectCommand) print(c *console, in *selectInput, report selectReport) error {
	switch {
	case cmd.JSON:
		return c.printJSON(report)
	case in.video != nil:
		report.print(c, "key frame")
	default:
		report.print(c, "state")
	}
	return nil
}

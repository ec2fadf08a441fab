package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
)

var (
	solvers   = map[string]maxsum.Solver{"exact": maxsum.Exact, "messages": maxsum.MessagePassing}
	schedules = map[string]maxsum.Schedule{"sweep": maxsum.Sweep, "flooding": maxsum.Flooding}
	distances = map[string]maxsum.Distance{"euclidean": maxsum.Euclidean, "squared": maxsum.SquaredEuclidean, "manhattan": maxsum.Manhattan, "cosine": maxsum.Cosine}
)

// selectionFlags are those that select and summarize share.
type selectionFlags struct {
	Solver string   `enum:"exact,messages" default:"exact" help:"One of ${enum}."`
	Lambda *float64 `placeholder:"X" help:"The cost of each state used."`
	Beta   *float64 `placeholder:"X" help:"The weight of the transitions."`
	States *int     `placeholder:"K" help:"Use at most K states; lambda is then 0 by default."`
}

func (f selectionFlags) maxStates() (int, error) {
	if f.States != nil && f.Solver != "exact" {
		return 0, usagef("--states needs --solver exact")
	}
	return positive("--states", f.States)
}

type selectCommand struct {
	Input string `arg:"" help:"A problem in JSON, or a dissimilarity matrix in JSON, CSV or .npy with a row for each step; - for standard input."`
	selectionFlags
	Transpose  bool   `help:"The matrix has a row for each state."`
	Transition string `placeholder:"FILE" help:"Transition probabilities, a row for each state that is left."`
	Initial    string `placeholder:"FILE" help:"Initial probabilities."`

	Points     bool    `group:"Key frames" help:"The input is points in time order; choose key frames among them."`
	Distance   *string `group:"Key frames" enum:"euclidean,squared,manhattan,cosine" placeholder:"NAME" help:"One of ${enum}; the first by default."`
	Candidates *int    `group:"Key frames" placeholder:"N" help:"The most frames to choose from; 100 by default."`

	TimeLimit     time.Duration `group:"Limits" placeholder:"10s" help:"Stop after this long, in place of the default work."`
	Work          float64       `group:"Limits" placeholder:"CELLS" help:"The exact search's budget, which repeats exactly; 7e10 by default, 1e10 for key frames, or inf."`
	MaxIterations *int          `group:"Limits" placeholder:"N" help:"Stop after this many iterations; 1000 for messages by default."`
	MemoryLimit   uint32        `group:"Limits" placeholder:"MIB" help:"Refuse a problem that needs more; 2048 by default."`

	Schedule string   `group:"Messages" enum:"sweep,flooding" default:"sweep" help:"One of ${enum}."`
	Damping  *float64 `group:"Messages" placeholder:"X" help:"The fraction of its old value that a message keeps; 0.7 by default."`

	recordingFlags
	jsonFlag
}

// keyFrames returns the problem for points, and the frame of each state.
func (cmd *selectCommand) keyFrames(c *console) (p maxsum.Problem, frames []int, err error) {
	var opts maxsum.KeyFrameOptions
	if cmd.Distance != nil {
		opts.Distance = distances[*cmd.Distance]
	}
	if opts.MaxCandidates, err = positive("--candidates", cmd.Candidates); err != nil {
		return p, nil, err
	}
	read, err := cmd.readRecordings(c, []string{cmd.Input})
	if err != nil {
		return p, nil, err
	} else if n := len(read[0]); n > 1 {
		return p, nil, fmt.Errorf("%s has %d recordings, and --points takes one; trellis summarize takes many", cmd.Input, n)
	}
	points := read[0][0].Frames
	for k, name := range read[0][0].Features {
		if column := mat.Col(nil, k, points); len(column) >= 10 && slices.IsSorted(column) && len(slices.Compact(column)) == points.RawMatrix().Rows {
			c.warnf("the column %q always rises; if it is the time, leave it out with --ignore", name)
		}
	}
	if cmd.Transpose {
		points = mat.DenseCopyOf(points.T())
	}
	if p, frames, err = maxsum.KeyFrames(points, opts); err == nil && len(frames) < points.RawMatrix().Rows {
		c.warnf("the %d frames are thinned to %d evenly spaced candidates; --candidates changes that", points.RawMatrix().Rows, len(frames))
	}
	return p, frames, named(cmd.Input, err)
}

func (cmd *selectCommand) problem(c *console) (p maxsum.Problem, frames []int, err error) {
	switch {
	case cmd.Points:
		p, frames, err = cmd.keyFrames(c)
	case cmd.Distance != nil || cmd.Candidates != nil:
		err = usagef("--distance and --candidates go with --points")
	default:
		err = c.read(cmd.Input, func(r io.Reader, name string) error {
			opts, unmet := cmd.ignoring()
			opts.Transpose = cmd.Transpose
			p, err = input.ReadProblem(r, name, opts)
			return cmp.Or(err, unmet())
		})
	}
	if err == nil && cmd.Transition != "" {
		if p.Transition, err = cmd.readMatrix(c, cmd.Transition); err == nil {
			err = named(cmd.Transition, p.Check())
		}
	}
	if err == nil && cmd.Initial != "" {
		var m *mat.Dense
		if m, err = cmd.readMatrix(c, cmd.Initial); err == nil {
			p.Initial = m.RawMatrix().Data
			err = named(cmd.Initial, p.Check())
		}
	}
	return p, frames, err
}

func (cmd *selectCommand) options() (opts maxsum.Options, err error) {
	opts = maxsum.Options{
		Solver: solvers[cmd.Solver], Schedule: schedules[cmd.Schedule], Damping: given(cmd.Damping),
		Work: cmd.Work, MemoryLimit: int64(cmd.MemoryLimit) << 20,
	}
	if cmd.TimeLimit < 0 {
		return opts, fmt.Errorf("invalid --time-limit %v: it must not be negative", cmd.TimeLimit)
	} else if cmd.TimeLimit > 0 {
		opts.Work = cmp.Or(opts.Work, math.Inf(1))
	}
	if cmd.Points { // neighbouring frames nearly tie, so a proof comes late and changes little
		opts.Work = cmp.Or(opts.Work, 1e10)
	}
	if messages := cmd.Solver == "messages"; messages && cmd.Work != 0 || !messages && (cmd.Damping != nil || cmd.Schedule != "sweep") {
		return opts, usagef("--work goes with --solver exact, and --schedule and --damping with --solver messages")
	}
	opts.MaxIterations, err = positive("--max-iterations", cmd.MaxIterations)
	return opts, err
}

func (cmd *selectCommand) Run(c *console) error {
	maxStates, statesErr := cmd.maxStates()
	opts, err := cmd.options()
	if err := cmp.Or(statesErr, err); err != nil {
		return err
	}
	p, frames, err := cmd.problem(c)
	if err != nil {
		return err
	}
	if maxStates > 0 {
		p.MaxStates, p.Lambda = maxStates, 0
	} else if cmd.Points && (cmd.Lambda != nil || cmd.Solver != "exact") { // a price in place of a number
		p.MaxStates, p.Lambda = 0, maxsum.LambdaScale(p.Dissimilarity)/25
	}
	p.Lambda, p.Beta = *cmp.Or(cmd.Lambda, &p.Lambda), *cmp.Or(cmd.Beta, &p.Beta)

	began := time.Now()
	r, err := cmd.solve(c, p, opts)
	switch {
	case r.Assignment == nil && errors.Is(err, maxsum.ErrInfeasible) && maxStates > 0:
		return fmt.Errorf("%s: no feasible path has at most %d states", cmd.Input, maxStates)
	case r.Assignment == nil && errors.Is(err, maxsum.ErrInfeasible):
		return fmt.Errorf("%s: there is no feasible path: each has a forbidden state or move", cmd.Input)
	case r.Assignment == nil && errors.Is(err, context.DeadlineExceeded):
		return errors.New("the time ran out before any assignment of so few states was found")
	case r.Assignment == nil:
		return err
	}
	printErr := cmd.print(c, p, r, frames, time.Since(began).Seconds())
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w; that is the best answer so far", errInterrupted)
	}
	return printErr
}

func (cmd *selectCommand) solve(c *console, p maxsum.Problem, opts maxsum.Options) (maxsum.Result, error) {
	ctx, stop := c.interruptible()
	defer stop()
	if cmd.TimeLimit > 0 {
		ctx, stop = context.WithTimeout(ctx, cmd.TimeLimit)
		defer stop()
	}
	show, finish := c.bar()
	defer finish()
	began := time.Now()
	if c.terminal != nil {
		opts.Progress = func(p maxsum.Progress) {
			if cmd.TimeLimit > 0 {
				p.Spent = max(p.Spent, float64(time.Since(began))/float64(cmd.TimeLimit))
			}
			show(fmt.Sprintf("cost %.6g, at least %.6g", p.Cost, p.LowerBound), int(1000*p.Spent), 1000)
		}
	}
	return maxsum.Solve(ctx, p, opts)
}

func (cmd *selectCommand) print(c *console, p maxsum.Problem, r maxsum.Result, frames []int, seconds float64) error {
	steps, candidates := p.Dissimilarity.Dims()
	what := "states"
	if cmd.Points {
		what = "key frames"
		for _, list := range [][]int{r.Assignment, r.States} {
			for k, i := range list {
				list[k] = frames[i]
			}
		}
	}
	if cmd.JSON {
		return c.json(map[string]any{
			"assignment": r.Assignment, "states": r.States, "cost": r.Cost, "lower_bound": r.LowerBound, "optimal": r.Optimal,
			"converged": r.Converged, "iterations": r.Iterations, "seconds": seconds,
			"lambda": p.Lambda, "beta": p.Beta, "solver": cmd.Solver, "candidates": candidates,
		})
	}
	c.table(
		[]any{what, fmt.Sprintf("%v, out of %d, for %d steps", r.States, candidates, steps)},
		[]any{"cost", fmt.Sprintf("%.10g (%s)", r.Cost, verdict(r))},
		[]any{"weights", fmt.Sprintf("lambda %.6g, beta %.6g", p.Lambda, p.Beta)},
		[]any{"solver", fmt.Sprintf("%s, %d iterations, converged %v, %.3f s", cmd.Solver, r.Iterations, r.Converged, seconds)},
	)
	rows := [][]any{{}, {"steps", what[:len(what)-1]}}
	for start := 0; start < steps; {
		length := slices.IndexFunc(r.Assignment[start:], func(i int) bool { return i != r.Assignment[start] })
		if length < 0 {
			length = steps - start
		}
		rows, start = append(rows, []any{fmt.Sprintf("%d-%d", start, start+length-1), r.Assignment[start]}), start+length
	}
	c.table(rows...)
	return nil
}

func verdict(r maxsum.Result) string {
	if r.Optimal {
		return "proved optimal"
	}
	return fmt.Sprintf("not proved; the optimum is at least %.10g", r.LowerBound)
}

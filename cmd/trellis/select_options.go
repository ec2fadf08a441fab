package main

import (
	"fmt"
	"math"
	"time"

	"github.com/trellis/trellis/maxsum"
)

// keyFrameWork is the exact search's default budget for key frames, which is less than for other problems.
// Neighbouring frames nearly tie, so a proof comes late and changes little.
const keyFrameWork = 1e10

var solvers = map[string]maxsum.Solver{
	"exact":    maxsum.Exact,
	"messages": maxsum.MessagePassing,
}

var schedules = map[string]maxsum.Schedule{
	"sweep":    maxsum.Sweep,
	"flooding": maxsum.Flooding,
}

// selectionFlags say how select and summarize choose states.
type selectionFlags struct {
	Solver string   `enum:"exact,messages" default:"exact" help:"One of ${enum}."`
	Lambda *float64 `placeholder:"X" help:"The cost of each state used."`
	Beta   *float64 `placeholder:"X" help:"The weight of the transitions."`
	States *int     `placeholder:"K" help:"Use at most K states; lambda is then 0 by default."`
}

// maxStates returns the value of --states, or 0 without that flag.
func (f selectionFlags) maxStates() (int, error) {
	if f.States != nil && f.Solver != "exact" {
		return 0, usageErrorf("--states needs --solver exact")
	}
	return countOption("--states", f.States)
}

// limitFlags bound the time and the memory that the solver takes.
type limitFlags struct {
	TimeLimit     time.Duration `placeholder:"10s" help:"Stop after this long, in place of the default work."`
	Work          float64       `placeholder:"CELLS" longhelp:"work"`
	MaxIterations *int          `placeholder:"N" help:"Stop after this many iterations; 1000 for messages by default."`
	MemoryLimit   uint32        `placeholder:"MIB" help:"Refuse a problem that needs more; 2048 by default."`
}

// messageFlags adjust --solver messages.
type messageFlags struct {
	Schedule string   `enum:"sweep,flooding" default:"sweep" help:"One of ${enum}."`
	Damping  *float64 `placeholder:"X" help:"The fraction of its old value that a message keeps; 0.7 by default."`
}

// options turns the flags into the solver's options.
func (cmd *selectCommand) options() (maxsum.Options, error) {
	if err := cmd.checkFlags(); err != nil {
		return maxsum.Options{}, err
	}
	maxIterations, err := countOption("--max-iterations", cmd.Limits.MaxIterations)
	if err != nil {
		return maxsum.Options{}, err
	}

	const mebibyte = 1 << 20
	opts := maxsum.Options{
		Solver:        solvers[cmd.Selection.Solver],
		Schedule:      schedules[cmd.Messages.Schedule],
		Damping:       floatOption(cmd.Messages.Damping),
		Work:          cmd.work(),
		MaxIterations: maxIterations,
		MemoryLimit:   int64(cmd.Limits.MemoryLimit) * mebibyte,
	}
	// The smallest problem always fits, so this finds any fault in the options before a file can be blamed for it.
	return opts, opts.CheckSize(1, 1)
}

// checkFlags refuses a negative time limit, and flags that are for the other solver.
func (cmd *selectCommand) checkFlags() error {
	if cmd.Limits.TimeLimit < 0 {
		return fmt.Errorf("invalid --time-limit %v: it must not be negative", cmd.Limits.TimeLimit)
	}

	usesMessages := cmd.Selection.Solver == "messages"
	if usesMessages && cmd.KeyFrames.Contiguous {
		return usageErrorf("--contiguous needs --solver exact")
	}
	adjustsMessages := cmd.Messages.Damping != nil || cmd.Messages.Schedule != "sweep"
	strayWork := usesMessages && cmd.Limits.Work != 0
	strayMessageFlag := !usesMessages && adjustsMessages
	if strayWork || strayMessageFlag {
		return usageErrorf("--work goes with --solver exact, and --schedule and --damping with --solver messages")
	}
	return nil
}

// work returns the exact search's budget, or 0 for the library's default.
func (cmd *selectCommand) work() float64 {
	switch {
	case cmd.Limits.Work != 0:
		return cmd.Limits.Work
	case cmd.Limits.TimeLimit > 0:
		return math.Inf(1)
	case cmd.KeyFrames.Points:
		return keyFrameWork
	default:
		return 0
	}
}

package parts

import (
	"context"
	"fmt"

	"github.com/trellis/trellis/bench/internal/programs"
	"github.com/trellis/trellis/bench/internal/results"
	"github.com/trellis/trellis/bench/internal/timing"
)

const (
	// quickRounds is how many readings of each rival are taken when a reading takes a fraction of a second.
	quickRounds = 25
	// slowRounds is how many are taken when a reading takes seconds.
	slowRounds = 3
)

// A recorder collects the measurements of one run of one part.
type recorder struct {
	ctx     context.Context
	runner  *programs.Runner
	races   map[string]results.Race
	figures map[string]float64
}

// race reads two timers in turn, and records the best time of each under the given name.
func (rec *recorder) race(name string, theirs, ours timing.Timer) {
	rec.raceFor(quickRounds, name, theirs, ours)
}

// raceFor is race with a given number of rounds.
func (rec *recorder) raceFor(rounds int, name string, theirs, ours timing.Timer) {
	best := timing.Best(rounds, theirs, ours)
	rec.races[name] = results.NewRace(best[0], best[1])
}

// annotate adds a note to a race that has been recorded.
func (rec *recorder) annotate(name, note string) {
	race := rec.races[name]
	race.Note = note
	rec.races[name] = race
}

// python calls a function of a Python peer, and decodes its result into reply, unless reply is nil.
func (rec *recorder) python(reply any, function string, args ...any) {
	check(rec.runner.Python(reply, function, args...))
}

// pythonTimer returns a timer that calls a Python function, which times itself and returns the seconds.
func (rec *recorder) pythonTimer(function string, args ...any) timing.Timer {
	return func() float64 {
		var seconds float64
		rec.python(&seconds, function, args...)
		return seconds
	}
}

// trellis runs the trellis command.
func (rec *recorder) trellis(setup programs.Setup, args ...string) programs.Outcome {
	outcome, err := rec.runner.Trellis(setup, args...)
	check(err)
	return outcome
}

// written returns the path of a file that a Python function writes, as [programs.Runner.Written] does.
func (rec *recorder) written(name, function string, args ...any) string {
	path, err := rec.runner.Written(name, function, args...)
	check(err)
	return path
}

// A failure is an error that ends a part. Most errors arise inside timed functions, which return nothing, so a failure
// travels to [Part.Run] as a panic.
type failure struct {
	err error
}

// check ends the part if err is not nil. Only the part's own goroutine may call it.
func check(err error) {
	if err != nil {
		panic(failure{err: err})
	}
}

// agree ends the part unless two rivals gave the same answer.
func agree(same bool, what string) {
	if !same {
		check(fmt.Errorf("%s: the answers differ", what))
	}
}

// recoverFailure, when deferred, stores the error of a failure in err. Any other panic goes on.
func recoverFailure(err *error) {
	switch recovered := recover().(type) {
	case nil:
	case failure:
		*err = recovered.err
	default:
		panic(recovered)
	}
}

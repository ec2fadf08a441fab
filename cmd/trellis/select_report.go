package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/trellis/trellis/maxsum"
)

// A selectReport is what select --json prints. With --points, a state is given as the row number of its frame.
type selectReport struct {
	Assignment []int    `json:"assignment"`
	Beta       float64  `json:"beta"`
	Candidates int      `json:"candidates"`
	Converged  bool     `json:"converged"`
	Cost       float64  `json:"cost"`
	Files      []string `json:"files,omitempty"`
	Iterations int      `json:"iterations"`
	Lambda     float64  `json:"lambda"`
	LowerBound float64  `json:"lower_bound"`
	Optimal    bool     `json:"optimal"`
	Seconds    float64  `json:"seconds"`
	Solver     string   `json:"solver"`
	States     []int    `json:"states"`
}

func newSelectReport(problem maxsum.Problem, result maxsum.Result, solver string, elapsed time.Duration) selectReport {
	_, candidates := problem.Dissimilarity.Dims()
	return selectReport{
		Assignment: result.Assignment,
		Beta:       problem.Beta,
		Candidates: candidates,
		Converged:  result.Converged,
		Cost:       result.Cost,
		Iterations: result.Iterations,
		Lambda:     problem.Lambda,
		LowerBound: result.LowerBound,
		Optimal:    result.Optimal,
		Seconds:    elapsed.Seconds(),
		Solver:     solver,
		States:     result.States,
	}
}

// print prints the report as text, in which a state is called stateNoun.
func (r selectReport) print(c *console, stateNoun string) {
	steps := len(r.Assignment)
	effort := fmt.Sprintf("%d iterations, converged %v, %.3f s", r.Iterations, r.Converged, r.Seconds)
	c.printTable(
		row{stateNoun + "s", fmt.Sprintf("%v, out of %d, for %d steps", r.States, r.Candidates, steps)},
		row{"cost", fmt.Sprintf("%.10g (%s)", r.Cost, describeProof(r.Optimal, r.LowerBound))},
		row{"weights", describeWeights(r.Lambda, r.Beta)},
		row{"solver", r.Solver + ", " + effort},
	)

	rows := []row{{"steps", stateNoun}}
	for _, run := range r.runs() {
		described := row{run.steps(), run.state}
		if r.Files != nil {
			described = append(described, r.Files[slices.Index(r.States, run.state)])
		}
		rows = append(rows, described)
	}
	c.printf("\n")
	c.printTable(rows...)
}

// A stateRun is some steps in a row that have the same state.
type stateRun struct {
	first, last, state int
}

func (r stateRun) steps() string { return fmt.Sprintf("%d-%d", r.first, r.last) }

func (r selectReport) runs() []stateRun {
	var runs []stateRun
	for t, state := range r.Assignment {
		if t == 0 || state != r.Assignment[t-1] {
			runs = append(runs, stateRun{first: t, state: state})
		}
		runs[len(runs)-1].last = t
	}
	return runs
}

func describeProof(optimal bool, lowerBound float64) string {
	if optimal {
		return "proved optimal"
	}
	return fmt.Sprintf("not proved; the optimum is at least %.10g", lowerBound)
}

func describeWeights(lambda, beta float64) string {
	return fmt.Sprintf("lambda %.6g, beta %.6g", lambda, beta)
}

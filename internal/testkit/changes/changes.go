// Package changes makes signals that change at known rows, and scores the boundaries that a method finds. The tests of
// summary and the comparison in bench share it.
package changes

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/maxsum/summary"
)

// A Signal is some frames, and the rows at which a new stretch begins.
type Signal struct {
	Frames     *mat.Dense
	Boundaries []int
}

// Piecewise returns a piecewise constant signal with normal noise. At each change, every column jumps up or down by 1
// to 10, as in ruptures' pw_constant. The longest stretch is up to three times as long as the shortest.
func Piecewise(seed uint64, rows, columns, changes int, noise float64) Signal {
	rng := rand.New(rand.NewPCG(seed, 4))
	ends := make([]float64, changes+1)
	for k := range ends {
		ends[k] = 1 + 2*rng.Float64()
	}
	floats.CumSum(ends, ends)

	s := Signal{Frames: mat.NewDense(rows, columns, nil)}
	level := make([]float64, columns)
	for t := range rows {
		if float64(t) >= float64(rows)*ends[len(s.Boundaries)]/ends[changes] {
			s.Boundaries = append(s.Boundaries, t)
			for d := range level {
				level[d] += (1 + 9*rng.Float64()) * float64(2*rng.IntN(2)-1)
			}
		}
		for d, mean := range level {
			s.Frames.Set(t, d, mean+noise*rng.NormFloat64())
		}
	}
	return s
}

// Labelled returns a recording as a signal that changes wherever its label does.
func Labelled(r summary.Recording) Signal {
	s := Signal{Frames: r.Frames}
	for t := 1; t < len(r.Labels); t++ {
		if r.Labels[t] != r.Labels[t-1] {
			s.Boundaries = append(s.Boundaries, t)
		}
	}
	return s
}

// Find returns the boundaries in the summary of some frames, by a model that is fitted to them alone.
func Find(ctx context.Context, frames *mat.Dense, opts summary.Options) ([]int, error) {
	recordings := []summary.Recording{{Name: "signal", Frames: frames}}
	model, err := summary.Fit(ctx, recordings, opts)
	if err != nil {
		return nil, err
	}
	summaries, err := model.Summarize(ctx, recordings, opts)
	if err != nil {
		return nil, err
	}
	return Of(summaries[0]), nil
}

// Of returns the boundaries in a summary that has no background.
func Of(s summary.Summary) []int {
	var boundaries []int
	for _, step := range s.Steps[1:] {
		boundaries = append(boundaries, step.Start)
	}
	return boundaries
}

// F1 scores the boundaries that were found. One is right if it is within so many rows of a true one that no other has
// been matched with. Both lists rise.
func F1(found, truth []int, margin int) float64 {
	if len(found)+len(truth) == 0 {
		return 1
	}
	right := 0
	next := 0
	for _, boundary := range truth {
		for next < len(found) && found[next] < boundary-margin {
			next++
		}
		if next < len(found) && found[next] <= boundary+margin {
			right++
			next++
		}
	}
	return 2 * float64(right) / float64(len(found)+len(truth))
}

package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/summary"
)

// readPoints reads the input of select --points into t.
func (cmd *selectCommand) readPoints(c *console, t *task, opts maxsum.Options) (err error) {
	if cmd.Distance != nil {
		t.how.Distance = distances[*cmd.Distance]
	}
	t.how.MaxCandidates, err = positive("--candidates", cmd.Candidates)
	if err != nil {
		return err
	}
	checkFrames := func(frames int) error { return opts.CheckSize(frames, t.how.Candidates(frames)) }
	checkSoFar := func(rows, columns int) error {
		frames := rows
		if cmd.Transpose {
			frames = columns
		}
		if t.how.Candidates(frames) > t.how.Candidates(math.MaxInt) {
			return nil // more frames would get fewer candidates, and might fit
		}
		return checkFrames(frames)
	}
	read, err := cmd.readRecordings(c, checkSoFar, []string{cmd.Input})
	if err != nil {
		return err
	}
	if n := len(read[0]); n > 1 {
		return fmt.Errorf("%s has %d recordings, and --points takes one; trellis summarize takes many", cmd.Input, n)
	}
	warnOfClocks(c, read[0][0])
	t.points = read[0][0].Frames
	if cmd.Transpose {
		t.points = mat.DenseCopyOf(t.points.T())
	}
	return named(cmd.Input, checkFrames(t.points.RawMatrix().Rows))
}

func warnOfClocks(c *console, r summary.Recording) {
	const fewFrames = 10
	for k, name := range r.Features {
		column := mat.Col(nil, k, r.Frames)
		frames := len(column)
		if frames >= fewFrames && slices.IsSorted(column) && len(slices.Compact(column)) == frames {
			c.warnf("the column %q always rises; if it is the time, leave it out with --ignore", name)
		}
	}
}

// buildKeyFrames turns t's points into its problem.
func (cmd *selectCommand) buildKeyFrames(ctx context.Context, c *console, t *task) (err error) {
	t.problem, t.frames, err = maxsum.KeyFramesContext(ctx, t.points, t.how)
	if err != nil {
		return named(cmd.Input, err)
	}
	if frames := t.points.RawMatrix().Rows; len(t.frames) < frames {
		c.warnf("the %d frames are thinned to %d evenly spaced candidates; --candidates changes that", frames, len(t.frames))
	}
	return nil
}

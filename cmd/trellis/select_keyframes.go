package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/summary"
)

var distances = map[string]maxsum.Distance{
	"euclidean": maxsum.Euclidean,
	"squared":   maxsum.SquaredEuclidean,
	"manhattan": maxsum.Manhattan,
	"cosine":    maxsum.Cosine,
}

// keyFrameFlags make select choose key frames, and say how.
type keyFrameFlags struct {
	Points     bool    `help:"The input is points in time order; choose key frames among them."`
	Distance   *string `enum:"euclidean,squared,manhattan,cosine" placeholder:"NAME" longhelp:"distance"`
	Candidates *int    `placeholder:"N" help:"The most frames to choose from; 100 by default."`
	Contiguous bool    `longhelp:"contiguous"`
	Sheet      string  `placeholder:"FILE" help:"Draw a folder's key frames with their names, as PNG, JPEG or SVG."`
}

func (f keyFrameFlags) options() (maxsum.KeyFrameOptions, error) {
	candidates, err := countOption("--candidates", f.Candidates)
	if err != nil {
		return maxsum.KeyFrameOptions{}, err
	}
	opts := maxsum.KeyFrameOptions{MaxCandidates: candidates, Contiguous: f.Contiguous}
	if f.Distance != nil {
		opts.Distance = distances[*f.Distance]
	}
	return opts, nil
}

// A video is the input of select --points: any frames in time order, each of which is a point.
type video struct {
	points     *mat.Dense // It has a row for each frame.
	opts       maxsum.KeyFrameOptions
	candidates []int    // The frame that each state stands for, once the problem has been built.
	pictures   []string // The path of each frame, if they come from a folder.
}

func (v *video) frames() int {
	frames, _ := v.points.Dims()
	return frames
}

// buildProblem returns the problem of choosing the video's key frames.
func (v *video) buildProblem(ctx context.Context, c *console) (maxsum.Problem, error) {
	problem, candidates, err := maxsum.KeyFramesContext(ctx, v.points, v.opts)
	if err != nil {
		return maxsum.Problem{}, err
	}
	v.candidates = candidates
	if len(candidates) < v.frames() {
		const format = "the %d frames are thinned to %d evenly spaced candidates; --candidates changes that"
		c.warnf(format, v.frames(), len(candidates))
	}
	return problem, nil
}

// framesOf returns the frame that each of the states stands for.
func (v *video) framesOf(states []int) []int {
	frames := make([]int, len(states))
	for k, state := range states {
		frames[k] = v.candidates[state]
	}
	return frames
}

// readVideo reads the input of select --points, and refuses one that is too large for the solver's options.
func (cmd *selectCommand) readVideo(c *console, solverOpts maxsum.Options) (*video, error) {
	opts, err := cmd.KeyFrames.options()
	if err != nil {
		return nil, err
	}
	checkFrames := func(frames int) error {
		return solverOpts.CheckSize(frames, opts.Candidates(frames))
	}
	checkSoFar := func(rows, columns int) error {
		frames := rows
		if cmd.Transpose {
			frames = columns
		}
		if opts.Candidates(frames) > opts.Candidates(math.MaxInt) {
			return nil // A longer video would get fewer candidates, so it might still fit.
		}
		return checkFrames(frames)
	}

	recording, err := cmd.readOneRecording(c, checkSoFar)
	if err != nil {
		return nil, err
	}
	warnOfTimeColumns(c, recording)

	v := &video{points: recording.Frames, opts: opts}
	if cmd.Transpose {
		v.points = mat.DenseCopyOf(v.points.T())
	}
	if err := checkFrames(v.frames()); err != nil {
		return nil, inFile(cmd.Input, err)
	}
	return v, nil
}

func (cmd *selectCommand) readOneRecording(
	c *console, checkSize func(rows, columns int) error,
) (summary.Recording, error) {
	filter := newColumnFilter(cmd.Ignore)
	reading := cmd.CSV.options(c)
	reading.Ignore = filter.ignores
	reading.CheckSize = checkSize
	reading.Complete = true

	recordings, err := c.readRecordings([]string{cmd.Input}, reading)
	if err != nil {
		return summary.Recording{}, err
	}
	if err := filter.checkAllMet(); err != nil {
		return summary.Recording{}, err
	}
	if len(recordings) > 1 {
		const format = "%s has %d recordings, and --points takes one; trellis summarize takes many"
		return summary.Recording{}, fmt.Errorf(format, cmd.Input, len(recordings))
	}
	return recordings[0], nil
}

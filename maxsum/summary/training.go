package summary

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A trainingSet is the recordings that a model is fitted to, after scaling.
type trainingSet []scaledRecording

// A scaledRecording is a recording whose frames have been through a scaler, and perhaps a view.
type scaledRecording struct {
	name   string
	frames *mat.Dense
	labels []string // This is nil unless some label is not background.
}

func (r scaledRecording) labelled() bool { return r.labels != nil }

// halves returns two recordings: one has the first half of each run of a label, and the other the second. The middle
// frame of a run of odd length is in both.
func (r scaledRecording) halves() trainingSet {
	set := make(trainingSet, 2)
	for half := range set {
		var values []float64
		for _, run := range runsOf(r.labels) {
			start := run.start + half*(run.length()/2)
			for t := start; t < start+(run.length()+1)/2; t++ {
				values = append(values, r.frames.RawRowView(t)...)
				set[half].labels = append(set[half].labels, r.labels[t])
			}
		}
		set[half].frames = mat.NewDense(len(set[half].labels), columnCount(r.frames), values)
	}
	return set
}

// newTrainingSet scales the recordings.
func newTrainingSet(ctx context.Context, recordings []Recording, s *scaler) (trainingSet, error) {
	var set trainingSet
	for _, r := range recordings {
		frames, err := s.apply(ctx, r)
		if err != nil {
			return nil, err
		}
		scaled := scaledRecording{name: r.Name, frames: frames}
		if r.labelled() {
			scaled.labels = r.Labels
		}
		set = append(set, scaled)
	}
	return set, nil
}

// through returns the set as a view sees it.
func (s trainingSet) through(ctx context.Context, v view) (trainingSet, error) {
	seen := slices.Clone(s)
	for k, r := range s {
		var err error
		seen[k].frames, err = v.apply(ctx, r.frames)
		if err != nil {
			return nil, err
		}
	}
	return seen, nil
}

// dims returns the number of values in a frame.
func (s trainingSet) dims() int { return columnCount(s[0].frames) }

// labelled reports whether any recording has labels.
func (s trainingSet) labelled() bool { return slices.ContainsFunc(s, scaledRecording.labelled) }

// onlyLabelled returns the recordings that have labels.
func (s trainingSet) onlyLabelled() trainingSet {
	return slices.DeleteFunc(slices.Clone(s), func(r scaledRecording) bool { return !r.labelled() })
}

// truths returns the true steps of each recording that has labels.
func (s trainingSet) truths() [][]string {
	var truths [][]string
	for _, r := range s.onlyLabelled() {
		truths = append(truths, stepLabels(r.labels))
	}
	return truths
}

// frameCount returns the number of frames in all the recordings.
func (s trainingSet) frameCount() int {
	count := 0
	for _, r := range s {
		count += rowCount(r.frames)
	}
	return count
}

// sequences returns the frames of each recording.
func (s trainingSet) sequences() []*mat.Dense {
	sequences := make([]*mat.Dense, len(s))
	for k, r := range s {
		sequences[k] = r.frames
	}
	return sequences
}

// folds returns the number of folds for cross-validation: one for each labelled recording, up to five.
func (s trainingSet) folds() int {
	const maxFolds = 5
	return min(maxFolds, len(s.onlyLabelled()))
}

// split deals the labelled recordings into the folds, in turn. It returns those of one fold, and all other recordings.
func (s trainingSet) split(fold int) (heldOut, rest trainingSet) {
	folds := s.folds()
	labelled := 0
	for _, r := range s {
		if r.labelled() && labelled%folds == fold {
			heldOut = append(heldOut, r)
		} else {
			rest = append(rest, r)
		}
		if r.labelled() {
			labelled++
		}
	}
	return heldOut, rest
}

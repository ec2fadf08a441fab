package summary

import (
	"cmp"
	"context"
	"slices"
)

// Fit learns a model from recordings, with or without labels.
//
// With labels, it learns what each step looks like and the order in which the steps
// come. The model has a state for each label. Given two labelled recordings or more,
// cross-validation chooses β, and one of three ways to describe a frame.
//
// Without labels, it cuts each recording where its frames change, and makes a state of
// each kind of stretch. The state is named recording:row, after its most typical frame.
//
// In both cases λ is 0. Options.ModelStates, or the Method [HMM], asks instead for the
// states of a plain hidden Markov model: see [Method].
func Fit(ctx context.Context, recordings []Recording, opts Options) (*Model, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	if len(recordings) == 0 {
		return nil, invalid("recordings: there are none")
	}
	plain := opts.Method == HMM || opts.ModelStates != 0

	scaler, err := fitScaler(ctx, recordings, !plain)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(recordings, Recording.labelled) {
		opts.Method = HMM
	}
	if opts.Method == Clusters {
		recordings = slices.DeleteFunc(slices.Clone(recordings), func(r Recording) bool { return !r.labelled() })
	}
	training, err := newTrainingSet(ctx, recordings, scaler)
	if err != nil {
		return nil, err
	}
	m := &Model{scaler: scaler, baselines: fitBaselines(ctx, training.truths())}

	opts.report(fittingStates, 0, 1)
	switch {
	case plain:
		err = m.fitPlain(ctx, training, opts)
	case training.labelled():
		err = m.fitOrdered(ctx, training, opts)
	default:
		err = m.fitStretches(ctx, training, opts)
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return m, nil
}

// fittingStates names the stage in which the states are made.
const fittingStates = "fitting states"

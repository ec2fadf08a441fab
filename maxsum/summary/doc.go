// Package summary turns recordings into short lists of steps, and many such
// lists into one, after Elhamifar and De Paolis Kaluza, "Subset Selection and
// Summarization in Sequential Data" (2017).
//
// [Fit] learns states and their transitions from recordings. [Model.Summarize]
// chooses the few states that represent each recording best, by solving a
// [maxsum.Problem]. [Merge] joins the summaries into one, and [Model.Evaluate] scores
// them against labels. [Align] merges any lists of steps. Results don't depend on the
// number of threads.
//
// # Files
//
// What callers pass in and get back:
//   - recording.go, steps.go and model.go have the main types.
//   - options.go and progress.go have the options, and the reports of progress.
//   - file.go and fileorder.go save and open a model.
//
// The parts of a model, in the order in which a recording meets them:
//   - scaler.go standardises the features, by what measure.go finds, and components.go
//     reduces many to few.
//   - view.go describes each frame. frames.go has helpers for missing values.
//   - states.go has the states, and graph.go the order among them.
//
// Fitting, which fit.go leads on the recordings of training.go, goes one of three ways:
//   - With labels, ordered.go fits the model that chooser.go picks. classes.go learns what
//     each label looks like, and script.go the order of the steps.
//   - Without labels, noise.go measures the noise, and cutting.go decides what counts as
//     a change. merging.go ranks the cuts, partition.go chooses among them, and
//     stretches.go makes the states.
//   - For a plain model, plain.go fits the states by package hmm, and naming.go names
//     them. weights.go has a rule of thumb for β and λ, and crossvalidate.go tunes them.
//
// Using a model:
//   - summarize.go selects the states, and refine.go finds the path through them.
//   - limits.go and stepgraph.go keep that to a number and a length of steps.
//   - compare.go scores one summary, and evaluate.go scores many.
//   - baselines.go has the simple methods that summaries are compared with.
//
// Aligning:
//   - consensus.go merges summaries, and scores the result.
//   - align.go has the calls, and aligner.go the search behind them.
//   - board.go has an alignment in progress, and insert.go adds a sequence to it.
package summary

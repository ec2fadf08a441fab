// Package hmm fits and runs hidden Markov models.
//
// A [Model] has the probabilities of starting in each state and of moving between states, and an [Emission] that says
// what each state emits: a [Gaussian], a [Mixture], a [Categorical], a [Poisson], or a type of your own. All of these
// are plain structs, and hold probabilities, not their logarithms. Write one down, read it from JSON, or get one from
// [Fit] or [FitLabelled].
//
// A sequence is a *mat.Dense with a row for each position in time. NaN is a missing value, and any other value must be
// within ±1e100. A nil or empty matrix is a sequence of no positions. No call writes to a sequence or to a model, so
// goroutines can share them.
//
// # Files
//
// Using a model:
//   - model.go has the type and its checks, and json.go its form in JSON.
//   - infer.go has the likelihood, the best path and the posteriors.
//   - filter.go follows a stream, and sample.go draws one.
//
// Emissions:
//   - emission.go has the interfaces.
//   - gaussian.go, mixture.go, categorical.go and poisson.go have the built-in kinds.
//   - diagonal.go computes Gaussians that have variances. full.go, fullsums.go and factor.go compute those that have
//     covariances. Both leave most of the work to expansion.go.
//
// Fitting, which fit.go and labelled.go lead:
//   - options.go has the options, and dataset.go the sequences. survey.go samples and measures those.
//   - family.go and start.go make the model that fitting starts from.
//   - baumwelch.go improves it, from the statistics that expectation.go gathers.
//
// table.go and errors.go have helpers for all of these.
package hmm

package summary

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/trellis/trellis/maxsum"
)

// crossValidate returns guess, with a better value for each weight that the options
// leave unset. It chooses β first, and then λ for that β.
func crossValidate(ctx context.Context, training trainingSet, guess weights, opts Options) (weights, error) {
	v, err := newValidator(ctx, training, opts)
	if err != nil {
		return weights{}, err
	}

	chosen := guess
	if opts.Beta == 0 {
		// While β is chosen, λ is 0 unless the options set it.
		chosen.beta, err = v.chooseBeta(ctx, guess.beta, optionOr(opts.Lambda, 0))
		if err != nil {
			return weights{}, err
		}
	}
	if opts.Lambda == 0 {
		chosen.lambda, err = v.chooseLambda(ctx, chosen.beta)
		if err != nil {
			return weights{}, err
		}
	}
	return chosen, nil
}

// A validator scores weights on the labelled training recordings.
type validator struct {
	heldOut []heldOutRecording
	opts    Options
}

// A heldOutRecording is a labelled recording, with states that were fitted without it.
type heldOutRecording struct {
	states        *stateSet
	dissimilarity *mat.Dense
	truth         []string
}

// newValidator fits states to all the recordings outside each fold.
func newValidator(ctx context.Context, training trainingSet, opts Options) (*validator, error) {
	folds := training.folds()
	v := &validator{heldOut: make([]heldOutRecording, len(training.onlyLabelled())), opts: opts}

	// The folds run in parallel, so each gets one thread.
	foldOptions := opts
	foldOptions.Threads = 1

	err := opts.runStage(ctx, "fitting folds", folds, func(fold int) error {
		heldOut, rest := training.split(fold)
		states, _, err := fitStates(ctx, rest, foldOptions)
		if err != nil {
			return err
		}

		for n, r := range heldOut {
			dissimilarity, err := states.dissimilarities(ctx, r.frames)
			if err != nil {
				return err
			}
			recording := heldOutRecording{states: states, dissimilarity: dissimilarity, truth: stepLabels(r.labels)}
			v.heldOut[fold+n*folds] = recording
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

// A trial is the outcome of summarising every held-out recording with some weights.
type trial struct {
	f          []float64 // This has the F of each recording.
	statesUsed []int     // This has the number of states in each recording's summary.
}

// usesOneStateEach reports whether every summary is down to a single state.
func (t trial) usesOneStateEach() bool {
	for _, states := range t.statesUsed {
		if states > 1 {
			return false
		}
	}
	return true
}

// try summarises and scores the held-out recordings with the given weights.
func (v *validator) try(ctx context.Context, w weights) (trial, error) {
	const iterations = 30 // A good selection is enough here, without the proof.
	result := trial{
		f:          make([]float64, len(v.heldOut)),
		statesUsed: make([]int, len(v.heldOut)),
	}

	stage := fmt.Sprintf("trying β = %.3g, λ = %.3g", w.beta, w.lambda)
	err := v.opts.runStage(ctx, stage, len(v.heldOut), func(k int) error {
		r := v.heldOut[k]
		p := r.states.problem(r.dissimilarity, w)
		selection, err := maxsum.Solve(ctx, p, exactSearchOptions(p, iterations))
		if err != nil {
			return err
		}

		summary := Labels(r.states.steps(selection.Assignment))
		result.f[k] = compare(ctx, summary, r.truth).F
		result.statesUsed[k] = len(selection.States)
		return ctx.Err()
	})
	return result, err
}

// chooseBeta returns the power of 2 that gives the best mean F. It tries the powers
// in order of their distance from guess, so a tie goes to the nearer one. It tries
// at least four on each side, and goes further while the best is at an end.
func (v *validator) chooseBeta(ctx context.Context, guess, lambda float64) (float64, error) {
	const minDistance, maxDistance = 4, 20
	centre := int(math.Round(math.Log2(guess)))

	bestBeta := 0.0
	bestF := math.Inf(-1)
	lastDistance := minDistance
	for distance := 0; distance <= min(lastDistance, maxDistance); distance++ {
		exponents := []int{centre + distance, centre - distance}
		if distance == 0 {
			exponents = []int{centre}
		}
		for _, exponent := range exponents {
			beta := math.Ldexp(1, exponent)
			result, err := v.try(ctx, weights{beta: beta, lambda: lambda})
			if err != nil {
				return 0, err
			}

			meanF := stat.Mean(result.f, nil)
			if meanF > bestF {
				bestBeta = beta
				bestF = meanF
				lastDistance = max(lastDistance, distance+1)
			}
		}
	}
	return bestBeta, nil
}

// chooseLambda starts with a small λ, and doubles it for as long as its F cannot be
// told from the best so far, which at first is the F of λ = 0. It returns the last
// λ that passes, or 0 if none does.
//
// A λ passes if its mean loss in F, over the recordings, is at most one standard
// error of those losses, and at most 0.01.
func (v *validator) chooseLambda(ctx context.Context, beta float64) (float64, error) {
	const maxTries, maxLoss = 24, 0.01
	best, err := v.try(ctx, weights{beta: beta, lambda: 0})
	if err != nil {
		return 0, err
	}

	chosen := 0.0
	lambda := max(beta, 1) / 2
	losses := make([]float64, len(v.heldOut))
	for range maxTries {
		result, err := v.try(ctx, weights{beta: beta, lambda: lambda})
		if err != nil {
			return 0, err
		}

		floats.SubTo(losses, best.f, result.f)
		meanLoss, deviation := stat.MeanStdDev(losses, nil)
		standardError := stat.StdErr(deviation, float64(len(losses)))
		if meanLoss > min(maxLoss, standardError) {
			break
		}

		chosen = lambda
		if result.usesOneStateEach() {
			break // A larger λ would change nothing.
		}
		if meanLoss < 0 {
			best = result
		}
		lambda *= 2
	}
	return chosen, nil
}

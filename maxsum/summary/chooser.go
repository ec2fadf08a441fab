package summary

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
)

const (
	// A recording's score is its F plus this much of its frame accuracy, which prefers the right steps at the right
	// times.
	frameWeight = 0.25
	// Mean scores above nearlyPerfect count as equal, so the smallest β wins among them. A larger one would gain
	// nothing, and would make up a brief step wherever a recording skips one that is usual.
	nearlyPerfect = 0.99 * (1 + frameWeight)
)

// A chooser finds the candidate and the β that do best on recordings that they were not fitted to.
type chooser struct {
	training trainingSet
	reach    int
	opts     Options

	// These are the best so far.
	best        candidate
	beta, score float64
}

// frameKind returns the view of a frame by its own values. It keeps spikes if a step may be as brief as one.
func (c *chooser) frameKind() viewKind {
	const longestSpike = 2
	if stepLengths(c.training)[0] <= longestSpike {
		return plainView
	}
	return frameView
}

// chooseForOne chooses for a single recording. It takes the frames' own values if one half of each step tells the other
// nearly perfectly, even with a small β. Otherwise it takes windows, and the usual β.
func (c *chooser) chooseForOne(ctx context.Context, small, usual float64) error {
	halved := *c
	halved.training = c.training[0].halves()
	if err := halved.try(ctx, []viewKind{halved.frameKind()}, []float64{small}); err != nil {
		return err
	}

	kind, beta := windowView, usual
	if halved.score == nearlyPerfect {
		kind, beta = c.frameKind(), small
	}
	var err error
	c.best, err = c.newCandidate(ctx, kind)
	c.beta = beta
	return err
}

// try scores each kind of view with each β. A tie goes to the earlier kind, and then to the earlier β.
func (c *chooser) try(ctx context.Context, kinds []viewKind, betas []float64) error {
	foldOptions := c.opts
	foldOptions.Threads = 1 // The folds run in parallel.

	for k, kind := range kinds {
		tried, err := c.newCandidate(ctx, kind)
		if err != nil {
			return err
		}
		scores := make([][]float64, c.training.folds())
		stage := fmt.Sprintf("trying model %d of %d", k+1, len(kinds))
		err = c.opts.runStage(ctx, stage, len(scores), func(fold int) (err error) {
			scores[fold], err = tried.scoreFold(ctx, fold, betas, foldOptions)
			return err
		})
		if err != nil {
			return err
		}

		totals := make([]float64, len(betas))
		for _, foldScores := range scores {
			floats.Add(totals, foldScores)
		}
		for n, total := range totals {
			if score := min(nearlyPerfect, total/float64(len(c.training))); score > c.score {
				c.best = tried
				c.beta = betas[n]
				c.score = score
			}
		}
		if c.score == nearlyPerfect {
			break
		}
	}
	return nil
}

func (c *chooser) newCandidate(ctx context.Context, kind viewKind) (made candidate, err error) {
	made.view = view{kind: kind}
	if made.view.hasWindows() {
		made.view, err = fitWindows(ctx, c.training, kind, c.reach)
		if err != nil {
			return candidate{}, err
		}
	}
	made.training, err = c.training.through(ctx, made.view)
	return made, err
}

// scoreFold fits states without one fold. For each β, it returns the sum of the scores of that fold's recordings.
func (c candidate) scoreFold(ctx context.Context, fold int, betas []float64, opts Options) ([]float64, error) {
	heldOut, rest := c.training.split(fold)
	states, err := c.fitStates(ctx, rest, opts)
	if err != nil {
		return nil, err
	}

	classes, _ := states.emission.Dims()
	decoders := make([]*decoder, len(betas))
	for k, beta := range betas {
		decoders[k], err = states.order.newDecoder(beta, classes, nil)
		if err != nil {
			return nil, err
		}
	}

	scores := make([]float64, len(betas))
	for _, r := range heldOut {
		costs, err := states.classCosts(ctx, r.frames)
		if err != nil {
			return nil, err
		}
		truth := stepLabels(r.labels)
		for k, d := range decoders {
			assignment, err := d.decode(ctx, costs)
			if err != nil {
				return nil, err
			}
			scores[k] += compare(ctx, Labels(states.steps(assignment)), truth).F
			scores[k] += frameWeight * states.frameAccuracy(assignment, r.labels)
		}
	}
	return scores, ctx.Err()
}

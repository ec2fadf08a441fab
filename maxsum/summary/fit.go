package summary

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/parallel"
	"github.com/trellis/trellis/maxsum"
)

// A Model is states, their transitions and the weights to summarise with. It
// never changes, and is safe for concurrent use.
type Model struct {
	scaler *scaler
	*states
	weights
	// For the baselines, from labelled training recordings: the truth most like
	// the others, and their mean length, which is 0 without labels.
	script []string
	length int
}

// Fit learns a model from recordings, with or without labels.
//
// With two labelled recordings or more, β is the value that gives the best F in
// cross-validation, and λ the largest that cannot be told from the best. With
// fewer, β is half of what a frame gains on average from having its best state
// and not its recording's best single one, and λ is ten times that, or in short
// recordings a quarter of one state's share of the whole gain.
func Fit(ctx context.Context, recordings []Recording, opts Options) (*Model, error) {
	if err := opts.check(); err != nil {
		return nil, err
	} else if len(recordings) == 0 {
		return nil, invalid("recordings: there are none")
	}
	scaler, err := newScaler(ctx, recordings)
	if err != nil {
		return nil, err
	}
	var takes []take
	var truths [][]string
	anyLabels := slices.ContainsFunc(recordings, Recording.labelled)
	fit := fitStates
	if !anyLabels {
		if opts.Method = HMM; opts.ModelStates == 0 {
			fit = fitFewStates
		}
	}
	opts.ModelStates, opts.MaxStates = cmp.Or(opts.ModelStates, 30), 0
	for _, r := range recordings {
		tk := take{name: r.Name}
		if r.labelled() {
			tk.labels, truths = r.Labels, append(truths, Labels(Steps(r.Labels)))
		} else if opts.Method == Clusters {
			continue
		}
		if tk.frames, err = scaler.apply(ctx, r); err != nil {
			return nil, err
		}
		takes = append(takes, tk)
	}
	m := &Model{scaler: scaler}
	m.script, m.length = typical(ctx, truths)
	opts.report("fitting states", 0, 1)
	if m.states, err = fit(ctx, takes, scaler.dims(), opts); err != nil {
		return nil, err
	}
	rule, err := m.byRule(ctx, takes)
	if err != nil {
		return nil, err
	}
	m.weights = opts.over(rule)
	if len(truths) >= 2 && (opts.Beta == 0 || opts.Lambda == 0) {
		m.weights, err = crossValidate(ctx, takes, m.dims, m.weights, opts)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// fitFewStates tries ever more states, and keeps those with the best Bayesian
// information criterion. Spare states would split a step into several.
func fitFewStates(ctx context.Context, takes []take, dims int, opts Options) (best *states, _ error) {
	counts, frames := []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 12}, 0
	for _, tk := range takes {
		frames += len(tk.frames) / dims
	}
	most, worse := math.Inf(-1), 0
	for n := 0; n < len(counts) && worse < 2; n++ {
		opts.ModelStates = counts[n]
		opts.report("fitting states", n, len(counts))
		s, err := fitStates(ctx, takes, dims, opts)
		if err != nil {
			return nil, err
		}
		worse++
		if score := s.likelihood - float64(s.count*(2*dims+s.count))*math.Log(float64(frames))/2; best == nil || score > most {
			best, most, worse = s, score, 0
		}
	}
	return best, nil
}

// byRule returns weights that follow the scale of the dissimilarities.
func (s *states) byRule(ctx context.Context, takes []take) (weights, error) {
	gain, frames := 0.0, 0
	for _, tk := range takes {
		d, err := s.dissimilarities(ctx, tk.frames)
		if err != nil {
			return weights{}, err
		}
		gain += maxsum.LambdaScale(d)
		frames += len(tk.frames) / s.dims
	}
	beta := cmp.Or(gain/float64(frames)/2, 1)
	return weights{beta, min(10*beta, gain/float64(4*len(takes)*s.count))}, nil
}

// typical returns the truth with the best mean F against the others, and their
// mean length. Comparing all pairs is quadratic, so only the first truths take part.
func typical(ctx context.Context, truths [][]string) (script []string, length int) {
	const mostTruths, mostSteps = 200, 20_000
	var rivals [][]string
	steps := 0
	for _, truth := range truths {
		if len(rivals) < mostTruths && steps < mostSteps {
			rivals = append(rivals, truth)
		}
		steps += len(truth)
	}
	sums := make([]float64, len(rivals))
	for k, truth := range rivals {
		for n, other := range rivals[:k] {
			f := compare(ctx, truth, other).F
			sums[k] += f
			sums[n] += f
		}
		sums[k]++ // against itself
	}
	if len(rivals) == 0 {
		return nil, 0
	}
	return rivals[floats.MaxIdx(sums)], int(math.Round(float64(steps) / float64(len(truths))))
}

func (o Options) report(stage string, done, total int) {
	if o.Progress != nil {
		o.Progress(Progress{stage, done, total})
	}
}

// each runs a stage's tasks in parallel.
func (o Options) each(ctx context.Context, stage string, tasks int, run func(task int) error) error {
	var mu sync.Mutex
	done := 0
	o.report(stage, 0, tasks)
	return parallel.For(ctx, o.Threads, tasks, func(_, task int) error {
		err := run(task)
		mu.Lock()
		defer mu.Unlock()
		done++
		o.report(stage, done, tasks)
		return err
	})
}

// Weights returns the model's β and λ.
func (m *Model) Weights() (beta, lambda float64) {
	if m.empty() {
		return 0, 0
	}
	return m.beta, m.lambda
}

// States returns the name of each state. Several may share a label.
func (m *Model) States() []string {
	if m.empty() {
		return nil
	}
	return slices.Clone(m.names)
}

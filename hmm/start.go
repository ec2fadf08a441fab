package hmm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/trellis/trellis/internal/kmeans"
)

// noState marks a row that a guess gives to no state.
const noState = -1

// A starter makes the models that fitting starts from. For each, it guesses the states of a sample of the rows, and
// estimates an emission from that guess.
type starter struct {
	data *dataset
	opts Options
	// blank is the emission that is estimated. For a mixture, it is the components.
	blank     Emission
	smoothing Smoothing

	// places are the rows of the sample, and rows has their values.
	places []place
	rows   table
	// points has those values for k-means: in units of each column's noise, and with 0 for a missing one.
	points table
	// tame reports, for each row, that it is not far beyond nearly all the others.
	tame []bool
}

func newStarter(data *dataset, opts Options, blank Emission, smoothing Smoothing) *starter {
	const (
		minRows          = 4096
		rowsPerComponent = 128
		run              = 16
		pseudocount      = 0.1 // This keeps a symbol that the sample lacks possible.
		maxScore         = 1e6 // Beyond this, rounding in one value's square would wipe out the other columns.
	)
	s := &starter{data: data, opts: opts, blank: blank, smoothing: smoothing}
	s.smoothing.Pseudocount = pseudocount
	if data.paths != nil {
		s.places = data.spreadByState(opts.States, rowsPerComponent*opts.Components)
	} else {
		s.places = data.spread(max(minRows, rowsPerComponent*opts.States*opts.Components), run)
	}
	s.rows = newTable(len(s.places), data.columns)
	s.points = newTable(len(s.places), data.columns)

	centre := data.medians()
	for n, p := range s.places {
		copy(s.rows.row(n), data.sequences[p.sequence].row(p.row))
		for d, value := range s.rows.row(n) {
			if !math.IsNaN(value) {
				score := (value - centre[d]) / data.noise[d]
				s.points.row(n)[d] = max(-maxScore, min(maxScore, score))
			}
		}
	}
	s.tame = findTame(s.points)
	return s
}

// findTame reports, for each point, whether it is within a few times the distance from 0 that nine in ten are.
func findTame(points table) []bool {
	const times = 3
	distances := make([]float64, points.Rows)
	for n := range distances {
		distances[n] = floats.Norm(points.row(n), 2)
	}
	limit := times * slices.Sorted(slices.Values(distances))[len(distances)*9/10]

	tame := make([]bool, len(distances))
	for n, distance := range distances {
		tame[n] = distance <= limit
	}
	return tame
}

// startingMoves returns a model without an emission. It has the probabilities of Init, or else uniform ones in which
// half of each state's probability is for staying.
func startingMoves(opts Options) *Model {
	if opts.Init != nil {
		return &Model{Initial: slices.Clone(opts.Init.Initial), Transition: mat.DenseCopyOf(opts.Init.Transition)}
	}
	transition := uniformRows(opts.States, opts.States)
	transition.Scale(0.5, transition)
	for i := range opts.States {
		transition.RawRowView(i)[i] += 0.5
	}
	return &Model{Initial: uniformRows(1, opts.States).RawRowView(0), Transition: transition}
}

// emission returns the emission of the start with the given number.
func (s *starter) emission(ctx context.Context, number int) (Emission, error) {
	rng := rand.New(rand.NewPCG(s.opts.Seed, uint64(number)))
	states, err := s.guess(ctx, number, rng)
	if err != nil {
		return nil, err
	}
	if s.opts.Components == 1 {
		return s.estimate(states)
	}

	components, err := s.splitStates(ctx, states, rng)
	if err != nil {
		return nil, err
	}
	emission, err := s.estimate(components)
	if err != nil {
		return nil, err
	}
	return &Mixture{Weights: uniformRows(s.opts.States, s.opts.Components), Components: emission}, nil
}

// guess returns a state for each row of the sample. The starts guess in different ways, since each way suits other
// data.
func (s *starter) guess(ctx context.Context, number int, rng *rand.Rand) ([]int, error) {
	switch {
	case s.data.paths != nil:
		return s.knownStates(), nil
	case number == 0 && s.opts.Init != nil && neverGoesBack(s.opts.Init.Transition):
		return s.statesInOrder(), nil
	case s.opts.Family == Categoricals || number%3 == 2:
		return s.randomStretches(rng), nil
	}

	// The clusters of the rows suit states whose means differ clearly. Those of their surroundings suit states that
	// last.
	points := s.points
	if number%3 == 1 {
		points = s.surroundings()
	}
	// The best clusters are nearly the same each time, so the later starts take those of one quick run.
	cluster := kmeans.Best
	if number >= 3 {
		cluster = kmeans.Once
	}
	states, _, err := cluster(ctx, points.Data, points.Cols, s.opts.States, rng)
	return states, err
}

func (s *starter) knownStates() []int {
	states := make([]int, len(s.places))
	for n, p := range s.places {
		states[n] = s.data.paths[p.sequence][p.row]
	}
	return states
}

// neverGoesBack reports whether a model is left to right: no move goes to a lower state.
func neverGoesBack(transition *mat.Dense) bool {
	for i := range viewOf(transition).Rows {
		if slices.ContainsFunc(transition.RawRowView(i)[:i], func(p float64) bool { return p > 0 }) {
			return false
		}
	}
	return true
}

// statesInOrder cuts each sequence into equal stretches, one for each state.
func (s *starter) statesInOrder() []int {
	states := make([]int, len(s.places))
	for n, p := range s.places {
		progress := float64(p.row) / float64(s.data.sequences[p.sequence].Rows)
		states[n] = int(progress * float64(s.opts.States))
	}
	return states
}

// surroundings returns a row for each point, with the mean and the standard deviation of each column near that point.
func (s *starter) surroundings() table {
	const reach = 3
	columns := s.points.Cols
	described := newTable(s.points.Rows, 2*columns)
	var window []float64
	for n := range s.points.Rows {
		near := s.points.rows(max(0, n-reach), min(s.points.Rows, n+reach+1))
		for d := range columns {
			window = window[:0]
			for t := range near.Rows {
				window = append(window, near.row(t)[d])
			}
			mean, variance := stat.PopMeanVariance(window, nil)
			described.row(n)[d] = mean
			described.row(n)[columns+d] = math.Sqrt(max(0, variance))
		}
	}
	return described
}

// randomStretches gives each state a short stretch of time, which suits states that last and differ in any way.
func (s *starter) randomStretches(rng *rand.Rand) []int {
	const longest = 16
	states := slices.Repeat([]int{noState}, len(s.places))
	length := max(1, min(longest, len(states)/s.opts.States))
	for state, stretch := range rng.Perm(len(states) / length) {
		if state == s.opts.States {
			break
		}
		for n := range length {
			states[stretch*length+n] = state
		}
	}
	return states
}

// splitStates divides each state's rows among its components by k-means, and returns the component of each row.
func (s *starter) splitStates(ctx context.Context, states []int, rng *rand.Rand) ([]int, error) {
	rowsOf := make([][]int, s.opts.States)
	for n, state := range states {
		if state != noState {
			rowsOf[state] = append(rowsOf[state], n)
		}
	}

	components := slices.Clone(states)
	for state, rows := range rowsOf {
		if len(rows) == 0 {
			continue
		}
		var points []float64
		for _, n := range rows {
			points = append(points, s.points.row(n)...)
		}
		clusters, _, err := kmeans.Once(ctx, points, s.points.Cols, s.opts.Components, rng)
		if err != nil {
			return nil, err
		}
		for k, n := range rows {
			components[n] = state*s.opts.Components + clusters[k]
		}
	}
	return components, nil
}

// estimate returns the emission that fits the sample, given each row's state in s.blank. Each state also gets one
// row's worth of all the tame rows, so that none starts out empty or narrow. A state that has a wild row gets none,
// since it would then be so wide as to spoil a covariance that others share.
func (s *starter) estimate(states []int) (Emission, error) {
	estimator, err := prepareEstimator(s.blank)
	if err != nil {
		return nil, err
	}

	count, _ := s.blank.Dims()
	shares := slices.Repeat([]float64{1 / float64(len(states))}, count)
	for n, state := range states {
		if state != noState && !s.tame[n] {
			shares[state] = 0
		}
	}

	sums := make([]float64, estimator.NumSums())
	scratch := make([]float64, rowsPerCheck*count)
	for lo := 0; lo < len(states); lo += rowsPerCheck {
		hi := min(len(states), lo+rowsPerCheck)
		weights := tableOver(scratch, hi-lo, count)
		clear(weights.Data)
		for n, state := range states[lo:hi] {
			if s.tame[lo+n] {
				copy(weights.row(n), shares)
			}
			if state != noState {
				weights.row(n)[state]++
			}
		}
		estimator.AddSums(sums, s.rows.rows(lo, hi).dense(), weights.dense())
	}
	return estimator.Estimate(sums, s.smoothing), nil
}

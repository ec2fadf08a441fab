package lbfgs

import "gonum.org/v1/gonum/floats"

// lineSearch starts with a whole step along the direction, and shortens the step
// until the value falls enough (Armijo's condition). If it finds such a point, it
// leaves the point in s.trial.
func (s *search) lineSearch() (found bool, err error) {
	const (
		maxTries = 60
		// The value must fall by at least this share of what the slope predicts.
		sufficientShare = 1e-4
	)
	before := s.current.value
	step := 1.0
	for range maxTries {
		predictedChange := s.placeTrial(step)
		goesDown := before+predictedChange < before
		if !goesDown {
			break // The direction is uphill, or the gain is lost in rounding.
		}

		if err := s.evaluate(&s.trial); err != nil {
			return false, err
		}
		after := s.trial.value
		if after < before && after <= before+sufficientShare*predictedChange {
			return true, nil
		}
		step *= s.shortening(predictedChange, after-before)
	}
	return false, nil
}

// shortening returns the factor for a step that has failed. The history gives a
// direction about the right length, so halving will do. Without one, the step may be
// far too long, as it is near the minimum. It is then cut to the lowest point of the
// parabola that has the predicted slope and the actual change.
func (s *search) shortening(predictedChange, change float64) float64 {
	const least, most = 1e-3, 0.5
	lowest := predictedChange / (2 * (predictedChange - change))
	if len(s.history) > 0 || !(lowest > 0) {
		return most
	}
	return max(least, min(most, lowest))
}

// placeTrial puts the trial point at step times the direction from the current
// point. It returns the change in value that the pseudo-gradient predicts.
func (s *search) placeTrial(step float64) float64 {
	total := s.blocks.sum(func(lo, hi int) sums {
		from := s.current.x[lo:hi]
		to := s.trial.x[lo:hi]
		direction := s.direction[lo:hi]
		slope := s.pseudoGradient[lo:hi]

		floats.AddScaledTo(to, from, step, direction)
		if s.problem.C1 == 0 {
			return sums{step * floats.Dot(direction, slope)}
		}

		// With an L1 penalty, no variable may move uphill, and none may cross 0.
		predictedChange := 0.0
		for k, x := range from {
			if direction[k]*slope[k] >= 0 {
				to[k] = x
			} else if to[k]*x < 0 {
				to[k] = 0
			}
			predictedChange += slope[k] * (to[k] - x)
		}
		return sums{predictedChange}
	})
	return total[0]
}

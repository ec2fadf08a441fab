package hmm

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
)

// LogLikelihood returns the logarithm of the probability of a sequence, which is −Inf if the model cannot emit it.
func (m *Model) LogLikelihood(x *mat.Dense) (float64, error) {
	filter, err := m.NewFilter()
	if err != nil {
		return 0, err
	}
	return filter.logLikelihoodOf(viewOf(x))
}

// logLikelihoodOf starts f afresh, and runs it on a whole sequence.
func (f *Filter) logLikelihoodOf(x table) (float64, error) {
	const rowsPerPush = 1024
	if err := checkRows(x, f.columns, f.evaluator); err != nil {
		return 0, err
	}

	f.Reset()
	for lo := 0; lo < x.Rows; lo += rowsPerPush {
		err := f.pushChecked(x.rows(lo, min(x.Rows, lo+rowsPerPush)))
		if errors.Is(err, ErrInfeasible) {
			return math.Inf(-1), nil
		}
		if err != nil {
			return 0, err
		}
	}
	return f.LogLikelihood(), nil
}

// BIC returns the Bayesian information criterion of the model on some sequences: the number of parameters times the
// logarithm of the number of rows, less twice the log-likelihood. Of two models, the one with the lower BIC is the
// better. As in hmmlearn, a probability counts as a parameter even if it is 0.
func (m *Model) BIC(sequences []*mat.Dense) (float64, error) {
	filter, err := m.NewFilter()
	if err != nil {
		return 0, err
	}

	rows := 0
	total := 0.0
	for k, x := range sequences {
		logLikelihood, err := filter.logLikelihoodOf(viewOf(x))
		if err != nil {
			return 0, inSequence(k, err)
		}
		total += logLikelihood
		rows += viewOf(x).Rows
	}
	if rows == 0 {
		return 0, errNoRows
	}

	// The initial probabilities, and each row of the transitions, sum to 1.
	states := len(m.Initial)
	parameters := (1+states)*(states-1) + m.Emission.NumParameters()
	return float64(parameters)*math.Log(float64(rows)) - 2*total, nil
}

// Viterbi returns the most probable state for each row of x, taken together. If the model cannot emit x, the error is
// [ErrInfeasible].
func (m *Model) Viterbi(x *mat.Dense) ([]int, error) {
	model, scores, err := m.asChain(x)
	if err != nil {
		return nil, err
	}
	path, _, err := model.Viterbi(nil, scores)
	return path, err
}

// Posteriors returns the probability of each state at each row of x, given all of x. It has a row for each row of x,
// and a column for each state. If the model cannot emit x, the error is [ErrInfeasible].
func (m *Model) Posteriors(x *mat.Dense) (*mat.Dense, error) {
	model, scores, err := m.asChain(x)
	if err != nil {
		return nil, err
	}
	var posterior chain.Posterior
	if err := model.Infer(&posterior, scores); err != nil {
		return nil, err
	}

	// The scores have the right size, and are not needed again.
	copyTable(viewOf(scores), viewOf(posterior.Marginals()))
	return scores, nil
}

// LogDensities returns the logarithm of the density of each row of x in each state. These are the scores for
// [Model.Chain].
func (m *Model) LogDensities(x *mat.Dense) (*mat.Dense, error) {
	evaluator, err := m.prepare()
	if err != nil {
		return nil, err
	}
	view := viewOf(x)
	if err := checkRows(view, m.columns(), evaluator); err != nil {
		return nil, err
	}
	if view.Rows == 0 {
		return new(mat.Dense), nil
	}

	logDensities := mat.NewDense(view.Rows, len(m.Initial), nil)
	evaluator.LogDensities(logDensities, x)
	return logDensities, nil
}

// asChain returns the model as a chain, and x as its scores.
func (m *Model) asChain(x *mat.Dense) (model *chain.Model, scores *mat.Dense, err error) {
	scores, err = m.LogDensities(x)
	if err != nil {
		return nil, nil, err
	}
	model, err = m.Chain()
	return model, scores, err
}

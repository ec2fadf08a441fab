package summary

import (
	"errors"
	"slices"
)

// A Model has states, their transitions, and the weights β and λ to summarise
// with. It never changes, and is safe for concurrent use.
type Model struct {
	// A recording goes through the scaler and then the view, before it meets the states.
	scaler *scaler
	view   view
	states *stateSet

	weights   weights
	baselines baselines
}

var errNoModel = errors.New("summary: the model is empty; get one from Fit, Open or Read")

// empty reports whether m is nil or the zero value.
func (m *Model) empty() bool { return m == nil || m.states == nil }

// Weights returns the model's β and λ.
func (m *Model) Weights() (beta, lambda float64) {
	if m.empty() {
		return 0, 0
	}
	return m.weights.beta, m.weights.lambda
}

// States returns the name of each state. A model that has learnt the order of the
// steps has one state for each label. In others, several states may share a name.
func (m *Model) States() []string {
	if m.empty() {
		return nil
	}
	return slices.Clone(m.states.names)
}

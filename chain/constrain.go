package chain

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/spans"
)

// Allow forbids every label at position t but those given, by writing −Inf
// over the others' scores.
func Allow(scores *mat.Dense, t int, labels ...int) {
	row := scores.RawRowView(t)
	checkLabels(labels, len(row))
	for i := range row {
		if !slices.Contains(labels, i) {
			row[i] = math.Inf(-1)
		}
	}
}

// A Scheme is a rule for how labels such as B-PER and I-PER mark spans.
type Scheme int

const (
	// NoScheme lets any label follow any other.
	NoScheme Scheme = iota
	// BIO lets I-X follow only B-X or I-X.
	BIO
	// BIOES also ends each span with E-X, unless it is a lone S-X. It takes
	// BILOU's L and U as well.
	BIOES
)

// Constrain returns a model like m, in which paths that break the scheme are
// forbidden. names has the name of each label; one that is neither O nor of the
// scheme is an error.
func (m *Model) Constrain(scheme Scheme, names []string) (*Model, error) {
	labels := m.NumLabels()
	switch {
	case labels == 0:
		return nil, errNoLabels
	case len(names) != labels:
		panicShape("names", 1, len(names), 1, labels)
	case scheme == NoScheme:
		return m, nil
	case scheme != BIO && scheme != BIOES:
		return nil, fmt.Errorf("chain: there is no scheme %d", scheme)
	}
	roles, kinds := make([]spans.Role, labels), make([]string, labels)
	start, end := make([]float64, labels), make([]float64, labels)
	copy(start, m.chain.Start)
	copy(end, m.chain.End)
	for i, name := range names {
		var ok bool
		roles[i], kinds[i], ok = spans.Parse(name)
		if !ok || scheme == BIO && (roles[i] == spans.End || roles[i] == spans.Single) {
			return nil, fmt.Errorf("the label %q is not of the scheme %s", name, map[Scheme]string{BIO: "BIO", BIOES: "BIOES"}[scheme])
		}
		if roles[i].Continues() {
			start[i] = math.Inf(-1)
		}
		if scheme == BIOES && roles[i].Open() {
			end[i] = math.Inf(-1)
		}
	}
	forbid := func(transition *mat.Dense) {
		for i, from := range roles {
			for j, to := range roles {
				goesOn := from.Open() && to.Continues() && kinds[i] == kinds[j]
				if !goesOn && (to.Continues() || scheme == BIOES && from.Open()) {
					transition.Set(i, j, math.Inf(-1))
				}
			}
		}
	}
	constrained, err := m.edited(forbid, start, end)
	if err != nil {
		return nil, err
	}
	constrained.chain.Context = m.chain.Context
	return constrained, nil
}

// edited returns a model with m's transitions as edit leaves them.
func (m *Model) edited(edit func(transition *mat.Dense), start, end []float64) (*Model, error) {
	if m.fill == nil {
		transition := mat.DenseCopyOf(m.transition)
		edit(transition)
		return New(transition, start, end)
	}
	fill := func(t int, transition *mat.Dense) {
		m.fill(t, transition)
		edit(transition)
	}
	return NewVarying(m.NumLabels(), fill, start, end)
}

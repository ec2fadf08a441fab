package chain

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/moves"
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

// A Scheme is a rule for how labels such as B-PER and I-PER mark spans. They may
// also be written B_PER, PER-B or PER_B.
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
// forbidden. names has the name of each label. Beside the labels of the scheme,
// one that marks no span, such as <PAD>, counts as O. Labels of another scheme or
// of none are an error. So is a ragged model, whose labels have no names in common.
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
	rules, err := spans.NewGrammar(names, spans.Rules{MarksEnds: scheme == BIOES})
	if err != nil {
		return nil, err
	}

	p := *m.inFloat64
	if p.sizes != nil {
		return nil, errors.New("chain: a ragged model cannot follow a scheme, since its labels vary by position")
	}
	p.start = make([]float64, labels)
	p.end = make([]float64, labels)
	copy(p.start, m.inFloat64.start)
	copy(p.end, m.inFloat64.end)
	forbidAtBoundaries(rules, p.start, p.end)

	if err := constrainTransitions(rules, &p); err != nil {
		return nil, err
	}
	return m.with(&p), nil
}

// forbidAtBoundaries forbids a sequence to start or end in the middle of a span.
func forbidAtBoundaries(g *spans.Grammar, start, end []float64) {
	for i := range start {
		if !g.CanStart(i) {
			start[i] = math.Inf(-1)
		}
		if !g.CanEnd(i) {
			end[i] = math.Inf(-1)
		}
	}
}

// forbidMoves writes −Inf over the moves that the scheme doesn't allow.
func forbidMoves(g *spans.Grammar, transition *mat.Dense) {
	labels, _ := transition.Dims()
	for i := range labels {
		for j := range labels {
			if !g.Allows(i, j) {
				transition.Set(i, j, math.Inf(-1))
			}
		}
	}
}

// constrainTransitions replaces p's transitions by ones that lack the moves that the scheme doesn't allow.
func constrainTransitions(g *spans.Grammar, p *parameters[float64]) (err error) {
	if fill := p.fill; fill != nil {
		p.fill = func(t int, transition *mat.Dense) {
			fill(t, transition)
			forbidMoves(g, transition)
		}
		return nil
	}

	p.fixed, err = moves.Rescore(p.fixed, p.shape, func(move moves.Move[float64]) float64 {
		if !g.Allows(int(move.From), int(move.To)) {
			return math.Inf(-1)
		}
		return move.Score
	})
	return publicError(err)
}

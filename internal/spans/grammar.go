package spans

import "fmt"

// A Grammar says which paths a scheme allows, for one list of labels.
type Grammar struct {
	marksEnds bool     // whether the scheme is BIOES, and not BIO
	roles     []Role   // where each label stands in its span
	types     []string // each label's type of span, such as PER
}

// NewGrammar reads the labels' names by BIOES if marksEnds is set, and otherwise by BIO.
func NewGrammar(names []string, marksEnds bool) (*Grammar, error) {
	g := &Grammar{marksEnds: marksEnds}
	for _, name := range names {
		role, spanType, ok := Parse(name)
		onlyInBIOES := role == End || role == Single
		if !marksEnds && (!ok || onlyInBIOES) {
			return nil, fmt.Errorf("the label %q is not of the scheme BIO", name)
		}
		if !ok {
			return nil, fmt.Errorf("the label %q is not of the scheme BIOES", name)
		}
		g.roles = append(g.roles, role)
		g.types = append(g.types, spanType)
	}
	return g, nil
}

// CanStart reports whether label i may come where no span is open, as at the start of a sequence.
func (g *Grammar) CanStart(i int) bool { return !g.roles[i].Continues() }

// CanEnd reports whether label i may be the last of its span, or of a sequence.
func (g *Grammar) CanEnd(i int) bool { return !g.marksEnds || !g.roles[i].Open() }

// Allows reports whether label j may follow label i.
func (g *Grammar) Allows(i, j int) bool {
	if g.CanStart(j) {
		return g.CanEnd(i)
	}
	return g.roles[i].Open() && g.types[i] == g.types[j]
}

package spans

import (
	"errors"
	"fmt"
	"slices"
)

// Rules are those of a scheme: BIOES if MarksEnds is set, and otherwise BIO.
type Rules struct {
	MarksEnds bool
}

func (r Rules) String() string {
	if r.MarksEnds {
		return "BIOES"
	}
	return "BIO"
}

// has reports whether the scheme has a mark's role.
func (r Rules) has(m Mark) bool { return r.MarksEnds || !m.Role.Closes() }

// canStart reports whether a mark may come where no span is open, as at the start of a sequence.
func (r Rules) canStart(m Mark) bool { return !m.Role.Continues() }

// canEnd reports whether a mark may be the last of its span, or of a sequence.
func (r Rules) canEnd(m Mark) bool { return !r.MarksEnds || !m.Role.Open() }

// allows reports whether the mark next may follow the mark previous.
func (r Rules) allows(previous, next Mark) bool {
	if r.canStart(next) {
		return r.canEnd(previous)
	}
	return next.Extends(previous)
}

// ErrBroken is wrapped by the errors of [Rules.Check].
var ErrBroken = errors.New("breaks the scheme")

// Check returns the index of the first label of a sequence that breaks the rules, and an error that says how.
// The error is nil if none does. An empty label is not known, and fits any other.
func (r Rules) Check(labels []string) (at int, err error) {
	for t, label := range labels {
		mark := Parse(label)
		var fault string
		switch {
		case label == "":
			continue
		case !r.has(mark):
			fault = "it is of the scheme BIOES"
		case t == 0 && !r.canStart(mark):
			fault = "it cannot start a sequence"
		case t > 0 && labels[t-1] != "" && !r.allows(Parse(labels[t-1]), mark):
			fault = fmt.Sprintf("it cannot follow %q", labels[t-1])
		case t == len(labels)-1 && !r.canEnd(mark):
			fault = "it cannot end a sequence"
		default:
			continue
		}
		return t, fmt.Errorf("the label %q %w %v, as %s", label, ErrBroken, r, fault)
	}
	return 0, nil
}

// A Grammar says which paths a scheme allows, for one list of labels.
type Grammar struct {
	rules Rules
	names []string
	marks []Mark
}

// NewGrammar reads the labels' names by the rules. Beside labels that belong to a scheme, one that marks no
// span, such as <PAD>, counts as O.
func NewGrammar(names []string, rules Rules) (*Grammar, error) {
	g := &Grammar{rules: rules, names: names, marks: ParseAll(names)}
	var misfits []string
	if !AreMarks(names) {
		misfits = Unmarked(names)
	}
	for i, mark := range g.marks {
		if !rules.has(mark) {
			misfits = append(misfits, names[i])
		}
	}

	if len(misfits) > 0 {
		return nil, fmt.Errorf("the label %q is not of the scheme %v", misfits[0], rules)
	}
	return g, nil
}

// CanStart reports whether label i may come where no span is open, as at the start of a sequence.
func (g *Grammar) CanStart(i int) bool { return g.rules.canStart(g.marks[i]) }

// CanEnd reports whether label i may be the last of its span, or of a sequence.
func (g *Grammar) CanEnd(i int) bool { return g.rules.canEnd(g.marks[i]) }

// Allows reports whether label j may follow label i.
func (g *Grammar) Allows(i, j int) bool { return g.rules.allows(g.marks[i], g.marks[j]) }

// CheckReachable returns an error if some label is on no path that the scheme allows, because another that it
// needs is missing. I-PER needs B-PER, for example.
func (g *Grammar) CheckReachable() error {
	for i, mark := range g.marks {
		lacks := func(role Role) bool { return !slices.Contains(g.marks, Mark{Role: role, Kind: mark.Kind}) }
		var needed Role
		switch {
		case !g.CanStart(i) && lacks(Begin):
			needed = Begin
		case !g.CanEnd(i) && lacks(End):
			needed = End
		default:
			continue
		}
		return fmt.Errorf("under %v the label %q could never occur, since there is no label %q",
			g.rules, g.names[i], withRole(g.names[i], needed))
	}
	return nil
}

// Package spans reads labels such as B-PER and I-PER as marks of spans. The letter is the label's role, and
// the rest is the span's kind.
//
//   - marks.go reads one label, or all of a model's.
//   - spans.go finds the spans in a sequence of labels, and writes them in another scheme.
//   - grammar.go knows which labels a scheme lets follow which.
package spans

import "cmp"

// A Span is the positions from Start up to, but not including, End.
type Span struct {
	Start, End int
	Kind       string
}

// Find returns the spans in a sequence of marks. It is as lenient as the conlleval script: an I-PER or
// E-PER that follows no open PER span starts one.
func Find(marks []Mark) []Span {
	var found []Span
	for t, mark := range marks {
		switch {
		case t > 0 && mark.Extends(marks[t-1]):
			found[len(found)-1].End++
		case mark.Role != Outside:
			found = append(found, Span{Start: t, End: t + 1, Kind: mark.Kind})
		}
	}
	return found
}

// FindOnPath is [Find] for the numbers of labels, given the mark of each label.
func FindOnPath(path []int, marksOfLabels []Mark) []Span {
	marks := make([]Mark, len(path))
	for t, label := range path {
		marks[t] = marksOfLabels[label]
	}
	return Find(marks)
}

// Bounds is a set of the ends of a span that its labels mark.
type Bounds uint8

// MarkedStart is set if a span starts with B or S, and MarkedEnd if it ends with E or S.
const (
	MarkedStart Bounds = 1 << iota
	MarkedEnd
	AllBounds = MarkedStart | MarkedEnd
)

// Include reports whether b has all of the required bounds.
func (b Bounds) Include(required Bounds) bool { return b&required == required }

// BoundsIn returns the bounds that the span has, among the marks that it was found in.
func (s Span) BoundsIn(marks []Mark) Bounds {
	var b Bounds
	if !marks[s.Start].Role.Continues() {
		b |= MarkedStart
	}
	if marks[s.End-1].Role.Closes() {
		b |= MarkedEnd
	}
	return b
}

// BoundsOfScheme returns the bounds that the scheme of some labels requires of a span. BIOES requires both.
// Labels without E and S are of BIO, which requires the start, and those without B and S of IOE, the end.
func BoundsOfScheme(labels []string) Bounds {
	var b Bounds
	for _, mark := range ParseAll(labels) {
		if mark.Role == Begin || mark.Role == Single {
			b |= MarkedStart
		}
		if mark.Role.Closes() {
			b |= MarkedEnd
		}
	}
	return cmp.Or(b, MarkedStart)
}

// Relabel rewrites the labels of the spans that [Find] sees, so that they keep to the rules. Each label keeps
// its notation, and those outside the spans stay as they are.
func (r Rules) Relabel(labels []string) {
	for _, span := range Find(ParseAll(labels)) {
		for t := span.Start; t < span.End; t++ {
			labels[t] = withRole(labels[t], span.roleAt(t, r.MarksEnds))
		}
	}
}

// roleAt returns the role that a scheme gives to position t of the span.
func (s Span) roleAt(t int, marksEnds bool) Role {
	isFirst := t == s.Start
	isLast := marksEnds && t == s.End-1
	switch {
	case isFirst && isLast:
		return Single
	case isFirst:
		return Begin
	case isLast:
		return End
	default:
		return Inside
	}
}

package spans

import (
	"slices"
	"strings"
)

// A Role is a label's place in a span.
type Role byte

// These are the roles of the BIOES scheme.
const (
	Outside Role = 'O'
	Begin   Role = 'B'
	Inside  Role = 'I'
	End     Role = 'E'
	Single  Role = 'S'
)

// OutsideLabel is the label of an item that is in no span.
const OutsideLabel = "O"

// roleOf returns the role that a letter stands for, or Outside. The schemes BILOU and BMES have other
// letters for the same roles.
func roleOf(letter byte) Role {
	switch letter {
	case 'B':
		return Begin
	case 'I', 'M':
		return Inside
	case 'E', 'L':
		return End
	case 'S', 'U':
		return Single
	default:
		return Outside
	}
}

// Open reports whether a span may go on after a label with this role.
func (r Role) Open() bool { return r == Begin || r == Inside }

// Continues reports whether a label with this role extends an open span.
func (r Role) Continues() bool { return r == Inside || r == End }

// Closes reports whether a label with this role says that its span ends.
func (r Role) Closes() bool { return r == End || r == Single }

// A Mark is what a label says about spans.
type Mark struct {
	Role Role
	Kind string // This is empty for Outside, and for a bare letter such as B.
}

// Extends reports whether an item with the mark m is in the same span as the item before it.
func (m Mark) Extends(previous Mark) bool {
	return m.Role.Continues() && previous.Role.Open() && m.Kind == previous.Kind
}

// Parse reads a label in any of the notations B-PER, B_PER, PER-B, PER_B and B. Any other label, such as O or
// <PAD>, is Outside.
func Parse(label string) Mark {
	at, kind := split(label)
	if at < 0 {
		return Mark{Role: Outside}
	}
	return Mark{Role: roleOf(label[at]), Kind: kind}
}

// ParseAll returns the mark of each label.
func ParseAll(labels []string) []Mark {
	marks := make([]Mark, len(labels))
	for k, label := range labels {
		marks[k] = Parse(label)
	}
	return marks
}

// split returns the index of a label's letter, or −1 if it has none, and the label's kind.
// Where both ends could be the letter, the first is.
func split(label string) (at int, kind string) {
	isJoint := func(b byte) bool { return b == '-' || b == '_' }
	last := len(label) - 1
	switch {
	case last == 0 && roleOf(label[0]) != Outside:
		return 0, ""
	case last > 0 && roleOf(label[0]) != Outside && isJoint(label[1]):
		return 0, label[2:]
	case last > 1 && roleOf(label[last]) != Outside && isJoint(label[last-1]):
		return last, label[:last-1]
	default:
		return -1, ""
	}
}

// withRole returns a label that has a letter, with the letter of another role in its place.
func withRole(label string, role Role) string {
	at, _ := split(label)
	return label[:at] + string(rune(role)) + label[at+1:]
}

// Unmarked returns the labels that are neither O nor a mark of a span.
func Unmarked(labels []string) []string {
	var unmarked []string
	for _, label := range labels {
		if label != OutsideLabel && Parse(label).Role == Outside {
			unmarked = append(unmarked, label)
		}
	}
	return unmarked
}

// Strays returns the unmarked labels but special tokens in brackets, such as <PAD> and [CLS].
func Strays(labels []string) []string {
	kinds := map[string]bool{}
	for _, mark := range ParseAll(labels) {
		kinds[mark.Kind] = true
	}
	return slices.DeleteFunc(Unmarked(labels), func(label string) bool {
		// GROBID's <title> is in brackets too, but is the kind of its I-<title>.
		return (strings.HasPrefix(label, "<") || strings.HasPrefix(label, "[")) && !kinds[label]
	})
}

// AreMarks reports whether a set of labels belongs to a scheme of spans.
//
// That a label looks like a mark proves little, since one may be called S, L-PAREN or SIZE_M. So some label must
// clearly start spans. If there are strays, O must be among the labels too, with at least as many marks that name a
// kind as there are strays; or some kind must have both a B and an I or E.
func AreMarks(labels []string) bool {
	hasOutside := slices.Contains(labels, OutsideLabel)
	if !slices.ContainsFunc(labels, func(label string) bool { return clearlyStarts(label, hasOutside) }) {
		return false
	}

	named := map[Mark]bool{}
	for _, mark := range ParseAll(labels) {
		if mark.Kind != "" {
			named[mark] = true
		}
	}
	for mark := range named {
		canGoOn := named[Mark{Role: Inside, Kind: mark.Kind}] || named[Mark{Role: End, Kind: mark.Kind}]
		if mark.Role == Begin && canGoOn {
			return true
		}
	}

	strays := len(Strays(labels))
	return strays == 0 || hasOutside && strays <= len(named)
}

// clearlyStarts reports whether a label has the letter B, or I with a kind or beside O, or is like S-PER or U-PER.
func clearlyStarts(label string, hasOutside bool) bool {
	at, kind := split(label)
	switch {
	case at < 0:
		return false
	case label[at] == 'I':
		return kind != "" || hasOutside
	default:
		return label[at] == 'B' || strings.HasPrefix(label, "S-") || strings.HasPrefix(label, "U-")
	}
}

// OfModel returns the marks that divide a model's paths into spans, one for each of its labels.
//
// If the labels belong to no scheme, a span is a run of any one label but O. In GROBID's labels, such as
// I-<title> and <title>, the first starts a new run of the second.
func OfModel(labels []string) []Mark {
	if AreMarks(labels) {
		return ParseAll(labels)
	}

	marks := make([]Mark, len(labels))
	for k, label := range labels {
		switch {
		case label == OutsideLabel:
			marks[k] = Mark{Role: Outside}
		case strings.HasPrefix(label, "I-<"):
			marks[k] = Mark{Role: Begin, Kind: strings.TrimPrefix(label, "I-")}
		default:
			marks[k] = Mark{Role: Inside, Kind: label}
		}
	}
	return marks
}

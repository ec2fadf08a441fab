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

// AreMarks reports whether a set of labels belongs to a scheme of spans.
//
// One label that looks like a mark proves nothing, since a part of speech may be called S or L-PAREN. So every
// label must be O or a mark. Others such as <PAD> may stand beside them only if the scheme is beyond doubt: a
// mark that can start a span names its kind, and O or a mark that extends it is there too.
func AreMarks(labels []string) bool {
	marks := map[Mark]bool{}
	for _, mark := range ParseAll(labels) {
		if mark.Role != Outside {
			marks[mark] = true
		}
	}
	if len(Unmarked(labels)) == 0 {
		return len(marks) > 0
	}

	hasOutside := slices.Contains(labels, OutsideLabel)
	for mark := range marks {
		if mark.Kind == "" || mark.Role == End {
			continue
		}
		canGoOn := marks[Mark{Role: Inside, Kind: mark.Kind}] || marks[Mark{Role: End, Kind: mark.Kind}]
		if hasOutside || mark.Role == Begin && canGoOn {
			return true
		}
	}
	return false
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

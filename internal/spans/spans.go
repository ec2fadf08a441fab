// Package spans reads labels such as B-PER and I-PER as marks of spans.
package spans

import "strings"

// A Role is a label's place in a span.
type Role byte

// The roles. BILOU's L and U, and BMES's M, are read as E, S and I.
const (
	Outside Role = 'O'
	Begin   Role = 'B'
	Inside  Role = 'I'
	End     Role = 'E'
	Single  Role = 'S'
)

var roles = map[string]Role{"B": Begin, "I": Inside, "M": Inside, "E": End, "L": End, "S": Single, "U": Single}

// Parse splits a label at its first hyphen. ok is false, and the role Outside,
// for a label that is neither O nor a mark of a span.
func Parse(label string) (role Role, kind string, ok bool) {
	prefix, kind, _ := strings.Cut(label, "-")
	if role, ok := roles[prefix]; ok {
		return role, kind, true
	}
	return Outside, "", label == "O"
}

// Open reports whether a span may go on after a label with this role.
func (r Role) Open() bool { return r == Begin || r == Inside }

// Continues reports whether a label with this role goes on with a span.
func (r Role) Continues() bool { return r == Inside || r == End }

// A Span is the positions from Start up to End.
type Span struct {
	Start, End int
	Kind       string
}

// Find returns the spans as conlleval sees them: a label that goes on with no
// span of its kind starts one.
func Find(labels []string) (found []Span) {
	before, beforeKind := Outside, ""
	for t, label := range labels {
		role, kind, _ := Parse(label)
		if role.Continues() && before.Open() && kind == beforeKind {
			found[len(found)-1].End++
		} else if role != Outside {
			found = append(found, Span{t, t + 1, kind})
		}
		before, beforeKind = role, kind
	}
	return found
}

package corpus

import (
	"fmt"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// A description is what a syntax says of itself.
type description struct {
	format  string
	details []string // Such as "split at tabs".
	skipped []string // What is in every row, and is not read.
	// These name what a line of roleComment and of roleNote is, if such lines are skipped.
	comment, note string
	warning       error
}

// counts are of what a reader has scanned.
type counts struct {
	sequences int
	lines     [roles]int
}

// Description says in one line what the reader has read so far, how, and what it has skipped. For example:
//
//	2 sequences as columns from a.conll: split at tabs, the label in column 2; skipped 4 comments
func (r *Reader) Description() string {
	d := r.syntax.describe()
	text := fmt.Sprintf("%s as %s from %s", textio.Count(r.counts.sequences, "sequence"), d.format, r.name)
	if len(d.details) > 0 {
		text += ": " + strings.Join(d.details, ", ")
	}

	skipped := d.skipped
	nouns := [roles]string{roleComment: d.comment, roleNote: d.note, roleDocumentStart: "-DOCSTART- line"}
	for lineRole, noun := range nouns {
		if count := r.counts.lines[lineRole]; count > 0 && noun != "" {
			skipped = append(skipped, textio.Count(count, noun))
		}
	}
	if len(skipped) > 0 {
		text += "; skipped " + strings.Join(skipped, ", ")
	}
	return text
}

// Warnings returns the doubts about how the file is read, if there are any. Each is a [*FileError].
func (r *Reader) Warnings() []error {
	if warning := r.syntax.describe().warning; warning != nil {
		return []error{warning}
	}
	return nil
}

// describeLabel says where the label is, given its name, which is empty if the file has no labels.
func describeLabel(name string) string {
	if name == "" {
		return "no labels"
	}
	return "the label in " + textio.Quote(name)
}

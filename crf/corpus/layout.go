package corpus

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/trellis/trellis/crf"
)

// docs/data.md states the rules of this file and of those that it calls: separator.go, counter.go and labels.go.

// A layout says how the rows of a file of columns are split, and which column is which.
type layout struct {
	tabs  bool // If this is false, runs of spaces and tabs separate the columns.
	width int  // This counts all the columns of the first row.
	label int  // This is noColumn if the rows have no labels.
	// hasCounter says that column 0 numbers the tokens, and is skipped.
	hasCounter bool

	// isRagged lets a row have any width from leastWidth on, as CRF++ and Wapiti do. It is for a model that doesn't
	// know its columns. The label is then a row's last field, if it has one to spare.
	isRagged   bool
	leastWidth int

	// A row that doesn't split into the file's columns is tried with the other separator. isMixed says that many
	// rows are like that. Otherwise such a row may just lack its label, so it must have one of knownLabels.
	mayMix, isMixed bool
	knownLabels     map[string]bool
}

// split returns the fields of a row, and whether they are the file's columns.
func (l *layout) split(text string) (fields []string, fits bool) {
	split, otherSplit := l.splitters()
	fields = split(text, l.width)
	if len(fields) == l.width {
		return fields, true
	}
	if l.isRagged {
		fields = splitSpaces(text, l.width)
		return fields, len(fields) >= l.leastWidth
	}

	other := otherSplit(text, l.width)
	if l.mayMix && len(other) == l.width && (l.isMixed || l.label == noColumn || l.hasKnownLabel(other)) {
		return other, true
	}
	return fields, false
}

// splitters returns the function that splits the layout's rows, and the one for the separator that it doesn't use.
func (l *layout) splitters() (usual, other func(text string, likely int) []string) {
	if l.tabs {
		return splitTabs, splitSpaces
	}
	return splitSpaces, splitTabs
}

func (l *layout) hasKnownLabel(fields []string) bool {
	return l.label != noColumn && l.label < len(fields) && l.knownLabels[fields[l.label]]
}

// firstColumn returns the first column that is not skipped.
func (l *layout) firstColumn() int {
	if l.hasCounter {
		return 1
	}
	return 0
}

// A layoutFinder works out a layout from the first rows of a file.
type layoutFinder struct {
	opts   *Options
	rows   []row
	fields table // The rows, as the layout splits them.

	layout  layout
	warning error // This is set if the layout may well be wrong.
}

// find sets the layout of a file that starts with f.rows, of which there is at least one.
func (f *layoutFinder) find() error {
	l := &f.layout
	l.knownLabels = map[string]bool{}
	for _, label := range f.opts.Model.Labels() {
		l.knownLabels[label] = true
	}
	f.findSeparator()

	l.label = f.opts.labelColumn()
	if l.label >= l.width {
		return fmt.Errorf("the label is to be in column %d, and the row's are 0 to %d", l.label, l.width-1)
	}
	l.hasCounter = f.skipsCounter()
	if f.opts.tagging() {
		if err := f.checkWidth(); err != nil {
			return err
		}
	}
	if l.label == noColumn {
		if err := f.findLabel(); err != nil {
			return err
		}
	}

	f.noteLabels()
	f.allowOtherWidths()
	return f.checkTemplate()
}

// takesAnyWidth reports whether the model that will tag the data has no number of columns to hold it to. Either it
// doesn't know one, or only the word matters and the data is of another kind than the model's.
func (f *layoutFinder) takesAnyWidth() bool {
	trained := f.opts.earlier()
	isOfAnotherKind := trained.Field != "" || f.layout.hasCounter
	return trained.Columns == 0 || isOfAnotherKind && readsOnlyWord(f.opts.Template)
}

// readsOnlyWord reports whether a template needs no column but the first.
func readsOnlyWord(template *crf.Template) bool { return template.CheckColumns(1, noColumn) == nil }

func isBuiltIn(template *crf.Template) bool {
	return template.String() == crf.DefaultTemplate().String()
}

// checkWidth returns an error unless data to tag has the model's columns or bare tokens, with or without a label.
func (f *layoutFinder) checkWidth() error {
	trained := f.opts.earlier().Columns
	widths := []int{trained + 1, trained, 1}
	if f.layout.label != noColumn {
		widths = []int{trained + 1, 2}
	}
	if f.takesAnyWidth() || slices.Contains(widths, f.layout.width) {
		return nil
	}
	return fmt.Errorf(`the row has %d columns, and the model was trained on %d and a label; `+
		`for raw text, give the format "text"`, f.layout.width, trained)
}

// noteLabels adds the labels of the sample's regular rows to those that the layout knows.
func (f *layoutFinder) noteLabels() {
	l := &f.layout
	if l.label == noColumn {
		return
	}
	for _, r := range f.rows {
		if fields, fits := l.split(r.text); fits {
			l.knownLabels[strings.Clone(fields[l.label])] = true
		}
	}
}

// allowOtherWidths makes the layout ragged, if the model doesn't know its columns and the options leave them open.
func (f *layoutFinder) allowOtherWidths() {
	l := &f.layout
	isOpen := f.opts.Delimiter != '\t' && !l.hasCounter && f.opts.LabelColumn == nil
	l.isRagged = isOpen && f.opts.tagging() && f.opts.earlier().Columns == 0
	l.leastWidth = sort.Search(l.width, func(n int) bool { return f.opts.Template.CheckColumns(n, noColumn) == nil })
}

// checkTemplate returns an error unless the items will have the columns that the template reads.
func (f *layoutFinder) checkTemplate() error {
	l := &f.layout
	width := l.width - l.firstColumn()
	switch l.label {
	case noColumn:
		return f.opts.Template.CheckColumns(width, noColumn)
	case l.width - 1:
		return f.opts.Template.CheckColumns(width, width-1)
	}

	if err := f.opts.Template.CheckColumns(width-1, noColumn); err != nil {
		return fmt.Errorf("%w, since a template counts them without the label", err)
	}
	return nil
}

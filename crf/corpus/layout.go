package corpus

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/spans"
	"github.com/trellis/trellis/internal/textio"
)

// docs/data.md states the rules of this file. In the examples, ⇥ is a tab.

// A layout says how the rows of a file of columns are split, and which column is which.
type layout struct {
	tabs  bool // If this is false, runs of spaces and tabs separate the columns.
	width int  // This counts all the columns.
	label int  // This is noColumn if the rows have no labels.
	// hasCounter says that column 0 numbers the tokens, and is skipped.
	hasCounter bool
	// isRagged lets the rows have any width, for a model that takes each column as an attribute. The last is then
	// both a column and the label.
	isRagged bool

	// A row that doesn't split into the file's columns is tried with the other separator. isMixed says that many
	// rows are like that. Otherwise such a row may just lack its label, so it must have one of knownLabels.
	mayMix, isMixed bool
	knownLabels     map[string]bool
}

// split returns the fields of a row, and whether they are the file's columns.
func (l *layout) split(text string) (fields []string, fits bool) {
	split, otherSplit := splitSpaces, splitTabs
	if l.tabs {
		split, otherSplit = splitTabs, splitSpaces
	}
	fields = split(text, l.width)
	if len(fields) == l.width || l.isRagged {
		return fields, true
	}

	other := otherSplit(text, l.width)
	if l.mayMix && len(other) == l.width && (l.isMixed || l.label == noColumn || l.hasKnownLabel(other)) {
		return other, true
	}
	return fields, false
}

func (l *layout) hasKnownLabel(fields []string) bool {
	return l.label != noColumn && l.label < len(fields) && l.knownLabels[fields[l.label]]
}

// A layoutFinder works out a layout from the first rows of a file.
type layoutFinder struct {
	opts   *Options
	rows   []row
	fields table // The rows, as the layout splits them.
	layout layout
}

// findLayout returns the layout of a file that starts with the given rows, of which there is at least one.
func findLayout(rows []row, opts *Options) (layout, error) {
	f := &layoutFinder{opts: opts, rows: rows}
	l := &f.layout
	l.knownLabels = map[string]bool{}
	for _, label := range opts.Model.Labels() {
		l.knownLabels[label] = true
	}

	l.isRagged = opts.tagging() && opts.earlier().Columns == 0 && opts.Template.CheckColumns(0, noColumn) == nil
	l.mayMix = opts.Delimiter == 0
	l.tabs = opts.Delimiter == '\t' || l.mayMix && !l.isRagged && f.splitsAtTabs()
	f.splitRows()

	findColumns := f.findColumnsToTrainOn
	if opts.tagging() {
		findColumns = f.findColumnsToTag
	}
	if given := opts.labelColumn(); given >= l.width {
		return layout{}, fmt.Errorf("the label is to be in column %d, and the row's are 0 to %d", given, l.width-1)
	}
	if err := findColumns(); err != nil {
		return layout{}, err
	}

	f.noteLabels()
	return *l, f.checkTemplate()
}

// splitRows sets the layout's width, which is that of the first row, and f.fields.
func (f *layoutFinder) splitRows() {
	l := &f.layout
	split := splitSpaces
	if l.tabs {
		split = splitTabs
	}
	l.width = len(split(f.rows[0].text, 0))

	anyLabel := layout{tabs: l.tabs, width: l.width, mayMix: l.mayMix, isMixed: true}
	odd := 0
	for _, r := range f.rows {
		fields, _ := anyLabel.split(r.text)
		f.fields = append(f.fields, fields)
		if len(split(r.text, l.width)) != len(fields) {
			odd++
		}
	}
	const rowsPerOddRow = 10
	l.isMixed = odd*rowsPerOddRow >= len(f.rows)
}

// noteLabels adds the labels of the sample's regular rows to those that the layout knows.
func (f *layoutFinder) noteLabels() {
	l := &f.layout
	for _, r := range f.rows {
		if fields, fits := l.split(r.text); fits && l.label != noColumn && !l.isRagged {
			l.knownLabels[strings.Clone(fields[l.label])] = true
		}
	}
}

// splitsAtTabs reports whether tabs separate the columns, so that a token may hold spaces. They do if the first row
// has a tab, unless its spaces must separate columns too, as they do in what Wapiti writes:
//
//	The DT⇥B-NP
func (f *layoutFinder) splitsAtTabs() bool {
	if !strings.Contains(textio.Trim(f.rows[0].text), "\t") {
		return false
	}
	byTabs := splitRows(f.rows, splitTabs)
	bySpaces := splitRows(f.rows, splitSpaces)
	tabWidth, spaceWidth := len(byTabs[0]), len(bySpaces[0])
	if spaceWidth <= tabWidth {
		return true
	}

	endsInLabel := !f.opts.tagging() || f.areLabels(byTabs.column(lastColumn))
	if trained := f.opts.earlier().Columns; f.opts.tagging() && trained > 0 && !f.takesAnyWidth() {
		fitsByTabs := tabWidth == trained+1 || tabWidth == trained && !endsInLabel
		return fitsByTabs || spaceWidth != trained && spaceWidth != trained+1
	}

	readable := tabWidth
	if endsInLabel {
		readable--
	}
	if f.opts.Template.CheckColumns(readable, noColumn) != nil {
		return false
	}

	// Either way would do. Every row must then have the same spaces. In training, what follows them must vary less
	// than half as much as the words, as a part of speech does, and a name's second word does not.
	sameSpaces := !slices.ContainsFunc(bySpaces, func(fields []string) bool { return len(fields) != spaceWidth })
	isTag := 2*len(distinct(bySpaces.column(spaceWidth-2))) <= len(distinct(bySpaces.column(0)))
	isWapitis := tabWidth == 2 && sameSpaces && (isTag || f.opts.tagging() && len(f.rows) > 1)
	return !isWapitis || f.opts.earlier().Columns == tabWidth-1
}

// areLabels reports whether most of a column's values are labels of the model that will tag the data.
func (f *layoutFinder) areLabels(values []string) bool {
	return most(values, func(value string) bool {
		isPartial := f.opts.Partial && (value == unknownLabel || strings.Contains(value, "|"))
		return f.layout.knownLabels[value] || isPartial
	})
}

// takesAnyWidth reports whether the model's training data is no guide to the columns of the data to tag.
func (f *layoutFinder) takesAnyWidth() bool {
	trained := f.opts.earlier()
	return trained.Columns == 0 || trained.Field != "" && readsOnlyWord(f.opts.Template)
}

// readsOnlyWord reports whether a template needs no column but the first.
func readsOnlyWord(template *crf.Template) bool { return template.CheckColumns(1, noColumn) == nil }

// maySkipCounter reports whether column 0 numbers the tokens, and the template is the built-in one, which would
// take the numbers for words. Any other template was written for the columns as they are.
func (f *layoutFinder) maySkipCounter() bool {
	isBuiltIn := f.opts.Template.String() == crf.DefaultTemplate().String()
	return isBuiltIn && f.opts.labelColumn() != 0 && countsTokens(f.rows, f.fields)
}

// countsTokens reports whether the first field of the rows starts at 0 or 1, and rises by one within each sequence.
func countsTokens(rows []row, fields table) bool {
	previous := 0
	for k, r := range rows {
		number, isNumber := parseIndex(fields[k][0])
		if !isNumber || k == 0 && number > 1 || !r.isFirst && number != previous+1 {
			return false
		}
		previous = number
	}
	return true
}

func (f *layoutFinder) findColumnsToTrainOn() error {
	l := &f.layout
	if l.width == 1 {
		return fmt.Errorf("%w: the row has one column, and the label comes after the others", ErrNoLabel)
	}

	// A model that is continued may have been trained on the numbers, and then keeps them.
	const counterWordAndLabel = 3
	l.hasCounter = l.width >= counterWordAndLabel && f.maySkipCounter() && f.opts.earlier().Columns != l.width-1

	l.label = f.opts.labelColumn()
	if l.label != noColumn {
		return nil
	}
	l.label = l.width - 1
	if first := f.firstColumn(); f.looksLikeLabels(first) {
		return fmt.Errorf("%w: column %d looks like labels, and the last like words", ErrLabelColumn, first)
	}
	return nil
}

// firstColumn returns the first column that is not skipped.
func (f *layoutFinder) firstColumn() int {
	if f.layout.hasCounter {
		return 1
	}
	return 0
}

// looksLikeLabels reports whether a column of training data looks more like the labels than the last one does.
// It does if only its values mark spans. Under the built-in template, which is for words, it also does if the last
// column varies as words do beside it, unless it has single characters, as a genome does.
func (f *layoutFinder) looksLikeLabels(column int) bool {
	values := f.fields.column(column)
	last := f.fields.column(lastColumn)
	isLonger := func(value string) bool { return utf8.RuneCountInString(value) > 1 }
	if !slices.ContainsFunc(values, isLonger) {
		return false
	}

	marksSpans := func(value string) bool { return value == spans.OutsideLabel || spans.Parse(value).Kind != "" }
	onlyItMarksSpans := spans.AreMarks(distinct(values)) && most(values, marksSpans) && !most(last, marksSpans)
	isBuiltIn := f.opts.Template.String() == crf.DefaultTemplate().String()
	return onlyItMarksSpans || isBuiltIn && variesAsWords(last, values)
}

// findColumnsToTag finds the columns of data that may lack the label. The model knows how many it was trained on.
func (f *layoutFinder) findColumnsToTag() error {
	l := &f.layout
	trained := f.opts.earlier().Columns
	l.label = f.opts.labelColumn()
	hasLabels := l.label != noColumn || f.areLabels(f.fields.column(lastColumn))

	// The numbers are skipped unless the model was trained with them, in which case the file has its columns.
	others := l.width
	if hasLabels {
		others--
	}
	l.hasCounter = others > 1 && f.maySkipCounter() && (others != trained || f.takesAnyWidth())
	width := l.width - f.firstColumn()

	readsLast := f.opts.Template.CheckColumns(width-1, noColumn) != nil
	var endsInLabel bool
	switch {
	case l.label != noColumn:
		if !f.takesAnyWidth() && width != trained+1 && width != 2 {
			return widthError(width, trained)
		}
		return nil
	case f.takesAnyWidth():
		endsInLabel = l.isRagged || width > 1 && !readsLast
	case width == trained+1:
		endsInLabel = true
	case width == trained:
		endsInLabel = width > 1 && hasLabels && !readsLast
	case width > 1: // Bare tokens will do if the template reads nothing else, which checkTemplate sees to.
		return widthError(width, trained)
	}
	if !endsInLabel {
		return nil
	}

	l.label = l.width - 1
	lastVaries := len(f.rows) == 1 || len(distinct(f.fields.column(lastColumn))) > 1
	if first := f.firstColumn(); !hasLabels && lastVaries && f.areLabels(f.fields.column(first)) {
		return fmt.Errorf("%w: column %d has the model's labels, and the last has not", ErrLabelColumn, first)
	}
	return nil
}

func widthError(width, trained int) error {
	return fmt.Errorf("the row has %d columns, and the model was trained on %d and a label", width, trained)
}

// checkTemplate returns an error unless the items will have the columns that the template reads.
func (f *layoutFinder) checkTemplate() error {
	l := &f.layout
	width := l.width - f.firstColumn()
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

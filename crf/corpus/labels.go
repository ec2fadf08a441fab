package corpus

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trellis/trellis/internal/spans"
)

// findLabel makes the last column the label, if the rows have one. If the first looks more like it, that is an error,
// since the words would be taken for labels. Any other such column may be a feature, and gets a warning.
func (f *layoutFinder) findLabel() error {
	l := &f.layout
	switch {
	case f.opts.tagging() && !f.endsInLabel():
		return nil
	case l.width == 1:
		return fmt.Errorf("%w: the row has one column, and the label comes after the others", ErrNoLabel)
	}
	l.label = l.width - 1

	if f.startsWithLabel() {
		return fmt.Errorf("%w: column %d looks like labels, and the last like words", ErrLabelColumn, l.firstColumn())
	}
	for column := l.label - 1; column > l.firstColumn() && f.warning == nil; column-- {
		if f.rivalsLabel(column) {
			f.warning = fmt.Errorf("%w: the last is taken, but column %d looks like labels", ErrLabelColumn, column)
		}
	}
	return nil
}

// endsInLabel reports whether data to tag has labels.
func (f *layoutFinder) endsInLabel() bool {
	width := f.layout.width - f.layout.firstColumn()
	lastIsSpare := width > 1 && f.opts.Template.CheckColumns(width-1, noColumn) == nil
	switch {
	case f.takesAnyWidth():
		return lastIsSpare
	case width == f.opts.earlier().Columns+1:
		return true
	default:
		return lastIsSpare && f.areLabels(f.fields.column(lastColumn))
	}
}

// areLabels reports whether most of a column's values are labels of the model that will tag the data.
func (f *layoutFinder) areLabels(values []string) bool {
	return most(values, func(value string) bool {
		isPartial := f.opts.Partial && (value == unknownLabel || strings.Contains(value, "|"))
		return f.layout.knownLabels[value] || isPartial
	})
}

// startsWithLabel reports whether the first column looks like the labels, and the last like the words.
func (f *layoutFinder) startsWithLabel() bool {
	first, last := f.fields.column(f.layout.firstColumn()), f.fields.column(lastColumn)
	if f.opts.tagging() {
		isFiller := len(distinct(last)) == 1
		return f.areLabels(first) && !f.areLabels(last) && !isFiller
	}
	if f.templateSkips(0) {
		return false
	}

	// A genome has few tokens too, but each is one character.
	isLonger := func(value string) bool { return utf8.RuneCountInString(value) > 1 }
	lastHasWords := isBuiltIn(f.opts.Template) && variesAsWords(last, first) && slices.ContainsFunc(first, isLonger)
	return lastHasWords || marksSpans(first) && !marksSpans(last)
}

// rivalsLabel reports whether a column that the template doesn't read may be the label in place of the last. In data to
// tag it has the model's labels. In training data it marks spans, and the last does not.
func (f *layoutFinder) rivalsLabel(column int) bool {
	values := f.fields.column(column)
	if !f.templateSkips(column - f.layout.firstColumn()) {
		return false
	}
	if f.opts.tagging() {
		return f.areLabels(values)
	}
	return marksSpans(values) && !marksSpans(f.fields.column(lastColumn))
}

// templateSkips reports whether the template fits the rows without reading one of an item's columns.
func (f *layoutFinder) templateSkips(column int) bool {
	return f.opts.Template.CheckColumns(f.layout.width-1, column) == nil
}

// marksSpans reports whether most of a column's values are labels such as O and B-PER.
func marksSpans(values []string) bool {
	isOfScheme := func(value string) bool { return value == spans.OutsideLabel || spans.Parse(value).Kind != "" }
	return most(values, isOfScheme) && spans.AreMarks(distinct(values))
}

package corpus

import (
	"slices"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// findSeparator decides how the rows are split, and so sets the layout's width and f.fields.
func (f *layoutFinder) findSeparator() {
	l := &f.layout
	hasTab := strings.Contains(textio.Trim(f.rows[0].text), "\t")
	if f.opts.Delimiter == 0 && hasTab && f.needsSpacesToo() {
		f.opts.Delimiter = ' ' // Development data that is read with the same options is then split alike.
	}
	l.mayMix = f.opts.Delimiter == 0
	l.tabs = f.opts.Delimiter == '\t' || l.mayMix && hasTab

	split, otherSplit := l.splitters()
	l.width = len(split(f.rows[0].text, 0))

	oddRows := 0 // These fit only when they are split the other way.
	for _, r := range f.rows {
		fields := split(r.text, l.width)
		if l.mayMix && len(fields) != l.width {
			if other := otherSplit(r.text, l.width); len(other) == l.width {
				fields = other
				oddRows++
			}
		}
		f.fields = append(f.fields, fields)
	}
	const rowsPerOddRow = 10
	l.isMixed = oddRows*rowsPerOddRow >= len(f.rows)
}

// needsSpacesToo reports whether the spaces in a file with tabs separate columns too, and are not part of its tokens.
// They do in what Wapiti writes, where ⇥ is a tab:
//
//	The DT⇥B-NP
func (f *layoutFinder) needsSpacesToo() bool {
	tabWidth := len(splitTabs(f.rows[0].text, 0))
	spaceWidth := len(splitSpaces(f.rows[0].text, 0))
	if spaceWidth <= tabWidth {
		return false
	}
	byTabs := splitRows(f.rows, splitTabs)
	bySpaces := splitRows(f.rows, splitSpaces)

	// These are the numbers of columns beside the label.
	columnsByTabs, columnsBySpaces := tabWidth, spaceWidth
	if !f.opts.tagging() || f.areLabels(byTabs.column(lastColumn)) {
		columnsByTabs--
		columnsBySpaces--
	}

	trained := f.opts.earlier().Columns
	switch {
	case trained > 0 && (trained == columnsByTabs || trained == tabWidth-1):
		return false
	case trained == columnsBySpaces || trained == spaceWidth-1:
		return true
	case f.opts.Template.CheckColumns(columnsByTabs, noColumn) != nil:
		return true
	case f.opts.Template.CheckColumns(0, noColumn) == nil:
		return true // The model is one of Wapiti's that takes each column as an attribute.
	}

	// Either way would do. A model of another tool was trained on columns that were split at both.
	hasOtherWidth := func(fields []string) bool { return len(fields) != spaceWidth }
	isRegular := tabWidth == 2 && len(f.rows) > 1 && !slices.ContainsFunc(bySpaces, hasOtherWidth)
	if f.opts.tagging() && trained == 0 {
		return isRegular
	}

	// A part of speech takes few values, and the second word of a name does not.
	words, beforeLabel := bySpaces.column(0), bySpaces.column(spaceWidth-2)
	return isRegular && 2*len(distinct(beforeLabel)) <= len(distinct(words))
}

package corpus

import (
	"errors"
	"regexp"
	"slices"
)

// mostTitleRows is how many rows may stand above the header.
const mostTitleRows = 5

// findHeader returns the first row that is known for a header, or else the first of all.
func findHeader(s *sample, delimiter rune) row {
	for count := 1; count <= 1+mostTitleRows && len(s.first(count)) == count; count++ {
		if r := s.first(count)[count-1]; isCSVHeader(r.text, delimiter) {
			return r
		}
	}
	return s.first(1)[0]
}

// isCSVHeader reports whether a row names a column of words, and one of sentences or of labels.
func isCSVHeader(text string, delimiter rune) bool {
	names, _ := splitHeader(text, delimiter)
	has := func(usual ...[]*regexp.Regexp) bool { return firstUsual(names, slices.Concat(usual...)) != noColumn }
	return has(wordNames) && has(sentenceNames, documentNames, labelNames, partOfSpeechNames)
}

// splitHeader splits a header at the given delimiter, or if that is 0 at the one that gives the most names.
func splitHeader(text string, given rune) (names []string, delimiter rune) {
	for _, candidate := range ",;\t" {
		if given != 0 && candidate != given {
			continue
		}
		if cells, _ := splitCSV(text, candidate); delimiter == 0 || len(cells) > len(names) {
			names, delimiter = cells, candidate
		}
	}
	return names, delimiter
}

// findColumns finds which column is which.
func (c *csvSyntax) findColumns(s *sample) error {
	word := firstUsual(c.names, wordNames)
	if word == noColumn {
		return errors.New(`the header has no column of words, such as "word" or "token"`)
	}
	c.document = firstUsual(c.names, documentNames)
	c.sentence = firstUsual(c.names, sentenceNames)

	var others []int
	for k, name := range c.names {
		isIndex := name == "" || name == "Unnamed: 0" // pandas and R write the numbers of the rows so.
		if k != word && k != c.document && k != c.sentence && !isIndex {
			others = append(others, k)
		}
	}

	var err error
	c.label, err = findLabel(c.names, others, c.opts)
	if err != nil {
		return err
	}
	if c.label == word {
		return errors.New("the column of words cannot be the label")
	}
	others = slices.DeleteFunc(others, func(k int) bool { return k == c.label })

	isUnplaced := c.sentence == noColumn && c.document == noColumn
	if isUnplaced && len(others) > 0 && others[0] < word && c.groupsRows(others[0], s) {
		c.sentence, others = others[0], others[1:]
	}
	c.columns = append([]int{word}, others...)
	return checkNamedColumns(len(c.columns), c.opts)
}

// groupsRows reports whether a column could name the sentences, whatever its own name. Most of its first cells are
// then empty or the same as the one above, and none comes back after another.
func (c *csvSyntax) groupsRows(column int, s *sample) bool {
	const mostRows = 200
	var cells []string
	for _, r := range s.first(mostRows) {
		if row, err := c.split(r.text); err == nil && r.number > c.header.number {
			cells = append(cells, nameIn(row, column))
		}
	}
	runs := slices.Compact(slices.DeleteFunc(slices.Clone(cells), isBlank))
	return len(runs) > 0 && 2*len(runs) <= len(cells) && len(distinct(runs)) == len(runs)
}

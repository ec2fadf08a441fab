package input

import (
	"slices"
	"strings"
)

// findDelimiter returns the delimiter of a table, given its first lines. A space stands for runs of spaces.
//
// A tab, a semicolon or a comma is a candidate if at least half of the lines hold it the same number of times, outside
// quotes. A candidate that makes one of the known names a cell of the first line wins. Otherwise the one that splits
// the most lines alike does, and a tie goes to the earlier in that order.
func findDelimiter(lines, knownNames []string) rune {
	for _, delimiter := range "\t;," {
		if 2*linesSplitAlike(lines, delimiter) > len(lines) && hasKnownCell(lines[0], delimiter, knownNames) {
			return delimiter
		}
	}

	// This many lines at the top may be a title or a header, and differ from the rest.
	const oddLines = 3

	var best rune
	mostAlike := 0
	for _, delimiter := range "\t;," {
		alike := linesSplitAlike(lines, delimiter)
		if alike > mostAlike && 2*alike >= len(lines) {
			best = delimiter
			mostAlike = alike
		}

		// Once a tab or a semicolon splits nearly every line, any commas are decimal marks.
		if mostAlike > 0 && mostAlike >= len(lines)-oddLines {
			break
		}
	}

	if mostAlike == 0 {
		return delimiterOfLastLine(lines)
	}
	return best
}

// hasKnownCell reports whether a delimiter splits a line into several cells, of which one is a known name.
func hasKnownCell(line string, delimiter rune, knownNames []string) bool {
	cells := strings.Split(strings.ToLower(line), string(delimiter))
	isKnown := func(cell string) bool { return slices.Contains(knownNames, strings.Trim(cell, `" `)) }
	return len(cells) > 1 && slices.ContainsFunc(cells, isKnown)
}

// linesSplitAlike returns the size of the largest set of lines that the delimiter splits into the same number of cells.
// Lines that it doesn't split are not counted.
func linesSplitAlike(lines []string, delimiter rune) int {
	linesByCount := map[int]int{}
	most := 0
	for _, line := range lines {
		withoutQuoted := quotedCell.ReplaceAllString(line, "$2")
		count := strings.Count(withoutQuoted, string(delimiter))
		if count > 0 {
			linesByCount[count]++
			most = max(most, linesByCount[count])
		}
	}
	return most
}

// delimiterOfLastLine chooses the delimiter where there is no candidate. It goes by the last of the lines, which is the
// least likely to be a title. A table of one column gets a comma.
func delimiterOfLastLine(lines []string) rune {
	if len(lines) == 0 {
		return ','
	}
	last := lines[len(lines)-1]
	if at := strings.IndexAny(last, "\t;"); at >= 0 {
		return rune(last[at])
	}

	fields := splitAtSpaces(last)
	if len(fields) <= 1 {
		return ','
	}
	endsInNumber := !isWord(fields[len(fields)-1])
	asWideAsFirst := len(fields) == len(splitAtSpaces(lines[0]))
	startsWithQuotedCell := strings.HasPrefix(last, `"`) && strings.HasSuffix(fields[0], `"`)
	if endsInNumber || asWideAsFirst || startsWithQuotedCell {
		return ' '
	}
	return ','
}

package input

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// minusSign is the typographer's minus, U+2212, which some programs write in place of a hyphen.
const minusSign = "−"

var errNotNumber = errors.New("is not a number")

// groupedThousands matches what could be a whole number with its digits grouped, such as 1,234.
var groupedThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

// parseNumber returns the number in a cell, whose decimal mark may be a point or a comma.
func parseNumber(cell string) (x float64, ok bool) {
	text := strings.Replace(cell, ",", ".", 1)
	if digits, negative := strings.CutPrefix(text, minusSign); negative {
		text = "-" + digits
	}

	if sign, isInfinite := strings.CutSuffix(text, "∞"); isInfinite {
		text = sign + "inf"
	}

	// ParseFloat also takes Go's hexadecimal numbers and underscores, which in a table are text.
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.ContainsAny(text, "_xX") {
		return 0, false
	}
	return x, true
}

// isWord reports whether a cell is neither empty nor a number.
func isWord(cell string) bool {
	_, isNumber := parseNumber(cell)
	return cell != "" && !isNumber
}

// decimalMarks records which decimal marks the numbers of one file have used so far.
type decimalMarks struct {
	// commaIsDecimal is true if even the comma of 1,234 is known to be a decimal mark.
	commaIsDecimal bool
	seenComma      bool
	seenPoint      bool
}

// parse returns the number in a cell. It returns an error if a mark in the cell may be a separator of thousands.
func (m *decimalMarks) parse(cell string) (float64, error) {
	x, ok := parseNumber(cell)
	if !ok {
		return 0, fmt.Errorf("%s %w", textio.Quote(cell), errNotNumber)
	}

	if strings.Contains(cell, ",") {
		settled := m.commaIsDecimal || m.seenComma
		if !settled && groupedThousands.MatchString(cell) {
			return 0, fmt.Errorf("%w: %s could be a fraction or thousands", ErrAmbiguousDecimal, textio.Quote(cell))
		}
		m.seenComma = true
	}
	if strings.Contains(cell, ".") {
		m.seenPoint = true
	}

	if m.seenComma && m.seenPoint {
		return 0, fmt.Errorf("the file has both points and commas in its numbers, as in %s; "+
			"write them without separators of thousands", textio.Quote(cell))
	}
	return x, nil
}

// An infinityRule says whether a cell may be infinite.
type infinityRule int

const (
	refuseInfinity infinityRule = iota
	allowInfinity
)

// number returns the number in column k of a row. The result is never NaN.
func (t *table) number(r row, k int, rule infinityRule) (float64, error) {
	cell := r.cells[k]
	if cell == "" {
		return 0, t.emptyCellError(r, k)
	}

	x, err := t.marks.parse(cell)
	if errors.Is(err, ErrAmbiguousDecimal) && haveClearDecimalComma(t.ahead) {
		t.marks.commaIsDecimal = true
		x, err = t.marks.parse(cell)
	}
	if err != nil {
		return 0, t.errorf(r, "%s: %w", t.describeColumn(k), err)
	}

	if math.IsNaN(x) || math.IsInf(x, 0) && rule == refuseInfinity {
		return 0, t.errorf(r, "%s: %s is not a finite number", t.describeColumn(k), textio.Quote(cell))
	}
	return x, nil
}

// haveClearDecimalComma reports whether some cell of the rows is a number such as 1,5, whose comma can only be a
// decimal mark.
func haveClearDecimalComma(rows []row) bool {
	for _, r := range rows {
		for _, cell := range r.cells {
			if strings.Contains(cell, ",") && !isWord(cell) && !groupedThousands.MatchString(cell) {
				return true
			}
		}
	}
	return false
}

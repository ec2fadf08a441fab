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

var (
	errNotNumber = errors.New("is not a number")
	// thousands matches what could be a whole number with its digits grouped.
	thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// isWord reports whether a cell is neither empty nor a number.
func isWord(cell string) bool {
	_, err := parseFloat(strings.Replace(cell, ",", ".", 1))
	return cell != "" && err != nil
}

func parseFloat(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil && strings.HasPrefix(text, "−") {
		x, err = strconv.ParseFloat("-"+text[len("−"):], 64)
	}
	if err != nil || strings.ContainsAny(text, "_xX") { // Go's own syntax is not data's
		return 0, errNotNumber
	}
	return x, nil
}

// decimalMarks is what the numbers of one file have shown so far.
type decimalMarks struct {
	commaIsDecimal bool
	comma, point   bool
}

func (m *decimalMarks) parse(cell string) (float64, error) {
	comma := strings.Contains(cell, ",")
	x, err := parseFloat(strings.Replace(cell, ",", ".", 1))
	if err != nil {
		return 0, fmt.Errorf("%s %w", textio.Quote(cell), err)
	}
	if comma && !m.commaIsDecimal && !m.comma && thousands.MatchString(cell) {
		return 0, fmt.Errorf("%w: %s could be a fraction or thousands", ErrAmbiguousDecimal, textio.Quote(cell))
	}
	if m.comma, m.point = m.comma || comma, m.point || strings.Contains(cell, "."); m.comma && m.point {
		return 0, fmt.Errorf("the file has both points and commas in its numbers, as in %s; write them without separators of thousands", textio.Quote(cell))
	}
	return x, nil
}

// number returns cell k of a row. An infinity passes only if allowed.
func (t *table) number(r row, k int, allowInfinite bool) (float64, error) {
	if r.cells[k] == "" {
		return 0, t.errorf(r, "%s is empty", t.describe(k))
	}
	x, err := t.marks.parse(r.cells[k])
	if errors.Is(err, ErrAmbiguousDecimal) && t.commasAheadAreDecimal() {
		t.marks.commaIsDecimal = true
		x, err = t.marks.parse(r.cells[k])
	}
	if err == nil && (math.IsNaN(x) || math.IsInf(x, 0) && !allowInfinite) {
		err = fmt.Errorf("%s is not a finite number", textio.Quote(r.cells[k]))
	}
	if err != nil {
		return 0, t.errorf(r, "%s: %w", t.describe(k), err)
	}
	return x, nil
}

func (t *table) commasAheadAreDecimal() bool {
	for _, r := range t.ahead {
		for _, cell := range r.cells {
			if strings.Contains(cell, ",") && !isWord(cell) && !thousands.MatchString(cell) {
				return true
			}
		}
	}
	return false
}

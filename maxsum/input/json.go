package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
)

const (
	// jsonSpace holds the characters that JSON allows between tokens.
	jsonSpace = " \t\r\n"
	// longList is the length from which a list counts as long. One list may be all of a file, so a long list is read a
	// number at a time, and its size is checked after every longList numbers.
	longList = 1 << 16
)

// tableRules say how to read one matrix or vector.
type tableRules struct {
	// null is the number that JSON's null stands for, or nullIsRefused.
	null float64
	// allowsMissing lets a value be missing. It is then NaN in the result, and in a JSON file it is null.
	allowsMissing bool
	// checkSize is called as the table grows, and an error from it ends the reading.
	checkSize func(rows, columns int) error
}

// nullIsRefused takes the place of null's number where null has no meaning.
var nullIsRefused = math.NaN()

// readJSON calls parse to read the one value that a file holds. It adds the file and the line to any error.
func readJSON(s source, parse func(*jsonReader) error) error {
	text, err := textio.ReadAll(s.in, s.size, maxJSONBytes)
	if errors.Is(err, textio.ErrTooLarge) {
		return s.errorf("the file is larger than the limit of %d GiB", maxJSONBytes>>30)
	}
	if err != nil {
		return s.fault(err)
	}

	r := &jsonReader{text: quoteInfinities(text)}
	r.startAt(0)
	err = parse(r)
	switch {
	case errors.Is(err, io.EOF):
		err = errors.New("the JSON ends too soon")
	case err == nil && r.atEnd():
		return nil
	case err == nil:
		err = errors.New("there is more after the JSON's closing bracket")
	}
	return &textio.Error{File: s.name, Line: r.line(), Err: err}
}

// quoteInfinities returns text with quotes around each bare Infinity and -Infinity. Python writes those, although they
// are not JSON. A regular expression could do this, but would take longer than all the rest of the reading.
func quoteInfinities(text []byte) []byte {
	infinity := []byte("Infinity")
	count := bytes.Count(text, infinity)
	if count == 0 {
		return text
	}

	quoted := make([]byte, 0, len(text)+count*len(`""`))
	copied := 0
	inString := false
	for at := 0; at < len(text); at++ {
		switch {
		case text[at] == '"':
			inString = !inString
		case text[at] == '\\' && inString:
			at++ // An escaped quote doesn't end the string.
		case text[at] == 'I' && !inString && bytes.HasPrefix(text[at:], infinity):
			before := bytes.TrimSuffix(text[copied:at], []byte("-"))
			start := copied + len(before)
			end := at + len(infinity)

			quoted = append(quoted, before...)
			quoted = append(quoted, '"')
			quoted = append(quoted, text[start:end]...)
			quoted = append(quoted, '"')
			copied = end
		}
	}
	return append(quoted, text[copied:]...)
}

// A jsonReader reads JSON a piece at a time, so that an error has a line, and so that a table can be refused before it
// has taken too much memory.
type jsonReader struct {
	text    []byte
	start   int // The decoder began at this offset in text.
	decoder *json.Decoder
}

// startAt makes the reader go on from a value that starts at the given offset in the text.
func (r *jsonReader) startAt(offset int) {
	r.start = offset
	r.decoder = json.NewDecoder(bytes.NewReader(r.text[offset:]))
}

// offset returns how much of the text has been read.
func (r *jsonReader) offset() int {
	return r.start + int(r.decoder.InputOffset())
}

// line returns the number of the line that the reader has reached. Lines end in LF, or else in CR.
func (r *jsonReader) line() int {
	read := r.text[:r.offset()]
	lineFeeds := bytes.Count(read, []byte("\n"))
	returns := bytes.Count(read, []byte("\r"))
	return 1 + cmp.Or(lineFeeds, returns)
}

// token returns the next bracket, brace, key or plain value. A number that is too large for a float64 comes as a
// string, which toNumber refuses.
func (r *jsonReader) token() (json.Token, error) {
	token, err := r.decoder.Token()
	if err == nil {
		return token, nil
	}

	// The only token that doesn't fit its Go type is a number too large for a float64.
	var tooLarge *json.UnmarshalTypeError
	if errors.As(err, &tooLarge) {
		return strings.TrimPrefix(tooLarge.Value, "number "), nil
	}
	return nil, err
}

// more reports whether the current list or object has another element.
func (r *jsonReader) more() bool { return r.decoder.More() }

func (r *jsonReader) skipValue() error { return r.decoder.Decode(new(json.RawMessage)) }

// atEnd reads one more token, and reports whether there was none.
func (r *jsonReader) atEnd() bool {
	_, err := r.token()
	return errors.Is(err, io.EOF)
}

// vector reads a list of numbers whose first token has been read. An empty list gives an empty slice, and not nil.
func (r *jsonReader) vector(first json.Token, rules tableRules) ([]float64, error) {
	var numbers pile[float64]
	if err := r.addList(&numbers, first, rules); err != nil {
		return nil, err
	}
	return append([]float64{}, numbers.take()...), nil
}

// matrix reads a list of rows whose first token has been read. A plain list of numbers is one column.
func (r *jsonReader) matrix(first json.Token, rules tableRules) (*mat.Dense, error) {
	if first != json.Delim('[') {
		return nil, errors.New("it must be a list of rows")
	}

	var numbers pile[float64]
	var rows, columns int
	for r.more() {
		addRow := r.addLaterRow
		if rows == 0 {
			addRow = r.addRowByTokens
		}
		if err := addRow(&numbers, rules); err != nil {
			return nil, fmt.Errorf("row %d: %w", rows, err)
		}

		length := numbers.len() - rows*columns
		if rows == 0 {
			columns = length
		}
		if length != columns {
			return nil, fmt.Errorf("row %d has %d numbers, but row 0 has %d", rows, length, columns)
		}

		rows++
		if err := rules.checkSize(rows, columns); err != nil {
			return nil, tooLargeSoFar(err)
		}
	}

	if _, err := r.token(); err != nil { // This is the closing bracket.
		return nil, err
	}
	if numbers.len() == 0 {
		return nil, errors.New("it is empty")
	}
	return mat.NewDense(rows, columns, numbers.take()), nil
}

// addLaterRow adds to dst the next row of a matrix, which is not the first and so follows a comma. It decodes the row
// in one call where that is safe, which is much faster than going by tokens.
func (r *jsonReader) addLaterRow(dst *pile[float64], rules tableRules) error {
	start, found := r.findShortList()
	if !found {
		return r.addRowByTokens(dst, rules)
	}

	err := r.addWholeList(dst, rules)
	if err == nil {
		return nil
	}

	// The row may span many lines. Going through it again by tokens stops the reader at the line with the fault.
	r.startAt(start)
	return cmp.Or(r.addRowByTokens(dst, rules), err)
}

// findShortList reports whether a comma comes next, and then a list that is sure to have fewer than longList elements.
// If so, it returns the list's offset in the text.
func (r *jsonReader) findShortList() (start int, found bool) {
	rest, hasComma := bytes.CutPrefix(r.text[r.offset():], []byte(","))
	rest = bytes.TrimLeft(rest, jsonSpace)
	if !hasComma || !bytes.HasPrefix(rest, []byte("[")) {
		return 0, false
	}

	// The first closing bracket ends the list, unless it belongs to an inner list or lies in a string.
	inside, _, closed := bytes.Cut(rest[1:], []byte("]"))
	nested := bytes.Contains(inside, []byte("["))
	mayBeInString := bytes.Count(inside, []byte(`"`))%2 == 1 || bytes.Contains(inside, []byte(`\`))
	if !closed || nested || mayBeInString {
		return 0, false
	}

	length := 1 + bytes.Count(inside, []byte(","))
	return len(r.text) - len(rest), length < longList
}

// addWholeList decodes the list that findShortList found, and adds its numbers to dst.
func (r *jsonReader) addWholeList(dst *pile[float64], rules tableRules) error {
	var list any // Decoding into a []any would go through reflection, which is slower.
	if err := r.decoder.Decode(&list); err != nil {
		return err
	}

	for _, value := range list.([]any) {
		if err := addNumber(dst, value, rules); err != nil {
			return err
		}
	}
	return nil
}

// addRowByTokens adds the next row of a matrix to dst. The row is a list of numbers, or one number.
func (r *jsonReader) addRowByTokens(dst *pile[float64], rules tableRules) error {
	first, err := r.token()
	if err != nil {
		return err
	}
	if _, isBracket := first.(json.Delim); isBracket {
		return r.addList(dst, first, rules)
	}
	return addNumber(dst, first, rules)
}

// addList adds to dst a list of numbers whose first token has been read.
func (r *jsonReader) addList(dst *pile[float64], first json.Token, rules tableRules) error {
	if first != json.Delim('[') {
		return errors.New("it must be a list of numbers")
	}

	for length := 1; ; length++ {
		token, err := r.token()
		if err != nil {
			return err
		}
		if token == json.Delim(']') {
			return nil
		}

		if length%longList == 0 {
			if err := rules.checkSize(1, length); err != nil {
				return tooLargeSoFar(err)
			}
		}
		if err := addNumber(dst, token, rules); err != nil {
			return err
		}
	}
}

func addNumber(dst *pile[float64], value any, rules tableRules) error {
	if value == nil && rules.allowsMissing {
		dst.add(math.NaN())
		return nil
	}
	x, err := toNumber(value, rules.null)
	if err != nil {
		return err
	}
	dst.add(x)
	return nil
}

// toNumber returns the number that a decoded JSON value stands for. The value may be a number, a string that holds one
// (such as "inf"), or null. The result is never NaN.
func toNumber(value any, null float64) (float64, error) {
	switch value := value.(type) {
	case float64:
		return value, nil
	case string:
		x, err := strconv.ParseFloat(strings.Replace(textio.Trim(value), "∞", "inf", 1), 64)
		if err != nil || math.IsNaN(x) {
			return 0, unusableNumber(value)
		}
		return x, nil
	case nil:
		if math.IsNaN(null) {
			return 0, errors.New("null is not a number")
		}
		return null, nil
	default:
		return 0, unusableNumber(fmt.Sprint(value))
	}
}

func unusableNumber(text string) error {
	return fmt.Errorf("%s is not a number that can be used", textio.Quote(text))
}

package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum"
)

// maxJSON is the largest problem file, in bytes.
const maxJSON = 1 << 30

var infinity = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity`)

// readJSON has parse read the one value of a file, and gives its error a line.
func readJSON(s source, parse func(*jsonReader) error) error {
	data, err := textio.ReadAll(s.in, s.size, maxJSON)
	if errors.Is(err, textio.ErrTooLarge) {
		return textio.Errorf(s.name, 0, "the file is larger than the limit of 1 GiB")
	}
	if err != nil {
		return &textio.Error{File: s.name, Err: err}
	}
	if bytes.Contains(data, []byte("Infinity")) { // as Python writes it, though it is not JSON
		data = infinity.ReplaceAllFunc(data, func(match []byte) []byte {
			if match[0] == '"' {
				return match
			}
			return strconv.AppendQuote(nil, string(match))
		})
	}
	d := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data))}
	d.UseNumber()
	if err = parse(d); errors.Is(err, io.EOF) {
		err = errors.New("the JSON ends too soon")
	} else if err == nil {
		if _, end := d.Token(); errors.Is(end, io.EOF) {
			return nil
		}
		err = errors.New("there is more after the JSON's closing bracket")
	}
	before := data[:min(int(d.InputOffset()), len(data))]
	line := 1 + max(bytes.Count(before, []byte("\n")), bytes.Count(before, []byte("\r")))
	return &textio.Error{File: s.name, Line: line, Err: err}
}

// A jsonReader goes token by token, so that an error has a line.
type jsonReader struct {
	*json.Decoder
	// In a problem, these are asked as its tables grow.
	checkCosts, checkProbabilities sizeCheck
}

var problemKeys = []string{"dissimilarity", "initial", "transition", "lambda", "beta"}

// problem reads an object into p, and its lambda and beta into weights.
func (d *jsonReader) problem(p *maxsum.Problem, weights map[string]float64) error {
	if _, err := d.Token(); err != nil {
		return err
	}
	seen := map[string]bool{}
	for d.More() {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key := strings.ToLower(textio.Trim(fmt.Sprint(token)))
		if seen[key] && slices.Contains(problemKeys, key) {
			return fmt.Errorf("the key %q comes twice", key)
		}
		seen[key] = true
		if err := d.value(p, weights, key); err != nil {
			return fmt.Errorf("%s: %w", textio.Quote(key), err)
		}
	}
	_, err := d.Token()
	if err == nil && !seen["dissimilarity"] {
		return errors.New(`the key "dissimilarity" is missing`)
	}
	return err
}

// value reads the value of key. A null is as good as no key.
func (d *jsonReader) value(p *maxsum.Problem, weights map[string]float64, key string) error {
	if !slices.Contains(problemKeys, key) {
		for _, known := range problemKeys {
			if resembles(key, known) || strings.HasPrefix(key, known) || len(key) >= 3 && strings.HasPrefix(known, key) {
				return fmt.Errorf("no such key; is it %q?", known)
			}
		}
		if key == "max_states" || key == "k" {
			return errors.New("a limit on the states is an option, and not a key of the file")
		}
		return d.Decode(new(json.RawMessage))
	}
	token, err := d.Token()
	if err != nil || token == nil {
		return err
	}
	switch key {
	case "dissimilarity":
		p.Dissimilarity, err = d.matrix(token, math.Inf(1), d.checkCosts)
	case "transition":
		p.Transition, err = d.matrix(token, 0, d.checkProbabilities)
	case "initial":
		var initial pile[float64]
		err = d.row(&initial, token, 0, d.checkProbabilities)
		p.Initial = append([]float64{}, initial.take()...) // nil would mean uniform
	default:
		weights[key], err = number(token, 0)
	}
	return err
}

// resembles reports whether key is known with a letter or two added, lost or
// changed in one place.
func resembles(key, known string) bool {
	slack := min(3, len(known)/3)
	for len(key) > 0 && len(known) > 0 && key[0] == known[0] {
		key, known = key[1:], known[1:]
	}
	for len(key) > 0 && len(known) > 0 && key[len(key)-1] == known[len(known)-1] {
		key, known = key[:len(key)-1], known[:len(known)-1]
	}
	return max(len(key), len(known)) <= slack && (slack > 1 || key == "" || known == "")
}

func (d *jsonReader) matrix(opening json.Token, null float64, check sizeCheck) (*mat.Dense, error) {
	if opening != json.Delim('[') {
		return nil, errors.New("it must be a list of rows")
	}
	var data pile[float64]
	rows, columns := 0, 0
	for ; d.More(); rows++ {
		if err := d.matrixRow(&data, null, check); err != nil {
			return nil, fmt.Errorf("row %d: %w", rows, err)
		}
		if n := data.len() - rows*columns; rows == 0 {
			columns = n
		} else if n != columns {
			return nil, fmt.Errorf("row %d has %d numbers, but row 0 has %d", rows, n, columns)
		}
		if err := check(rows+1, columns); err != nil {
			return nil, soFar(err)
		}
	}
	if _, err := d.Token(); err != nil {
		return nil, err
	}
	if data.len() == 0 {
		return nil, errors.New("it is empty")
	}
	return mat.NewDense(rows, columns, data.take()), nil
}

// matrixRow adds a list of numbers to dst, or a lone one: a plain list is one column.
func (d *jsonReader) matrixRow(dst *pile[float64], null float64, check sizeCheck) error {
	token, err := d.Token()
	if err != nil {
		return err
	}
	if _, isList := token.(json.Delim); isList {
		return d.row(dst, token, null, check)
	}
	x, err := number(token, null)
	dst.add(x)
	return err
}

// row adds a list of numbers to dst.
func (d *jsonReader) row(dst *pile[float64], opening json.Token, null float64, check sizeCheck) error {
	if opening != json.Delim('[') {
		return errors.New("it must be a list of numbers")
	}
	for length := 1; ; length++ {
		token, err := d.Token()
		if err != nil || token == json.Delim(']') {
			return err
		}
		if length%(1<<16) == 0 { // a row may be all of the file
			if err := check(1, length); err != nil {
				return soFar(err)
			}
		}
		x, err := number(token, null)
		if err != nil {
			return err
		}
		dst.add(x)
	}
}

// number reads a number, or a string that holds one. Where null has no meaning,
// it is NaN.
func number(token json.Token, null float64) (float64, error) {
	if token == nil && math.IsNaN(null) {
		return 0, errors.New("null is not a number")
	} else if token == nil {
		return null, nil
	}
	text := fmt.Sprint(token)
	x, err := strconv.ParseFloat(textio.Trim(text), 64)
	if err != nil || math.IsNaN(x) {
		return 0, fmt.Errorf("%s is not a number that can be used", textio.Quote(text))
	}
	return x, nil
}

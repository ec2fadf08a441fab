// Package input reads the files that hold selection problems.
//
// Every reader takes gzip, UTF-8 with or without a BOM, UTF-16 with a BOM, and
// any line ends. Its name argument is the file's name in errors.
package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum"
)

// maxJSON is the largest problem file, in bytes.
const maxJSON = 1 << 30

// ReadProblem reads a JSON object with the keys dissimilarity (a row for each
// step, where "inf" or null forbids) and, optionally, initial, transition,
// lambda and beta. Missing weights are those of [maxsum.NewProblem]. Other keys
// are skipped, unless they look like a slip for one of these.
func ReadProblem(r io.Reader, name string) (maxsum.Problem, error) {
	text, err := textio.Text(r)
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(text, maxJSON+1))
	}
	if err != nil {
		return maxsum.Problem{}, &textio.Error{File: name, Err: err}
	}
	if len(data) > maxJSON {
		return maxsum.Problem{}, textio.Errorf(name, 0, "the file is larger than the limit of 1 GiB")
	}
	d := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data))}
	d.UseNumber()
	p, err := d.problem()
	if err != nil {
		if errors.Is(err, io.EOF) {
			err = errors.New("the JSON ends too soon")
		}
		before := data[:min(int(d.InputOffset()), len(data))]
		line := 1 + max(bytes.Count(before, []byte("\n")), bytes.Count(before, []byte("\r")))
		return maxsum.Problem{}, &textio.Error{File: name, Line: line, Err: err}
	}
	if err := p.Check(); err != nil {
		return maxsum.Problem{}, &textio.Error{File: name, Err: err}
	}
	return p, nil
}

// A jsonReader goes token by token, so that an error has a line.
type jsonReader struct {
	*json.Decoder
}

var problemKeys = []string{"dissimilarity", "initial", "transition", "lambda", "beta"}

func (d *jsonReader) problem() (p maxsum.Problem, err error) {
	if token, err := d.Token(); err != nil {
		return p, err
	} else if token != json.Delim('{') {
		return p, errors.New(`a problem is a JSON object with the key "dissimilarity"`)
	}
	weights, seen := map[string]float64{}, map[string]bool{}
	for d.More() {
		token, err := d.Token()
		if err != nil {
			return p, err
		}
		key := strings.ToLower(textio.Trim(fmt.Sprint(token)))
		if seen[key] && slices.Contains(problemKeys, key) {
			return p, fmt.Errorf("the key %q comes twice", key)
		}
		seen[key] = true
		if err := d.value(&p, weights, key); err != nil {
			return p, fmt.Errorf("%s: %w", textio.Quote(key), err)
		}
	}
	if _, err := d.Token(); err != nil {
		return p, err
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return p, errors.New("there is more after the problem's closing brace")
	}
	if !seen["dissimilarity"] {
		return p, errors.New(`the key "dissimilarity" is missing`)
	}
	p = maxsum.NewProblem(p.Dissimilarity, p.Initial, p.Transition)
	if x, ok := weights["lambda"]; ok {
		p.Lambda = x
	}
	if x, ok := weights["beta"]; ok {
		p.Beta = x
	}
	return p, nil
}

// value reads the value of key. A null is as good as no key.
func (d *jsonReader) value(p *maxsum.Problem, weights map[string]float64, key string) error {
	if !slices.Contains(problemKeys, key) {
		for _, known := range problemKeys {
			if resembles(key, known) {
				return fmt.Errorf("no such key; is it %q?", known)
			}
		}
		return d.Decode(new(json.RawMessage))
	}
	token, err := d.Token()
	if err != nil || token == nil {
		return err
	}
	switch key {
	case "dissimilarity":
		p.Dissimilarity, err = d.matrix(token, math.Inf(1))
	case "transition":
		p.Transition, err = d.matrix(token, 0)
	case "initial":
		p.Initial, err = d.row([]float64{}, token, 0)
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

func (d *jsonReader) matrix(opening json.Token, null float64) (*mat.Dense, error) {
	if opening != json.Delim('[') {
		return nil, errors.New("it must be a list of rows")
	}
	var data []float64
	rows, columns := 0, 0
	for ; d.More(); rows++ {
		token, err := d.Token()
		if err == nil {
			data, err = d.row(data, token, null)
		}
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", rows, err)
		}
		if n := len(data) - rows*columns; rows == 0 {
			columns = n
		} else if n != columns {
			return nil, fmt.Errorf("row %d has %d numbers, but row 0 has %d", rows, n, columns)
		}
	}
	if _, err := d.Token(); err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, errors.New("it is empty")
	}
	return mat.NewDense(rows, columns, data), nil
}

// row appends a list of numbers to dst.
func (d *jsonReader) row(dst []float64, opening json.Token, null float64) ([]float64, error) {
	if opening != json.Delim('[') {
		return nil, errors.New("it must be a list of numbers")
	}
	for {
		token, err := d.Token()
		if err != nil || token == json.Delim(']') {
			return dst, err
		}
		x, err := number(token, null)
		if err != nil {
			return nil, err
		}
		dst = append(dst, x)
	}
}

func number(token json.Token, null float64) (float64, error) {
	if token == nil {
		return null, nil
	}
	text := fmt.Sprint(token)
	x, err := strconv.ParseFloat(textio.Trim(text), 64)
	if err != nil || math.IsNaN(x) {
		return 0, fmt.Errorf("%s is not a number that can be used", textio.Quote(text))
	}
	return x, nil
}

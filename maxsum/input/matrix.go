package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum"
)

type kind int

const (
	csvKind kind = iota
	npyKind
	listKind   // JSON
	objectKind // JSON
)

// A source is a file whose kind is known.
type source struct {
	in   *bufio.Reader
	name string
	kind kind
	size int64 // on the disk, or 0 if that is not known
}

// sniff tells the kind of a file from its first bytes.
func sniff(r io.Reader, name string) (source, error) {
	s := source{name: name, size: textio.Size(r)}
	text, err := textio.Text(r)
	if err != nil {
		return s, &textio.Error{File: name, Err: err}
	}
	s.in = bufio.NewReader(text)
	head, _ := s.in.Peek(s.in.Size()) // a fault comes again on reading
	switch start := bytes.TrimLeft(head, " \t\r\n"); {
	case bytes.HasPrefix(head, []byte(npyMagic)):
		s.kind = npyKind
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return s, textio.Errorf(name, 0, "this is a zip archive, such as .npz or .xlsx; save the table as .npy or CSV")
	case bytes.HasPrefix(start, []byte("[")):
		s.kind = listKind
	case bytes.HasPrefix(start, []byte("{")):
		s.kind = objectKind
	}
	return s, nil
}

// ReadProblem reads a problem in JSON, or just its dissimilarities in any form
// that [ReadMatrix] takes. They have a row for each step, unless
// [Options.Transpose] is set.
//
// The JSON object has the key dissimilarity, where "inf" or null forbids, and
// may have initial, transition, lambda and beta. Missing weights are those of
// [maxsum.NewProblem]. Other keys are skipped, unless they look like a slip for
// one of these.
func ReadProblem(r io.Reader, name string, opts Options) (p maxsum.Problem, err error) {
	s, err := sniff(r, name)
	if err != nil {
		return p, err
	}
	checkStates := opts.checkStates
	if opts.Transpose {
		check := opts.checkSize
		opts.CheckSize = func(rows, columns int) error { return check(columns, rows) }
	}
	weights := map[string]float64{}
	if s.kind == objectKind {
		err = readJSON(s, func(d *jsonReader) error {
			d.checkCosts, d.checkProbabilities = opts.checkSize, checkStates
			return d.problem(&p, weights)
		})
	} else {
		p.Dissimilarity, err = readMatrix(s, opts, math.Inf(1))
	}
	if err != nil {
		return maxsum.Problem{}, err
	}
	if opts.Transpose && p.Dissimilarity != nil {
		p.Dissimilarity = mat.DenseCopyOf(p.Dissimilarity.T())
	}
	p = maxsum.NewProblem(p.Dissimilarity, p.Initial, p.Transition)
	if x, ok := weights["lambda"]; ok {
		p.Lambda = x
	}
	if x, ok := weights["beta"]; ok {
		p.Beta = x
	}
	if err := p.Check(); err != nil {
		return maxsum.Problem{}, &textio.Error{File: name, Err: err}
	}
	return p, nil
}

// ReadMatrix reads a table of numbers from CSV, .npy, or a JSON list of rows. A
// header and names of rows are skipped. A plain list is one column.
func ReadMatrix(r io.Reader, name string, opts Options) (*mat.Dense, error) {
	s, err := sniff(r, name)
	if err != nil {
		return nil, err
	}
	return readMatrix(s, opts, 0)
}

func readMatrix(s source, opts Options, null float64) (m *mat.Dense, err error) {
	switch s.kind {
	case npyKind:
		if m, err = readNpy(s.in, opts); err != nil {
			return nil, &textio.Error{File: s.name, Err: err}
		}
		if k := slices.IndexFunc(m.RawMatrix().Data, math.IsNaN); k >= 0 {
			return nil, textio.Errorf(s.name, 0, "row %d, column %d, counting from 0, is NaN", k/m.RawMatrix().Cols, k%m.RawMatrix().Cols)
		}
		return m, nil
	case csvKind:
		return readCSVMatrix(s.in, s.name, opts)
	default:
		err = readJSON(s, func(d *jsonReader) error {
			if token, err := d.Token(); err != nil || token != json.Delim('[') {
				return errors.New("a matrix is a JSON list of rows")
			}
			m, err = d.matrix(json.Delim('['), null, opts.checkSize)
			return err
		})
		return m, err
	}
}

var indexName = regexp.MustCompile(`(?i)^(t|step|time|frame|row|index|id|state|from)$`)

func readCSVMatrix(in io.Reader, name string, opts Options) (*mat.Dense, error) {
	t, err := openTable(in, name, opts)
	if err != nil {
		return nil, err
	}
	if t.column(recordingColumn) >= 0 || t.column(labelColumn) >= 0 {
		return nil, t.errorf(t.header, "%w", ErrRecordings)
	}
	var columns []int
	for k := range t.width {
		ignored := k < len(t.header.cells) && opts.Ignore != nil && opts.Ignore(t.header.cells[k])
		names := k == 0 && t.width > 1 && (t.hasIndex() || namesRows(t.ahead) || t.header.cells != nil && countsRows(t.ahead) && indexName.MatchString(t.header.cells[0]))
		if !ignored && !names {
			columns = append(columns, k)
		}
	}
	if len(columns) == 0 {
		return nil, t.errorf(t.header, "no column is left")
	}
	var data pile[float64]
	err = t.each(func(r row) error {
		if err := t.checkGrowth(r, data.len()/len(columns)+1, len(columns)); err != nil {
			return err
		}
		for _, k := range columns {
			x, err := t.number(r, k, true)
			if err != nil {
				return err
			}
			data.add(x)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	rows := data.len() / len(columns)
	return mat.NewDense(rows, len(columns), data.take()), nil
}

// ErrRecordings is wrapped by the error for recordings where a matrix was due.
var ErrRecordings = errors.New("this is a table of recorded frames, not a matrix")

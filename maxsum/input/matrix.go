package input

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// ReadMatrix reads a table of numbers from CSV, .npy, or a JSON list of rows. A header and the names of rows are
// skipped. A plain list is one column.
func ReadMatrix(r io.Reader, name string, opts Options) (*mat.Dense, error) {
	s, err := openSource(r, name)
	if err != nil {
		return nil, err
	}

	return readMatrix(s, opts, tableRules{null: 0})
}

// readMatrix reads a matrix in any format. The options check its size, in place of the rules.
func readMatrix(s source, opts Options, rules tableRules) (*mat.Dense, error) {
	rules.checkSize = opts.checkSize
	switch s.format {
	case formatNpy:
		return readNpyMatrix(s, opts, rules)
	case formatCSV:
		return readCSVMatrix(s, opts)
	default:
		return readJSONMatrix(s, rules)
	}
}

func readNpyMatrix(s source, opts Options, rules tableRules) (*mat.Dense, error) {
	m, err := readNpy(s.in, opts)
	if err != nil {
		return nil, s.fault(err)
	}

	raw := m.RawMatrix()
	if k := slices.IndexFunc(raw.Data, math.IsNaN); k >= 0 && !rules.allowsMissing {
		return nil, s.errorf("row %d, column %d, counting from 0, is NaN", k/raw.Cols, k%raw.Cols)
	}
	return m, nil
}

func readJSONMatrix(s source, rules tableRules) (*mat.Dense, error) {
	var m *mat.Dense
	err := readJSON(s, func(r *jsonReader) error {
		first, err := r.token()
		if err != nil || first != json.Delim('[') {
			return errors.New("a matrix is a JSON list of rows")
		}
		m, err = r.matrix(first, rules)
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func readCSVMatrix(s source, opts Options) (*mat.Dense, error) {
	t, err := openTable(s.in, s.name, opts)
	if err != nil {
		return nil, err
	}
	if t.column(recordingColumn) >= 0 || t.column(labelColumn) >= 0 {
		return nil, t.errorf(t.header, "%w", ErrRecordings)
	}
	columns := matrixColumns(t)
	if len(columns) == 0 {
		return nil, t.errorf(t.header, "no column is left")
	}

	var numbers pile[float64]
	rows := 0
	err = t.eachRow(func(r row) error {
		rows++
		if err := t.checkGrowth(r, rows, len(columns)); err != nil {
			return err
		}
		for _, k := range columns {
			x, err := t.number(r, k, allowInfinity)
			if err != nil {
				return err
			}
			numbers.add(x)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return mat.NewDense(rows, len(columns), numbers.take()), nil
}

// matrixColumns returns the indices of the columns that hold the matrix. Those that are ignored are left out, and so is
// a first column that only names the rows.
func matrixColumns(t *table) []int {
	var columns []int
	for k := range t.width {
		ignored := t.hasHeader() && t.opts.ignores(t.header.cells[k])
		namesRows := k == 0 && firstColumnNamesRows(t)
		if !ignored && !namesRows {
			columns = append(columns, k)
		}
	}
	return columns
}

// counterName matches the usual names of a column that numbers the rows.
var counterName = regexp.MustCompile(`(?i)^(t|step|time|frame|row|index|id|state|from)$`)

// firstColumnNamesRows reports whether the first of several columns holds the names or numbers of the rows. It does if
// it is the index that pandas or R writes, if it holds only words, or if it counts upwards under a name such as "step".
func firstColumnNamesRows(t *table) bool {
	if t.width <= 1 {
		return false
	}
	if t.hasIndexColumn() || allStartWithWord(t.ahead) {
		return true
	}
	return t.hasHeader() && counterName.MatchString(t.header.cells[0]) && areNumbered(t.ahead)
}

package input

import (
	"encoding/json"
	"errors"
	"io"
	"math"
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
		return readJSONMatrix(s, opts, rules)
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
	opts.describe(s.name, "a NumPy array")
	return m, nil
}

func readJSONMatrix(s source, opts Options, rules tableRules) (*mat.Dense, error) {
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
	opts.describe(s.name, "a JSON list")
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
	namesRows := t.firstColumnNamesRows()
	columns := matrixColumns(t, namesRows)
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
		if namesRows {
			t.warnOfTotal(r, "row", r.cells[0])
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
	t.describe(columns...)
	return mat.NewDense(rows, len(columns), numbers.take()), nil
}

// matrixColumns returns the indices of the columns that hold the matrix. Those that are ignored are left out, and so is
// the first if it only names the rows.
func matrixColumns(t *table, namesRows bool) []int {
	var columns []int
	for k := range t.width {
		ignored := t.hasHeader() && t.opts.ignores(t.header.cells[k])
		if ignored || k == 0 && namesRows {
			continue
		}
		columns = append(columns, k)

		if k == 0 {
			t.warnOfFirstColumn()
		}
		if t.hasHeader() {
			t.warnOfTotal(t.header, "column", t.header.cells[k])
		}
	}
	return columns
}

package hmm

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
)

// These are the kinds of emission, as JSON spells them.
const (
	gaussianKind    = "gaussian"
	mixtureKind     = "mixture"
	categoricalKind = "categorical"
	poissonKind     = "poisson"
	customKind      = "custom"
)

// A modelJSON is a Model in JSON. docs/hmm.md describes the format.
type modelJSON struct {
	Initial    []number      `json:"initial"`
	Transition matrixJSON    `json:"transition"`
	Emission   *emissionJSON `json:"emission"`
}

// An emissionJSON is an Emission in JSON. Each kind has only some of the fields.
type emissionJSON struct {
	Kind          string          `json:"kind"`
	Means         matrixJSON      `json:"means,omitempty"`
	Variances     matrixJSON      `json:"variances,omitempty"`
	Covariances   []matrixJSON    `json:"covariances,omitempty"`
	Weights       matrixJSON      `json:"weights,omitempty"`
	Components    *emissionJSON   `json:"components,omitempty"`
	Probabilities matrixJSON      `json:"probabilities,omitempty"`
	Rates         matrixJSON      `json:"rates,omitempty"`
	Value         json.RawMessage `json:"value,omitempty"`
}

// MarshalJSON writes the model, with every digit of its numbers. For an emission of your own, see [Emission].
func (m Model) MarshalJSON() ([]byte, error) {
	if _, err := m.prepare(); err != nil {
		return nil, err
	}
	emission, err := encodeEmission(m.Emission)
	if err != nil {
		return nil, err
	}
	return json.Marshal(modelJSON{
		Initial:    encodeMatrix(m.initialRow())[0],
		Transition: encodeMatrix(m.Transition),
		Emission:   emission,
	})
}

// UnmarshalJSON reads what [Model.MarshalJSON] wrote, and checks it. To read an emission of your own, first set
// m.Emission to a pointer of its type, or to a Mixture that has one as its components.
func (m *Model) UnmarshalJSON(text []byte) error {
	var stored modelJSON
	if err := decodeStrictly(text, &stored); err != nil {
		return err
	}

	var d matrixDecoder
	model := Model{Transition: d.dense("transition", stored.Transition)}
	for _, p := range stored.Initial {
		model.Initial = append(model.Initial, float64(p))
	}
	emission, err := d.emission(stored.Emission, m.Emission)
	if err := errors.Join(d.err, err); err != nil {
		return err
	}
	model.Emission = emission

	if _, err := model.prepare(); err != nil {
		return err
	}
	*m = model
	return nil
}

// decodeStrictly is json.Unmarshal, but refuses a key that target lacks.
func decodeStrictly(text []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil {
		return invalid("model: %v", err)
	}
	return nil
}

// checkKeys returns an error if the emission has a key that belongs to another kind.
func (e *emissionJSON) checkKeys() error {
	for kind, hasKeys := range map[string]bool{
		gaussianKind:    e.Means != nil || e.Variances != nil || e.Covariances != nil,
		mixtureKind:     e.Weights != nil || e.Components != nil,
		categoricalKind: e.Probabilities != nil,
		poissonKind:     e.Rates != nil,
		customKind:      e.Value != nil,
	} {
		if hasKeys && kind != e.Kind {
			return invalid("kind of emission %.40q: it has the keys of another", e.Kind)
		}
	}
	return nil
}

func encodeEmission(emission Emission) (*emissionJSON, error) {
	switch e := emission.(type) {
	case *Gaussian:
		stored := &emissionJSON{Kind: gaussianKind, Means: encodeMatrix(e.Means)}
		if e.Variances != nil {
			stored.Variances = encodeMatrix(e.Variances)
		}
		for _, covariance := range e.Covariances {
			stored.Covariances = append(stored.Covariances, encodeMatrix(covariance))
		}
		return stored, nil
	case *Mixture:
		components, err := encodeEmission(e.Components)
		return &emissionJSON{Kind: mixtureKind, Weights: encodeMatrix(e.Weights), Components: components}, err
	case *Categorical:
		return &emissionJSON{Kind: categoricalKind, Probabilities: encodeMatrix(e.Probabilities)}, nil
	case *Poisson:
		return &emissionJSON{Kind: poissonKind, Rates: encodeMatrix(e.Rates)}, nil
	default:
		value, err := json.Marshal(e)
		return &emissionJSON{Kind: customKind, Value: value}, err
	}
}

// A matrixJSON is a list of rows.
type matrixJSON [][]number

func encodeMatrix(m mat.Matrix) matrixJSON {
	rows, columns := m.Dims()
	stored := make(matrixJSON, rows)
	for i := range stored {
		for j := range columns {
			stored[i] = append(stored[i], number(m.At(i, j)))
		}
	}
	return stored
}

// A number is a float64 that refuses null, which encoding/json would read as 0.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return errors.New("null is not a number")
	}
	return json.Unmarshal(text, (*float64)(n))
}

// A matrixDecoder turns lists of rows into matrices, and keeps the first error.
type matrixDecoder struct {
	err error
}

// emission returns the emission that is stored. One of the caller's own is read into target.
func (d *matrixDecoder) emission(stored *emissionJSON, target Emission) (Emission, error) {
	if stored == nil {
		return nil, invalid("model: an emission is missing")
	}
	if err := stored.checkKeys(); err != nil {
		return nil, err
	}

	switch stored.Kind {
	case gaussianKind:
		g := &Gaussian{Means: d.dense("means", stored.Means), Variances: d.dense("variances", stored.Variances)}
		for _, covariance := range stored.Covariances {
			g.Covariances = append(g.Covariances, d.symmetric(covariance))
		}
		return g, nil
	case mixtureKind:
		if mixture, ok := target.(*Mixture); ok {
			target = mixture.Components
		}
		components, err := d.emission(stored.Components, target)
		return &Mixture{Weights: d.dense("weights", stored.Weights), Components: components}, err
	case categoricalKind:
		return &Categorical{Probabilities: d.dense("probabilities", stored.Probabilities)}, nil
	case poissonKind:
		return &Poisson{Rates: d.dense("rates", stored.Rates)}, nil
	case customKind:
		if target == nil {
			return nil, invalid("emission: it is a custom one, so the model must have one of its type to read it into")
		}
		return target, decodeStrictly(stored.Value, target)
	default:
		return nil, invalid("kind of emission %.40q", stored.Kind)
	}
}

// dense returns the matrix that is stored, or nil if there is none or its rows are ragged.
func (d *matrixDecoder) dense(name string, stored matrixJSON) *mat.Dense {
	if len(stored) == 0 {
		return nil
	}
	var values []float64
	for i, row := range stored {
		if len(row) == 0 || len(row) != len(stored[0]) {
			d.fail(invalid("%s: row %d has %d numbers, and row 0 has %d", name, i, len(row), len(stored[0])))
			return nil
		}
		for _, x := range row {
			values = append(values, float64(x))
		}
	}
	return mat.NewDense(len(stored), len(stored[0]), values)
}

// symmetric returns the covariance that is stored, or nil if it is not square and symmetric to within rounding.
func (d *matrixDecoder) symmetric(stored matrixJSON) *mat.SymDense {
	const tolerance = 1e-6
	m := viewOf(d.dense("covariance", stored))
	if m.Rows == 0 || m.Rows != m.Cols {
		d.fail(invalid("covariance: it is %d×%d, and must be square", m.Rows, m.Cols))
		return nil
	}
	for i := range m.Rows {
		for j := range i {
			scale := math.Sqrt(m.row(i)[i]) * math.Sqrt(m.row(j)[j])
			if math.Abs(m.row(i)[j]-m.row(j)[i]) > tolerance*scale {
				d.fail(invalid("covariance: it is not symmetric at row %d, column %d", i, j))
				return nil
			}
		}
	}
	return mat.NewSymDense(m.Rows, m.Data)
}

func (d *matrixDecoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

package chain

import (
	"cmp"
	"math"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/lattice"
)

// convert appends src to dst. A number beyond F's range becomes an infinity.
func convert[F lattice.Float](dst []F, src []float64) []F {
	_, single := any(F(0)).(float32)
	for _, x := range src {
		if single && math.Abs(x) > math.MaxFloat32 {
			x *= math.Inf(1)
		}
		dst = append(dst, F(x))
	}
	return dst
}

// narrow returns the model's chain in float32.
func (m *Model) narrow() (lattice.Chain[float32], error) {
	labels := m.NumLabels()
	c := lattice.Chain[float32]{
		Shape: kernels.NewShape[float32](labels),
		Start: convert[float32](nil, m.chain.Start), End: convert[float32](nil, m.chain.End),
	}
	err := cmp.Or(lattice.Check("start", c.Start), lattice.Check("end", c.End))
	if err == nil && m.transition != nil {
		c.Table = new(lattice.Table[float32])
		rows := lattice.Rows[float32]{Data: convert[float32](nil, m.transition.RawMatrix().Data), N: labels, Stride: labels}
		if err = c.Table.Load(c.Shape, rows); err == nil {
			c.Table.Exponentiate()
		}
	}
	return c, public(err)
}

// chainOf returns the model's chain in F, without its stepper.
func chainOf[F lattice.Float](m *Model) (c lattice.Chain[F], err error) {
	if m.NumLabels() == 0 {
		return c, errNoLabels
	}
	switch c := any(&c).(type) {
	case *lattice.Chain[float32]:
		*c, err = m.single()
	case *lattice.Chain[float64]:
		*c = m.chain
	}
	return c, err
}

// A convertingStepper gives a varying model's tables in F.
type convertingStepper[F lattice.Float] struct {
	stepper
	converted []F
}

func (s *convertingStepper[F]) Step(t int) lattice.Rows[F] {
	rows, labels := s.stepper.Step(t), s.model.NumLabels()
	s.converted = s.converted[:0]
	for i := range labels {
		s.converted = convert(s.converted, rows.Row(i, labels))
	}
	return lattice.Rows[F]{Data: s.converted, N: labels, Stride: labels}
}

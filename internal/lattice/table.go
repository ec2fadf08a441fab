package lattice

import "github.com/trellis/trellis/internal/kernels"

// A Table is a matrix of transition scores, laid out for the kernels. The zero
// value is ready to load, and loading again reuses its memory.
type Table[F Float] struct {
	shape kernels.Shape[F]
	// scores is A, with a row for each label that is left; scoresInto is its
	// transpose. factors and factorsInto are exp(A − shift) likewise.
	scores, scoresInto   []F
	factors, factorsInto []F
	shift                F
}

// Load copies and checks the scores, which is enough for [Viterbi].
func (t *Table[F]) Load(s kernels.Shape[F], scores Rows[F]) error {
	n := s.Labels() * s.Stride()
	t.shape = s
	t.scores, t.scoresInto = kernels.Resize(t.scores, n), kernels.Resize(t.scoresInto, n)
	t.factors, t.factorsInto = t.factors[:0], t.factorsInto[:0]
	if err := pad(s, InTransition, t.scores, scores, 0); err != nil {
		return err
	}
	t.transpose(t.scoresInto, t.scores, kernels.MinusInf[F]())
	return nil
}

// Exponentiate makes a loaded table ready for [Posterior] too.
func (t *Table[F]) Exponentiate() {
	n := len(t.scores)
	t.factors, t.factorsInto = kernels.Resize(t.factors, n), kernels.Resize(t.factorsInto, n)
	if t.shift = t.scores[kernels.Argmax(t.scores)]; t.shift == kernels.MinusInf[F]() {
		t.shift = 0
	}
	for k, x := range t.scores {
		t.factors[k] = x - t.shift
	}
	t.shape.Exp(t.factors, t.factors)
	t.transpose(t.factorsInto, t.factors, 0)
}

// Chain returns the chain that has this table at every step.
func (t *Table[F]) Chain() Chain[F] { return Chain[F]{Shape: t.shape, Table: t} }

func (t *Table[F]) transpose(dst, src []F, fill F) {
	labels, stride := t.shape.Labels(), t.shape.Stride()
	for j := range labels {
		row := t.shape.Rows(dst, j, j+1)
		for i := range labels {
			row[i] = src[i*stride+j]
		}
		kernels.Fill(row[labels:], fill)
	}
}

// towards returns the scores for a recurrence in the given direction.
func (t *Table[F]) towards(d kernels.Direction) []F {
	if d == kernels.Backward {
		return t.scoresInto
	}
	return t.scores
}

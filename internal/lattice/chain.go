// Package lattice runs the chain recurrences on scratch memory that the caller
// owns. It pads and checks the scores, cuts long sequences into short calls,
// and falls back from the scaled form to the log form where the guard says so.
//
// Nothing here is safe for concurrent use, except reading a loaded [Table].
package lattice

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/trellis/trellis/internal/kernels"
)

// Float is the element type of a lattice.
type Float = kernels.Float

// ErrInfeasible reports that no path has a finite score.
var ErrInfeasible = errors.New("no path has a finite score")

// Rows is a row-major matrix, whose rows start Stride elements apart.
type Rows[F Float] struct {
	Data      []F
	N, Stride int
}

// Row returns the first n elements of row t.
func (r Rows[F]) Row(t, n int) []F { return r.Data[t*r.Stride:][:n] }

// Overlap reports whether the first n elements of any row of a share memory with
// those of a row of b. Views of different columns of one matrix don't.
func Overlap[F Float](a, b Rows[F], n int) bool {
	if !kernels.Overlap(a.Data, b.Data) {
		return false
	}
	address := func(row []F) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(row))) }
	for i, j := 0, 0; i < a.N && j < b.N; {
		x, y := a.Row(i, n), b.Row(j, n)
		switch {
		case kernels.Overlap(x, y):
			return true
		case address(x) < address(y):
			i++
		default:
			j++
		}
	}
	return false
}

// A Stepper supplies transitions that differ at each step.
type Stepper[F Float] interface {
	// Step returns the scores of the moves from position t to t+1.
	Step(t int) Rows[F]
}

// A Chain is all of a model but the scores of its positions.
type Chain[F Float] struct {
	Shape kernels.Shape[F]
	// Table holds the transitions, unless Steps does.
	Table *Table[F]
	Steps Stepper[F]
	// Start and End, if not nil, have passed [Check].
	Start, End []F
	// Context, if not nil, cuts the work short with its error when it ends.
	Context context.Context
}

// interrupted returns the context's error, if there is a context.
func (c *Chain[F]) interrupted() error {
	if c.Context == nil {
		return nil
	}
	return c.Context.Err()
}

// Limits are the numbers that depend on the element type.
type Limits[F Float] struct {
	// Score is the largest score: no path that fits in memory overflows.
	Score F
	// Weight is the largest magnitude of a weight, which may meet 1/floor.
	Weight F
	floor  F // the guard's τ
}

func single[F Float]() bool { return unsafe.Sizeof(F(0)) == 4 }

// LimitsOf returns the limits of F.
func LimitsOf[F Float]() Limits[F] {
	score, weight, floor := 1e290, 1e140, 1e-130
	if single[F]() {
		score, weight, floor = 1e28, 1e12, 1e-14
	}
	return Limits[F]{F(score), F(weight), F(floor)}
}

// The inputs that a ValueError can name.
const (
	InScores     = "scores"
	InWeights    = "weights"
	InTransition = "transition"
)

// A ValueError reports a NaN, or a number out of range.
type ValueError struct {
	Input       string
	Step        int // of a transition that differs at each step, or −1
	Row, Column int
	Value       float64
}

func (e *ValueError) Error() string {
	return fmt.Sprintf("%s[%d][%d] is %v", e.Input, e.Row, e.Column, e.Value)
}

// Check returns a *ValueError for the first element of row that is not a score.
func Check[F Float](input string, row []F) error {
	return firstOutside(input, Rows[F]{row, 1, len(row)}, 0, len(row), kernels.MinusInf[F](), LimitsOf[F]().Score)
}

func firstOutside[F Float](input string, src Rows[F], from, labels int, lo, hi F) error {
	for t := from; t < src.N; t++ {
		for j, x := range src.Row(t, labels) {
			if within := lo <= x && x <= hi; !within {
				return &ValueError{input, -1, t, j, float64(x)}
			}
		}
	}
	return nil
}

// pad fills dst with the rows of src from the given one on, and checks them.
func pad[F Float](s kernels.Shape[F], input string, dst []F, src Rows[F], from int) error {
	limits := LimitsOf[F]()
	fill, lo, hi := kernels.MinusInf[F](), kernels.MinusInf[F](), limits.Score
	if input == InWeights {
		fill, lo, hi = 0, -limits.Weight, limits.Weight
	}
	if s.Pad(dst, src.Data[from*src.Stride:], src.Stride, fill, lo, hi) {
		return nil
	}
	return firstOutside(input, src, from, s.Labels(), lo, hi)
}

// A walker is a chain with the scratch that it takes to go along it.
type walker[F Float] struct {
	Chain[F]
	step Table[F]
}

// load fills rows lo up to hi of u with scores. The start and end scores go
// in first of all, so that the guard sees them.
func (w *walker[F]) load(u []F, scores Rows[F], lo, hi int) error {
	return w.loadInto(w.Shape.Rows(u, lo, hi), scores, lo, hi)
}

// loadInto is load, into rows that stand alone.
func (w *walker[F]) loadInto(rows []F, scores Rows[F], lo, hi int) error {
	if err := pad(w.Shape, InScores, rows, scores, lo); err != nil {
		return err
	}
	if lo == 0 {
		addTo(rows, w.Start)
	}
	if hi == scores.N {
		addTo(w.Shape.Row(rows, hi-1-lo), w.End)
	}
	return nil
}

func addTo[F Float](dst, x []F) {
	for j, v := range x {
		dst[j] += v
	}
}

// table returns the transitions out of position t.
func (w *walker[F]) table(t int, exponentiated bool) (*Table[F], error) {
	if w.Steps == nil {
		return w.Table, nil
	}
	if err := w.step.Load(w.Shape, w.Steps.Step(t)); err != nil {
		if bad := new(*ValueError); errors.As(err, bad) {
			(*bad).Step = t
		}
		return nil, err
	}
	if exponentiated {
		w.step.Exponentiate()
	}
	return &w.step, nil
}

// A stretch is consecutive rows, lo up to hi, with one table between them.
// Neighbouring stretches share a row.
type stretch[F Float] struct {
	*Table[F]
	lo, hi int
}

func (st stretch[F]) of(x []F) []F { return st.shape.Rows(x, st.lo, st.hi) }

// from and to are the rows that the stretch's moves leave and reach.
func (st stretch[F]) from(x []F) []F { return st.shape.Rows(x, st.lo, st.hi-1) }
func (st stretch[F]) to(x []F) []F   { return st.shape.Rows(x, st.lo+1, st.hi) }

// A route says how to visit the moves between rows lo up to hi.
type route struct {
	direction     kernels.Direction
	lo, hi        int
	moves         int // in a stretch, at most
	exponentiated bool
}

func (w *walker[F]) walk(r route, visit func(stretch[F])) error {
	if w.Steps != nil {
		r.moves = 1
	}
	for done := 0; done < r.hi-r.lo-1; done += r.moves {
		if err := w.interrupted(); err != nil {
			return err
		}
		st := stretch[F]{lo: r.lo + done, hi: min(r.hi, r.lo+done+r.moves+1)}
		if r.direction == kernels.Backward {
			st.lo, st.hi = max(r.lo, r.hi-done-r.moves-1), r.hi-done
		}
		var err error
		if st.Table, err = w.table(st.lo, r.exponentiated); err != nil {
			return err
		}
		visit(st)
	}
	return nil
}

// Package moves holds the transition scores of a chain behind one interface,
// [Moves], so that the sweeps of package lattice never see how they are stored.
//
// A move is a step from label i at one position to label j at the next. A[i][j]
// is its score, and −Inf forbids it. M[i][j] = exp(A[i][j] − shift) is its
// factor, where shift is the largest score.
//
// There are four kinds of transitions:
//
//	dense.go    [Dense] is one L×L table for every position.
//	sparse.go   [Sparse] is one list of moves for every position.
//	perstep.go  [PerStep] is an L×L table that is asked for at each position.
//	kept.go     [Kept] is the same, and keeps the tables of a short sequence.
//	ragged.go   [Ragged] is like PerStep, where each position has its own number of labels.
//
// list.go chooses between the first two, and rescore.go copies either with other scores.
// lanes.go has Dense's methods for few labels, and paths.go reads and changes sums over pairs.
// square.go has what the kinds that come as tables share.
//
// To add a kind, give it a file here and a type that implements Moves, and list it
// in moves_test.go. Every sweep then works on it. A kind that can do one step of a
// product gets the recurrences from stepwise.go, as Sparse does.
package moves

import (
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/matrix"
)

// Factors says which M the scaled form's α and β use.
type Factors int

const (
	// Exact is M itself.
	Exact Factors = iota
	// Raised is M with every factor, a forbidden move's too, raised to at least
	// [LeastFactor], and by no more than that.
	Raised
)

// LeastFactor returns the least of the raised factors. It is just above the floor of the scaled form's guard.
func LeastFactor[F kernels.Float]() F {
	if matrix.IsFloat32[F]() {
		return 1.2664165549094176e-14 // e⁻³²
	}
	least := 1.3994259113851392e-130 // e⁻²⁹⁹
	return F(least)
}

// Moves is the transitions of a chain, with each operation that reads them.
//
// Most methods work on a stretch: consecutive padded rows, one for each
// position, with the same transitions between all of them. A recurrence starts
// from the row at one end, which the caller has filled, and fills the others.
// There is one call for a whole stretch, so the interface costs next to nothing.
//
// The files of package lattice that are named below state the recurrences, and define
// their rows. Every method leaves its other arguments as they were, apart from scratch.
type Moves[F kernels.Float] interface {
	// Shape returns the layout of the padded rows.
	Shape() kernels.Shape[F]
	// Varies reports whether each position has transitions of its own. If so, a
	// stretch has at most two rows.
	Varies() bool
	// Seek makes the methods below work on the moves that leave position t. It
	// returns a *matrix.ValueError if one of their scores is invalid.
	Seek(t int) error

	// Score returns A[from][to].
	Score(from, to int) F
	// Shift returns the number that was taken from the scores to make the factors.
	Shift() F
	// Sources returns, in rising order, labels among which are all that have a move to j.
	Sources(j int) []int32
	// AddScoresInto returns row[i] + A[i][j] for each of the sources i of j. It uses the padded row dst.
	AddScoresInto(dst, row []F, j int) []F
	// MulFactorsInto is like AddScoresInto, for row[i]·M[i][j].
	MulFactorsInto(dst, row []F, j int) []F
	// DropUnreached sets to −Inf each element of the padded row u that no allowed move
	// leads to from a finite element of previous. It may overwrite the row scratch.
	DropUnreached(u, previous, scratch []F)

	// BestMoves is one step of Viterbi's recurrence, with back pointers. It works on the
	// moves that leave position t, whatever was sought.
	//
	// x has an element for each label of that position. For each label j of the next,
	// it sets best[j] to the largest of x[i] + A[i][j], and from[j] to the lowest i that
	// gives it, or to 0 if that is −Inf. It may write as far as a padded row's length.
	BestMoves(t int, best, from, x []F) error
	// MaxPlus runs the recurrence of viterbi.go. The rows of delta after the first hold U, and become δ.
	MaxPlus(delta []F)
	// MaxPlusReversed is MaxPlus for rows that hold the positions from last to first.
	MaxPlusReversed(delta []F)
	// Backtrace fills path from its last label backwards, given the rows that
	// MaxPlus left. Ties go to the lowest label.
	Backtrace(path []int, delta []F)
	// BacktraceEach is Backtrace for several sequences of one length, laid end to end.
	BacktraceEach(paths []int, delta []F, length int)

	// Product sets the padded row dst to x M.
	Product(dst, x []F)
	// Alpha runs α as in scaled.go. For each row after the first, it fills alpha, sets scale
	// to s_t, and turns e from E_t into e_t. It returns the number of rows that it filled. It stops
	// before a row at which s_t is below floor, or the q of a label whose u is finite is.
	Alpha(factors Factors, alpha, e, u, scale, scratch []F, floor F) int
	// Beta runs β as in scaled.go. It fills the rows of beta before the last.
	Beta(factors Factors, beta, e, scratch []F)
	// AlphaStar runs the scaled α* of gradient.go. It fills the rows of alphaStar after the first.
	AlphaStar(alphaStar, alpha, beta, e, c []F)
	// BetaStar runs the scaled β* of gradient.go. It fills the rows of betaStar before the
	// last, and those of k after the first.
	BetaStar(betaStar, k, alpha, beta, e, c []F)

	// LogSweep runs the recurrence of logform.go, forward for log α or backward for log β.
	// It fills the rows of sums but the one at which it starts, and the elements of top
	// but the one at which it ends.
	LogSweep(d kernels.Direction, sums, u, top, scratch []F)
	// LogStar runs the log form's recurrence of gradient.go, forward for α*/α or backward
	// for β*/β. It fills the rows of star but the one at which it starts.
	LogStar(d kernels.Direction, star, c, x, sums, marginals []F)

	// NewPairs returns a table of zeros with a cell for each move, in this kind's
	// own layout. It reuses the memory of an earlier table's Data, which may be nil.
	NewPairs(reuse []F) matrix.View[F]
	// PairIndex returns the index of a move's cell in a table of pairs. A forbidden move may have none.
	PairIndex(from, to int) (index int, hasCell bool)
	// CopyPairs writes a table of pairs out as L×L.
	CopyPairs(dst matrix.View[F], pairs []F)
	// AddPairs adds x_t[i]·y_t[j], summed over the rows t, to the cell of each move i→j.
	AddPairs(pairs, x, y []F)
	// AddWeighted adds to each cell of pairs that of unweighted, times its move's
	// factor. It leaves unweighted cleared.
	AddWeighted(pairs, unweighted []F)
	// AddLogPairs adds to the cell of each move i→j, summed over the rows t,
	//
	//	exp(x_t[i] + A[i][j] − sums_t[j])·(before_t[i]·marginals_t[j] + after_t[j])
	AddLogPairs(pairs, x, before, sums, marginals, after []F)
}

// Rowwise is [Moves] that are fixed, and so few that a step takes little longer than
// reading a row. Viterbi then gains by computing only a part of each row, and by never
// writing tied scores out.
type Rowwise[F kernels.Float] interface {
	Moves[F]
	// Extent returns the most by which a move raises the label, and lowers it. Neither is below 0.
	Extent() (rise, fall int)
	// MaxPlusRow sets dst[j] to u[j] plus the largest of x[i] + A[i][j], for the labels j from
	// lo up to hi, and perhaps a few more. If tie is not nil, u is the pieces that it has read.
	MaxPlusRow(dst, u []F, tie *kernels.Picks[F], x []F, lo, hi int)
}

// Package kernels holds the inner loops: generated assembly, the same loops in
// plain Go, and the choice between them.
//
// A kernel is a method of [Shape], or of a type that holds one. It checks the
// lengths of its arguments, so that assembly never reads or writes outside them,
// and panics if one is wrong. It then runs either the assembly or the Go that follows
// in its body. That Go is called the kernel's twin, and defines what it computes.
//
// In the comments, x[t] is row t of x. Between two rows, + and ⊙ work element by
// element, and x·y is the dot product. x·table is a row times a table.
//
// Assembly cannot be preempted. Callers pass at most [Shape.Chunk] rows at a
// time, so that the garbage collector never waits long.
//
// The files are:
//
//   - set.go chooses an instruction set, among those that the detect files allow.
//   - shape.go has the layout of rows, and the checks of their lengths.
//   - slices.go and loops.go have small functions on slices, in plain Go.
//   - rows.go, explog.go, matrix.go and lists.go have the kernels of arithmetic.
//   - viterbi.go, scaled.go and logform.go have those of a chain's recurrences.
//   - few.go, lanes.go and lanecopies.go have those for few labels, and slabs.go those for a large table.
//   - tiles.go has those of sparse transitions, which tiling.go lays out.
//   - picks.go reads tied scores.
//   - terms.go adds up multiples of rows, and prefetch.go asks for them ahead of time.
//   - messages.go has those of the max-sum messages.
//
// The files whose names start with z are generated from asm/, and are never
// edited. docs/kernels.md says how to add a kernel or an instruction set.
package kernels

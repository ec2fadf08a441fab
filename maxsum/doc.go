// Package maxsum chooses the few states that represent a sequence best under a
// transition model: the sequential facility location of Elhamifar and De Paolis
// Kaluza, "Subset Selection and Summarization in Sequential Data" (2017).
//
// Each of T steps is assigned one of M states r_t, to minimise
//
//	Σ d[t][r_t] + λ·(number of distinct states) − β·(log initial[r_0] + Σ log transition[r_(t−1)][r_t])
//
// where d[t][i] says how badly state i represents step t. Describe the task in a
// [Problem], or have [KeyFrames] make one from points, and pass it to [Solve].
// Results are the same on every run and CPU, unless a context cuts them short.
//
// # Where things are
//
// The entry points are in problem.go, options.go, solve.go and keyframes.go, which
// keyframecount.go helps.
//
// Both solvers are built on these files:
//   - scores.go turns a problem into tables of scores.
//   - viterbi.go finds the best path through such tables, and ordered.go does so
//     in linear time for transitions of a simple form.
//   - subset.go finds the best path that keeps to a given set of states.
//   - incumbent.go keeps the cheapest assignment so far.
//   - budget.go counts the work.
//
// The paper's message passing is in these:
//   - messages.go states and derives the five messages σ, γ, γ′, η and α.
//   - buffers.go lays the messages out in memory.
//   - schedule.go decides the order of the updates, and when to stop.
//
// The exact search is in these, which are best read in this order:
//   - exact.go is the branch and bound, and node.go its tree.
//   - relaxation.go computes the lower bound at a node, from the multipliers in
//     multipliers.go and the states that fold.go picks out.
//   - ascent.go raises that bound, by the steps in subgradient.go.
//   - local.go improves answers by local search.
//   - warmstart.go starts a search that has a limit on states, with the help of
//     greedy.go and medians.go.
//
// A problem that has anchors needs no search, and anchored.go solves it.
package maxsum

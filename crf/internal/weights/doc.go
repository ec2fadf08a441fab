// Package weights knows where each weight of a CRF is kept. It turns the attributes of items into
// scores, and turns a gradient in those scores back into a gradient in the weights. Trainers and the
// tagger see only scores, and reach the weights through this package.
//
// With L labels, a model has four kinds of weight, all in one vector w:
//
//	state   w[a, y]      attribute a with the label y
//	pair    w[y′, y]     the move from the label y′ to the label y
//	edge    w[a, y′, y]  transition attribute a with that move
//	vector  w[d, y]      dimension d of an item's vector with the label y
//
// Let x_t[a] be the value of attribute a at item t, e_t[a] that of a transition attribute, and v_t the
// item's vector. The chain's scores are
//
//	U_t[y]     = Σ_a x_t[a]·w[a, y] + Σ_d v_t[d]·w[d, y]
//	A_t[y′, y] = w[y′, y] + Σ_a e_t[a]·w[a, y′, y]        for the move into item t
//
// Both are linear in w, so the gradient in w is the transpose of the same map.
//
// What is stored:
//
//   - items.go has the attributes of items, as numbers.
//   - block.go and layout.go say which weights exist, and where each is in w.
//   - model.go joins the weights to the names of their labels and attributes, and builder.go does the reverse.
//
// What is computed:
//
//   - scorer.go has the two interfaces: a [Scorer] computes U, and an [Accumulator] its transpose.
//   - sparse.go implements both straight on w.
//   - batch.go implements both for whole passes over a training set, by plan.go and rare.go.
//   - dual.go implements both by the same plan, for weights that change after each sequence.
//   - tagging.go implements a Scorer for weights that no longer change.
//   - hotrows.go has the dense copy of some weights that the last three share.
//   - transitions.go computes A, and its transpose.
//   - difference.go has the transpose for two paths, which the perceptron and its relatives use.
//
// The scorers add their terms in different orders, so their results differ in the last bits.
// BenchmarkScorers and BenchmarkAccumulators, in bench_test.go, show what each layout gains over the
// sparse one. The tests compare them all with the sums above, written as plain loops.
package weights

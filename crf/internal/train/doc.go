// Package train finds the weights of a CRF. It has the objectives, and the algorithms that minimise them.
//
// What is trained:
//
//   - data.go has the labelled sequences, as numbers.
//   - options.go has the options, and their defaults.
//   - features.go chooses which weights exist, and plainlines.go spares it those of a line such as B0.
//   - problem.go has a [Problem]: the data, those weights, and the values that they start from.
//
// The loss:
//
//   - objectives.go has the table of objectives. Each is a function of one sequence's scores.
//   - learner.go takes one sequence from its attributes to its loss and gradient.
//   - chain.go gives the transitions to the package lattice.
//   - pass.go sums the loss and the gradient over many sequences, on all cores.
//
// The algorithms:
//
//   - algorithms.go has the table of algorithms.
//   - trainer.go runs one of them, counts its iterations, reports progress and stops early.
//   - development.go tags held-out data, and metric.go scores the result.
//   - lbfgs.go runs L-BFGS, with the step sizes of preconditioner.go and the origin of anchor.go.
//   - dual.go is its first stage, dual coordinate ascent, with dualstep.go and dualrates.go.
//   - online.go has what the algorithms that learn from one sequence at a time share.
//   - sgd.go is stochastic gradient descent.
//   - mistakes.go has the loop that perceptron.go, passiveaggressive.go and arow.go give a rule to.
//
// # Adding an algorithm
//
// Write a function that improves the weights of a trainer, in a file of its own; sgd.go is an
// example. Then add a constant and a row to the table in algorithms.go. The row says which options the
// algorithm takes, and gives its defaults. If it takes a penalty, name it in the errors of options.go.
// An algorithm that learns from mistakes needs only an update rule; perceptron.go is the example.
//
// For users to ask for it, add a constant of the same value to crf.Algorithm, and a choice to the flag --algorithm
// in cmd/trellis/train_options.go. That file also says which algorithms take --tolerance and --aggressiveness.
// An objective is added in the same way, in objectives.go.
package train

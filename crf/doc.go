// Package crf trains and applies linear-chain conditional random fields.
//
// Add labelled sequences to a [Dataset], [Train] a [Model], and [Model.Tag] new sequences with it. An item
// is described by attributes, by columns of text that a [Template] turns into attributes, by a dense
// vector, or by all of these. [Model.Spans] gives entities, also in raw text that [Words] has split.
// [Model.Infer] gives probabilities, and an [Evaluation] scores the labels. [Open] reads this package's
// model files and those of CRFsuite, CRF++ and Wapiti, and the package
// [github.com/trellis/trellis/crf/corpus] reads data files.
package crf

// This package declares the public types, checks what callers pass in, and turns names into numbers.
// The work is done by the packages under internal. Where something new can be added, the package's own
// comment says how.
//
//	internal/template   patterns and macros; a new macro goes here
//	internal/weights    the layout of the weights; attributes to scores, and back to gradients
//	internal/tagger     scores to labels
//	internal/compiled   a faster form of a template and the weights, for a model that tags a lot
//	internal/train      the objectives and the training algorithms; a new one of either goes here
//	internal/modelfile  the formats of model files; a new format goes here
//	internal/invalid    the errors that wrap ErrInvalid
//
// The files here are:
//
//	sequence.go                 items and their attributes, and text.go items from raw text
//	featuremap.go               attributes from a map, which sortnames.go puts in order
//	template.go                 templates, and default.template the built-in one
//	encode.go                   from items to the numbers that the internal packages take
//	dataset.go                  training data, and memo.go what it remembers of each word
//	options.go, train.go        training, and problem.go its loss for other optimisers
//	model.go, weights.go        a model and what it holds, and file.go its files
//	newmodel.go                 a model from its weights
//	tag.go, posterior.go        labels and probabilities, and spans.go entities
//	explain.go                  the attributes of an item, as a model sees them
//	evaluate.go                 accuracy and F1, and crossvalidate.go the same over folds
//	errors.go                   the errors that callers can tell apart

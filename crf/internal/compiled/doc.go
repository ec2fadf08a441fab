// Package compiled scores items much faster than the package weights does, from larger tables in float32.
// Its scores are rounded, so they come with a bound on their errors. The package tagger uses that to keep
// the labels exact. docs/algorithms.md has the reasoning.
//
// Every look-up ends in a term, which is a multiple of a row of scores. So no branch depends on whether an
// attribute is known, or on how many weights it has, and one kernel adds up all of an item's terms.
//
// The tables:
//
//   - model.go builds them all, and lazy.go decides when.
//   - rows.go has the rows of scores.
//   - names.go finds a string's term in one cache line, by the perfect hash of perfect.go.
//     batch.go looks up many strings at once.
//   - plan.go sorts a template's patterns by how they will be scored.
//   - words.go has a term for each known word at each offset, which sums the patterns that read only that cell.
//   - joint.go has the patterns that read several cells, keyed by numbers in place of text.
//
// Scoring:
//
//   - scorer.go scores a sequence a chunk at a time, and looks up the attributes that are strings.
//   - tokens.go finds the terms of the template.
package compiled

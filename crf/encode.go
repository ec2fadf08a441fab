package crf

import (
	"context"
	"slices"

	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/dict"
)

// lookUpBatch is about how many names are looked up at once. A look-up mostly waits for memory, and in a
// batch the waits overlap.
const lookUpBatch = 512

// A vocabulary gives the names of attributes their numbers.
type vocabulary struct {
	known *dict.Dict
	// learn, if not nil, is called for each name that is not known. It returns the name's number, or −1
	// to leave the attribute out. It must copy the name if it keeps it.
	learn func(name string) int
}

// An encoder is the scratch memory for turning sequences into [weights.Items]. The zero value is ready.
type encoder struct {
	tokens [][]string // The columns of each item of the current sequence.

	// These hold the batch of attributes that wait to be looked up.
	names    []string
	values   []float64
	numbers  []int32
	itemEnds []int  // For each item in the batch, the end of its attributes.
	text     []byte // The memory of the names that came from the template.
}

// encode appends a sequence to dst, with the template applied to its columns. The sequence must have
// passed [Sequence.check]. Attributes that get no number are left out.
//
// The only error is ctx's. After it, dst must be truncated before it is used again.
func (e *encoder) encode(ctx context.Context, dst *weights.Items, seq Sequence, tp *Template, v vocabulary) error {
	e.setTokens(seq)
	defer e.forgetTokens()
	var statePatterns, edgePatterns []template.Pattern
	if len(e.tokens) > 0 {
		statePatterns = tp.parsed.State
		edgePatterns = tp.parsed.Edge
	}

	last := len(seq.Items) - 1
	for t := range seq.Items {
		e.addAttributes(seq.Items[t].Attributes, statePatterns, t)
		e.endItem()
		if e.batchIsFull() || t == last {
			if err := e.flush(ctx, &dst.State, v); err != nil {
				return err
			}
		}
	}

	for t := range seq.Items {
		if t > 0 { // No move leads to the first item.
			e.addAttributes(seq.Items[t].TransitionAttributes, edgePatterns, t)
		}
		e.endItem()
		if e.batchIsFull() || t == last {
			if err := e.flush(ctx, &dst.Edge, v); err != nil {
				return err
			}
		}
	}

	for t := range seq.Items {
		dst.Vectors = append(dst.Vectors, seq.Items[t].Vector...)
	}
	dst.EndSequence(len(seq.Items))
	return ctx.Err()
}

// setTokens sets e.tokens, which must be empty, to the columns of a sequence that has any.
func (e *encoder) setTokens(seq Sequence) {
	if !seq.hasColumns() {
		return
	}
	e.tokens = slices.Grow(e.tokens, len(seq.Items))
	for t := range seq.Items {
		e.tokens = append(e.tokens, seq.Items[t].Columns)
	}
}

// forgetTokens empties e.tokens, so that the encoder doesn't keep the caller's text alive.
func (e *encoder) forgetTokens() {
	clear(e.tokens)
	e.tokens = e.tokens[:0]
}

// addAttributes adds to the batch the given attributes of item t, and then one for each pattern.
func (e *encoder) addAttributes(given []Attribute, patterns []template.Pattern, t int) {
	for _, a := range given {
		e.names = append(e.names, a.Name)
		e.values = append(e.values, a.Value)
	}
	for k := range patterns {
		start := len(e.text)
		e.text = patterns[k].Append(e.text, e.tokens, t)
		e.names = append(e.names, dict.View(e.text[start:]))
		e.values = append(e.values, 1)
	}
}

func (e *encoder) endItem() { e.itemEnds = append(e.itemEnds, len(e.names)) }

// batchIsFull counts the items too, so that a long run of items without attributes also ends a batch.
func (e *encoder) batchIsFull() bool { return len(e.names)+len(e.itemEnds) >= lookUpBatch }

// flush looks up the names in the batch, adds a row to dst for each of its items, and empties it.
// It then returns ctx's error, if there is one.
func (e *encoder) flush(ctx context.Context, dst *weights.Lists, v vocabulary) error {
	numbers := e.lookUp(v)
	start := 0
	for _, end := range e.itemEnds {
		dst.AddRow(numbers[start:end], e.values[start:end])
		start = end
	}

	clear(e.names)
	e.names = e.names[:0]
	e.values = e.values[:0]
	e.itemEnds = e.itemEnds[:0]
	e.text = e.text[:0]
	return ctx.Err()
}

// lookUp returns the number of each name in the batch, or −1 for a name that gets none.
func (e *encoder) lookUp(v vocabulary) []int32 {
	if len(e.names) == 0 {
		return nil
	}

	e.numbers = slices.Grow(e.numbers[:0], len(e.names))
	numbers := e.numbers[:len(e.names)]
	v.known.FindAll(numbers, e.names)
	if v.learn == nil {
		return numbers
	}

	for k, number := range numbers {
		if number < 0 {
			numbers[k] = int32(v.learn(e.names[k]))
		}
	}
	return numbers
}

package crf

import (
	"context"
	"slices"

	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/kernels"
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
	// memo, if not nil, is for the template's patterns that score an item's label.
	memo *wordMemo
}

// An encoder is the scratch memory for turning sequences into [weights.Items]. The zero value is ready.
type encoder struct {
	tokens [][]string // The columns of each item of the current sequence.

	// These hold a batch of items.
	numbers  []int32
	values   []float64
	itemEnds []int // For each item, the end of its attributes.

	// These hold the batch's attributes whose names wait to be looked up.
	names   []string
	targets []target
	found   []int32
	text    []byte // The memory of the names that came from the template.
}

// A target says where the number of a name goes.
type target struct {
	index int   // An index into the batch's numbers.
	slot  int32 // An index into the memo's numbers, or noSlot.
}

// encode appends a sequence to dst, with the template applied to its columns. The sequence must have
// passed [Sequence.check]. Attributes that get no number are left out.
//
// The only error is ctx's. After it, dst must be truncated before it is used again.
func (e *encoder) encode(ctx context.Context, dst *weights.Items, seq Sequence, tp *Template, v vocabulary) error {
	e.setTokens(seq)
	defer e.forgetTokens()
	if err := e.encodeStates(ctx, &dst.State, seq, tp, v); err != nil {
		return err
	}
	if err := e.encodeEdges(ctx, &dst.Edge, seq, tp, v); err != nil {
		return err
	}

	for t := range seq.Items {
		dst.Vectors = append(dst.Vectors, seq.Items[t].Vector...)
	}
	dst.EndSequence(len(seq.Items))
	return ctx.Err()
}

// encodeStates adds to dst a row for each item, with the attributes that score its label. The tokens must be set.
func (e *encoder) encodeStates(
	ctx context.Context, dst *weights.Lists, seq Sequence, tp *Template, v vocabulary,
) error {
	var patterns []template.Pattern
	if len(e.tokens) > 0 {
		patterns = tp.parsed.State
	}
	if err := v.memo.begin(ctx, e.tokens); err != nil {
		return err
	}

	for t := range seq.Items {
		e.addAttributes(seq.Items[t].Attributes, patterns, t, v.memo)
		if len(e.tokens) > 0 && tp.parsed.Verbatim {
			e.addColumns(t, weights.State)
		}
		if err := e.endItem(ctx, dst, v); err != nil {
			return err
		}
	}
	return e.flush(ctx, dst, v)
}

// encodeEdges is encodeStates for the attributes that score the move into each item.
func (e *encoder) encodeEdges(ctx context.Context, dst *weights.Lists, seq Sequence, tp *Template, v vocabulary) error {
	var patterns []template.Pattern
	if len(e.tokens) > 0 {
		patterns = tp.parsed.Edge
	}

	for t := range seq.Items {
		if t > 0 { // No move leads to the first item.
			e.addAttributes(seq.Items[t].TransitionAttributes, patterns, t, nil)
		}
		if t > 0 && len(e.tokens) > 0 && tp.parsed.Verbatim {
			e.addColumns(t, weights.Edge)
		}
		if err := e.endItem(ctx, dst, v); err != nil {
			return err
		}
	}
	return e.flush(ctx, dst, v)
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
// The memo may be nil.
func (e *encoder) addAttributes(given []Attribute, patterns []template.Pattern, t int, memo *wordMemo) {
	for _, a := range given {
		e.addName(a.Name, a.Value, noSlot)
	}
	for k := range patterns {
		slot := memo.slotOf(k, t)
		if slot != noSlot && memo.numbers[slot] >= 0 {
			e.addNumber(memo.numbers[slot], 1)
			continue
		}
		start := len(e.text)
		e.text = patterns[k].Append(e.text, e.tokens, t)
		e.addName(dict.View(e.text[start:]), 1, slot)
	}
}

// addColumns adds the columns of item t that name attributes of one kind, under a template that takes them verbatim.
func (e *encoder) addColumns(t int, kind weights.Kind) {
	for _, name := range e.tokens[t] {
		scoresLabel, scoresMove := template.WapitiKinds(name)
		if kind == weights.State && scoresLabel || kind == weights.Edge && scoresMove {
			e.addName(name, 1, noSlot)
		}
	}
}

// addName adds an attribute whose number is yet to be found.
func (e *encoder) addName(name string, value float64, slot int32) {
	e.names = append(e.names, name)
	e.targets = append(e.targets, target{index: len(e.numbers), slot: slot})
	e.addNumber(-1, value)
}

func (e *encoder) addNumber(number int32, value float64) {
	e.numbers = append(e.numbers, number)
	e.values = append(e.values, value)
}

// endItem ends the batch's last item, and flushes the batch if it is full. That counts the items too, so that a
// long run of items without attributes also ends a batch.
func (e *encoder) endItem(ctx context.Context, dst *weights.Lists, v vocabulary) error {
	e.itemEnds = append(e.itemEnds, len(e.numbers))
	if len(e.numbers)+len(e.itemEnds) < lookUpBatch {
		return nil
	}
	return e.flush(ctx, dst, v)
}

// flush looks up the names in the batch, adds a row to dst for each of its items, and empties it.
// It then returns ctx's error, if there is one.
func (e *encoder) flush(ctx context.Context, dst *weights.Lists, v vocabulary) error {
	if len(e.names) > 0 {
		e.lookUp(v)
	}
	start := 0
	for _, end := range e.itemEnds {
		dst.AddRow(e.numbers[start:end], e.values[start:end])
		start = end
	}

	e.numbers = e.numbers[:0]
	e.values = e.values[:0]
	e.itemEnds = e.itemEnds[:0]
	return ctx.Err()
}

// lookUp gives each waiting name its number, or −1 if it gets none, and then forgets the names.
func (e *encoder) lookUp(v vocabulary) {
	e.found = kernels.Reuse(e.found, len(e.names))
	v.known.FindAll(e.found, e.names)
	for k, number := range e.found {
		if number < 0 && v.learn != nil {
			number = int32(v.learn(e.names[k]))
		}
		to := e.targets[k]
		e.numbers[to.index] = number
		if to.slot != noSlot {
			v.memo.numbers[to.slot] = number
		}
	}

	clear(e.names)
	e.names = e.names[:0]
	e.targets = e.targets[:0]
	e.text = e.text[:0]
}

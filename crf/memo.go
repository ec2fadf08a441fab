package crf

import (
	"context"
	"slices"

	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/internal/dict"
)

// A wordMemo remembers which attribute a pattern gave for a word, if the pattern reads nothing else. A dataset
// then looks up each word once, where it would build and look up a name for each such pattern.
type wordMemo struct {
	uses    []memoUse // One for each pattern.
	columns []*memoColumn
	// numbers has a record for each word of each column. That has the number of an attribute for each of the
	// column's patterns, or −1 until the number is known.
	numbers []int32
}

// A memoColumn has the words of one column.
type memoColumn struct {
	number   int
	patterns int
	words    dict.Dict
	starts   []int32 // For each word, the start of its record.
	current  []int32 // For each token of the current sequence, the start of its word's record, or noSlot.
}

// A memoUse says where a pattern's attributes are remembered.
type memoUse struct {
	column *memoColumn // This is nil if they are not.
	offset int         // The distance from an item to the token that the pattern reads.
	place  int32       // The pattern's place in a record.
}

// noSlot stands for an attribute that a memo has no place for.
const noSlot = -1

func newWordMemo(patterns []template.Pattern) *wordMemo {
	m := &wordMemo{uses: make([]memoUse, len(patterns))}
	byNumber := map[int]*memoColumn{}
	for k := range patterns {
		if !patterns[k].ReadsOneCell() {
			continue
		}
		call := patterns[k].Calls[0]
		c := byNumber[call.Reading.Column]
		if c == nil {
			c = &memoColumn{number: call.Reading.Column}
			byNumber[c.number] = c
			m.columns = append(m.columns, c)
		}
		m.uses[k] = memoUse{column: c, offset: call.Row, place: int32(c.patterns)}
		c.patterns++
	}
	return m
}

// begin finds the records of a sequence's tokens. The only error is ctx's. A nil memo does nothing.
func (m *wordMemo) begin(ctx context.Context, tokens [][]string) error {
	if m == nil {
		return nil
	}
	for _, c := range m.columns {
		c.current = c.current[:0]
		for _, token := range tokens {
			if err := ctx.Err(); err != nil {
				return err
			}
			c.current = append(c.current, m.recordOf(c, token[c.number]))
		}
	}
	return nil
}

// recordOf returns the start of a word's record, which it adds if it is new and there is room.
func (m *wordMemo) recordOf(c *memoColumn, word string) int32 {
	if known := c.words.Find(word); known >= 0 {
		return c.starts[known]
	}

	// Common words come early, and long ones seldom come again.
	const mostNumbers, mostWords, longestWord = 1 << 22, 1 << 17, 64
	start := len(m.numbers)
	if start+c.patterns > mostNumbers || c.words.Len() == mostWords || len(word) > longestWord {
		return noSlot
	}
	c.words.Add(word)
	c.starts = append(c.starts, int32(start))
	m.numbers = append(m.numbers, slices.Repeat([]int32{-1}, c.patterns)...)
	return int32(start)
}

// slotOf returns the index into m.numbers for pattern k at item t of the current sequence, or noSlot.
func (m *wordMemo) slotOf(k, t int) int32 {
	if m == nil || m.uses[k].column == nil {
		return noSlot
	}
	use := &m.uses[k]
	records := use.column.current
	at := t + use.offset
	if at < 0 || at >= len(records) || records[at] == noSlot {
		return noSlot
	}
	return records[at] + use.place
}

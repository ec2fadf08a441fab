package compiled

import (
	"math/bits"
	"slices"

	"github.com/trellis/trellis/crf/internal/template"
)

// A jointTable gives the terms of a pattern that reads several cells, such as a pair of words.
//
// Each call of the pattern gives a piece of text, which has a number in its [part]. Those numbers are the
// digits of a key, so equal keys mean equal attributes. Each pattern has its own table, so that a small
// one stays in the cache.
type jointTable struct {
	digits []digit
	// direct has the term of every key, if there are few. Otherwise it is nil, and the keys are hashed.
	direct []term
	hash   perfectHash
	slots  []jointSlot
}

// A digit is the number that the token at an offset from the item has in a part.
type digit struct {
	column int // An index into the plan's columns.
	part   int // An index into that column's parts.
	offset int
	place  uint64
}

// A jointSlot is a key with its term. The zero value adds nothing.
type jointSlot struct {
	key  uint64
	term term
}

// hashOfKey multiplies by an odd number, so no two keys have the same hash.
func hashOfKey(key uint64) uint64 { return (key ^ seeds[0]) * spread }

// A jointBuilder collects the ways in which a pattern gives the model's attributes.
type jointBuilder struct {
	pattern *template.Pattern
	parts   []*part // One for each call.

	attributes []int32
	digits     []uint32 // For each of attributes, one for each call.
}

// add records that the pattern gives an attribute when its calls give these pieces.
func (b *jointBuilder) add(attribute int32, pieces []string) {
	b.attributes = append(b.attributes, attribute)
	for k, piece := range pieces {
		b.digits = append(b.digits, uint32(1+b.parts[k].pieces.Add(piece)))
	}
}

// finish returns the pattern's table, once all the parts have their pieces. It fails if the keys don't fit in
// 64 bits, or if hashing fails.
func (b *jointBuilder) finish(columns []*column, rows *rowBuilder) (t *jointTable, ok bool) {
	t = new(jointTable)
	place := uint64(1)
	for k, call := range b.pattern.Calls {
		index := slices.IndexFunc(columns, func(c *column) bool { return c.number == call.Reading.Column })
		t.digits = append(t.digits, digit{column: index, part: b.parts[k].index, offset: call.Row, place: place})

		var overflow uint64
		overflow, place = bits.Mul64(place, uint64(1+b.parts[k].pieces.Len()))
		if overflow != 0 {
			return nil, false
		}
	}

	keys := make([]uint64, len(b.attributes))
	terms := make([]term, len(b.attributes))
	for n, attribute := range b.attributes {
		for k, d := range t.digits {
			keys[n] += d.place * uint64(b.digits[n*len(t.digits)+k])
		}
		terms[n] = rows.attributes[attribute]
	}

	const mostKeysPerAttribute, mostDirect = 16, 1 << 17
	if place <= min(mostDirect, mostKeysPerAttribute*uint64(len(keys))) {
		t.direct = make([]term, place)
		for n, key := range keys {
			t.direct[key] = terms[n]
		}
		return t, true
	}
	return t, t.fillSlots(keys, terms)
}

// fillSlots puts each key in its slot, with its term.
func (t *jointTable) fillSlots(keys []uint64, terms []term) (ok bool) {
	hashes := make([]uint64, len(keys))
	for n, key := range keys {
		hashes[n] = hashOfKey(key)
	}
	t.hash, ok = newPerfectHash(hashes)
	if !ok {
		return false
	}

	t.slots = make([]jointSlot, t.hash.slots)
	for n, hash := range hashes {
		t.slots[t.hash.slotOf(hash)] = jointSlot{key: keys[n], term: terms[n]}
	}
	return true
}

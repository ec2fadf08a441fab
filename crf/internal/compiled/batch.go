package compiled

import (
	"math"
	"slices"

	"github.com/trellis/trellis/internal/kernels"
)

// A nameBatch is strings that are looked up together in a [nameTable]. The zero value is empty.
//
// The steps are add, locate, match and finish. Each is a short loop over many strings, so that their waits
// for memory overlap. The strings must not change until the last step.
type nameBatch struct {
	keys  []nameKey
	slots []uint32 // The slot of each string that has been located.

	long    []longName
	factors []factor
}

// A longName is the text of a string whose key is not exact.
type longName struct {
	index int
	text  string
}

// A factor multiplies the term of one string.
type factor struct {
	index int
	value float32
}

// grow adds n keys that are yet to be set, and returns the index of the first.
func (b *nameBatch) grow(n int) (first int) {
	first = len(b.keys)
	b.keys = slices.Grow(b.keys, n)[:first+n]
	return first
}

// set sets the string at an index.
func (b *nameBatch) set(index int, name string) {
	b.keys[index] = keyOf(name)
	if len(name) > longestInKey {
		b.long = append(b.long, longName{index: index, text: name})
	}
}

// add adds one string.
func (b *nameBatch) add(name string) { b.set(b.grow(1), name) }

// addColumn adds one column of each token.
func (b *nameBatch) addColumn(tokens [][]string, column int) {
	first := b.grow(len(tokens))
	for k, token := range tokens {
		b.set(first+k, token[column])
	}
}

// addAttributes adds the name of each attribute, with its value as a factor. It returns the sum of the
// magnitudes of the values.
func addAttributes[A ~attribute](b *nameBatch, attributes []A) (magnitude float64) {
	first := b.grow(len(attributes))
	keys := b.keys[first:][:len(attributes)]
	var notOne uint64 // This stays 0 if every value is 1.
	for k := range keys {
		a := attribute(attributes[k])
		notOne |= math.Float64bits(a.Value) ^ math.Float64bits(1)
		if hasUsualLength(a.Name) {
			keys[k] = usualKeyOf(a.Name)
		} else {
			b.set(first+k, a.Name)
		}
	}
	if notOne == 0 {
		return float64(len(attributes))
	}

	for k := range attributes {
		value := attribute(attributes[k]).Value
		magnitude += math.Abs(value)
		b.factors = append(b.factors, factor{index: first + k, value: float32(value)})
	}
	return magnitude
}

// waiting returns the number of strings that have not been located.
func (b *nameBatch) waiting() int { return len(b.keys) - len(b.slots) }

// locate finds the slots of the waiting strings, and starts to fetch them.
func (b *nameBatch) locate(t *nameTable) {
	first := len(b.slots)
	keys := b.keys[first:]
	b.slots = slices.Grow(b.slots, len(keys))[:len(b.keys)]
	slots := b.slots[first:][:len(keys)]
	hash := t.hash
	for k := range keys {
		slots[k] = hash.slotOf(keys[k].hash())
	}
	kernels.Prefetch(t.slots, slots)
}

// match sets terms to those of the located strings from the index first on. A string whose key the table
// lacks gets the zero term.
func (b *nameBatch) match(terms []term, t *nameTable, first int) {
	table := t.slots
	keys := b.keys[first:][:len(terms)]
	for k, slot := range b.slots[first:][:len(terms)] {
		key := &keys[k]
		s := &table[slot]
		differences := (key.head ^ s.key.head) | (key.middle ^ s.key.middle) | (key.tail ^ s.key.tail)
		terms[k] = termUnless(differences, s.term)
	}
}

// finish completes the terms of the whole batch, and empties it. It compares the text of each long string, and
// applies the factors.
func (b *nameBatch) finish(terms []term, t *nameTable) {
	for _, long := range b.long {
		if terms[long.index] != (term{}) && t.nameIn(b.slots[long.index]) != long.text {
			terms[long.index] = term{}
		}
	}
	for _, f := range b.factors {
		terms[f.index].Factor *= f.value
	}

	clear(b.long) // The batch must not keep the caller's text alive.
	b.long = b.long[:0]
	b.factors = b.factors[:0]
	b.keys = b.keys[:0]
	b.slots = b.slots[:0]
}

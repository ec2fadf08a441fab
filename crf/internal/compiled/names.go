package compiled

import (
	"encoding/binary"
	"hash/maphash"
	"unsafe"

	"github.com/trellis/trellis/internal/dict"
)

// A nameKey stands for a string. Up to longestInKey bytes, it holds the string's length and all its bytes, so
// equal keys mean equal strings. The key of a longer string holds a hash.
type nameKey struct {
	head   uint64
	middle uint64 // Its lowest byte is the length, or longestInKey + 1 for a longer string.
	tail   uint64
}

const longestInKey = 23

var longSeed = maphash.MakeSeed()

// keyOf returns the key of a string. It is made of loads that may overlap, and together cover the string.
func keyOf(name string) nameKey {
	text := unsafe.Slice(unsafe.StringData(name), len(name))
	switch n := len(text); {
	case hasUsualLength(name):
		return usualKeyOf(name)
	case n > longestInKey:
		return nameKey{head: maphash.String(longSeed, name), middle: longestInKey + 1}
	case n >= 4:
		head := binary.LittleEndian.Uint32(text)
		tail := binary.LittleEndian.Uint32(text[n-4:])
		return nameKey{head: uint64(head), middle: uint64(n), tail: uint64(tail)}
	case n > 0:
		return nameKey{head: uint64(text[0]), middle: uint64(text[n/2])<<8 | uint64(n), tail: uint64(text[n-1])}
	}
	return nameKey{}
}

// hasUsualLength reports whether usualKeyOf takes a string. Unlike keyOf, these two are inlined.
func hasUsualLength(name string) bool { return len(name) >= 8 && len(name) <= longestInKey }

// usualKeyOf is keyOf for most names. The byte of the middle that the length replaces is in the head too.
func usualKeyOf(name string) nameKey {
	last := uint(len(name) - 8)
	return nameKey{
		head:   load64(name, 0),
		middle: load64(name, last/2)&^0xff | uint64(len(name)),
		tail:   load64(name, last),
	}
}

// load64 returns the 8 bytes of a string from at on, which it must have.
func load64(text string, at uint) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))[:])
}

func (k *nameKey) hash() uint64 { return mix(mix(k.head^seeds[0], k.middle^seeds[1]), k.tail^seeds[2]) }

// A nameSlot is a string's key and its term, in half a cache line. The zero value says that the empty string
// adds nothing, which is right wherever that string could meet it.
type nameSlot struct {
	key  nameKey
	term term
}

// A nameTable gives the term of each of a set of strings.
type nameTable struct {
	hash  perfectHash
	slots []nameSlot

	// These are only read for a long string, whose text must be compared.
	names   *dict.Dict
	numbers []int32 // For each slot, the number of its string.
}

// newNameTable returns the table that gives terms[k] to the string number k. It fails if hashing does.
func newNameTable(names *dict.Dict, terms []term) (t nameTable, ok bool) {
	hashes := make([]uint64, names.Len())
	for k := range hashes {
		key := keyOf(names.Name(k))
		hashes[k] = key.hash()
	}
	t.hash, ok = newPerfectHash(hashes)
	if !ok {
		return nameTable{}, false
	}

	t.slots = make([]nameSlot, t.hash.slots)
	t.names = names
	t.numbers = make([]int32, t.hash.slots)
	for k, hash := range hashes {
		slot := t.hash.slotOf(hash)
		t.slots[slot] = nameSlot{key: keyOf(names.Name(k)), term: terms[k]}
		t.numbers[slot] = int32(k)
	}
	return t, true
}

// nameIn returns the string in a slot that has one.
func (t *nameTable) nameIn(slot uint32) string { return t.names.Name(int(t.numbers[slot])) }

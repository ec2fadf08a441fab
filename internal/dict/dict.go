// Package dict numbers strings in the order in which they come.
//
// Unlike a map it holds no pointers for the garbage collector to follow, takes
// about 20 bytes beside each string, and is rebuilt from a file in one pass.
package dict

import (
	"hash/maphash"
	"math"
	"math/bits"
	"unsafe"
)

// MaxBytes is the most text that a Dict can hold.
const MaxBytes = math.MaxInt32

var seed = maphash.MakeSeed()

// A Dict is a set of numbered strings. The zero value is empty. It is safe for
// concurrent use while nothing is added.
type Dict struct {
	text []byte
	ends []uint32
	// A slot is 0, or the hash's upper half above the string's number plus 1.
	slots []uint64
}

// Len returns the number of strings.
func (d *Dict) Len() int { return len(d.ends) }

// Bytes returns the length of all the strings together.
func (d *Dict) Bytes() int { return len(d.text) }

// Name returns the string with the given number, without copying it.
func (d *Dict) Name(id int) string {
	start := uint32(0)
	if id > 0 {
		start = d.ends[id-1]
	}
	return View(d.text[start:d.ends[id]])
}

// Names returns all the strings.
func (d *Dict) Names() []string {
	names := make([]string, d.Len())
	for id := range names {
		names[id] = d.Name(id)
	}
	return names
}

// View returns b as a string, which is valid until b changes.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func tagOf(name string) uint64 { return maphash.String(seed, name) >> 32 }

// probe returns name's number, or −1 and the empty slot where it belongs.
func (d *Dict) probe(name string, tag uint64) (id int, slot uint64) {
	mask := uint64(len(d.slots) - 1)
	for slot = tag & mask; d.slots[slot] != 0; slot = (slot + 1) & mask {
		if id := int(uint32(d.slots[slot])) - 1; d.slots[slot]>>32 == tag && d.Name(id) == name {
			return id, slot
		}
	}
	return -1, slot
}

// Find returns the number of name, or −1.
func (d *Dict) Find(name string) int {
	if len(d.slots) == 0 {
		return -1
	}
	id, _ := d.probe(name, tagOf(name))
	return id
}

// Add returns the number of name, and copies it in first if it is new. The
// caller sees to it that the text stays within MaxBytes.
func (d *Dict) Add(name string) int {
	d.Reserve(d.Len() + 1)
	tag := tagOf(name)
	id, slot := d.probe(name, tag)
	if id < 0 {
		id, d.text = d.Len(), append(d.text, name...)
		d.ends, d.slots[slot] = append(d.ends, uint32(len(d.text))), tag<<32|uint64(id+1)
	}
	return id
}

// Reserve makes the table large enough for n strings.
func (d *Dict) Reserve(n int) {
	if n+n/2 < len(d.slots) {
		return
	}
	old := d.slots
	d.slots = make([]uint64, 1<<bits.Len(uint(n+n/2)))
	mask := uint64(len(d.slots) - 1)
	for _, entry := range old {
		if entry != 0 {
			slot := entry >> 32 & mask
			for d.slots[slot] != 0 {
				slot = (slot + 1) & mask
			}
			d.slots[slot] = entry
		}
	}
}

// Package dict numbers strings in the order in which they come.
//
// Unlike a map it holds no pointers for the garbage collector to follow, takes
// about 20 bytes beside each string, and is rebuilt from a file in one pass.
package dict

import (
	"hash/maphash"
	"math"
	"math/bits"
	"runtime"
	"unsafe"
)

// MaxBytes is the most text that a Dict can hold.
const MaxBytes = math.MaxInt32

const batch = 128

var seed = maphash.MakeSeed()

// A Dict is a set of numbered strings. The zero value is empty. It is safe for
// concurrent use while nothing is added.
type Dict struct {
	text []byte
	ends []uint32 // after a 0, once there is a string
	// A slot is 0, or the hash's upper half above the string's number plus 1.
	slots []uint64
}

// Len returns the number of strings.
func (d *Dict) Len() int { return max(0, len(d.ends)-1) }

// Bytes returns the length of all the strings together.
func (d *Dict) Bytes() int { return len(d.text) }

// Name returns the string with the given number, without copying it.
func (d *Dict) Name(id int) string { return View(d.text[d.ends[id]:d.ends[id+1]]) }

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

// FindAll sets ids to what Find gives for each name. A look-up is three loads
// that each wait for memory, so it takes many through each load at a time, and
// the waits overlap.
func (d *Dict) FindAll(ids []int32, names []string) {
	if len(d.text) == 0 {
		for k, name := range names {
			ids[k] = int32(d.Find(name))
		}
		return
	}
	var tags, entries [batch]uint64
	var starts, ends [batch]uint32
	mask, touched := uint64(len(d.slots)-1), byte(0)
	for ; len(names) > 0; names, ids = names[min(batch, len(names)):], ids[min(batch, len(ids)):] {
		names := names[:min(batch, len(names))]
		for k, name := range names {
			tags[k] = tagOf(name)
		}
		for k := range names {
			entries[k] = d.slots[tags[k]&mask]
		}
		for k := range names {
			for slot := tags[k]; entries[k]>>32 != tags[k] && entries[k] != 0; entries[k] = d.slots[slot&mask] {
				slot++
			}
		}
		for k := range names {
			n := max(1, uint32(entries[k]))
			starts[k], ends[k] = d.ends[n-1], d.ends[n]
		}
		for k := range names {
			touched += d.text[min(int(starts[k]), len(d.text)-1)]
		}
		for k, name := range names {
			if ids[k] = int32(uint32(entries[k])) - 1; ids[k] >= 0 && View(d.text[starts[k]:ends[k]]) != name {
				ids[k] = int32(d.Find(name)) // two names with one tag
			}
		}
	}
	runtime.KeepAlive(touched)
}

// Add returns the number of name, and copies it in first if it is new. The
// caller sees to it that the text stays within MaxBytes.
func (d *Dict) Add(name string) int {
	d.reserve(d.Len() + 1)
	tag := tagOf(name)
	id, slot := d.probe(name, tag)
	if id < 0 {
		id, d.text = d.Len(), append(d.text, name...)
		d.ends, d.slots[slot] = append(d.ends, uint32(len(d.text))), tag<<32|uint64(id+1)
	}
	return id
}

// Load fills an empty Dict with n strings of so many bytes in all, and reports
// whether they are distinct. Like FindAll, it waits for many slots at a time.
func (d *Dict) Load(n, bytes int, next func() []byte) (distinct bool) {
	d.reserve(n)
	d.text = make([]byte, 0, max(0, bytes))
	var tags [batch]uint64
	touched := uint64(0)
	for first := 0; first < n; first += batch {
		tags := tags[:min(batch, n-first)]
		for k := range tags {
			d.text = append(d.text, next()...)
			d.ends = append(d.ends, uint32(len(d.text)))
			tags[k] = tagOf(d.Name(first + k))
		}
		for _, tag := range tags {
			touched += d.slots[tag&uint64(len(d.slots)-1)]
		}
		for k, tag := range tags {
			id, slot := d.probe(d.Name(first+k), tag)
			if id >= 0 {
				return false
			}
			d.slots[slot] = tag<<32 | uint64(first+k+1)
		}
	}
	runtime.KeepAlive(touched)
	return true
}

// reserve makes room for n strings in all.
func (d *Dict) reserve(n int) {
	if len(d.ends) == 0 {
		d.ends = make([]uint32, 1, n+1)
	}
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

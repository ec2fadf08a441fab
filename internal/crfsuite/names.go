package crfsuite

import (
	"math/bits"
	"slices"
)

// A CQDB chunk maps names to numbers and back. After its header come the places
// of 256 hash tables, the records, the tables, and each number's record.
// Offsets count from the start of the chunk.
const (
	namesHeader   = 24
	byteOrderMark = 0x62445371
	tables        = 256
)

func readNames(chunk view, count int) []string {
	chunk.require(chunk.int(12) == byteOrderMark && chunk.int(16) >= count)
	offsets := chunk.slice(chunk.int(20), count, 4)
	names := make([]string, len(offsets.data)/4)
	unread := len(chunk.data) // so that records which overlap cannot multiply
	for id := range names {
		at := offsets.int(4 * id)
		name := chunk.slice(at+8, chunk.int(at+4), 1).data
		if unread -= len(name); !chunk.require(chunk.int(at) == id && unread >= 0 && len(name) > 0 && slices.Index(name, 0) == len(name)-1) {
			return nil
		}
		names[id] = string(name[:len(name)-1])
	}
	return names
}

// appendNames appends the chunk that begins at start, after its tag and size.
func appendNames(data []byte, start int, names []string) []byte {
	type slot struct {
		hash   uint32
		record int
	}
	data = append(appendInts(data, 0, byteOrderMark, len(names), 0), make([]byte, 8*tables)...)
	var entries [tables][]slot
	records := make([]int, len(names))
	for id, name := range names {
		records[id] = len(data) - start
		data = append(append(appendInts(data, id, len(name)+1), name...), 0)
		h := hash(data[len(data)-len(name)-1:])
		entries[h%tables] = append(entries[h%tables], slot{h, records[id]})
	}
	for table, entries := range entries {
		slots := make([]slot, 2*len(entries))
		for _, e := range entries {
			k := int(e.hash>>8) % len(slots)
			for slots[k].record != 0 {
				k = (k + 1) % len(slots)
			}
			slots[k] = e
		}
		if len(slots) > 0 {
			setInt(data, start+namesHeader+8*table, len(data)-start)
			setInt(data, start+namesHeader+8*table+4, len(slots))
		}
		for _, s := range slots {
			data = appendInts(le.AppendUint32(data, s.hash), s.record)
		}
	}
	if len(names) > 0 {
		setInt(data, start+20, len(data)-start)
	}
	return appendInts(data, records...)
}

// hash is Bob Jenkins's lookup3 with the seed 0, for a key that is not empty.
// Its three words take turns in each round.
func hash(key []byte) uint32 {
	seed := 0xdeadbeef + uint32(len(key))
	h := [3]uint32{seed, seed, seed}
	for {
		var block [12]byte
		key = key[copy(block[:], key):]
		for k := range h {
			h[k] += le.Uint32(block[4*k:])
		}
		if len(key) == 0 {
			break
		}
		for round, by := range [...]int{4, 6, 8, 16, 19, 4} {
			x, y, z := &h[round%3], &h[(round+1)%3], &h[(round+2)%3]
			*x = (*x - *z) ^ bits.RotateLeft32(*z, by)
			*z += *y
		}
	}
	for round, by := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		x, y := &h[(round+2)%3], h[(round+1)%3]
		*x = (*x ^ y) - bits.RotateLeft32(y, by)
	}
	return h[2]
}

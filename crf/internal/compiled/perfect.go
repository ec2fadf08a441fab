package compiled

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/trellis/trellis/crf/internal/weights"
)

// seeds make the hashes differ from one process to the next, so that no file can be made to collide.
var seeds = [3]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}

// spread is 2⁶⁴ over the golden ratio. Multiplying by it spreads low bits evenly over the high ones.
const spread = 0x9e3779b97f4a7c15

// mix returns a hash in which each bit depends on all those of x and y.
func mix(x, y uint64) uint64 {
	hi, lo := bits.Mul64(x, y)
	return hi ^ lo
}

// scaled maps a hash evenly to the numbers below n, by its high bits. n must fit in 32 bits.
func scaled(hash, n uint64) uint64 { return (hash >> 32) * n >> 32 }

// A perfectHash gives each of a fixed set of hashes a slot of its own, and any other hash some slot. So a
// look-up reads one slot, and never probes.
//
// It follows Pibiri and Trani, "PTHash: Revisiting FCH Minimal Perfect Hashing" (2021). The hashes fall into
// small groups. Each group has a pilot, which is the first number that sends all its hashes to free slots.
type perfectHash struct {
	pilots []uint16
	slots  uint64
}

// slotOf returns the slot of a hash.
func (p *perfectHash) slotOf(hash uint64) uint32 {
	return p.slotBy(hash, p.pilots[scaled(hash, uint64(len(p.pilots)))])
}

// slotBy returns the slot that a pilot sends a hash to.
func (p *perfectHash) slotBy(hash uint64, pilot uint16) uint32 {
	return uint32(scaled((hash^uint64(pilot))*spread, p.slots))
}

// newPerfectHash returns the function for a set of hashes. It fails if two are equal, and hardly ever otherwise.
func newPerfectHash(hashes []uint64) (p perfectHash, ok bool) {
	const groupSize, hashesPerSpareSlot, leastSpareSlots = 4, 6, 16
	p.pilots = make([]uint16, 1+len(hashes)/groupSize)
	p.slots = uint64(len(hashes) + len(hashes)/hashesPerSpareSlot + leastSpareSlots)
	groupOf := func(hash uint64) int32 { return int32(scaled(hash, uint64(len(p.pilots)))) }

	// The largest groups go first, while most slots are free.
	hashes = weights.SortedBy(hashes, groupOf)
	var groups [][]uint64
	largest := 0
	for len(hashes) > 0 {
		size := 1
		for size < len(hashes) && groupOf(hashes[size]) == groupOf(hashes[0]) {
			size++
		}
		groups = append(groups, hashes[:size])
		largest = max(largest, size)
		hashes = hashes[size:]
	}
	groups = weights.SortedBy(groups, func(group []uint64) int32 { return int32(largest - len(group)) })

	taken := make([]bool, p.slots)
	for _, group := range groups {
		pilot := uint16(0)
		for !p.take(taken, group, pilot) {
			if pilot == math.MaxUint16 {
				return perfectHash{}, false
			}
			pilot++
		}
		p.pilots[groupOf(group[0])] = pilot
	}
	return p, true
}

// take marks the slots that a pilot sends a group to, if they are all free and distinct.
func (p *perfectHash) take(taken []bool, group []uint64, pilot uint16) bool {
	for k, hash := range group {
		slot := p.slotBy(hash, pilot)
		if taken[slot] {
			for _, earlier := range group[:k] {
				taken[p.slotBy(earlier, pilot)] = false
			}
			return false
		}
		taken[slot] = true
	}
	return true
}

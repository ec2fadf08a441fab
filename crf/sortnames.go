package crf

import (
	"encoding/binary"
	"slices"
	"strings"
)

// mostRanked is the most attributes that sortedByName sorts by ranking.
const mostRanked = 64

// sortedByName returns a sorted copy of the attributes. Those with equal names keep their order.
//
// An item's attributes are few, and come from a map in a random order. A sort by comparisons would mispredict
// a branch for most of them, and take longer than tagging does. So the first bytes of the names are ranked
// without a branch, and whole names are only compared where those tie.
func sortedByName(attributes []Attribute) []Attribute {
	sorted := make([]Attribute, len(attributes))
	if len(attributes) > mostRanked {
		copy(sorted, attributes)
		slices.SortStableFunc(sorted, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
		return sorted
	}

	// A key has the first seven bytes of a name, and then the attribute's index.
	var keys, ranked [mostRanked]uint64
	for k := range attributes {
		keys[k] = firstBytes(attributes[k].Name)&^0xff | uint64(k)
	}
	for _, key := range keys[:len(attributes)] {
		ranked[countBelow(keys[:len(attributes)], key)] = key
	}

	nameOf := func(key uint64) string { return attributes[uint8(key)].Name }
	for k := 1; k < len(attributes); k++ {
		for at := k; at > 0 && ranked[at]>>8 == ranked[at-1]>>8 && nameOf(ranked[at]) < nameOf(ranked[at-1]); at-- {
			ranked[at], ranked[at-1] = ranked[at-1], ranked[at]
		}
	}

	for k := range sorted {
		sorted[k] = attributes[uint8(ranked[k])]
	}
	return sorted
}

// firstBytes returns the first eight bytes of a name, filled up with zeros, as a number with the same order.
func firstBytes(name string) uint64 {
	if len(name) >= 8 {
		return binary.BigEndian.Uint64([]byte(name[:8]))
	}
	var number uint64
	for k := range len(name) {
		number |= uint64(name[k]) << (56 - 8*k)
	}
	return number
}

// countBelow returns how many of the keys are below the limit.
func countBelow(keys []uint64, limit uint64) int {
	count := 0
	for _, key := range keys {
		if key < limit { // The compiler makes this a conditional move.
			count++
		}
	}
	return count
}

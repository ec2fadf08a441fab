package modelfile

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/dict"
)

// CRF++ keeps the names of its features in a double-array trie (Aoe, "An Efficient Digital Search Algorithm by
// Using a Double-Array Structure", 1989). That is a list of units, each with a base and a check.
//
// A node of the tree is known by a number b, and the root's is the base of unit 0. The byte c leads from node b
// to unit b + c + 1, if that has the check b, and the unit's base is the next node. A name ends at node b if
// unit b itself has the check b. Its base is then −1 − i, where i is the index of the name's first weight.

// A trieUnit is a unit that is in use, with its index.
type trieUnit struct {
	index       int32
	base, check int32
}

var errBadTrie = container.Damaged("the names of its features don't form a tree")

// eachInTrie visits each name in a trie, with the index of its first weight. The name is valid during the call.
func eachInTrie(data []byte, visit func(name string, first int) error) error {
	const unitBytes = 8
	if len(data) < unitBytes || len(data)%unitBytes != 0 {
		return errBadTrie
	}

	var units []trieUnit
	for at := unitBytes; at < len(data); at += unitBytes {
		base := int32(binary.LittleEndian.Uint32(data[at:]))
		check := int32(binary.LittleEndian.Uint32(data[at+4:]))
		if check != 0 {
			units = append(units, trieUnit{index: int32(at / unitBytes), base: base, check: check})
		}
	}
	slices.SortFunc(units, func(a, b trieUnit) int {
		return cmp.Or(cmp.Compare(a.check, b.check), cmp.Compare(a.index, b.index))
	})

	// Names that share a long start take little room in a trie. The limit is far above what real ones reach.
	const mostGrowth, leastBytes = 64, 1 << 20
	w := trieWalk{units: units, isSeen: make([]bool, len(units)), bytesLeft: leastBytes + mostGrowth*int64(len(data))}
	w.bytesLeft = min(w.bytesLeft, dict.MaxBytes)
	return w.run(int32(binary.LittleEndian.Uint32(data)), visit)
}

// A trieWalk goes through a trie, depth first.
type trieWalk struct {
	units     []trieUnit // In the order of their checks, so that the children of a node are together.
	isSeen    []bool
	bytesLeft int64 // For the names that are still to come.

	name    []byte
	pending []trieStep // The last one comes next.
}

// A trieStep is a unit that is yet to be visited, with the length of the name that leads to its parent.
type trieStep struct {
	unit, depth int32
}

func (w *trieWalk) run(root int32, visit func(name string, first int) error) error {
	w.pushChildren(root)
	seen := 0
	for len(w.pending) > 0 {
		step := w.pending[len(w.pending)-1]
		w.pending = w.pending[:len(w.pending)-1]
		w.name = w.name[:step.depth]

		unit := w.units[step.unit]
		const lastByte = 255
		code := int64(unit.index) - int64(unit.check)
		if w.isSeen[step.unit] || code < 0 || code > lastByte+1 {
			return errBadTrie
		}
		w.isSeen[step.unit] = true
		seen++

		if code > 0 {
			w.name = append(w.name, byte(code-1))
			w.pushChildren(unit.base)
			continue
		}
		w.bytesLeft -= int64(len(w.name))
		if w.bytesLeft < 0 {
			return container.Damaged("the names of its features are too long for its size")
		}
		if err := visit(dict.View(w.name), -1-int(unit.base)); err != nil {
			return err
		}
	}

	if seen < len(w.units) {
		return errBadTrie
	}
	return nil
}

// pushChildren adds the children of a node, which w.name leads to, to the steps that are pending.
func (w *trieWalk) pushChildren(node int32) {
	first := sort.Search(len(w.units), func(k int) bool { return w.units[k].check >= node })
	for k := first; k < len(w.units) && w.units[k].check == node; k++ {
		w.pending = append(w.pending, trieStep{unit: int32(k), depth: int32(len(w.name))})
	}
}

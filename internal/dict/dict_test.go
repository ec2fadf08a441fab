package dict

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestDictAgreesWithAMap(t *testing.T) {
	var d Dict
	want, rng := map[string]int{}, rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		name := strconv.Itoa(rng.IntN(9000))[1:] // the empty string too
		id, known := want[name]
		if !known {
			id = -1
		}
		if got := d.Find(name); got != id {
			t.Fatalf("Find(%q) = %d, want %d", name, got, id)
		}
		if !known {
			want[name] = len(want)
		}
		if got := d.Add(name); got != want[name] || d.Name(got) != name || d.Len() != len(want) {
			t.Fatalf("Add(%q) = %d, want %d", name, got, want[name])
		}
	}
}

func TestFindAllAgreesWithFind(t *testing.T) {
	// So many names that some share a tag.
	var d Dict
	names := make([]string, 300000)
	if testing.Short() {
		names = names[:1000]
	}
	ids := make([]int32, len(names))
	for k := range names {
		names[k] = strconv.Itoa(k)[min(k, 1)^1:] // the first is empty
	}
	for _, size := range []int{0, 1, 2 * len(names) / 3} {
		for _, name := range names[:size] {
			d.Add(name)
		}
		d.FindAll(ids, names)
		for k, id := range ids {
			if want := map[bool]int{true: k, false: -1}[k < size]; int(id) != want {
				t.Fatalf("among %d, %q is %d", size, names[k], id)
			}
		}
	}
}

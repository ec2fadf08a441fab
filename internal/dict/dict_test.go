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

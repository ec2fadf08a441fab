package crf_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// TestCRFsuiteFixtures has the feature maps that Python accepts.
func TestFeatureMapsThatPythonWouldRefuse(t *testing.T) {
	loop := map[string]any{}
	loop["again"] = loop
	badValues := map[string]any{
		"is nil":       nil,
		"only strings": []float64{1},
		"it is a chan": make(chan int),
		"too deep":     loop,
	}
	for want, value := range badValues {
		_, err := crf.Attributes(map[string]any{"key": value})
		testkit.Refused(t, err, want)
	}

	// These types are Go's own, and are accepted.
	got, err := crf.Attributes(map[string]any{
		"set": map[string]struct{}{"a": {}},
		"n":   uint8(3),
		"j":   json.Number("2.5"),
		"map": map[string]float32{"x": 2},
	})
	must(t, err)
	want := []crf.Attribute{
		{Name: "j", Value: 2.5}, {Name: "map:x", Value: 2}, {Name: "n", Value: 3}, {Name: "set:a", Value: 1},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFeatureMapsCopyTheirBytes(t *testing.T) {
	type token []byte
	text := []byte("Ada")
	got, err := crf.Attributes(map[string]any{"w": text, "empty": token{}, "list": []any{token(text), "b"}})
	must(t, err)
	copy(text, "Bob")
	_, err = crf.Attributes(map[string]any{"other": text})
	must(t, err)

	want := []crf.Attribute{
		{Name: "empty:", Value: 1}, {Name: "list:Ada", Value: 1}, {Name: "list:b", Value: 1}, {Name: "w:Ada", Value: 1},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFeatureMapsOfAnySizeAreSorted(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"", "a", "b", "\x00", "\xff", "a long prefix"}
	for size := range 300 {
		features := map[string]any{}
		for range size {
			name := ""
			for range rng.IntN(9) {
				name += pieces[rng.IntN(len(pieces))]
			}
			features[name] = float64(len(name))
		}

		got, err := crf.Attributes(features)
		must(t, err)
		var want []crf.Attribute
		for _, name := range slices.Sorted(maps.Keys(features)) {
			want = append(want, crf.Attribute{Name: name, Value: float64(len(name))})
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	}
}

package summary_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

func letters(words ...string) (sequences [][]string) {
	for _, word := range words {
		sequences = append(sequences, strings.Split(word, ""))
	}
	return sequences
}

// align checks that the slots spell each sequence, or with a limit part of it.
func align(t *testing.T, sequences [][]string, opts summary.AlignOptions) summary.Alignment {
	t.Helper()
	a, err := summary.Align(t.Context(), sequences, opts)
	must(t, err)
	spelt, pairs := make([][]string, len(sequences)), 0
	for _, slot := range a.Slots {
		for n, k := range slot.Members {
			spelt[k], pairs = append(spelt[k], slot.Label), pairs+n
		}
	}
	for k, sequence := range sequences {
		part := opts.Slots > 0 && len(a.Slots) <= opts.Slots && (len(spelt[k]) == 0 || summary.Compare(spelt[k], sequence).Precision == 1)
		if !part && (opts.Slots > 0 || !slices.Equal(spelt[k], sequence)) || pairs != a.Pairs {
			t.Fatalf("%v is aligned as %v, with %d pairs", sequence, a.Slots, a.Pairs)
		}
	}
	return a
}

// mostPairs tries every way to fill the next slot.
func mostPairs(words [3]string, known map[[3]string]int) (most int) {
	if n, ok := known[words]; ok {
		return n
	}
	for mask := 1; mask < 8; mask++ {
		rest, slot := words, ""
		for k := range words {
			if mask>>k&1 == 1 && words[k] != "" {
				slot, rest[k] = slot+words[k][:1], words[k][1:]
			}
		}
		if slot != "" && strings.Trim(slot, slot[:1]) == "" {
			most = max(most, len(slot)*(len(slot)-1)/2+mostPairs(rest, known))
		}
	}
	known[words] = most
	return most
}

func TestSmallAlignmentsAreOptimal(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range testkit.Seeds(40) {
		var words [3]string
		for k := range words {
			for range rng.IntN(7) {
				words[k] += string(rune('a' + rng.IntN(3)))
			}
		}
		if got, want := align(t, letters(words[:]...), summary.AlignOptions{}).Pairs, mostPairs(words, map[[3]string]int{}); got != want {
			t.Errorf("%q: %d pairs, want %d", words, got, want)
		}
		align(t, letters(words[:]...), summary.AlignOptions{Slots: 3})
	}
}

func TestTheVote(t *testing.T) {
	sequences := letters("abcd", "axbcd", "acd", "abcyd", "abc")
	for want, opts := range map[string]summary.AlignOptions{"abcd": {}, "ac": {Top: 2}, "abc": {Slots: 3}, "axbcyd": {Top: 99}} {
		if got := strings.Join(align(t, sequences, opts).Consensus, ""); got != want {
			t.Errorf("%+v gives %s, want %s", opts, got, want)
		}
	}
	if a, err := summary.AlignToTruth(t.Context(), sequences, []string{"a", "c"}, summary.AlignOptions{}); err != nil || strings.Join(a.Consensus, "") != "ac" {
		t.Errorf("the paper's protocol gives %v, %v", a.Consensus, err)
	}
	if a := align(t, nil, summary.AlignOptions{}); len(a.Consensus) != 0 {
		t.Errorf("nothing gives %v", a)
	}
}

func TestPublicRecipes(t *testing.T) {
	f, err := os.Open(testkit.Data(t, "captaincook4d/captaincook4d.csv"))
	must(t, err)
	defer f.Close()
	groups, err := input.ReadSteps(f, "recipes", "recipe", input.Options{})
	must(t, err)
	pairs, meanF := 0.0, 0.0
	for _, g := range groups {
		a := align(t, g.Steps, summary.AlignOptions{})
		pairs += float64(a.Pairs) / 24
		for _, steps := range g.Steps {
			meanF += summary.Compare(a.Consensus, steps).F / float64(24*len(g.Steps))
		}
	}
	if len(groups) != 24 || pairs < 1100 || meanF < 0.76 {
		t.Errorf("%d recipes, %v pairs, F %v", len(groups), pairs, meanF)
	}
}

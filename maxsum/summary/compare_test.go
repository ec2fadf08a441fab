package summary_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum/summary"
)

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		summary, truth string
		want           summary.Score
	}{{"axbcc", "abc", summary.Score{Precision: 0.6, Recall: 1, F: 0.75}}, {"ba", "ab", summary.Score{Precision: 0.5, Recall: 0.5, F: 0.5}}, {"", "a", summary.Score{}}} {
		if got := summary.Compare(strings.Split(c.summary, ""), strings.Split(c.truth, "")); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

// byTable returns the length of the longest common subsequence, by the textbook's table.
func byTable(a, b []string) int {
	above := make([]int, len(b)+1)
	for _, x := range a {
		row := make([]int, len(b)+1)
		for k, y := range b {
			row[k+1] = max(row[k], above[k+1])
			if x == y {
				row[k+1] = above[k] + 1
			}
		}
		above = row
	}
	return above[len(b)]
}

func TestCompareMatchesTheTable(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range testkit.Seeds(500) {
		labels := 1 + rng.IntN(1<<rng.IntN(8))
		var lists [2][]string
		for k := range lists {
			for range 1 + rng.IntN(200) {
				lists[k] = append(lists[k], fmt.Sprint(rng.IntN(labels)))
			}
		}
		want := float64(byTable(lists[0], lists[1])) / float64(len(lists[1]))
		if got := summary.Compare(lists[0], lists[1]).Recall; got != want {
			t.Fatalf("%v: the recall is %v, want %v", lists, got, want)
		}
	}
}

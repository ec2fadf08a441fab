package weights

import (
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

// largeRecipes have about the size of a corpus for part-of-speech tagging, under the built-in template.
var largeRecipes = []recipe{
	{name: "text", labels: 22, sequences: 4000, length: 25, groups: 20, groupSize: 20_000},
	{name: "all-states", labels: 22, sequences: 1000, length: 25, groups: 20, groupSize: 20_000, allStates: true},
	{name: "vectors", labels: 22, sequences: 1000, length: 25, groups: 20, groupSize: 20_000, dims: 100},
}

// BenchmarkScorers times one pass of each scorer over a data set. The batch scorer's time includes
// loading the weights, as it does in each pass of training.
func BenchmarkScorers(b *testing.B) {
	for _, r := range largeRecipes {
		b.Run(r.name, func(b *testing.B) {
			f := newFixture(r)
			scores := f.newRows(r.length)
			scoreAll := func(b *testing.B, scorer Scorer) {
				for k := range f.items.Sequences() {
					if err := scorer.Score(b.Context(), scores, f.items.Sequence(k)); err != nil {
						b.Fatal(err)
					}
				}
			}

			b.Run("sparse", func(b *testing.B) {
				scorer := &SparseScorer{Layout: f.layout, Shape: f.shape, Values: f.w, Scale: 1}
				f.timePasses(b, func() { scoreAll(b, scorer) })
			})
			b.Run("batch", func(b *testing.B) {
				scorer := NewBatchScorer(f.newPlan(b))
				f.timePasses(b, func() {
					scorer.Load(f.w)
					scoreAll(b, scorer)
				})
			})
			b.Run("tag", func(b *testing.B) {
				scorer := &TagScorer{Table: NewTagTable(f.layout, f.w)}
				f.timePasses(b, func() { scoreAll(b, scorer) })
			})
		})
	}
}

// BenchmarkAccumulators times one pass of each accumulator over a data set, from clearing the sum to
// having all of it.
func BenchmarkAccumulators(b *testing.B) {
	for _, r := range largeRecipes {
		b.Run(r.name, func(b *testing.B) {
			f := newFixture(r)
			residual := f.randomRows(r.length)
			sum := make([]float64, len(f.w))

			b.Run("sparse", func(b *testing.B) {
				gradient := &SparseGradient{Layout: f.layout, Shape: f.shape, Sum: sum, Factor: 1}
				f.timePasses(b, func() {
					clear(sum)
					for k := range f.items.Sequences() {
						if err := gradient.Add(b.Context(), residual, f.items.Sequence(k)); err != nil {
							b.Fatal(err)
						}
					}
				})
			})
			b.Run("batch", func(b *testing.B) {
				gradient := NewBatchGradient(f.newPlan(b))
				shard := gradient.NewShard()
				f.timePasses(b, func() {
					gradient.Begin(sum, 1)
					f.addInShards(b, shard, residual)
					gradient.Finish()
				})
			})
		})
	}
}

// addInShards adds the same residual for every sequence, in shards of about the size that training uses.
func (f *fixture) addInShards(b *testing.B, shard *ShardGradient, residual []float64) {
	const sequencesPerShard = 200
	for from := 0; from < f.items.Sequences(); from += sequencesPerShard {
		to := min(from+sequencesPerShard, f.items.Sequences())
		shard.Begin(from, to)
		for k := from; k < to; k++ {
			seq := f.items.Sequence(k)
			buffer := shard.Buffer(seq)
			copy(buffer, residual)
			if err := shard.Add(b.Context(), buffer, seq); err != nil {
				b.Fatal(err)
			}
		}
		for stripe := range Stripes {
			testkit.Must(b, shard.Merge(b.Context(), stripe))
		}
	}
}

// timePasses benchmarks a pass over all the items, and reports its time for each item.
func (f *fixture) timePasses(b *testing.B, pass func()) {
	for b.Loop() {
		pass()
	}
	items := float64(b.N) * float64(f.items.Len())
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/items, "ns/item")
}

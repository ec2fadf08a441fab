package weights

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/testkit"
)

// smallRecipes together reach every way in which a [Plan] or a [TagTable] keeps an attribute.
var smallRecipes = []recipe{
	{name: "text", labels: 22, sequences: 20, length: 20, groups: 4, groupSize: 300},
	{name: "vectors", labels: 22, sequences: 20, length: 20, groups: 4, groupSize: 300, dims: 3, realValues: true},
	{name: "full", labels: 7, sequences: 20, length: 20, groups: 2, groupSize: 300, realValues: true, allStates: true},
	{name: "many labels", labels: 60, sequences: 20, length: 20, groups: 2, groupSize: 300, realValues: true},
	{name: "several chunks", labels: 3, sequences: 2, length: 9000, groups: 1, groupSize: 300, dims: 1},
}

// eachFixture runs a test on each of the small recipes, with each set of kernels.
func eachFixture(t *testing.T, test func(t *testing.T, f *fixture)) {
	testkit.EachSet(t, func(t *testing.T) {
		for _, r := range smallRecipes {
			t.Run(r.name, func(t *testing.T) { test(t, newFixture(r)) })
		}
	})
}

// eachTerm is the definition of the scores. It visits each product in the sum for U: the element of the
// padded scores of all the items, the index of the weight, and the value that multiplies the weight.
func (f *fixture) eachTerm(visit func(score, weight int, value float64)) {
	for t := range f.items.Len() {
		for label := range f.layout.Labels {
			score := t*f.shape.Stride() + label
			for k, end := f.items.State.Row(t); k < end; k++ {
				attribute, value := f.items.State.At(k)
				weight := f.layout.State.Find(attribute, label)
				if weight >= 0 {
					visit(score, weight, value)
				}
			}
			for dimension, value := range f.items.VectorsOf(t, t+1) {
				visit(score, f.layout.VectorIndex(dimension, label), value)
			}
		}
	}
}

func TestEveryScorerAgreesWithThePlainLoop(t *testing.T) {
	eachFixture(t, func(t *testing.T, f *fixture) {
		want := f.newRows(f.items.Len())
		f.eachTerm(func(score, weight int, value float64) { want[score] += value * f.w[weight] })

		batch := NewBatchScorer(f.newPlan(t))
		batch.Load(f.w)
		quadrupled := floats.ScaleTo(make([]float64, len(f.w)), 4, f.w)
		scorers := map[string]Scorer{
			"sparse": &SparseScorer{Layout: f.layout, Shape: f.shape, Values: f.w, Scale: 1},
			"scaled": &SparseScorer{Layout: f.layout, Shape: f.shape, Values: quadrupled, Scale: 0.25},
			"batch":  batch,
			"dual":   f.dualWeights(t, func(int) float64 { return 0.5 }, 0),
			"shrunk": f.dualWeights(t, func(k int) float64 { return 1 / float64(1+k%3) }, 0.25),
			"tag":    &TagScorer{Table: NewTagTable(f.layout, f.w)},
		}

		for name, scorer := range scorers {
			got := f.randomRows(f.items.Len()) // A scorer must overwrite whatever is there.
			for k := range f.items.Sequences() {
				seq := f.items.Sequence(k)
				testkit.Must(t, scorer.Score(t.Context(), f.shape.Rows(got, seq.Lo, seq.Hi), seq))
			}
			if !nearlyEqual(got, want) {
				t.Errorf("the %s scorer gives other scores", name)
			}
		}
	})
}

// dualWeights returns the fixture's weights, in the form that has the given rates and threshold.
func (f *fixture) dualWeights(t *testing.T, rate func(k int) float64, threshold float64) *DualWeights {
	rates := make([]float64, len(f.w))
	for k := range rates {
		rates[k] = rate(k)
	}
	d := NewDualWeights(f.newPlan(t), rates, threshold)
	d.Edit(func(_, sums []float64) {
		for k, weight := range f.w {
			sums[k] = weight/rates[k] + math.Copysign(threshold, weight)
		}
	})
	return d
}

func TestEveryAccumulatorIsTheTranspose(t *testing.T) {
	eachFixture(t, func(t *testing.T, f *fixture) {
		residual := f.randomRows(f.items.Len())
		want := make([]float64, len(f.w))
		f.eachTerm(func(score, weight int, value float64) { want[weight] += value * residual[score] })

		const factor = -0.5
		sparse := &SparseGradient{Layout: f.layout, Shape: f.shape, Sum: make([]float64, len(f.w)), Factor: factor}
		for k := range f.items.Sequences() {
			seq := f.items.Sequence(k)
			testkit.Must(t, sparse.Add(t.Context(), f.shape.Rows(residual, seq.Lo, seq.Hi), seq))
		}
		floats.Scale(1/factor, sparse.Sum)
		if !nearlyEqual(sparse.Sum, want) {
			t.Error("the sparse gradient is not the transpose")
		}

		dual := NewDualWeights(f.newPlan(t), slices.Repeat([]float64{1}, len(f.w)), 0)
		for k := range f.items.Sequences() {
			seq := f.items.Sequence(k)
			testkit.Must(t, dual.Add(t.Context(), f.shape.Rows(residual, seq.Lo, seq.Hi), seq))
		}
		dual.Edit(func(w, _ []float64) {
			if !nearlyEqual(w, want) {
				t.Error("the dual weights' gradient is not the transpose")
			}
		})

		alone := f.sumInTwoShards(t, residual, 1)
		if !nearlyEqual(alone, want) {
			t.Error("the batch gradient is not the transpose")
		}
		if !slices.Equal(f.sumInTwoShards(t, residual, 2), alone) {
			t.Error("two workers give other bits than one")
		}
	})
}

// sumInTwoShards returns what a [BatchGradient] for so many workers makes of the residual of all the items.
func (f *fixture) sumInTwoShards(t *testing.T, residual []float64, workers int) []float64 {
	sum := make([]float64, len(f.w))
	kernels.Fill(sum, math.NaN())
	batch := NewBatchGradient(f.newPlan(t))
	batch.Begin(sum, workers)

	shard := batch.NewShard()
	half := f.items.Sequences() / 2
	for _, from := range []int{0, half} {
		shard.Begin(from, from+half)
		for k := from; k < from+half; k++ {
			seq := f.items.Sequence(k)
			buffer := shard.Buffer(seq)
			copy(buffer, f.shape.Rows(residual, seq.Lo, seq.Hi))
			testkit.Must(t, shard.Add(t.Context(), buffer, seq))
		}
		for stripe := range Stripes {
			testkit.Must(t, shard.Merge(t.Context(), stripe))
		}
	}
	batch.Finish()
	return sum
}

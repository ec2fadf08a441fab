package trellis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/testkit"
)

// The benchmarks set each set of kernels, through the public API and its input
// checks, beside the plain loop of plain_test.go. They first check that the two
// agree. A cell is one pair of labels at one position. To compare:
//
//	go test -run '^$' -bench . -count 6 . | benchstat -col /impl -

const positions = 1000

var labelCounts = []int{2, 4, 7, 22, 45, 128}

func normal(seed uint64, rows, columns int) *mat.Dense {
	rng := rand.New(rand.NewPCG(seed, 0))
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}

// compare times plain, if not nil, and what prepare returns on each set.
func compare(b *testing.B, labels, steps int, plain func(), prepare func(b *testing.B) func()) {
	measure := func(impl string, prepare func(b *testing.B) func()) {
		b.Run(fmt.Sprintf("L=%d/impl=%s", labels, impl), func(b *testing.B) {
			run := prepare(b)
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(steps*labels*labels), "ns/cell")
		})
	}
	if plain != nil {
		measure("plain", func(*testing.B) func() { return plain })
	}
	for _, set := range slices.Backward(kernels.Available()) {
		kernels.With(set, func() { measure(set.String(), prepare) })
	}
}

func check(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func newModel(b *testing.B, transition *mat.Dense) *chain.Model {
	m, err := chain.New(transition, nil, nil)
	check(b, err)
	return m
}

func BenchmarkViterbi(b *testing.B) {
	for _, labels := range labelCounts {
		transition, scores := normal(1, labels, labels), normal(2, positions, labels)
		plain := plainViterbi(transition, scores)
		compare(b, labels, positions, func() { plain() }, func(b *testing.B) func() {
			m, path := newModel(b, transition), []int(nil)
			run := func() {
				var err error
				path, _, err = m.Viterbi(path, scores)
				check(b, err)
			}
			if run(); !slices.Equal(path, plain()) {
				b.Fatal("the paths differ")
			}
			return run
		})
	}
}

func benchmarkMarginals(b *testing.B, form chain.Form) {
	for _, labels := range labelCounts {
		transition, scores := normal(1, labels, labels), normal(2, positions, labels)
		plain := plainScaledMarginals
		if form == chain.LogForm {
			// A label that is possible, but far too unlikely for the scaled form.
			transition.SetCol(0, slices.Repeat([]float64{-1000}, labels))
			plain = plainLogMarginals
		}
		reference := plain(transition, scores)
		compare(b, labels, positions, func() { reference() }, func(b *testing.B) func() {
			m, p := newModel(b, transition), new(chain.Posterior)
			run := func() { check(b, m.Infer(p, scores)) }
			run()
			marginals, logZ := reference()
			if p.Form() != form || !testkit.Near(p.LogPartition(), logZ, 1e-9) || !mat.EqualApprox(p.Marginals(), marginals, 1e-9) {
				b.Fatal("the marginals or the form differ")
			}
			return run
		})
	}
}

func BenchmarkMarginals(b *testing.B)        { benchmarkMarginals(b, chain.ScaledForm) }
func BenchmarkMarginalsLogForm(b *testing.B) { benchmarkMarginals(b, chain.LogForm) }

// BenchmarkGradient times α* and β*, and the gradients that they give.
func BenchmarkGradient(b *testing.B) {
	for _, labels := range labelCounts {
		transition, scores, weights := normal(1, labels, labels), normal(2, positions, labels), normal(3, positions, labels)
		plain := plainGradient(transition, scores, weights)
		compare(b, labels, positions, func() { plain() }, func(b *testing.B) func() {
			var p chain.Posterior
			var dScores, dTransition mat.Dense
			check(b, newModel(b, transition).Infer(&p, scores))
			run := func() { check(b, p.Gradient(&dScores, &dTransition, weights)) }
			run()
			if du, da := plain(); !mat.EqualApprox(&dScores, du, 1e-9) || !mat.EqualApprox(&dTransition, da, 1e-9) {
				b.Fatal("the gradients differ")
			}
			return run
		})
	}
}

package hmm_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/hmms"
)

// BenchmarkFit runs Baum-Welch on one core, and reports its time for each row of each iteration.
func BenchmarkFit(b *testing.B) {
	const sequenceCount, length, columns, iterations = 20, 1000, 4, 20
	for _, kind := range hmms.Kinds {
		for _, states := range []int{3, 24} {
			b.Run(fmt.Sprintf("%s/states=%d", kind.Name, states), func(b *testing.B) {
				lengths := slices.Repeat([]int{length}, sequenceCount)
				sequences, _ := hmms.Draw(kind.Model(1, states, columns), 1, lengths...)
				opts := hmm.Options{Init: kind.Model(2, states, columns), MaxIterations: iterations, Threads: 1}
				rows := 0
				for b.Loop() {
					_, result, err := hmm.Fit(b.Context(), sequences, opts)
					testkit.Must(b, err)
					rows += result.Iterations * sequenceCount * length
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(rows), "ns/row")
			})
		}
	}
}

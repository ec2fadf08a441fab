package summary

import (
	"context"
	"math"
	"math/bits"
	"slices"
)

// A Score compares a summary with the truth. With n the length of their longest
// common subsequence, Precision is n over the summary's length, Recall is n over
// the truth's, and F is their harmonic mean.
type Score struct {
	Precision, Recall, F float64
}

// Compare scores a summary. Two empty lists agree.
func Compare(summary, truth []string) Score { return compare(context.Background(), summary, truth) }

// compare is Compare. If ctx ends it returns early, with a score of no meaning.
func compare(ctx context.Context, summary, truth []string) Score {
	if len(summary)+len(truth) == 0 {
		return Score{1, 1, 1}
	}
	n := float64(longestCommon(ctx, summary, truth))
	return Score{
		Precision: n / float64(max(1, len(summary))),
		Recall:    n / float64(max(1, len(truth))),
		F:         2 * n / float64(len(summary)+len(truth)),
	}
}

// longestCommon returns the length of the longest common subsequence.
//
// Along a row of the usual table, the length rises by 0 or 1 at each step of b.
// A word holds 64 of those as bits, 1 for no rise, and one addition takes them to
// the next row: at each run of ones, the carry moves the rise at its end back to
// the run's first match. The table is done in strips of 64 columns, with each
// row's carry kept for the next strip.
func longestCommon(ctx context.Context, a, b []string) (length int) {
	number := map[string]int{} // of b's labels, from 1
	for _, label := range b {
		if number[label] == 0 {
			number[label] = len(number) + 1
		}
	}
	rows := make([]int, len(a))
	for k, label := range a {
		rows[k] = number[label]
	}
	carries := make([]uint64, len(a))
	matches := make([]uint64, len(number)+1) // by label: where the strip has it
	for strip := range slices.Chunk(b, 64) {
		if ctx.Err() != nil {
			break
		}
		for column, label := range strip {
			matches[number[label]] |= 1 << column
		}
		flat := uint64(math.MaxUint64)
		for k, label := range rows {
			var sum uint64
			sum, carries[k] = bits.Add64(flat, flat&matches[label], carries[k])
			flat = sum | flat&^matches[label]
		}
		length += bits.OnesCount64(^flat)
		for _, label := range strip {
			matches[number[label]] = 0
		}
	}
	return length
}

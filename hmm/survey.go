package hmm

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A place is a row of one of the sequences.
type place struct {
	sequence, row int
}

// spread returns up to count places, in order. It cuts all the rows into equal parts, and takes a run of consecutive
// rows from each. The run lies anywhere in its part, so that it never keeps step with sequences of equal length.
func (data *dataset) spread(count, run int) []place {
	rng := rand.New(rand.NewPCG(0, 0))
	count = min(count, data.rows)
	rowAt := func(n int) int { return int(int64(n) * int64(data.rows) / int64(count)) }

	var places []place
	sequence := 0
	rowsBefore := 0
	for len(places) < count {
		length := min(run, count-len(places))
		lo, hi := rowAt(len(places)), rowAt(len(places)+length)
		first := lo + rng.IntN(hi-lo-length+1)
		for row := first; row < first+length; row++ {
			for row >= rowsBefore+data.sequences[sequence].Rows {
				rowsBefore += data.sequences[sequence].Rows
				sequence++
			}
			places = append(places, place{sequence: sequence, row: row - rowsBefore})
		}
	}
	return places
}

// spreadByState returns up to count places of each of so many known states, evenly spaced among that state's rows.
func (data *dataset) spreadByState(states, count int) []place {
	sizes := make([]int, states)
	for _, path := range data.paths {
		for _, state := range path {
			sizes[state]++
		}
	}

	var places []place
	seen := make([]int, states)
	for sequence, path := range data.paths {
		for row, state := range path {
			if spacing := 1 + (sizes[state]-1)/count; seen[state]%spacing == 0 {
				places = append(places, place{sequence: sequence, row: row})
			}
			seen[state]++
		}
	}
	return places
}

// measureNoise returns the lower quartile of column d's changes from one value to the next, at some places. It leaves
// out changes of 0. If it sees no other, it returns the column's range, or 1 for a constant column.
func (data *dataset) measureNoise(places []place, d int) float64 {
	var values, changes []float64
	for _, p := range places {
		value, next := data.twoValues(p, d)
		if !math.IsNaN(value) {
			values = append(values, value)
		}
		if change := math.Abs(next - value); change > 0 { // This is false for NaN.
			changes = append(changes, change)
		}
	}

	// If the state changes at every row, so do the values, and by far more than their noise. They still lie in groups.
	noise := widthOfGroups(values)
	if len(changes) > 0 {
		slices.Sort(changes)
		noise = min(noise, changes[len(changes)/4])
	}
	if !math.IsInf(noise, 1) {
		return noise
	}

	least, most := data.columnRange(d)
	if most > least {
		return most - least
	}
	return 1
}

// twoValues returns the first two values of column d from a place on. Either is NaN if it is not found soon.
func (data *dataset) twoValues(p place, d int) (first, second float64) {
	const maxRows = 256
	x := data.sequences[p.sequence]
	first, second = math.NaN(), math.NaN()
	for t := p.row; t < min(x.Rows, p.row+maxRows) && math.IsNaN(second); t++ {
		if math.IsNaN(first) {
			first = x.row(t)[d]
		} else {
			second = x.row(t)[d]
		}
	}
	return first, second
}

// widthOfGroups returns about how wide some values would lie, if the wide gaps between groups of them were closed. It
// returns +Inf if they are all equal. It reorders the values.
func widthOfGroups(values []float64) float64 {
	slices.Sort(values)
	distinct := slices.Compact(values)
	var gaps []float64
	for k := 1; k < len(distinct); k++ {
		gaps = append(gaps, distinct[k]-distinct[k-1])
	}
	if len(gaps) == 0 {
		return math.Inf(1)
	}
	return median(gaps) * float64(len(gaps))
}

// columnRange returns the least and the greatest value in column d. They are +Inf and −Inf if all are missing.
func (data *dataset) columnRange(d int) (least, most float64) {
	least = math.Inf(1)
	most = math.Inf(-1)
	for _, x := range data.sequences {
		for t := range x.Rows {
			value := x.row(t)[d]
			if !math.IsNaN(value) {
				least = min(least, value)
				most = max(most, value)
			}
		}
	}
	return least, most
}

// medians returns a value near the middle of each column, or 0 if it finds none.
func (data *dataset) medians() []float64 {
	const rows = 512
	places := data.spread(rows, 1)
	medians := make([]float64, data.columns)
	for d := range medians {
		var values []float64
		for _, p := range places {
			values = append(values, data.sequences[p.sequence].row(p.row)[d])
		}
		values = slices.DeleteFunc(values, math.IsNaN)
		if len(values) > 0 {
			medians[d] = median(values)
		}
	}
	return medians
}

package train

import (
	"slices"

	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/dict"
)

// Data is labelled sequences, with numbers in place of names. The zero value is empty.
type Data struct {
	// Labels and Attributes give the names of the numbers.
	Labels, Attributes dict.Dict
	Items              weights.Items
	// SequenceWeights multiply the loss of each sequence.
	SequenceWeights []float64

	// truth has a row for each item, with the labels that the item can have in increasing order.
	// The row is empty if nothing is known of the item's label.
	truth weights.Lists
}

// Len returns the number of sequences.
func (d *Data) Len() int { return d.Items.Sequences() }

// AddTruth records the labels that the next item can have: one if its label is known, several if it is
// partly known, and none if it is unknown. It reorders the slice.
func (d *Data) AddTruth(labels []int) {
	slices.Sort(labels)
	for _, label := range slices.Compact(labels) {
		d.truth.Add(label, 1)
	}
	d.truth.End()
}

// AppendTruth appends to dst the labels that item t can have, as given to AddTruth.
func (d *Data) AppendTruth(dst []int, t int) []int {
	for k, end := d.truth.Row(t); k < end; k++ {
		label, _ := d.truth.At(k)
		dst = append(dst, label)
	}
	return dst
}

// Label returns the label of item t, or −1 if that is not fully known.
func (d *Data) Label(t int) int {
	lo, hi := d.truth.Row(t)
	if hi-lo != 1 {
		return -1
	}
	label, _ := d.truth.At(lo)
	return label
}

// isFullyLabelled reports whether the label of every item is known.
func (d *Data) isFullyLabelled() bool {
	for t := range d.Items.Len() {
		if d.Label(t) < 0 {
			return false
		}
	}
	return true
}

// totalWeight returns the sum, over all the items, of the weight of the item's sequence.
func (d *Data) totalWeight() float64 {
	total := 0.0
	for k, weight := range d.SequenceWeights {
		total += weight * float64(d.Items.Sequence(k).Len())
	}
	return total
}

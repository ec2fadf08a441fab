package train

import (
	"context"
	"slices"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/tagger"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/parallel"
)

// development measures weights on held-out data, and remembers those that did best.
type development struct {
	problem *Problem

	// items has the held-out sequences, with the numbers that the problem gives their attributes.
	items weights.Items
	// truth has the problem's number for each item's label. It is −1 if the label is not known, or if
	// the problem has no such label.
	truth    []int
	labelled int        // The number of items whose label is known.
	spans    *spanTruth // This is nil unless the metric is SpanF1.

	// The accuracy must be that of the model as it will be saved, which has the frozen weights too (see
	// [Problem]). The attributes of frozen weights that occur in the held-out data are numbered after the
	// problem's own. The layout has rows for both, and frozenValues has their weights by kind.
	frozenAttributes dict.Dict
	frozenValues     [weights.SparseKinds][]float64
	layout           *weights.Layout

	work []tagger.Work // One for each worker.

	best      []float64 // This is nil until something has been measured.
	bestLoss  float64
	bestScore score
	sinceBest int // The number of measurements since the best one.
}

func newDevelopment(ctx context.Context, p *Problem, heldOut *Data) (*development, error) {
	d := &development{problem: p, layout: p.layout}
	d.items.Dims = heldOut.Items.Dims
	d.items.Vectors = heldOut.Items.Vectors
	d.work = make([]tagger.Work, parallel.Workers(p.opts.Threads, heldOut.Len()))

	for k := range heldOut.Len() {
		if err := d.addSequence(ctx, heldOut, k); err != nil {
			return nil, err
		}
	}
	if d.labelled == 0 {
		return nil, invalid.Errorf("development data: no item has a label")
	}

	if p.opts.Metric == SpanF1 {
		var err error
		d.spans, err = newSpanTruth(p.labels.Names(), heldOut)
		if err != nil {
			return nil, err
		}
	}

	if d.frozenAttributes.Len() > 0 {
		if err := d.addFrozenWeights(ctx); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// addSequence adds sequence k of the held-out data, with the problem's numbers in place of its own.
func (d *development) addSequence(ctx context.Context, heldOut *Data, k int) error {
	seq := heldOut.Items.Sequence(k)
	for t := seq.Lo; t < seq.Hi; t++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		d.addRow(&d.items.State, &heldOut.Items.State, t, &heldOut.Attributes)
		d.addRow(&d.items.Edge, &heldOut.Items.Edge, t, &heldOut.Attributes)

		label := heldOut.Label(t)
		if label >= 0 {
			d.labelled++
			label = d.problem.labels.Find(heldOut.Labels.Name(label))
		}
		d.truth = append(d.truth, label)
	}
	d.items.EndSequence(seq.Len())
	return nil
}

// addRow adds row t of src to dst, with each attribute renumbered by its name. It leaves out the
// attributes that the saved model will not know.
func (d *development) addRow(dst, src *weights.Lists, t int, names *dict.Dict) {
	for k, end := src.Row(t); k < end; k++ {
		attribute, value := src.At(k)
		number := d.number(names.Name(attribute))
		if number >= 0 {
			dst.Add(number, value)
		}
	}
	dst.End()
}

// number returns the row of an attribute in d.layout, or −1 if the saved model will not know it.
func (d *development) number(name string) int {
	trained := &d.problem.data.Attributes
	if number := trained.Find(name); number >= 0 {
		return number
	}

	earlier := d.problem.opts.Init
	if earlier == nil || earlier.Attributes.Find(name) < 0 {
		return -1
	}
	return trained.Len() + d.frozenAttributes.Add(name)
}

// addFrozenWeights extends d.layout by the weights of the frozen attributes, and keeps their values.
func (d *development) addFrozenWeights(ctx context.Context) error {
	p := d.problem
	var entries [weights.SparseKinds][]weights.Entry
	for w := range p.earlierWeights() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if w.Kind.HasAttribute() && d.frozenAttributes.Find(w.Attribute) >= 0 {
			entries[w.Kind] = append(entries[w.Kind], w.Entry(p.labels, d.frozenAttributes.Find))
		}
	}

	extended := *p.layout
	for kind, block := range extended.Blocks() {
		if len(entries[kind]) == 0 {
			continue
		}
		frozen, values := weights.NewBlock(entries[kind])
		*block = block.FollowedBy(frozen, p.data.Attributes.Len())
		d.frozenValues[kind] = values
	}
	extended.Place()
	d.layout = &extended
	return nil
}

// withFrozenValues returns the problem's weights w and the frozen ones, laid out as d.layout says.
func (d *development) withFrozenValues(w []float64) []float64 {
	if d.frozenAttributes.Len() == 0 {
		return w
	}

	trained := d.problem.layout
	var parts [][]float64
	for kind, block := range trained.Blocks() {
		parts = append(parts, block.Values(w), d.frozenValues[kind])
	}
	parts = append(parts, trained.VectorValues(w))
	return slices.Concat(parts...)
}

// measure returns the score of the weights w. If that is the best so far, it keeps a copy of them,
// with their loss on the training data.
func (d *development) measure(ctx context.Context, w []float64, loss float64) (score, error) {
	total, err := d.count(ctx, w)
	if err != nil {
		return score{}, err
	}
	s := score{accuracy: float64(total.rightLabels) / float64(d.labelled)}
	if d.spans != nil {
		s.f1 = 2 * float64(total.rightSpans) / float64(d.spans.count+total.spans)
	}

	d.sinceBest++
	if d.best == nil || s.beats(d.bestScore, d.problem.opts.Metric) {
		d.best = append(d.best[:0], w...)
		d.bestLoss = loss
		d.bestScore = s
		d.sinceBest = 0
	}
	return s, nil
}

// count tags the held-out data with the weights w, and counts what is right.
func (d *development) count(ctx context.Context, w []float64) (counts, error) {
	tg, err := tagger.New(d.problem.labels, d.layout, d.withFrozenValues(w), d.problem.Tagging())
	if err != nil {
		return counts{}, err
	}

	byWorker := make([]counts, len(d.work))
	err = parallel.For(ctx, len(d.work), d.items.Sequences(), func(worker, k int) error {
		work := &d.work[worker]
		defer work.Forget()

		seq := d.items.Sequence(k)
		if err := tg.Score(ctx, work, seq); err != nil {
			return err
		}
		if err := tg.Decode(ctx, work); err != nil {
			return err
		}

		found := d.spans.compare(k, work.Path)
		for t, label := range work.Path {
			if label == d.truth[seq.Lo+t] {
				found.rightLabels++
			}
		}
		byWorker[worker].add(found)
		return nil
	})

	var total counts
	for _, c := range byWorker {
		total.add(c)
	}
	return total, err
}

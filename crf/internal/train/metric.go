package train

import (
	"slices"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/internal/spans"
)

// A Metric is what held-out data is judged by. The values are those of crf.Metric.
type Metric int

// The metrics, which crf.Metric describes.
const (
	LabelAccuracy Metric = iota
	SpanF1
)

// A score is how well some weights do on held-out data. f1 is set only for the metric SpanF1.
type score struct {
	accuracy, f1 float64
}

// beats reports whether s is better than the best score so far.
func (s score) beats(best score, metric Metric) bool {
	if metric == LabelAccuracy {
		return s.accuracy > best.accuracy
	}
	// Where spans are rare, many iterations may pass before the first is found. They must not use up the patience.
	return s.f1 > best.f1 || best.f1 == 0
}

// counts are what a score is computed from.
type counts struct {
	rightLabels       int
	spans, rightSpans int // These are of the predicted spans.
}

func (c *counts) add(more counts) {
	c.rightLabels += more.rightLabels
	c.spans += more.spans
	c.rightSpans += more.rightSpans
}

// A spanTruth has the true spans of held-out data.
type spanTruth struct {
	marks []spans.Mark // For each of the model's labels.
	// bySequence has nil for a sequence in which some label is not known. Its spans don't count.
	bySequence []map[spans.Span]bool
	count      int
}

// newSpanTruth finds the spans of held-out data, for a model with the given labels.
func newSpanTruth(labels []string, heldOut *Data) (*spanTruth, error) {
	if !spans.AreMarks(labels) {
		return nil, invalid.Errorf("metric: the labels mark no spans, as B-PER and I-PER would")
	}

	truth := &spanTruth{marks: spans.ParseAll(labels), bySequence: make([]map[spans.Span]bool, heldOut.Len())}
	heldOutMarks := spans.ParseAll(heldOut.Labels.Names())
	for k := range heldOut.Len() {
		seq := heldOut.Items.Sequence(k)
		path := make([]int, seq.Len())
		for t := range path {
			path[t] = heldOut.Label(seq.Lo + t)
		}
		if slices.Contains(path, -1) {
			continue
		}

		truth.bySequence[k] = map[spans.Span]bool{}
		for _, span := range spans.FindOnPath(path, heldOutMarks) {
			truth.bySequence[k][span] = true
			truth.count++
		}
	}

	if truth.count == 0 {
		return nil, invalid.Errorf("development data: it has no span to score")
	}
	return truth, nil
}

// compare counts the spans on a path through sequence k, and those that are right. A nil spanTruth counts none.
func (s *spanTruth) compare(k int, path []int) counts {
	var c counts
	if s == nil || s.bySequence[k] == nil {
		return c
	}
	for _, span := range spans.FindOnPath(path, s.marks) {
		c.spans++
		if s.bySequence[k][span] {
			c.rightSpans++
		}
	}
	return c
}

package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
)

// A tagReport is what tag --json prints for one sequence.
type tagReport struct {
	Labels    []string             `json:"labels"`
	Marginals []map[string]float64 `json:"marginals,omitempty"` // For each item, the probability of each label.
	NBest     []pathReport         `json:"nbest,omitempty"`
	Spans     []spanReport         `json:"spans,omitzero"`
	Tokens    []string             `json:"tokens,omitzero"` // Only for raw text.
}

// A spanReport is one entity. The last three keys are there only for raw text.
type spanReport struct {
	Type        string  `json:"type"`
	Start       int     `json:"start"`
	End         int     `json:"end"`
	Probability float64 `json:"probability"`
	Text        *string `json:"text,omitempty"`
	ByteStart   *int    `json:"byte_start,omitempty"`
	ByteEnd     *int    `json:"byte_end,omitempty"`
}

// addSpans adds the spans that were found, and their places if the sequence is raw text.
func (r *tagReport) addSpans(found []crf.Span, isText bool) {
	r.Spans = make([]spanReport, len(found))
	for k, span := range found {
		r.Spans[k] = spanReport{Type: span.Type, Start: span.Start, End: span.End, Probability: span.Probability}
		if isText {
			r.Spans[k].Text = &span.Text
			r.Spans[k].ByteStart = &span.ByteStart
			r.Spans[k].ByteEnd = &span.ByteEnd
		}
	}
}

// tokensOf returns the first column of each item that has columns. The list is never nil.
func tokensOf(items []crf.Item) []string {
	tokens := []string{}
	for _, item := range items {
		if len(item.Columns) > 0 {
			tokens = append(tokens, item.Columns[0])
		}
	}
	return tokens
}

// writeSpans writes a line for each span of the sequence that the reader has read last. Its cells, between tabs, are
// the line of the input that the span starts on, its type, its start, its end, its probability and its text.
func writeSpans(w io.Writer, reader *corpus.Reader, seq crf.Sequence, found []spanReport) error {
	for _, span := range found {
		text := strings.Join(tokensOf(seq.Items[span.Start:span.End]), " ")
		if span.Text != nil {
			text = *span.Text
		}
		_, err := fmt.Fprintf(w, "%d\t%s\t%d\t%d\t%.6f\t%s\n",
			reader.Line(span.Start), escape(span.Type), span.Start, span.End, span.Probability, escape(text))
		if err != nil {
			return err
		}
	}
	return nil
}

// A pathReport is one of the most probable sequences of labels.
type pathReport struct {
	Labels         []string `json:"labels"`
	Probability    float64  `json:"probability"`
	LogProbability float64  `json:"log_probability"`
}

// marginalsByLabel turns each row of the marginals, whose columns are the labels, into a map.
func marginalsByLabel(marginals mat.Matrix, labels []string) []map[string]float64 {
	items, _ := marginals.Dims()
	byLabel := make([]map[string]float64, items)
	for t := range items {
		byLabel[t] = make(map[string]float64, len(labels))
		for i, label := range labels {
			byLabel[t][label] = marginals.At(t, i)
		}
	}
	return byLabel
}

func newPathReports(paths []crf.Path) []pathReport {
	var reports []pathReport
	for _, path := range paths {
		reports = append(reports, pathReport{
			Labels:         path.Labels,
			Probability:    math.Exp(path.LogProbability),
			LogProbability: path.LogProbability,
		})
	}
	return reports
}

// marginalColumn returns the cell LABEL/probability for one label at each item.
func (r tagReport) marginalColumn(label string) []string {
	column := make([]string, len(r.Labels))
	for t := range column {
		column[t] = fmt.Sprintf("%s/%.6f", label, r.Marginals[t][label])
	}
	return column
}

// pathColumn returns the cell LABEL/probability at each item, with the labels and the probability of one path. The best
// path has the rank 0. If the sequence has too few paths, each cell is "_".
func (r tagReport) pathColumn(rank int) []string {
	if rank >= len(r.NBest) {
		return slices.Repeat([]string{"_"}, len(r.Labels))
	}

	path := r.NBest[rank]
	column := make([]string, len(path.Labels))
	cells := map[string]string{} // A path has few distinct labels, so each one's cell is formatted only once.
	for t, label := range path.Labels {
		if cells[label] == "" {
			cells[label] = fmt.Sprintf("%s/%.6g", label, path.Probability)
		}
		column[t] = cells[label]
	}
	return column
}

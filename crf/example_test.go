package crf_test

import (
	"context"
	"fmt"
	"log"

	"github.com/trellis/trellis/crf"
)

func Example() {
	data := crf.NewDataset(crf.DefaultTemplate())
	for _, sentence := range [][]string{{"Ada", "left", "Oslo"}, {"Bo", "reached", "Lima"}} {
		seq := crf.Tokens(sentence...)
		for t, label := range []string{"B-PER", "O", "B-LOC"} {
			seq.Items[t].Label = label
		}
		if err := data.Add(seq); err != nil {
			log.Fatal(err)
		}
	}
	model, _, err := crf.Train(context.Background(), data, crf.Options{})
	if err != nil {
		log.Fatal(err)
	}
	labels, err := model.Tag(crf.Tokens("Chidi", "visited", "Accra"))
	fmt.Println(labels, err)
	// Output: [B-PER O B-LOC] <nil>
}

// A model that sklearn-crfsuite trained takes the same feature maps here.
func ExampleAttributes() {
	model, err := crf.Open("testdata/people.crfsuite")
	if err != nil {
		log.Fatal(err)
	}
	attributes, err := crf.Attributes(map[string]any{
		"bias":   1,
		"word":   "ada",
		"title":  true,
		"before": map[string]any{"word": "^"},
	})
	if err != nil {
		log.Fatal(err)
	}
	labels, err := model.Tag(crf.Sequence{Items: []crf.Item{{Attributes: attributes}}})
	fmt.Println(labels, err)
	// Output: [B-PER] <nil>
}

func ExampleModel_Spans() {
	model, err := crf.Open("../examples/server/people.model")
	if err != nil {
		log.Fatal(err)
	}
	spans, err := model.Spans(crf.Words("Ivan Petrov lives in Quito."))
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range spans {
		fmt.Println(span.Type, span.Text, span.ByteStart, span.ByteEnd)
	}
	// Output:
	// PER Ivan Petrov 0 11
	// LOC Quito 21 26
}

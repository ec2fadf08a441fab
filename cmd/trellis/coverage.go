package main

import "github.com/trellis/trellis/crf"

// A coverage warns if a model knows almost none of the attributes at the start of its data. That is what a wrong
// template or wrong columns look like, and the model would still give every item a label.
type coverage struct {
	console *console
	model   *crf.Model

	items int
	// counts has, for each attribute, how often it has occurred, and whether the model knows it.
	counts map[string]attributeCount
	isDone bool
}

type attributeCount struct {
	times   int
	isKnown bool
}

// coverageItems is the number of items to go by.
const coverageItems = 500

func newCoverage(c *console, model *crf.Model) *coverage {
	return &coverage{console: c, model: model, counts: map[string]attributeCount{}}
}

// add counts the attributes of a sequence, and judges once it has seen enough. A nil coverage does nothing.
func (v *coverage) add(seq crf.Sequence) {
	if v == nil || v.isDone {
		return
	}

	seq.Items = seq.Items[:min(len(seq.Items), coverageItems-v.items)]
	evidence, _ := v.model.Explain(seq) // Tagging the sequence gives the same error.
	for _, item := range evidence {
		for _, e := range item {
			if !e.Transition {
				name := e.Attribute.Name
				v.counts[name] = attributeCount{times: v.counts[name].times + 1, isKnown: e.Known}
			}
		}
	}

	v.items += len(evidence)
	if v.items == coverageItems {
		v.judge()
	}
}

// judge gives the warning if it is due, unless it has been called before.
func (v *coverage) judge() {
	if v.isDone {
		return
	}
	v.isDone = true

	var known, distinctKnown, all int
	for _, count := range v.counts {
		// What every item has, such as a bias, says nothing of the data, and templates that differ may share it.
		if count.times >= v.items {
			continue
		}
		all += count.times
		if count.isKnown {
			known += count.times
			distinctKnown++
		}
	}

	// On public data, a model knows over half of the attributes, and under a sixth from a template that shares some
	// of its names by chance. A sparse model knows few, but then the data uses much of the model.
	const attributesPerKnown, weightsPerUsed, enoughToTell = 5, 10, 10
	knowsFew := known*attributesPerKnown < all
	isLittleUsed := distinctKnown*weightsPerUsed <= v.model.Len()
	if all >= enoughToTell && knowsFew && isLittleUsed {
		v.console.warnf("the model knows only %d of the %d attributes of the first %d items; "+
			"was it trained with another template, or on other columns?", known, all, v.items)
	}
}

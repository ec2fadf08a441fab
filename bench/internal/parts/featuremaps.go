package parts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trellis/trellis/bench/internal/timing"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
)

// raceFeatureMaps races serving a model that was trained in Python. Both rivals build a feature map for each
// token of the test set, and tag those.
func raceFeatureMaps(rec *recorder, c textCorpus) {
	const iterations = 30
	modelFile := rec.runner.TempPath(c.name + ".maps")
	rec.python(nil, "featuremaps.train", c.columns.train, c.classColumn, modelFile, iterations)
	model, err := crf.Open(modelFile)
	check(err)

	sentences := readWords(c)
	ourLabels := make([][]string, len(sentences))
	ours := timing.Of(func() {
		for k, sentence := range sentences {
			ourLabels[k] = tagFeatureMaps(model, sentence)
		}
	})

	var theirLabels [][]string
	rec.python(&theirLabels, "featuremaps.tag", c.columns.test, c.classColumn, modelFile)
	rec.race(c.name+"/maps", rec.pythonTimer("featuremaps.tagging", c.columns.test, c.classColumn, modelFile), ours)
	agree(slices.EqualFunc(ourLabels, theirLabels, slices.Equal), "the labels from feature maps")
}

// A taggedWord is a word with its class, such as its part of speech.
type taggedWord struct {
	word, tag string
}

// readWords returns the sentences of the test set.
func readWords(c textCorpus) [][]taggedWord {
	var sentences [][]taggedWord
	for _, seq := range readSequences(c.columns.test, corpus.Columns) {
		var sentence []taggedWord
		for _, item := range seq.Items {
			sentence = append(sentence, taggedWord{word: item.Columns[0], tag: item.Columns[c.classColumn]})
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

// tagFeatureMaps builds the feature maps of a sentence, and returns its labels.
func tagFeatureMaps(model *crf.Model, sentence []taggedWord) []string {
	items := make([]crf.Item, len(sentence))
	for t := range items {
		attributes, err := crf.Attributes(featureMap(sentence, t))
		check(err)
		items[t].Attributes = attributes
	}
	labels, err := model.Tag(crf.Sequence{Items: items})
	check(err)
	return labels
}

// featureMap returns what the function features in featuremaps.py does. The tags must be in ASCII.
func featureMap(sentence []taggedWord, t int) map[string]any {
	const mostFeatures = 19
	found := make(map[string]any, mostFeatures)
	word, tag := sentence[t].word, sentence[t].tag
	found["bias"] = 1.0
	found["word.lower"] = strings.ToLower(word)
	found["word[-3:]"] = suffix(word, 3)
	found["word[-2:]"] = suffix(word, 2)
	found["word.isupper"] = isUpper(word)
	found["word.iscapital"] = isCapital(word)
	found["word.isdigit"] = isDigits(word)
	found["tag"] = tag
	found["tag[:2]"] = tag[:min(2, len(tag))]

	if t > 0 {
		word, tag = sentence[t-1].word, sentence[t-1].tag
		found["-1:word.lower"] = strings.ToLower(word)
		found["-1:word.isupper"] = isUpper(word)
		found["-1:word.iscapital"] = isCapital(word)
		found["-1:tag"] = tag
		found["-1:tag[:2]"] = tag[:min(2, len(tag))]
	} else {
		found["BOS"] = true
	}

	if t < len(sentence)-1 {
		word, tag = sentence[t+1].word, sentence[t+1].tag
		found["+1:word.lower"] = strings.ToLower(word)
		found["+1:word.isupper"] = isUpper(word)
		found["+1:word.iscapital"] = isCapital(word)
		found["+1:tag"] = tag
		found["+1:tag[:2]"] = tag[:min(2, len(tag))]
	} else {
		found["EOS"] = true
	}
	return found
}

// suffix returns the last so many characters of a word.
func suffix(word string, characters int) string {
	start := len(word)
	for range characters {
		_, size := utf8.DecodeLastRuneInString(word[:start])
		start -= size
	}
	return word[start:]
}

func isCapital(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// isUpper is Python's str.isupper.
func isUpper(word string) bool {
	return !strings.ContainsFunc(word, unicode.IsLower) && strings.ContainsFunc(word, unicode.IsUpper)
}

func isDigits(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsDigit(r) })
}

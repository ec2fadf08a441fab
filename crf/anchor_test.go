package crf_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// At the minimum, the gradient of the loss balances that of the penalty on the distance.
func TestAnAnchorPenalisesTheDistanceFromTheOldWeights(t *testing.T) {
	old, _ := train(t, dataset(t, nil, rich(1, 20)...), crf.Options{C2: 0.1})
	d := dataset(t, nil, rich(2, 5)...)

	for _, c1 := range []float64{0, 0.3} {
		const c2 = 0.7
		opts := crf.Options{Init: old, Anchor: true, C1: c1, C2: c2, Tolerance: 1e-13}
		m, result := train(t, d, opts)
		p, err := crf.NewProblem(d, opts)
		must(t, err)
		w := vectorOf(t, p, m)
		gradient := make([]float64, len(w))
		loss, err := p.Loss(t.Context(), gradient, w, 0, d.Len())
		must(t, err)

		for k, before := range p.Start() {
			stiffness := 10.0
			if before == 0 {
				stiffness = 0.5
			}
			distance := stiffness * (w[k] - before)
			gradient[k] /= stiffness
			loss += c1*math.Abs(distance) + c2*distance*distance
			if distance != 0 {
				near(t, "the gradient", gradient[k]+math.Copysign(c1, distance)+2*c2*distance, 0, 1e-4)
			} else if math.Abs(gradient[k]) > c1+1e-4 {
				t.Errorf("weight %d stayed, with the gradient %v", k, gradient[k])
			}
		}
		near(t, "the loss", result.Loss, loss, 1e-9)
	}

	_, _, err := crf.Train(t.Context(), d, crf.Options{Anchor: true})
	testkit.Refused(t, err, "it needs a model to continue from")
	_, _, err = crf.Train(t.Context(), d, crf.Options{Init: old, Anchor: true, Algorithm: crf.SGD})
	testkit.Refused(t, err, "only L-BFGS takes an anchor")
}

// vectorOf returns a model's weights as the problem lays them out.
func vectorOf(t *testing.T, p *crf.Problem, m *crf.Model) []float64 {
	// In this model each weight's value tells its index.
	const offset = 1e6
	w := p.Start()
	for k := range w {
		w[k] = offset + float64(k)
	}
	indexed, err := p.Model(w)
	must(t, err)

	values := newOracle(m).values
	for weight := range indexed.Weights() {
		if index := int(weight.Value - offset); weight.Value >= offset {
			weight.Value = 0
			w[index] = values[weight]
		}
	}
	return w
}

func TestTwentyAnchoredSentencesTeachAWordAndCostLittle(t *testing.T) {
	for _, c := range []struct{ name, train, test, label string }{
		{"wnut17", "train.conll", "dev.conll", "B-product"},
		{"ud_ewt", "en_ewt-ud-dev.conllu", "en_ewt-ud-test.conllu", "VERB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			tp := crf.DefaultTemplate()
			oldData := readSequences(t, testkit.Data(t, c.name+"/"+c.train), tp)
			old, _ := train(t, dataset(t, tp, oldData...), crf.Options{})
			others := readSequences(t, testkit.Data(t, c.name+"/"+c.test), tp)
			test := others[200:]
			before := evaluate(t, old, test)

			for first := 0; first < 200; first += 40 {
				sentences := withNewWord(others[first:], c.label)
				d := dataset(t, tp, sentences[:20]...)
				anchored, _ := train(t, d, crf.Options{Init: old, Anchor: true})
				drifted, _ := train(t, d, crf.Options{Init: old})

				after, without := evaluate(t, anchored, test), evaluate(t, drifted, test)
				t.Logf("accuracy %.4f, anchored %.4f, not %.4f; F1 %.4f, anchored %.4f, not %.4f",
					before.Accuracy, after.Accuracy, without.Accuracy, before.F1, after.F1, without.F1)
				if after.Accuracy < before.Accuracy-0.01 || after.MarksSpans && after.F1 < before.F1-0.01 {
					t.Error("the anchored model has lost over a point")
				}
				was, is := lastLabel(t, old, sentences[20]), lastLabel(t, anchored, sentences[20])
				if was == c.label || is != c.label {
					t.Errorf("the new word was %s, and is %s", was, is)
				}
			}
		})
	}
}

// withNewWord returns 21 of the sentences. Every fourth, and so the last, ends in a made-up word with the label.
func withNewWord(sentences []crf.Sequence, label string) []crf.Sequence {
	changed := slices.Clone(sentences[:21])
	for k := 0; k < len(changed); k += 4 {
		word := crf.Item{Columns: []string{"zorblax"}, Label: label}
		changed[k].Items = append(slices.Clone(changed[k].Items), word)
	}
	return changed
}

func lastLabel(t *testing.T, m *crf.Model, seq crf.Sequence) string {
	labels := strings.Fields(tag(t, m, seq))
	return labels[len(labels)-1]
}

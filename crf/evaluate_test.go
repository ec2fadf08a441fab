package crf_test

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

func TestScoresCountAsConllevalDoes(t *testing.T) {
	cases := []struct {
		truth, predicted string
		spans            crf.Tally
		f1               float64
	}{
		{"B-a I-a O B-b", "B-a I-a O B-a", crf.Tally{True: 2, Predicted: 2, Correct: 1}, 0.5},
		{"B-a I-a B-a", "I-a I-a I-a", crf.Tally{True: 2, Predicted: 1}, 0},
		{"O B-a B-b", "O I-a I-b", crf.Tally{True: 2, Predicted: 2, Correct: 2}, 1},
		{"B-a-b I-a-b", "B-a-b I-a-c", crf.Tally{True: 1, Predicted: 2}, 0},
		{"S-a S-a B-a E-a I-a", "U-a U-a B-a L-a B-a", crf.Tally{True: 4, Predicted: 4, Correct: 4}, 1},
		{"a-B a-I O b_B", "B_a I_a O b-I", crf.Tally{True: 2, Predicted: 2, Correct: 2}, 1},
		{"B-a O <PAD> <PAD>", "B-a B-a <PAD> <PAD>", crf.Tally{True: 1, Predicted: 2, Correct: 1}, 2. / 3},
		// These labels mark no spans, so F1 is the mean over the labels.
		{"NOUN L-PAREN", "VERB L-PAREN", crf.Tally{}, 1. / 3},
		{"NOUN S VERB NOUN", "NOUN S NOUN NOUN", crf.Tally{}, (0.8 + 1 + 0) / 3},
	}
	for _, c := range cases {
		var e crf.Evaluation
		e.Add(strings.Fields(c.truth), strings.Fields(c.predicted))
		s := e.Scores()
		if s.AllSpans != c.spans || !testkit.Near(s.F1, c.f1, 1e-12) {
			t.Errorf("%s as %s: got %+v, F1 %v", c.truth, c.predicted, s.AllSpans, s.F1)
		}
	}

	// The last item of the first sequence has no true label, and is left out.
	var e crf.Evaluation
	e.Add([]string{"a", "b", "b", "c", ""}, []string{"a", "a", "a", "b", "a"})
	e.Add([]string{"a"}, []string{"a"})
	s := e.Scores()
	if s.Tokens != 5 || s.Accuracy != 0.4 || s.SequenceAccuracy != 0.5 {
		t.Errorf("got %+v", s)
	}
	if a := s.Labels[0]; a.Precision() != 0.5 || a.Recall() != 1 {
		t.Errorf("the first label has %+v", a)
	}
	confusions := []crf.Confusion{{True: "b", Predicted: "a", Count: 2}, {True: "c", Predicted: "b", Count: 1}}
	if !slices.Equal(s.Confusions, confusions) {
		t.Errorf("the confusions are %+v", s.Confusions)
	}
}

// The counts are those of seqeval 1.2.2, in its strict mode.
func TestStrictScoresCountAsSeqevalDoes(t *testing.T) {
	for _, c := range []struct {
		truth, predicted string
		want             crf.Tally
	}{
		{"B-a I-a O B-b", "I-a I-a O B-b", crf.Tally{True: 2, Predicted: 1, Correct: 1}},
		{"I-a O B-a I-b", "I-a O B-a O", crf.Tally{True: 1, Predicted: 1, Correct: 1}},
		{"B-a E-a O", "B-a I-a O", crf.Tally{True: 1}},
		{"S-a B-a I-a E-a", "B-a B-a I-a E-a", crf.Tally{True: 2, Predicted: 1, Correct: 1}},
		{"U-a B-a L-a U-b", "U-a I-a L-a U-a", crf.Tally{True: 3, Predicted: 2, Correct: 1}},
		{"I-a E-a E-a O", "I-a E-a I-a O", crf.Tally{True: 2, Predicted: 1, Correct: 1}},
	} {
		e := crf.Evaluation{Strict: true}
		e.Add(strings.Fields(c.truth), strings.Fields(c.predicted))
		if got := e.Scores().AllSpans; got != c.want {
			t.Errorf("%s as %s: got %+v", c.truth, c.predicted, got)
		}
	}
}

func TestTheModelsLabelsShowThatNoSpanIsAScoreOfSpans(t *testing.T) {
	e := crf.Evaluation{Labels: []string{"O", "B-PER"}}
	e.Add([]string{"O"}, []string{"O"})
	if s := e.Scores(); !s.MarksSpans || s.F1 != 0 {
		t.Errorf("got %+v", s)
	}
}

func TestCrossValidationTrainsWithoutTheFold(t *testing.T) {
	const folds, fold = 3, 1
	sequences := rich(1, 30)
	// Without the attribute that gives the label away, the models make mistakes.
	for _, item := range itemsOf(sequences) {
		item.Attributes = item.Attributes[2:]
	}
	d := dataset(t, nil, sequences...)

	// The groups a to d have 5, 12, 7 and 6 sequences. So the folds are b, c, and d with a.
	groups := strings.Split("aaaaabbbbbbcccccccddddddbbbbbb", "")
	byGroups := func(ctx context.Context, d *crf.Dataset, folds int, opts crf.Options) ([]crf.Scores, error) {
		return crf.CrossValidateGroups(ctx, d, folds, groups, opts)
	}

	for name, c := range map[string]struct {
		validate func(context.Context, *crf.Dataset, int, crf.Options) ([]crf.Scores, error)
		isHeld   func(k int) bool
	}{
		"turns":  {crf.CrossValidate, func(k int) bool { return k%folds == fold }},
		"blocks": {crf.CrossValidateBlocks, func(k int) bool { return k/10 == fold }},
		"groups": {byGroups, func(k int) bool { return groups[k] == "c" }},
	} {
		var held, rest []crf.Sequence
		for k, seq := range sequences {
			if c.isHeld(k) {
				held = append(held, seq)
			} else {
				rest = append(rest, seq)
			}
		}
		m, _ := train(t, dataset(t, nil, rest...), crf.Options{})
		want := evaluate(t, m, held)
		if want.Accuracy == 1 {
			t.Error("the model makes no mistake, so this proves nothing")
		}

		scores, err := c.validate(t.Context(), d, folds, crf.Options{})
		must(t, err)
		if len(scores) != folds || !reflect.DeepEqual(scores[fold], want) {
			t.Errorf("by %s: got %+v, want %+v as the second", name, scores, want)
		}
		testkit.Refused(t, errorOf(c.validate(t.Context(), d, 31, crf.Options{})), "number of folds 31")
	}

	testkit.Refused(t, errorOf(byGroups(t.Context(), d, 5, crf.Options{})), "the number of groups, 4")
	testkit.Refused(t, errorOf(crf.CrossValidateGroups(t.Context(), d, 2, groups[1:], crf.Options{})), "29 names")
}

package crf

import (
	"context"
	"slices"

	"github.com/trellis/trellis/crf/internal/invalid"
)

// CrossValidate cuts the data into folds, and returns the scores of each fold under a model that was
// trained on the others. Sequence k is in fold k mod folds.
//
// That puts the sentences of one article on both sides, and then the scores are too high, most of all for a model
// that memorises. Unless the sequences are unrelated, use [CrossValidateBlocks] or [CrossValidateGroups].
func CrossValidate(ctx context.Context, data *Dataset, folds int, opts Options) ([]Scores, error) {
	if err := checkFolds(folds, data.Len(), "sequences"); err != nil {
		return nil, err
	}
	return crossValidate(ctx, data, folds, func(k int) int { return k % folds }, opts)
}

// CrossValidateBlocks is like [CrossValidate], but each fold is a block of consecutive sequences.
func CrossValidateBlocks(ctx context.Context, data *Dataset, folds int, opts Options) ([]Scores, error) {
	if err := checkFolds(folds, data.Len(), "sequences"); err != nil {
		return nil, err
	}
	blockOf := func(k int) int { return int(int64(k) * int64(folds) / int64(data.Len())) }
	return crossValidate(ctx, data, folds, blockOf, opts)
}

// CrossValidateGroups is like [CrossValidate], but keeps each group of sequences within one fold. groups has a name
// for each sequence, such as that of its article or its author. The largest group is placed first, and each goes
// to the fold that has the fewest sequences so far.
func CrossValidateGroups(
	ctx context.Context, data *Dataset, folds int, groups []string, opts Options,
) ([]Scores, error) {
	if len(groups) != data.Len() {
		return nil, invalid.Errorf("groups: there are %d names, for %d sequences", len(groups), data.Len())
	}
	sizes := map[string]int{}
	var names []string
	for _, group := range groups {
		sizes[group]++
		if sizes[group] == 1 {
			names = append(names, group)
		}
	}
	if err := checkFolds(folds, len(names), "groups"); err != nil {
		return nil, err
	}

	slices.SortStableFunc(names, func(a, b string) int { return sizes[b] - sizes[a] })
	foldOf := map[string]int{}
	foldSizes := make([]int, folds)
	for _, group := range names {
		smallest := slices.Index(foldSizes, slices.Min(foldSizes))
		foldOf[group] = smallest
		foldSizes[smallest] += sizes[group]
	}
	return crossValidate(ctx, data, folds, func(k int) int { return foldOf[groups[k]] }, opts)
}

// checkFolds returns an error unless so many units, such as sequences, can be shared out among the folds.
func checkFolds(folds, count int, units string) error {
	if folds < 2 || folds > count {
		return invalid.Errorf("number of folds %d: it must be from 2 to the number of %s, %d", folds, units, count)
	}
	return nil
}

// crossValidate scores each fold, given the fold of each sequence.
func crossValidate(
	ctx context.Context, data *Dataset, folds int, foldOf func(k int) int, opts Options,
) ([]Scores, error) {
	scores := make([]Scores, folds)
	for fold := range scores {
		inFold := func(k int) bool { return foldOf(k) == fold }
		rest, err := data.without(ctx, inFold)
		if err != nil {
			return nil, err
		}
		m, _, err := Train(ctx, rest, opts)
		if err != nil {
			return nil, err
		}
		scores[fold], err = m.evaluate(ctx, data, inFold)
		if err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// without returns a copy of the dataset that lacks the sequences whose numbers are chosen.
func (d *Dataset) without(ctx context.Context, chosen func(k int) bool) (*Dataset, error) {
	rest := NewDataset(d.template)
	for k := range d.Len() {
		if chosen(k) {
			continue
		}
		seq, err := d.sequence(ctx, k)
		if err != nil {
			return nil, err
		}
		if err := rest.add(ctx, seq); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

// evaluate returns the model's scores on the sequences of a dataset whose numbers are chosen.
func (m *Model) evaluate(ctx context.Context, data *Dataset, chosen func(k int) bool) (Scores, error) {
	e := Evaluation{Labels: m.Labels()}
	for k := range data.Len() {
		if !chosen(k) {
			continue
		}
		seq, err := data.sequence(ctx, k)
		if err != nil {
			return Scores{}, err
		}

		truth := make([]string, len(seq.Items))
		for t := range seq.Items {
			truth[t] = seq.Items[t].Label
			seq.Items[t].Allowed = nil // These are part of the truth, which the model must not see.
		}

		predicted, err := m.tag(ctx, seq)
		if err != nil {
			return Scores{}, err
		}
		e.Add(truth, predicted)
	}
	return e.Scores(), nil
}

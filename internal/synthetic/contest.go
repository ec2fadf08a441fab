package synthetic

import (
	"context"
	"math/rand/v2"

	"github.com/trellis/trellis/crf"
)

// Contest trains on 100 sequences of [TwoStates] with noisy labels, and returns
// the accuracy on 500 clean ones of: likelihood with Viterbi, likelihood with
// marginals, and accuracy training with marginals.
func Contest(ctx context.Context, seed uint64, noise Noise) (accuracy [3]float64, err error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	var data crf.Dataset
	for _, seq := range TwoStates(rng, 100, noise) {
		if err := data.Add(seq); err != nil {
			return accuracy, err
		}
	}
	var models [3]*crf.Model
	if models[0], _, err = crf.Train(ctx, &data, crf.Options{}); err != nil {
		return accuracy, err
	}
	if models[1], err = models[0].WithDecoder(crf.PosteriorDecoder); err != nil {
		return accuracy, err
	}
	if models[2], _, err = crf.Train(ctx, &data, crf.Options{Objective: crf.Accuracy}); err != nil {
		return accuracy, err
	}
	test := TwoStates(rng, 500, Clean)
	for n, m := range models {
		predicted, err := m.TagBatch(ctx, test, 0)
		if err != nil {
			return accuracy, err
		}
		right, all := 0, 0
		for k, seq := range test {
			for t, item := range seq.Items {
				if all++; item.Label == predicted[k][t] {
					right++
				}
			}
		}
		accuracy[n] = float64(right) / float64(all)
	}
	return accuracy, nil
}

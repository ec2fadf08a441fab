package hmm_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/hmms"
	"github.com/trellis/trellis/internal/testkit/peers"
)

// manualLines returns the manual's Python that writes a model of hmmlearn's to hmm.json.
func manualLines(t *testing.T) string {
	blocks := testkit.CodeBlocks(t, "python")
	return blocks[slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, "hmm.json") })]
}

func TestEveryKindAgreesWithHmmlearn(t *testing.T) {
	const iterations = 20
	python := peers.ForTest(t)
	eachKind(t, func(t *testing.T, kind hmms.Kind) {
		// The data comes from another model than the start, so that every parameter has far to go.
		sequences, _ := hmms.Draw(kind.Model(1, 4, 3), 1, 2500, 1, 700, 30, 900)
		start := kind.Model(2, 4, 3)
		testkit.Must(t, python.Call(new(any), "hmm_peer.load", start, hmms.Lists(sequences)))

		var theirs struct {
			LogLikelihood, BIC float64
			Path               []int
			Posteriors         []float64
		}
		testkit.Must(t, python.Call(&theirs, "hmm_peer.answers"))

		var paths []int
		var posteriors []float64
		for _, x := range sequences {
			path, err := start.Viterbi(x)
			testkit.Must(t, err)
			paths = append(paths, path...)
			table, err := start.Posteriors(x)
			testkit.Must(t, err)
			posteriors = append(posteriors, table.RawMatrix().Data...)
		}
		if !slices.Equal(paths, theirs.Path) {
			t.Error("the paths differ")
		}
		checkNear(t, "posteriors", posteriors, theirs.Posteriors, 1e-10)

		bic, err := start.BIC(sequences)
		testkit.Must(t, err)
		// hmmlearn counts the weights of only one state's mixture.
		const rows = 2500 + 1 + 700 + 30 + 900
		theirs.BIC += float64(3*(kind.Components-1)) * math.Log(rows)
		scores := []float64{logLikelihood(t, start, sequences...), bic}
		checkNear(t, "likelihood and BIC", scores, []float64{theirs.LogLikelihood, theirs.BIC}, 1e-12)

		if kind.Components == 1 && kind.Family <= hmm.TiedGaussians {
			var broughtOver hmm.Model
			testkit.Must(t, python.Call(&broughtOver, "hmm_peer.export", manualLines(t)))
			got := []float64{logLikelihood(t, &broughtOver, sequences...)}
			checkNear(t, "the likelihood after the manual's lines", got, []float64{theirs.LogLikelihood}, 1e-12)
		}

		var theirFit hmm.Model
		testkit.Must(t, python.Call(&theirFit, "hmm_peer.fit", iterations))
		ourFit, _ := fit(t, sequences, hmm.Options{Init: start, MaxIterations: iterations})
		checkNear(t, "fitted parameters", hmms.Parameters(ourFit), hmms.Parameters(&theirFit), 1e-7)
	})
}

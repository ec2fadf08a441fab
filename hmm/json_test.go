package hmm_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/testkit/hmms"
)

// storedPath has a model of each kind of emission, one on a line. These must always open.
const storedPath = "testdata/v1.jsonl"

func storedModels(t testing.TB) []string {
	text, err := os.ReadFile(storedPath)
	testkit.Must(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestJSONKeepsEveryDigit(t *testing.T) {
	eachKind(t, func(t *testing.T, kind hmms.Kind) {
		want := kind.Model(1, 3, 2)
		text, err := json.Marshal(*want)
		testkit.Must(t, err)
		var got hmm.Model
		testkit.Must(t, json.Unmarshal(text, &got))
		if !slices.Equal(hmms.Parameters(&got), hmms.Parameters(want)) {
			t.Errorf("%s comes back as %+v", text, got)
		}
	})
}

func TestStoredModelsOpenWhole(t *testing.T) {
	moves := []float64{0.75, 0.25, 0.9, 0.1, 0, 1}
	emissions := [][]float64{
		{0, 1, 2, 3, 4, 5, 6, 7},
		{0, 1, 2, 3, 2, 1, 1, 3},
		{0.5, 0.5, 0.125, 0.875, 1, 2, 3, 4, 5, 6, 7, 8},
		{0.5, 0.25, 0.25, 0, 0.5, 0.5},
		{2, 30},
	}
	models := storedModels(t)
	for k, emission := range emissions {
		var m hmm.Model
		testkit.Must(t, json.Unmarshal([]byte(models[k]), &m))
		checkNear(t, models[k], hmms.Parameters(&m), slices.Concat(moves, emission), 0)
	}
}

func TestBadJSONNamesTheCauseAndChangesNothing(t *testing.T) {
	good := storedModels(t)[1]
	for want, change := range map[string][2]string{
		`unknown field "transmat"`: {`"transition"`, `"transmat"`},
		"null is not a number":     {"[2,3]]", "[2,null]]"},
		"means: row 1 has 1":       {"[2,3]]", "[2]]"},
		"not symmetric":            {"[1,3]", "[0,3]"},
		"must be square":           {",[1,3]", ""},
		"sums to 0.5":              {"0.75", "0.25"},
		`kind of emission "gauss"`: {"gaussian", "gauss"},
		"it is a custom one":       {`"gaussian","means":[[0,1],[2,3]],"covariances"`, `"custom","value"`},
		"the keys of another":      {`"means"`, `"rates":[[1]],"means"`},
	} {
		var m hmm.Model
		err := json.Unmarshal([]byte(strings.Replace(good, change[0], change[1], 1)), &m)
		testkit.Refused(t, err, want)
		if !errors.Is(err, hmm.ErrInvalid) || m.Initial != nil {
			t.Errorf("got %v and %+v", err, m)
		}
	}
}

func FuzzJSON(f *testing.F) {
	for _, text := range storedModels(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var m hmm.Model
		if json.Unmarshal([]byte(text), &m) != nil {
			return
		}
		_, columns := m.Emission.Dims()
		if math.IsNaN(logLikelihood(t, &m, mat.NewDense(2, columns, nil))) {
			t.Error("the log-likelihood is NaN")
		}
	})
}

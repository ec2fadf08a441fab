package summary_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

var must = testkit.Must

func Example() {
	// One feature, in a recording without labels: low, high, and low again.
	frames := mat.NewDense(12, 1, []float64{0, 1, 0, 1, 9, 8, 9, 8, 1, 0, 1, 0})
	recordings := []summary.Recording{{Name: "day1", Frames: frames}}
	model, err := summary.Fit(context.Background(), recordings, summary.Options{ModelStates: 2})
	if err != nil {
		log.Fatal(err)
	}
	summaries, err := model.Summarize(context.Background(), recordings, summary.Options{Lambda: 1})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range summaries[0].Steps {
		fmt.Println(step.Start, step.End)
	}
	// Output:
	// 0 4
	// 4 8
	// 8 12
}

// perform returns a recording of 40 noisy frames for each letter; _ is background.
func perform(seed uint64, script string) summary.Recording {
	rng := rand.New(rand.NewPCG(seed, 3))
	r := summary.Recording{Name: script, Frames: mat.NewDense(40*len(script), 3, nil), Features: []string{"x", "y", "z"}}
	for t := range 40 * len(script) {
		place := strings.IndexByte("abcd_", script[t/40])
		for k := range 3 {
			r.Frames.Set(t, k, 3*float64(place>>k&1)+rng.NormFloat64())
		}
		r.Labels = append(r.Labels, strings.Trim(script[t/40:][:1], "_"))
	}
	return r
}

func performances(seed uint64, scripts ...string) (all []summary.Recording) {
	for k, script := range scripts {
		all = append(all, perform(seed+uint64(k), script))
	}
	return all
}

func run(t testing.TB, training, test []summary.Recording, opts summary.Options) (*summary.Model, []summary.Summary, *summary.Evaluation) {
	t.Helper()
	m, err := summary.Fit(t.Context(), training, opts)
	must(t, err)
	summaries, err := m.Summarize(t.Context(), test, opts)
	must(t, err)
	e, err := m.Evaluate(t.Context(), test, summaries, opts)
	must(t, err)
	return m, summaries, e
}

func summarize(t testing.TB, m *summary.Model, recordings []summary.Recording) []summary.Summary {
	t.Helper()
	summaries, err := m.Summarize(t.Context(), recordings, summary.Options{})
	must(t, err)
	return summaries
}

func weights(m *summary.Model) (w struct{ beta, lambda float64 }) {
	w.beta, w.lambda = m.Weights()
	return w
}

func text(s summary.Summary) string { return strings.Join(summary.Labels(s.Steps), "") }

var training, test = performances(1, "abc_d", "ab_cd", "dcba_", "abcd"), performances(9, "ba_acb", "dac")

func TestSummariesRecoverTheStepsAndTheirRows(t *testing.T) {
	testkit.Slow(t)
	for _, opts := range []summary.Options{{}, {Method: summary.HMM, ModelStates: 8}, {Solver: maxsum.MessagePassing, ModelStates: 5, Beta: 3, Lambda: 5}} {
		_, got, e := run(t, training, test, opts)
		if text(got[0]) != "bacb" || text(got[1]) != "dac" || e.Mean.F != 1 || e.NoTransitions.F > 0.7 || !testkit.Near(e.Script.F, (0.5+4./7)/2, 1e-12) {
			t.Errorf("%+v: got %s, %s and %+v", opts, text(got[0]), text(got[1]), e)
		}
		if step := got[0].Steps[1]; math.Abs(float64(step.Start-40))+math.Abs(float64(step.End-160)) > 6 {
			t.Errorf("the second step is %+v", step)
		}
	}
}

func TestARecordingWithOnlyEmptyLabelsIsNotScored(t *testing.T) {
	blank := perform(5, "ab")
	clear(blank.Labels)
	if _, _, e := run(t, training, []summary.Recording{test[0], blank}, summary.Options{ModelStates: 5, Beta: 3, Lambda: 5}); e.Scores[1] != nil || e.Mean.F != 1 {
		t.Errorf("got %+v", e)
	}
}

func TestLambdaIsTheLargestThatCostsNothing(t *testing.T) {
	testkit.Slow(t)
	m, few, _ := run(t, training, test, summary.Options{})
	_, many, _ := run(t, training, test, summary.Options{Lambda: maxsum.Zero})
	_, _, worse := run(t, training, training, summary.Options{Lambda: 4 * weights(m).lambda})
	if weights(m).lambda < weights(m).beta || many[0].Lambda != 0 || len(few[0].Selection.States) >= len(many[0].Selection.States) || worse.Mean.F == 1 {
		t.Errorf("λ = %v gives %v, λ = 0 gives %v, and four times it an F of %v", weights(m).lambda, few[0].Selection.States, many[0].Selection.States, worse.Mean.F)
	}
	if _, two, _ := run(t, training, test, summary.Options{MaxStates: 2}); len(two[0].Selection.States) != 2 || two[0].Lambda != 0 {
		t.Errorf("at most two states gives %+v", two[0])
	}
}

func TestALimitAboveTheModelsStatesLimitsNothing(t *testing.T) {
	opts := summary.Options{ModelStates: 5, Beta: 3, Lambda: maxsum.Zero}
	_, want, _ := run(t, training, test, opts)
	opts.MaxStates = 7
	if _, got, _ := run(t, training, test, opts); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWithoutLabelsStatesAreTypicalFrames(t *testing.T) {
	testkit.Slow(t)
	bare, truth := slices.Clone(training), map[string][]string{}
	for k, r := range bare {
		truth[r.Name], bare[k].Labels = r.Labels, nil
	}
	m, got, e := run(t, bare, bare, summary.Options{})
	for k, s := range got {
		// Reading each state as the true label of its frame gives the script back.
		var labels []string
		for _, step := range s.Steps {
			var name string
			var row int
			_, err := fmt.Sscan(strings.Replace(step.Label, ":", " ", 1), &name, &row)
			must(t, err)
			labels = append(labels, truth[name][row])
		}
		if read := strings.Join(summary.Labels(summary.Steps(labels)), ""); read != strings.ReplaceAll(bare[k].Name, "_", "") || len(labels) != len(bare[k].Name) {
			t.Errorf("%s is summarised as %v", bare[k].Name, labels)
		}
	}
	if e != nil || len(m.States()) != 5 || weights(m).lambda > 10*weights(m).beta {
		t.Errorf("got %v, with β = %v and λ = %v", e, weights(m).beta, weights(m).lambda)
	}
	same := []summary.Recording{{Name: "still", Frames: mat.NewDense(9, 2, nil)}}
	if _, got, _ := run(t, same, same, summary.Options{}); !slices.Equal(got[0].Steps, []summary.Step{{Label: "still:0", End: 9}}) {
		t.Errorf("identical frames give %v", got[0].Steps)
	}
}

// rearranged returns the recordings with a constant column first, and perhaps
// the others reversed and in capitals.
func rearranged(all []summary.Recording, reverse bool) (changed []summary.Recording) {
	for _, r := range all {
		rows, columns := r.Frames.Dims()
		frames, names := mat.NewDense(rows, columns+1, slices.Repeat([]float64{0.1}, rows*(columns+1))), []string{"constant"}
		for k := range columns {
			from, name := k, r.Features[k]
			if reverse {
				from, name = columns-1-k, strings.ToUpper(r.Features[columns-1-k])
			}
			frames.SetCol(k+1, mat.Col(nil, from, r.Frames))
			names = append(names, name)
		}
		changed = append(changed, summary.Recording{Name: r.Name, Frames: frames, Features: names, Labels: r.Labels})
	}
	return changed
}

func TestThreadsColumnsAndSavingChangeNothing(t *testing.T) {
	testkit.Slow(t)
	for _, method := range []summary.Method{summary.Clusters, summary.HMM} {
		m, want, _ := run(t, training, test, summary.Options{Method: method, ModelStates: 10, Threads: 1})
		_, got, _ := run(t, rearranged(training, false), rearranged(test, true), summary.Options{Method: method, ModelStates: 10, Threads: 5})
		path := t.TempDir() + "/model"
		must(t, m.Save(path))
		opened, err := summary.Open(path)
		must(t, err)
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(summarize(t, opened, test), want) {
			t.Errorf("method %d: the summaries differ", method)
		}
	}
}

func TestBadInputNamesTheCause(t *testing.T) {
	m, _, _ := run(t, training, nil, summary.Options{ModelStates: 5, Beta: 1, Lambda: 1})
	for want, spoil := range map[string]func(*summary.Recording, *summary.Options){
		`the feature column "y" is missing`: func(r *summary.Recording, _ *summary.Options) { r.Features[1] = "why" },
		"it has 2 features, not 3": func(r *summary.Recording, _ *summary.Options) {
			*r = summary.Recording{Frames: mat.NewDense(1, 2, nil)}
		},
		"row 5, column 1, counting from 0":  func(r *summary.Recording, _ *summary.Options) { r.Frames.Set(5, 1, math.NaN()) },
		`two features have the name "X"`:    func(r *summary.Recording, _ *summary.Options) { r.Features[1] = "X" },
		"with 1 labels":                     func(r *summary.Recording, _ *summary.Options) { r.Labels = r.Labels[:1] },
		"it has no frames":                  func(r *summary.Recording, _ *summary.Options) { r.Frames = nil },
		"beta -1":                           func(_ *summary.Recording, o *summary.Options) { o.Beta = -1 },
		"lambda NaN":                        func(_ *summary.Recording, o *summary.Options) { o.Lambda = math.NaN() },
		"-1 are asked for, and there are 5": func(_ *summary.Recording, o *summary.Options) { o.MaxStates = -1 },
	} {
		r, opts := perform(1, "ab"), summary.Options{}
		spoil(&r, &opts)
		_, err := m.Summarize(t.Context(), []summary.Recording{r}, opts)
		if testkit.Refused(t, err, want); !errors.Is(err, maxsum.ErrInvalid) {
			t.Errorf("%v is not ErrInvalid", err)
		}
	}
	_, err := new(summary.Model).Summarize(t.Context(), test, summary.Options{})
	testkit.Refused(t, err, "the model is empty")
	ctx, cancel := context.WithCancel(t.Context())
	_, err = summary.Fit(ctx, training, summary.Options{Progress: func(summary.Progress) { cancel() }})
	testkit.Refused(t, err, "canceled")
	cancel()
}

func TestVersion1OpensWholeAndDamageIsAnError(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.summary")
	must(t, err)
	m, err := summary.Read(bytes.NewReader(data))
	must(t, err)
	got := summarize(t, m, test)
	e, err := m.Evaluate(t.Context(), test, got, summary.Options{})
	if err != nil || text(got[0]) != "bacb" || weights(m).beta != 3 || weights(m).lambda != 5 || strings.Join(m.States(), ",") != ",a,b,c,d" || e.Script.F == 0 {
		t.Errorf("got %s from %q, %v", text(got[0]), m.States(), err)
	}
	for n := range data {
		changed := slices.Clone(data)
		changed[n] ^= 1 << (n % 8)
		for _, damaged := range [][]byte{data[:n], changed} {
			if _, err := summary.Read(bytes.NewReader(damaged)); !errors.Is(err, summary.ErrDamaged) {
				t.Fatalf("at byte %d: %v", n, err)
			}
		}
	}
}

// The file is sealed again, so that changes get past the checksum.
func FuzzModel(f *testing.F) {
	data, err := os.ReadFile("testdata/v1.summary")
	must(f, err)
	f.Add(data[:len(data)-4])
	short := performances(1, "a")
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))
		if m, err := summary.Read(bytes.NewReader(binary.LittleEndian.AppendUint32(slices.Clone(body), sum))); err == nil {
			if got, err := m.Summarize(t.Context(), short, summary.Options{}); err == nil && math.IsNaN(got[0].Selection.Cost) {
				t.Error("the cost is NaN")
			}
		}
	})
}

// split returns a public set's even recordings and its odd ones.
func split(t *testing.T, name string) (parts [2][]summary.Recording) {
	f, err := os.Open(testkit.Data(t, name+"/"+name+".csv"))
	must(t, err)
	defer f.Close()
	all, err := input.ReadRecordings(f, name, input.Options{})
	must(t, err)
	for k, r := range all {
		parts[k%2] = append(parts[k%2], r)
	}
	return parts
}

func TestPublicRecordings(t *testing.T) {
	for name, want := range map[string][2]float64{"bedexit": {0.83, 0.731}, "chest": {0.62, 1}, "mocap6": {0.50, 0.504}} {
		parts := split(t, name)
		_, plain, e := run(t, parts[0], parts[1], summary.Options{})
		_, constant, _ := run(t, rearranged(parts[0], false), rearranged(parts[1], false), summary.Options{})
		if t.Logf("%s: %.3f", name, e.Mean.F); e.Mean.F < want[0] || !testkit.Near(e.Script.F, want[1], 0.001) || !reflect.DeepEqual(plain, constant) {
			t.Errorf("%s: got %+v, or a constant column changes it", name, e)
		}
	}
}

func TestPublicRecordingsIn768Dimensions(t *testing.T) {
	parts, rng, projection := split(t, "chest"), rand.New(rand.NewPCG(1, 1)), mat.NewDense(6, 768, nil)
	projection.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, projection)
	for _, part := range parts {
		for k, r := range part {
			part[k].Frames, part[k].Features = new(mat.Dense), nil
			part[k].Frames.Mul(r.Frames, projection)
		}
	}
	m, _, e := run(t, parts[0], parts[1], summary.Options{})
	path := t.TempDir() + "/model"
	must(t, m.Save(path))
	if opened, err := summary.Open(path); err != nil || !reflect.DeepEqual(summarize(t, opened, parts[1]), summarize(t, m, parts[1])) {
		t.Errorf("the saved model differs, %v", err)
	}
	if t.Logf("%.3f, with β = %v", e.Mean.F, weights(m).beta); e.Mean.F < 0.45 {
		t.Fail()
	}
}

package crf_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

// awkwardWords could be taken for a separator, for a place outside the sequence, or for each other.
var awkwardWords = []string{
	"a", "b", "A", "ab", "", " ", "/", "a/", "/b", "a/b", "a/b/a", "//", "|", ":", "1:a", "_B-1", "_B+1", "_B-2",
	"_x-1", "_x+#", "_b-1", "É", "é", "İ", "\xff", "a\xc3", "\x00", "a\x00", "\uFFFD", "abcdefgh", "abcdXfgh",
	"a-word-of-23-characters", "a-word-of-2X-characters", "a-word-of-24-characters.",
	"a-long-word-that-differs-in-the-middle-only", "a-long-word-that-diffErs-in-the-middle-only",
}

// awkwardWord returns an awkward word, or now and then two of them joined, which is seldom known.
func awkwardWord(rng *rand.Rand) string {
	word := pick(rng, awkwardWords...)
	if rng.IntN(6) == 0 {
		word += pick(rng, awkwardWords...)
	}
	return word
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// awkwardTemplate returns a random template for two columns. Its lines may share their names and their prefixes.
func awkwardTemplate(rng *rand.Rand) string {
	text := pick(rng, "B\n", "B\n", "B\nB1:%x[0,1]\n")
	macros := []string{
		"x[%d,%d]", "x[%d,%d]", "x[%d,%d]", "lower[%d,%d]", "shape[%d,%d]", "suffix[%d,%d,2]",
		`match[%d,%d,"a./"]`, `list[%d,%d,"words"]`, `list[%d,%d,"pairs"]`, `cluster[%d,%d,"kmeans"]`,
	}
	if rng.IntN(3) == 0 {
		text += "*\n" // This makes the syntax Wapiti's.
		macros = []string{"x[%d,%d]", "x[%d,%d]", "X[%d,%d]", "x[@%d,%d]", `t[%d,%d,"\p"]`, `M[%d,%d,".?.?$"]`}
	}
	for range 1 + rng.IntN(8) {
		text += pick(rng, "U", "U1", "U1:", "U1:a", "U2:", "U-with-a-rather-long-name:")
		for range pick(rng, 0, 1, 1, 1, 2, 2, 3, 9) {
			row := pick(rng, -2, -1, 0, 0, 0, 1, 2, 16, -17)
			macro := pick(rng, macros...)
			text += "%" + fmt.Sprintf(macro, row, rng.IntN(2)) + pick(rng, "", "/", "/", "|")
		}
		text += "\n"
	}
	return text
}

// awkwardSequence returns items with two columns and a few attributes. Their labels are random, within BIO.
func awkwardSequence(rng *rand.Rand, length int) crf.Sequence {
	items := make([]crf.Item, length)
	for t := range items {
		items[t].Columns = []string{awkwardWord(rng), pick(rng, "N", "V", "/", "N/V")}
		items[t].Label = pick(rng, "O", "B-x", "B-y")
		if t > 0 && items[t-1].Label != "O" && rng.IntN(2) == 0 {
			items[t].Label = "I" + items[t-1].Label[1:]
		}
		for range rng.IntN(3) {
			name := pick(rng, "", "U1:", "attribute=") + awkwardWord(rng)
			value := pick(rng, 1, 1, 1, 0, rng.NormFloat64())
			items[t].Attributes = append(items[t].Attributes, crf.Attribute{Name: name, Value: value})
		}
	}
	return crf.Sequence{Items: items}
}

// awkwardModel returns a model with a random template. Some have weights so simple that paths often tie.
func awkwardModel(t *testing.T, rng *rand.Rand) *crf.Model {
	t.Helper()
	d := crf.NewDataset(template(t, awkwardTemplate(rng)))
	for range 30 {
		must(t, d.Add(awkwardSequence(rng, 1+rng.IntN(8))))
	}
	opts := pick(rng, crf.Options{MaxIterations: 3}, crf.Options{Algorithm: crf.Perceptron, MaxIterations: 1})
	m, _ := train(t, d, opts)
	return m
}

// plainLabels returns the labels by way of Infer, which never uses the compiled model.
func plainLabels(t *testing.T, m *crf.Model, seq crf.Sequence) ([]string, error) {
	t.Helper()
	var p crf.Posterior
	if err := m.Infer(&p, seq); err != nil {
		return nil, err
	}
	return p.Decode()
}

// tagsPlainly checks that a model gives a sequence the labels of the plain way, or fails where that does.
func tagsPlainly(t *testing.T, m *crf.Model, seq crf.Sequence) {
	t.Helper()
	want, wantErr := plainLabels(t, m, seq)
	got, err := m.Tag(seq)
	if !slices.Equal(got, want) || (err == nil) != (wantErr == nil) {
		t.Fatalf("got %q and the error %v, want %q and %v\ntemplate:\n%s\nitems: %#v",
			got, err, want, wantErr, m.Settings().Template, seq.Items)
	}
}

func TestCompiledScoresAreWithinTheirBound(t *testing.T) {
	testkit.EachSet(t, func(t *testing.T) {
		for seed := range testkit.Seeds(100) {
			rng := rand.New(rand.NewPCG(uint64(seed), 1))
			m := crf.Compiled(awkwardModel(t, rng))
			for _, length := range []int{1, 2, 3, 5, 20, 64, 65, 150} {
				largest, bound, err := crf.CompiledError(m, awkwardSequence(rng, length))
				must(t, err)
				if largest > bound || bound > 1e-3 {
					t.Fatalf("seed %d, %d items: an error of %g, with the bound %g", seed, length, largest, bound)
				}
			}
		}
	})
}

func TestCompiledLabelsAreThePlainOnes(t *testing.T) {
	testkit.EachSet(t, func(t *testing.T) {
		vouched, all := 0, 0
		for seed := range testkit.Seeds(100) {
			rng := rand.New(rand.NewPCG(uint64(seed), 2))
			m, err := awkwardModel(t, rng).WithScheme(pick(rng, chain.NoScheme, chain.BIO))
			must(t, err)
			m, err = m.WithDecoder(pick(rng, crf.ViterbiDecoder, crf.ViterbiDecoder, crf.PosteriorDecoder))
			must(t, err)
			m = crf.Compiled(m)

			for _, length := range []int{0, 1, 2, 3, 5, 5, 20, 20, 150} {
				seq := awkwardSequence(rng, length)
				if length > 0 && rng.IntN(3) == 0 {
					seq.Items[rng.IntN(length)].Allowed = []string{"I-x", pick(rng, "I-x", "O", "unknown")}
				}
				tagsPlainly(t, m, seq)
				all++
				if crf.TagsCompiled(m, seq) {
					vouched++
				}
			}
		}
		if vouched < all/3 || vouched == all {
			t.Errorf("the compiled model vouched for %d of %d sequences, which doesn't test both ways", vouched, all)
		}
	})
}

func TestCompiledLabelsFollowDifferencesThatFloat32Loses(t *testing.T) {
	m, _ := train(t, parse(t, "A a\n\nB b\n"), crf.Options{})
	m = crf.Compiled(m)
	for _, scale := range []float64{1e-300, 1e-42, 1e-12, 1, 1e12, 1e30} {
		for _, excess := range []float64{-1e-3, -1e-10, 0, 1e-10, 1e-3} {
			for _, length := range []int{1, 4, 300} {
				b := scale * (1 + excess)
				item := crf.Item{Attributes: []crf.Attribute{{Name: "a", Value: scale}, {Name: "b", Value: b}}}
				tagsPlainly(t, m, crf.Sequence{Items: slices.Repeat([]crf.Item{item}, length)})
			}
		}
	}
}

func TestCompilingSurvivesNamesWithCountlessSplits(t *testing.T) {
	slashes := strings.Repeat("/", 500)
	tp := template(t, "U:"+strings.Repeat("%x[0,0]/%x[1,0]/", 4)+"\n")
	first := crf.Tokens(slashes, "a")
	second := crf.Tokens("a", slashes)
	first.Items[0].Label, first.Items[1].Label = "A", "B"
	second.Items[0].Label, second.Items[1].Label = "B", "C"
	m, _ := train(t, dataset(t, tp, first, second), crf.Options{})

	m = crf.Compiled(m)
	if got := tag(t, m, second); got != "B C" || !crf.TagsCompiled(m, second) {
		t.Errorf("got %q, want B C from the compiled model", got)
	}
}

func TestCompilingSurvivesAPatternWithTooManyKeys(t *testing.T) {
	sequences := babble(100, 10)
	tp := template(t, "U:"+strings.Repeat("%x[0,0]/%x[1,0]/", 4)+"\n")
	m, _ := train(t, dataset(t, tp, sequences...), crf.Options{MaxIterations: 3})
	largest, bound, err := crf.CompiledError(crf.Compiled(m), sequences[0])
	must(t, err)
	if largest > bound {
		t.Errorf("an error of %g, with the bound %g", largest, bound)
	}
}

func TestOnlyUseMakesAModelCompile(t *testing.T) {
	trained, _ := train(t, dataset(t, crf.DefaultTemplate(), babble(10, 10)...), crf.Options{MaxIterations: 3})
	long := babble(1, 10_000)[0]
	synctest.Test(t, func(t *testing.T) {
		m := reopen(t, trained, crf.TrellisFormat)
		before := tag(t, m, long)
		synctest.Wait()
		if crf.IsCompiled(m) {
			t.Fatal("one sequence made the model compile")
		}

		tag(t, m, words("one more"))
		synctest.Wait()
		if !crf.IsCompiled(m) {
			t.Fatal("the model did not compile")
		}
		if tag(t, m, long) != before {
			t.Error("the labels changed")
		}
		if crf.IsCompiled(m.WithTemplate(template(t, "U:%x[0,0]"))) {
			t.Error("another template shares the compiled one")
		}
	})
}

func TestGoroutinesTagWhileAModelCompiles(t *testing.T) {
	sequences := babble(10, 10)
	m, _ := train(t, dataset(t, crf.DefaultTemplate(), sequences...), crf.Options{MaxIterations: 3})
	want, err := m.TagBatch(t.Context(), sequences, 1)
	must(t, err)

	var group sync.WaitGroup
	for k := range 4 {
		group.Go(func() {
			for isLast := false; !isLast; runtime.Gosched() {
				isLast = crf.IsCompiled(m)
				if got, err := m.Tag(sequences[k]); err != nil || !slices.Equal(got, want[k]) {
					t.Errorf("got %q and the error %v, want %q", got, err, want[k])
					return
				}
			}
		})
	}
	group.Wait()
}

func TestAppendLabelsKeepsWhatItIsGiven(t *testing.T) {
	m, _ := train(t, parse(t, "A a\n\nB b\n"), crf.Options{})
	labels, err := m.AppendLabels([]string{"kept"}, named("b", "a"))
	must(t, err)
	if got := strings.Join(labels, " "); got != "kept B A" {
		t.Errorf("got %q", got)
	}

	labels, err = m.AppendLabels(labels[:1], crf.Sequence{Items: []crf.Item{{Allowed: []string{"none"}}}})
	if err == nil || len(labels) != 1 {
		t.Errorf("got %q and the error %v, want one label and an error", labels, err)
	}
}

func TestAppendLabelsAllocatesNothingWithAnyKindOfModel(t *testing.T) {
	words := babble(10, 10)
	withVectors := rich(1, 10)
	for name, c := range map[string]struct {
		data *crf.Dataset
		seq  crf.Sequence
	}{
		"tokens":                {dataset(t, crf.DefaultTemplate(), words...), crf.Tokens("w1", "unknown", "w7")},
		"transition attributes": {dataset(t, template(t, "U:%x[0,0]\nB:%x[0,0]"), words...), words[0]},
		"vectors":               {dataset(t, nil, withVectors...), withVectors[0]},
	} {
		trained, _ := train(t, c.data, crf.Options{MaxIterations: 3})
		for _, scheme := range []chain.Scheme{chain.NoScheme, chain.BIO} {
			for _, decoder := range []crf.Decoder{crf.ViterbiDecoder, crf.PosteriorDecoder} {
				m, err := trained.WithScheme(scheme)
				must(t, err)
				m, err = m.WithDecoder(decoder)
				must(t, err)
				t.Run(fmt.Sprint(name, "/", scheme, "/", decoder), func(t *testing.T) {
					tagsWithoutAllocating(t, m, c.seq)
					tagsWithoutAllocating(t, crf.Compiled(m), c.seq)
				})
			}
		}
	}
}

func tagsWithoutAllocating(t *testing.T, m *crf.Model, seq crf.Sequence) {
	t.Helper()
	labels, err := m.Tag(seq)
	must(t, err)
	testkit.NoAllocations(t, func() { labels, err = m.AppendLabels(labels[:0], seq) })
	must(t, err)
}

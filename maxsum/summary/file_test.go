package summary_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/maxsum/summary"
)

// version1Path is a model file of format version 1, which must always open.
const version1Path = "testdata/v1.summary"

func TestVersion1OpensWholeAndDamageIsAnError(t *testing.T) {
	data, err := os.ReadFile(version1Path)
	testkit.Must(t, err)
	model, err := summary.Read(bytes.NewReader(data))
	testkit.Must(t, err)

	beta, lambda := model.Weights()
	if beta != 3 || lambda != 5 || strings.Join(model.States(), ",") != ",a,b,c,d" {
		t.Errorf("got β = %v, λ = %v and the states %q", beta, lambda, model.States())
	}
	summaries := summarize(t, model, testRecordings)
	evaluation, err := model.Evaluate(t.Context(), testRecordings, summaries, summary.Options{})
	testkit.Must(t, err)
	if spell(summaries[0].Steps) != "bacb" || evaluation.Script.F == 0 {
		t.Errorf("got %v and %+v", summaries[0].Steps, evaluation)
	}

	for n := range data {
		cutShort := data[:n]
		flipped := slices.Clone(data)
		flipped[n] ^= 1 << (n % 8)
		for _, damaged := range [][]byte{cutShort, flipped} {
			_, err := summary.Read(bytes.NewReader(damaged))
			if !errors.Is(err, summary.ErrDamaged) {
				t.Fatalf("at byte %d: %v", n, err)
			}
		}
	}
}

// Each of these files has a kind of view or of order, and must always give the same summary.
func TestStoredViewsAndOrdersOpenWhole(t *testing.T) {
	for name, want := range map[string]string{
		"windows":  "[{d 0 40} {a 40 80} {c 80 120}] 1079.16",
		"relative": "[{d 0 33} {b 33 47} {a 47 77} {b 77 80} {c 80 117} {d 117 120}] 1223.5",
		"mixtures": "[{d 0 40} {a 40 80} {b 80 81} {c 81 118} {d 119 120}] 421.253",
		"levels":   "[{abc_d:161 0 40} {dcba_:127 40 80} {ab_cd:153 80 120}] 2175.45",
		"waves":    "[{abc_d:161 0 40} {dcba_:127 40 80} {ab_cd:153 80 120}] 1218.1",
	} {
		path := "testdata/v1-" + name + ".summary"
		model, err := summary.Open(path)
		testkit.Must(t, err)
		s := summarize(t, model, testRecordings)[1]
		if got := fmt.Sprintf("%v %.6g", s.Steps, s.Selection.Cost); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}

		var written bytes.Buffer
		testkit.Must(t, model.Write(&written))
		stored, err := os.ReadFile(path)
		testkit.Must(t, err)
		if !bytes.Equal(written.Bytes(), stored) {
			t.Errorf("%s: writing the model again changes its file", name)
		}
	}
}

// FuzzModel gives each changed file a correct checksum, so that the changes reach
// the code behind that check.
func FuzzModel(f *testing.F) {
	paths, err := filepath.Glob("testdata/*.summary")
	testkit.Must(f, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		testkit.Must(f, err)
		f.Add(data[:len(data)-crc32.Size])
	}
	recordings := performAll(1, "a")

	f.Fuzz(func(t *testing.T, body []byte) {
		checksum := crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))
		file := binary.LittleEndian.AppendUint32(slices.Clone(body), checksum)
		model, err := summary.Read(bytes.NewReader(file))
		if err != nil {
			return
		}
		summaries, err := model.Summarize(t.Context(), recordings, summary.Options{})
		if err == nil && math.IsNaN(summaries[0].Selection.Cost) {
			t.Error("the cost is NaN")
		}
	})
}

package crf_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

func TestVersion1OpensWhole(t *testing.T) {
	m, err := crf.Open("testdata/v1.trellis")
	must(t, err)
	s := m.Settings()
	if got, want := string(marshal(t, m, crf.TextFormat)), string(readFile(t, "testdata/v1.txt")); got != want ||
		s.Decoder != crf.PosteriorDecoder || s.Scheme != chain.BIO || s.Columns != 1 || s.Field != "misc" {
		t.Errorf("got %+v and\n%s", s, got)
	}
	seq := words("to New York")
	for k := range seq.Items {
		seq.Items[k].Vector = []float64{float64(k) / 2}
	}
	if got := tag(t, m, seq); got != "O B-LOC I-LOC" {
		t.Errorf("got %s", got)
	}
}

func TestOddNamesSurviveEveryStep(t *testing.T) {
	m, _ := train(t, parse(t, "\\: a\\:b\n# c\\\\d\n\xff \xfe\n"), crf.Options{})
	for _, format := range []crf.Format{crf.TrellisFormat, crf.CRFsuiteFormat} {
		path := filepath.Join(t.TempDir(), "model")
		must(t, m.Save(path, format))
		again, err := crf.Open(path)
		must(t, err)
		if got := tag(t, again, named("a:b", `c\d`, "\xfe")); got != ": # \xff" || !reflect.DeepEqual(slices.Collect(again.Weights()), slices.Collect(m.Weights())) {
			t.Errorf("format %d gives %q", format, got)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	damaged := func(data []byte) bool {
		_, err := crf.Read(bytes.NewReader(data))
		return errors.Is(err, crf.ErrDamaged)
	}
	ours, theirs := readFile(t, "testdata/v1.trellis"), readFile(t, "testdata/people.crfsuite")
	for _, data := range [][]byte{ours, theirs} {
		for n := 0; n < len(data); n += 1 + n/4096*map[bool]int{true: 99}[testing.Short()] {
			if !damaged(data[:n]) {
				t.Fatalf("a file cut at %d of %d bytes is not called damaged", n, len(data))
			}
		}
	}
	for n := range ours {
		changed := slices.Clone(ours)
		if changed[n] ^= 1 << (n % 8); !damaged(changed) {
			t.Fatalf("a change to byte %d is not called damage", n)
		}
	}
	if damaged([]byte(testkit.Forms(string(ours))["gzip"])) || !damaged(append(ours, 0)) {
		t.Error("a gzipped file must open, and a longer one must not")
	}
}

func sealed(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
}

func TestLaterVersionsAndSections(t *testing.T) {
	data := readFile(t, "testdata/v1.trellis")
	body := string(data[:len(data)-4])
	read := func(body string) error {
		_, err := crf.Read(bytes.NewReader(sealed([]byte(body))))
		return err
	}
	must(t, read(body+"note\x02\x00\x00\x00hi"))
	testkit.Refused(t, read(body+"NEED\x00\x00\x00\x00"), `section "NEED", and needs a newer Trellis`)
	testkit.Refused(t, read(strings.Replace(body, "crf \x01", "crf \x02", 1)), "format version 2")
	testkit.Refused(t, read(strings.Replace(body, "crf ", "summ", 1)), "is a summary model, not a CRF")
	testkit.Refused(t, read(body[:16]+"LABL\x04\x00\x00\x00\xff\xff\xff\x7f"), "damaged")
}

func TestExportWritesTheTemplateOrRefusesByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	m, _ := train(t, dataset(t, crf.DefaultTemplate(), words("a/A b/B")), crf.Options{})
	must(t, m.Save(path, crf.CRFsuiteFormat))
	before := readFile(t, path)
	if string(readFile(t, path+".template")) != crf.DefaultTemplate().String() {
		t.Error("the template is not beside the model")
	}
	m, _ = train(t, dataset(t, template(t, "B1:%x[0,0]"), words("a/A b/B")), crf.Options{})
	testkit.Refused(t, m.Save(path, crf.CRFsuiteFormat), `such as "A" -> "B" when "B1:b"`)
	m, _ = train(t, dataset(t, nil, crf.Sequence{Items: []crf.Item{{Label: "A", Vector: []float64{1}}, {Label: "B", Vector: []float64{0}}}}), crf.Options{})
	testkit.Refused(t, m.Save(path, crf.CRFsuiteFormat), `vectors, such as "A" by dimension 0`)
	if files, err := os.ReadDir(filepath.Dir(path)); err != nil || len(files) != 2 || !bytes.Equal(readFile(t, path), before) {
		t.Error("a refused export changed the files")
	}
}

// Whatever opens must be usable. Ours are sealed again, so that changes get past
// the checksum.
func FuzzModel(f *testing.F) {
	f.Add(readFile(f, "testdata/v1.trellis"))
	m, _ := train(f, parse(f, "a x\nb y\n"), crf.Options{})
	f.Add(marshal(f, m, crf.CRFsuiteFormat))
	f.Add(marshal(f, m, crf.TrellisFormat))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) > 4 && data[0] != 'l' {
			data = sealed(data[:len(data)-4])
		}
		m, err := crf.Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		seq, dims := named("x", "y", "U1:to"), 0
		for w := range m.Weights() {
			if w.Kind == crf.VectorWeight {
				dims = w.Dimension + 1
			}
		}
		for k := range seq.Items {
			seq.Items[k].Vector, seq.Items[k].TransitionAttributes = make([]float64, dims), named("B2:Aa").Items[0].Attributes
		}
		if _, err := m.Tag(seq); err != nil && !errors.Is(err, crf.ErrInfeasible) {
			t.Error(err)
		}
		_, err = crf.Read(bytes.NewReader(marshal(t, m, crf.TrellisFormat)))
		must(t, err)
	})
}

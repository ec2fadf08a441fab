package crf_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/testkit"
)

func TestVersion1OpensWhole(t *testing.T) {
	m := open(t, "testdata/v1.trellis")
	if got := marshal(t, m, crf.TextFormat); !bytes.Equal(got, readFile(t, "testdata/v1.txt")) {
		t.Errorf("the model holds\n%s", got)
	}
	s := m.Settings()
	if s.Decoder != crf.PosteriorDecoder || s.Scheme != chain.BIO || s.Columns != 1 || s.Field != "misc" {
		t.Errorf("the settings are %+v", s)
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
		again := open(t, path)

		if got := tag(t, again, named("a:b", `c\d`, "\xfe")); got != ": # \xff" {
			t.Errorf("format %d gives %q", format, got)
		}
		if !slices.Equal(slices.Collect(again.Weights()), slices.Collect(m.Weights())) {
			t.Errorf("format %d changes the weights", format)
		}
	}
}

// isDamaged reports whether Read calls a file damaged.
func isDamaged(data []byte) bool {
	_, err := crf.Read(bytes.NewReader(data))
	return errors.Is(err, crf.ErrDamaged)
}

func TestDamageIsAnError(t *testing.T) {
	ours := readFile(t, "testdata/v1.trellis")
	theirs := readFile(t, "testdata/people.crfsuite")
	for _, data := range [][]byte{ours, theirs} {
		for n := 0; n < len(data); n = nextCut(n) {
			if !isDamaged(data[:n]) {
				t.Fatalf("a file cut at %d of %d bytes is not called damaged", n, len(data))
			}
		}
	}

	for n := range ours {
		changed := slices.Clone(ours)
		changed[n] ^= 1 << (n % 8)
		if !isDamaged(changed) {
			t.Fatalf("a change to byte %d is not called damage", n)
		}
	}

	if isDamaged([]byte(testkit.Gzip(string(ours)))) {
		t.Error("a gzipped file is called damaged")
	}
	if !isDamaged(append(ours, 0)) {
		t.Error("a file with a byte too many is not called damaged")
	}
}

// nextCut returns the length to cut a file at after n. It gives every length, except that short mode takes
// ever longer strides after the first 4 KiB.
func nextCut(n int) int {
	if testing.Short() {
		return n + 1 + n/4096*99
	}
	return n + 1
}

// checksumBytes is the length of the checksum that ends a file in our own format.
const checksumBytes = 4

// sealed returns the body of a file in our own format, followed by its checksum.
func sealed(body []byte) []byte {
	checksum := crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))
	return binary.LittleEndian.AppendUint32(slices.Clone(body), checksum)
}

func TestLaterVersionsAndSections(t *testing.T) {
	data := readFile(t, "testdata/v1.trellis")
	body := string(data[:len(data)-checksumBytes])
	header := body[:16]
	read := func(body string) error {
		_, err := crf.Read(bytes.NewReader(sealed([]byte(body))))
		return err
	}

	// An unknown section is skipped if its tag starts with a small letter.
	must(t, read(body+"note\x02\x00\x00\x00hi"))
	testkit.Refused(t, read(body+"NEED\x00\x00\x00\x00"), `section "NEED", and needs a newer Trellis`)
	testkit.Refused(t, read(strings.Replace(body, "crf \x01", "crf \x02", 1)), "format version 2")
	testkit.Refused(t, read(strings.Replace(body, "crf ", "summ", 1)), "is a summary model, not a CRF")
	// This section of four bytes claims to hold 2³¹ − 1 labels.
	testkit.Refused(t, read(header+"LABL\x04\x00\x00\x00\xff\xff\xff\x7f"), "damaged")
}

// Whatever opens must tag, and must open again after it is written.
func FuzzModel(f *testing.F) {
	f.Add(readFile(f, "testdata/v1.trellis"))
	f.Add(readFile(f, "testdata/v1-lists.trellis"))
	f.Add(readFile(f, "testdata/v1-wapiti.trellis"))
	m, _ := train(f, parse(f, "a x\nb y\n"), crf.Options{})
	f.Add(marshal(f, m, crf.CRFsuiteFormat))
	f.Add(marshal(f, m, crf.TrellisFormat))

	f.Fuzz(func(t *testing.T, data []byte) {
		// CRFsuite's files start with an l. Ours are sealed again, so that changes get past the checksum.
		if len(data) > checksumBytes && data[0] != 'l' {
			data = sealed(data[:len(data)-checksumBytes])
		}
		m, err := crf.Read(bytes.NewReader(data))
		if err != nil {
			return
		}

		dims := vectorLength(m)
		seq := named("x", "y", "U1:to")
		for k := range seq.Items {
			seq.Items[k].Vector = make([]float64, dims)
			seq.Items[k].TransitionAttributes = []crf.Attribute{{Name: "B2:Aa", Value: 1}}
		}
		if _, err := m.Tag(seq); err != nil && !errors.Is(err, crf.ErrInfeasible) {
			t.Error(err)
		}
		reopen(t, m, crf.TrellisFormat)
	})
}

// vectorLength returns the length of the vectors that a model takes.
func vectorLength(m *crf.Model) int {
	dims := 0
	for w := range m.Weights() {
		if w.Kind == crf.VectorWeight {
			dims = w.Dimension + 1
		}
	}
	return dims
}

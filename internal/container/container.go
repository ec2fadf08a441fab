// Package container is the layout that every model file shares: a header,
// tagged sections and a checksum. docs/formats.md describes it.
package container

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"

	"github.com/trellis/trellis/internal/textio"
)

const (
	magic   = "\x89Trellis"
	version = 1
	// MaxBytes is the size of the largest model file.
	MaxBytes = math.MaxInt32 - 1<<10
)

// The kinds of model.
const (
	CRF     = "crf "
	Summary = "summ"
)

// ErrDamaged reports a model file that is cut short, changed, or no model.
var ErrDamaged = errors.New("the model file is damaged")

// Damaged returns an error that wraps ErrDamaged.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// Open gives read a file, and puts the file's name before its error.
func Open[M any](path string, read func(io.Reader) (*M, error)) (*M, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, err := read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// ReadAll returns a model file's bytes, expanded if gzipped. Memory follows
// the bytes that come, never a size that they claim, and a file that starts as
// no model does is refused at once.
func ReadAll(r io.Reader, otherMagic ...string) ([]byte, error) {
	size := textio.Size(r)
	in, err := textio.Bytes(r)
	if err != nil {
		return nil, Damaged("%v", err)
	}
	if !slices.ContainsFunc(append(otherMagic, magic), func(m string) bool { return textio.HasPrefix(in, m) }) {
		if _, err := in.Peek(len(magic)); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return nil, fmt.Errorf("%w, or is not a model (one written as text cannot be read back)", ErrDamaged)
	}
	data, err := textio.ReadAll(in, size, MaxBytes)
	switch {
	case errors.Is(err, textio.ErrTooLarge):
		return nil, errors.New("the model file is larger than the limit of 2 GiB")
	case err != nil:
		return nil, Damaged("%v", err)
	}
	return data, nil
}

// A Writer builds a model file.
type Writer struct{ data []byte }

// NewWriter starts a file of the given kind.
func NewWriter(kind string) *Writer {
	return &Writer{le.AppendUint32([]byte(magic+kind), version)}
}

// Section adds what fill writes, under a tag of four letters. Readers refuse a
// tag that they don't know if it starts with a capital, and else skip it.
func (w *Writer) Section(tag string, fill func()) {
	w.data = le.AppendUint32(append(w.data, tag...), 0)
	start := len(w.data)
	fill()
	le.PutUint32(w.data[start-4:], uint32(len(w.data)-start))
}

// Int writes a number from 0 to 2³¹−1.
func (w *Writer) Int(n int) { w.data = le.AppendUint32(w.data, uint32(n)) }

// String writes a length and bytes.
func (w *Writer) String(s string) {
	w.Int(len(s))
	w.data = append(w.data, s...)
}

// Strings writes a count and strings.
func (w *Writer) Strings(ss []string) {
	w.Int(len(ss))
	for _, s := range ss {
		w.String(s)
	}
}

// Ints writes a count and numbers.
func (w *Writer) Ints(ns []int32) {
	w.Int(len(ns))
	for _, n := range ns {
		w.Int(int(n))
	}
}

// Floats writes a count and numbers.
func (w *Writer) Floats(xs []float64) {
	w.Int(len(xs))
	for _, x := range xs {
		w.data = le.AppendUint64(w.data, math.Float64bits(x))
	}
}

// Finish writes the file, with its checksum, to dst.
func (w *Writer) Finish(dst io.Writer) error {
	if len(w.data)+4 > MaxBytes {
		return errors.New("the model is larger than the limit of 2 GiB")
	}
	_, err := dst.Write(le.AppendUint32(w.data, crc32.Checksum(w.data, castagnoli)))
	return err
}

// A Reader takes a section apart. After a fault its methods return nothing.
type Reader struct {
	data   []byte
	broken bool
}

// Parse checks a whole file, and gives each section to its function, which must
// use all of it.
func Parse(data []byte, kind string, sections map[string]func(*Reader)) error {
	const header = len(magic) + 8
	end := len(data) - 4
	if end < header || crc32.Checksum(data[:end], castagnoli) != le.Uint32(data[end:]) {
		return Damaged("it is cut short, or its checksum is wrong")
	}
	if got := string(data[len(magic):][:4]); got != kind {
		names := map[string]string{CRF: "a CRF", Summary: "a summary model"}
		return fmt.Errorf("the file is %s, not %s", cmp.Or(names[got], "an unknown kind of model"), names[kind])
	}
	if v := le.Uint32(data[header-4:]); v != version {
		return fmt.Errorf("the model has format version %d, and needs a newer Trellis than this, which reads %d", v, version)
	}
	file, seen := &Reader{data: data[header:end]}, map[string]bool{}
	for len(file.data) > 0 {
		tag := string(file.take(4))
		section := &Reader{data: file.Bytes()}
		read, known := sections[tag]
		switch {
		case file.broken || seen[tag]:
			return Damaged("its sections are out of order")
		case known:
			seen[tag] = true
			if read(section); section.broken || len(section.data) > 0 {
				return Damaged("its section %q is malformed", tag)
			}
		case tag[0] < 'a':
			return fmt.Errorf("the model has a section %q, and needs a newer Trellis than this", tag)
		}
	}
	return nil
}

func (r *Reader) take(n int) []byte {
	if r.broken = r.broken || n > len(r.data); r.broken {
		return nil
	}
	b := r.data[:n]
	r.data = r.data[n:]
	return b
}

// Len returns the number of bytes left.
func (r *Reader) Len() int { return len(r.data) }

// Require makes the section malformed unless ok.
func (r *Reader) Require(ok bool) { r.broken = r.broken || !ok }

// Int reads what Writer.Int wrote.
func (r *Reader) Int() int {
	b := r.take(4)
	if r.Require(len(b) == 4 && b[3] < 0x80); r.broken {
		return 0
	}
	return int(le.Uint32(b))
}

// Count reads a number of items of at least the given size, which must fit in
// what is left.
func (r *Reader) Count(size int) int {
	n := r.Int()
	if r.Require(n <= len(r.data)/size); r.broken {
		return 0
	}
	return n
}

// Bytes reads what Writer.String wrote, without copying it.
func (r *Reader) Bytes() []byte { return r.take(r.Int()) }

// Strings reads what Writer.Strings wrote.
func (r *Reader) Strings() []string {
	ss := make([]string, r.Count(4))
	for k := range ss {
		ss[k] = string(r.Bytes())
	}
	return ss
}

// Ints reads what Writer.Ints wrote.
func (r *Reader) Ints() []int32 {
	ns := make([]int32, r.Count(4))
	b, all := r.take(4*len(ns)), int32(0)
	for k := range ns {
		ns[k] = int32(le.Uint32(b[4*k:]))
		all |= ns[k]
	}
	r.Require(all >= 0)
	return ns
}

// Floats reads what Writer.Floats wrote. Each must be within ±limit.
func (r *Reader) Floats(limit float64) []float64 {
	xs := make([]float64, r.Count(8))
	b, within := r.take(8*len(xs)), true
	for k := range xs {
		xs[k] = math.Float64frombits(le.Uint64(b[8*k:]))
		within = within && math.Abs(xs[k]) <= limit
	}
	r.Require(within)
	return xs
}

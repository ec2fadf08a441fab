package input

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
)

// The published readers of .npy panic on a damaged header, and allocate what it
// claims. This one's memory follows the bytes that come.

const (
	npyMagic     = "\x93NUMPY"
	maxNpyHeader = 1 << 16
)

var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=])([fiub])([1248])['"]`)
	npyOrder   = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(\s*(\d+)L?\s*,\s*(?:(\d+)L?\s*,?\s*)?\)`)
	errNpyCut  = errors.New("the .npy file is cut short")
	errNpyKind = errors.New("the .npy file must hold plain numbers in one or two dimensions")
)

func readNpyHeader(in *bufio.Reader) (string, error) {
	var start [len(npyMagic) + 2]byte
	var length [4]byte
	if _, err := io.ReadFull(in, start[:]); err != nil {
		return "", errNpyCut
	}
	version := int(start[len(npyMagic)])
	if version < 1 || version > 3 {
		return "", fmt.Errorf("the .npy file has the unknown version %d", version)
	}
	if _, err := io.ReadFull(in, length[:min(4, 2*version)]); err != nil {
		return "", errNpyCut
	}
	n := binary.LittleEndian.Uint32(length[:])
	if n > maxNpyHeader {
		return "", errNpyKind
	}
	header := make([]byte, n)
	if _, err := io.ReadFull(in, header); err != nil {
		return "", errNpyCut
	}
	return string(header), nil
}

// readNpy returns the array as a matrix; one of one dimension is a column.
func readNpy(in *bufio.Reader, opts Options) (*mat.Dense, error) {
	header, err := readNpyHeader(in)
	if err != nil {
		return nil, err
	}
	kind, order, shape := npyType.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if kind == nil || order == nil || shape == nil || kind[2]+kind[3] == "f1" {
		return nil, fmt.Errorf("%w, and its header is %s", errNpyKind, textio.Quote(header))
	}
	// A size that overflows comes back as the largest, and is refused below.
	rows, _ := strconv.Atoi(shape[1])
	columns := 1
	if shape[2] != "" {
		columns, _ = strconv.Atoi(shape[2])
	}
	if rows == 0 || columns == 0 || rows > maxCells/columns {
		return nil, fmt.Errorf("the array is %d×%d, and must have from 1 to %d numbers", rows, columns, maxCells)
	}
	if err := opts.checkSize(rows, columns); err != nil {
		return nil, err
	}
	size := int(kind[3][0] - '0')
	var numbers pile[float64]
	for buffer := make([]byte, 4096*size); numbers.len() < rows*columns; {
		block := buffer[:size*min(4096, rows*columns-numbers.len())]
		if _, err := io.ReadFull(in, block); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, errNpyCut
		} else if err != nil {
			return nil, err
		}
		for item := range slices.Chunk(block, size) {
			numbers.add(npyValue(item, kind[2][0], kind[1] == ">"))
		}
	}
	data := numbers.take()
	if _, err := in.ReadByte(); err == nil {
		return nil, errors.New("the .npy file goes on after its array")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if order[1] == "True" {
		return mat.DenseCopyOf(mat.NewDense(columns, rows, data).T()), nil
	}
	return mat.NewDense(rows, columns, data), nil
}

func npyValue(item []byte, kind byte, bigEndian bool) float64 {
	var bits uint64
	for k, b := range item {
		if bigEndian {
			k = len(item) - 1 - k
		}
		bits |= uint64(b) << (8 * k)
	}
	switch unused := 64 - 8*len(item); {
	case kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case kind != 'f':
		return float64(bits)
	case len(item) == 8:
		return math.Float64frombits(bits)
	case len(item) == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return half(bits)
}

// half decodes IEEE 754's 16-bit format.
func half(bits uint64) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

package modelfile

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/textio"
)

// A crfppModel collects a model of CRF++, from either of its formats.
type crfppModel struct {
	model  *foreignModel
	values []float64
	// isTaken says which of the values belong to a name so far. No two names may share one.
	isTaken []bool
}

func newCRFPPModel(labels, lines []string, values []float64) (*crfppModel, error) {
	model, err := newForeignModel(labels, template.Source{Syntax: template.CRFPP, Lines: lines})
	if err != nil {
		return nil, err
	}
	return &crfppModel{model: model, values: values, isTaken: make([]bool, len(values))}, nil
}

// addName gives a name the values from first on. It copies the name if it keeps it.
func (m *crfppModel) addName(name string, first int) error {
	r := &row{name: name, kind: weights.State}
	if strings.HasPrefix(name, "B") {
		r.kind = weights.Edge
	}
	cells := m.model.cells(r.kind)
	if !strings.HasPrefix(name, "U") && r.kind != weights.Edge || first < 0 || first > len(m.values)-cells {
		return container.Damaged("the feature %s has no weights in it", textio.Quote(name))
	}

	for cell, value := range m.values[first:][:cells] {
		if m.isTaken[first+cell] {
			return container.Damaged("the feature %s has the weights of another", textio.Quote(name))
		}
		m.isTaken[first+cell] = true
		if err := m.model.add(r, cell, value); err != nil {
			return err
		}
	}
	return nil
}

// crfppHeader starts the binary format, which has no magic bytes and no checksum. After it come the labels and the
// template's lines, each as a length and then strings that end in NUL; the tree of names; and the weights in float32.
type crfppHeader struct {
	Version, Type uint32
	CostFactor    float64 // CRF++ ignores this when it tags.
	Weights       uint32
	Columns       uint32 // This counts only up to the last column that the template reads.
	TrieBytes     uint32
}

// CRF++ reads the versions from 100 to 199 alike.
func isCRFPPVersion(version int) bool { return version/100 == 1 }

func isCRFPPBinary(head []byte) bool {
	const versionBytes = 4
	return len(head) >= versionBytes && isCRFPPVersion(int(binary.LittleEndian.Uint32(head)))
}

var errCRFPPSizes = container.Damaged("it is cut short, or its sizes are not those of a model of CRF++")

func readCRFPPBinary(data []byte) (*Model, error) {
	var header crfppHeader
	headerBytes, err := binary.Decode(data, binary.LittleEndian, &header)
	if err != nil {
		return nil, errCRFPPSizes
	}
	labels, rest, hasLabels := cutStrings(data[headerBytes:], weights.MaxLabels)
	lines, rest, hasLines := cutStrings(rest, template.MaxLines)

	const weightBytes = 4
	sizesFit := int64(len(rest)) == int64(header.TrieBytes)+weightBytes*int64(header.Weights)
	if !hasLabels || !hasLines || !sizesFit {
		return nil, errCRFPPSizes
	}
	trie, rest := rest[:header.TrieBytes], rest[header.TrieBytes:]

	values := make([]float64, header.Weights)
	for k := range values {
		values[k] = float64(math.Float32frombits(binary.LittleEndian.Uint32(rest[weightBytes*k:])))
	}
	m, err := newCRFPPModel(labels, lines, values)
	if err != nil {
		return nil, err
	}
	if err := eachInTrie(trie, m.addName); err != nil {
		return nil, err
	}
	return m.model.finish(), nil
}

// cutStrings takes a length, and that many bytes of strings that end in NUL, from the start of data. It leaves out
// the empty strings, which are padding, and stops at one more than most.
func cutStrings(data []byte, most int) (list []string, rest []byte, ok bool) {
	const lengthBytes = 4
	if len(data) < lengthBytes {
		return nil, nil, false
	}
	length := binary.LittleEndian.Uint32(data)
	rest = data[lengthBytes:]
	if int64(length) > int64(len(rest)) {
		return nil, nil, false
	}

	for text := range bytes.SplitSeq(rest[:length], []byte{0}) {
		if len(text) > 0 && len(list) <= most {
			list = append(list, string(text))
		}
	}
	return list, rest[length:], true
}

const crfppTextMagic = "version: "

// readCRFPPText reads what crf_learn -t writes. That has five blocks with an empty line between them: the header,
// the labels, the template's lines, the names each after the index of its first weight, and the weights.
func readCRFPPText(data []byte) (*Model, error) {
	f := newTextFile(data)
	var blocks [4][]string
	for k := range blocks {
		var err error
		blocks[k], err = f.nextBlock()
		if err != nil {
			return nil, err
		}
	}
	header, labels, lines, names := blocks[0], blocks[1], blocks[2], blocks[3]

	count, hasCount := headerNumber(header, "maxid")
	version, _ := headerNumber(header, "version")
	if !hasCount || !isCRFPPVersion(version) {
		return nil, container.Damaged("its header is not that of a model of CRF++")
	}
	values, err := f.lastNumbers(count)
	if err != nil {
		return nil, err
	}

	m, err := newCRFPPModel(labels, lines, values)
	if err != nil {
		return nil, err
	}
	for _, line := range names {
		index, name, _ := strings.Cut(line, " ")
		first, err := strconv.Atoi(index)
		if err != nil {
			return nil, container.Damaged("%s is not a number and a feature", textio.Quote(line))
		}
		if err := m.addName(name, first); err != nil {
			return nil, err
		}
	}
	return m.model.finish(), nil
}

// headerNumber returns the number on the line "key: number".
func headerNumber(header []string, key string) (number int, ok bool) {
	for _, line := range header {
		if text, found := strings.CutPrefix(line, key+": "); found {
			number, err := strconv.Atoi(text)
			return number, err == nil && number >= 0
		}
	}
	return 0, false
}

// nextBlock takes the lines up to the next empty one, and returns copies of them.
func (f *textFile) nextBlock() ([]string, error) {
	var block []string
	for {
		line, err := f.next()
		if err != nil || line == "" {
			return block, err
		}
		block = append(block, strings.Clone(line))
	}
}

// lastNumbers takes the rest of the file, which must be so many lines with a number on each.
func (f *textFile) lastNumbers(count int) ([]float64, error) {
	var numbers []float64
	for range count {
		line, err := f.next()
		if err != nil {
			return nil, err
		}
		number, err := strconv.ParseFloat(line, 64)
		if err != nil {
			return nil, f.damaged("%s is not a weight", textio.Quote(line))
		}
		numbers = append(numbers, number)
	}
	return numbers, f.end()
}

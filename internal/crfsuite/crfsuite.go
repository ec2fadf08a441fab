// Package crfsuite reads and writes the model files of CRFsuite.
//
// A file is little-endian: a header, the features, the names of the labels and
// of the attributes, and for each label and attribute the list of its features.
package crfsuite

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// Magic starts every file.
const Magic = "lCRF"

const (
	modelType   = "FOMC"
	version     = 100
	headerSize  = 48
	chunkHeader = 12 // a tag, a size and a count
	featureSize = 20

	stateType, transitionType = 0, 1
)

var le = binary.LittleEndian

// A Feature is the weight of a label after Source: an attribute, or a label.
type Feature struct {
	Source, Label int
	Weight        float64
}

// A Model is the contents of a file. Its features are in the order of their sources.
type Model struct {
	Labels, Attributes  []string
	States, Transitions []Feature
	// Stamp, from 0 to below 2³¹, is the writer's to use. It lies in the header's
	// count of features, which CRFsuite writes as 0 and doesn't rely on.
	Stamp int
}

// A view is bytes whose readers never go outside them: they mark a fault, and
// return nothing.
type view struct {
	data []byte
	bad  *bool
}

func (v view) require(ok bool) bool {
	*v.bad = *v.bad || !ok
	return !*v.bad
}

// slice returns count items of the given size, from at on.
func (v view) slice(at, count, size int) view {
	if !v.require(at >= 0 && at <= len(v.data) && count >= 0 && count <= (len(v.data)-at)/size) {
		return view{nil, v.bad}
	}
	return view{v.data[at:][:count*size], v.bad}
}

func (v view) int(at int) int {
	b := v.slice(at, 1, 4).data
	if !v.require(len(b) == 4 && b[3] < 0x80) {
		return 0
	}
	return int(le.Uint32(b))
}

// chunk returns the chunk at an offset, with its header.
func (v view) chunk(at int, tag string) view {
	v.require(string(v.slice(at, 1, 4).data) == tag)
	return v.slice(at, v.slice(at, 2, 4).int(4), 1)
}

// Unmarshal reads a file. Like CRFsuite, it finds features through their lists.
func Unmarshal(data []byte) (*Model, error) {
	file := view{data, new(bool)}
	if file.int(4) != len(data) || len(data) < headerSize {
		return nil, errors.New("its length is not the one in its header")
	}
	if string(data[8:12]) != modelType || file.int(12) != version {
		return nil, errors.New("it is not a linear-chain model of CRFsuite's version 100")
	}
	m := &Model{
		Labels:     readNames(file.chunk(file.int(32), "CQDB"), file.int(20)),
		Attributes: readNames(file.chunk(file.int(36), "CQDB"), file.int(24)),
		Stamp:      int(le.Uint32(data[16:]) & math.MaxInt32),
	}
	records := file.chunk(file.int(28), "FEAT")
	records = records.slice(chunkHeader, records.int(8), featureSize)
	unread := len(records.data) / featureSize // so that lists which overlap cannot multiply
	read := func(lists view, sources, kind int) (features []Feature) {
		offsets := lists.slice(chunkHeader, sources, 4)
		for source := 0; source < sources && !*file.bad; source++ {
			at := offsets.int(4 * source)
			ids := file.slice(at+4, file.int(at), 4)
			for k := 0; k < len(ids.data); k += 4 {
				id := ids.int(k)
				if unread--; !file.require(unread >= 0 && id < len(records.data)/featureSize) {
					return nil
				}
				r := records.slice(id*featureSize, 1, featureSize)
				f := Feature{source, r.int(8), math.Float64frombits(le.Uint64(r.data[12:]))}
				file.require(r.int(0) == kind && r.int(4) == source && f.Label < len(m.Labels))
				features = append(features, f)
			}
		}
		return features
	}
	m.Transitions = read(file.chunk(file.int(40), "LFRF"), len(m.Labels), transitionType)
	m.States = read(file.chunk(file.int(44), "AFRF"), len(m.Attributes), stateType)
	if !file.require(unread == 0) {
		return nil, errors.New("its tables don't agree")
	}
	return m, nil
}

func appendInts(data []byte, ns ...int) []byte {
	for _, n := range ns {
		data = le.AppendUint32(data, uint32(n))
	}
	return data
}

func setInt(data []byte, at, n int) { le.PutUint32(data[at:], uint32(n)) }

// Write writes the file.
func (m *Model) Write(dst io.Writer) error {
	data := appendInts([]byte(Magic+"size"+modelType), version, m.Stamp, len(m.Labels), len(m.Attributes), 0, 0, 0, 0, 0)
	// chunk adds a chunk, and notes its offset at a place in the header.
	chunk := func(place int, tag string, fill func(start int)) {
		start := len(data)
		setInt(data, place, start)
		data = appendInts(append(data, tag...), 0)
		fill(start)
		setInt(data, start+4, len(data)-start)
	}
	chunk(28, "FEAT", func(int) {
		data = appendInts(data, len(m.States)+len(m.Transitions))
		for kind, features := range [][]Feature{stateType: m.States, transitionType: m.Transitions} {
			for _, f := range features {
				data = le.AppendUint64(appendInts(data, kind, f.Source, f.Label), math.Float64bits(f.Weight))
			}
		}
	})
	chunk(32, "CQDB", func(start int) { data = appendNames(data, start, m.Labels) })
	chunk(36, "CQDB", func(start int) { data = appendNames(data, start, m.Attributes) })
	data = append(data, make([]byte, -len(data)&3)...)
	lists := func(features []Feature, firstID, sources, unused int) func(int) {
		return func(start int) {
			data = append(appendInts(data, sources+unused), make([]byte, 4*(sources+unused))...)
			for source, k := 0, 0; source < sources; source++ {
				at, first := len(data), k
				setInt(data, start+chunkHeader+4*source, at)
				for data = appendInts(data, 0); k < len(features) && features[k].Source == source; k++ {
					data = appendInts(data, firstID+k)
				}
				setInt(data, at, k-first)
			}
		}
	}
	chunk(40, "LFRF", lists(m.Transitions, len(m.States), len(m.Labels), 2))
	chunk(44, "AFRF", lists(m.States, 0, len(m.Attributes), 0))
	if int64(len(data)) > math.MaxInt32 {
		return errors.New("the model is larger than the limit of 2 GiB")
	}
	setInt(data, 4, len(data))
	_, err := dst.Write(data)
	return err
}

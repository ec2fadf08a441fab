package train

import "github.com/trellis/trellis/crf/internal/weights"

// plainLines has the transition attributes that say no more than the pair weights do, since every move has
// them alike. A template's line such as B0 gives one. For each attribute, it has how many lines give it.
//
// They get no weights of their own, and turn on the pair weights instead. All moves can then share one table.
type plainLines map[int32]int

// findPlainLines returns the attributes of [Options.PlainLines]. It leaves out one that the data also has from
// elsewhere, as it would from the line B%x[0,0] for the token 0.
func findPlainLines(data *Data, lines []string) plainLines {
	plain := plainLines{}
	for _, line := range lines {
		if attribute := data.Attributes.Find(line); attribute >= 0 {
			plain[int32(attribute)]++
		}
	}
	if len(plain) == 0 {
		return nil
	}

	counts := weights.CountAttributes(&data.Items.Edge, data.Attributes.Len())
	moves := int64(data.Items.Len() - data.Len())
	for attribute, times := range plain {
		if int64(counts[attribute]) != int64(times)*moves {
			delete(plain, attribute)
		}
	}
	return plain
}

// has reports whether an edge weight's attribute is a plain line.
func (p plainLines) has(e weights.Entry) bool { return p[e.Attribute] > 0 }

// asPair returns the pair weight that does what the edge weight of a plain line does.
func (p plainLines) asPair(e weights.Entry) weights.Entry {
	return weights.Entry{Cell: e.Cell, Value: float64(p[e.Attribute]) * e.Value}
}

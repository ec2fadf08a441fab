package compiled

import (
	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/internal/dict"
)

// A column has what a template makes of the known words of one column of the tokens. It need not have
// every word: the patterns of one that it lacks are expanded.
//
// Each known word has a record. The record unknownWord adds nothing. The next ones are for the places before
// and after a sequence, and then come the words'.
type column struct {
	number int
	cells  []*cell
	parts  []*part
	// openCells are the cells that may have attributes for a word that is not known.
	openCells []*cell

	words nameTable // The row of a word's term is the number of its record.
	terms []term    // For each record, a term for each cell.
	// pieces has, for each record, its number in each part.
	pieces []uint32
}

const (
	unknownWord = 0
	firstWord   = 1 + 2*mostReach
)

// outsideRecord returns the record of the place at a distance from a sequence, as in
// [template.Reading.AppendOutside].
func outsideRecord(distance int) uint32 {
	if distance < 0 {
		return uint32(-distance)
	}
	return uint32(mostReach + distance)
}

// A cell has the patterns that read nothing but one column of the token at one offset from the item.
type cell struct {
	offset   int
	patterns []*template.Pattern
	// isOpen is false if every word that gives the patterns an attribute has been offered to the column.
	isOpen bool
}

// A part numbers the pieces of text that one reading contributes to the attributes of joint patterns.
type part struct {
	reading template.Reading
	index   int // Its place among its column's parts.
	pieces  dict.Dict
}

// numberOf returns the number of a piece, from 1. It is 0 for a piece that is in no attribute.
func (p *part) numberOf(piece []byte) uint32 { return uint32(1 + p.pieces.Find(dict.View(piece))) }

// A columnBuilder collects the patterns and the words of a column.
type columnBuilder struct {
	column column
	words  dict.Dict

	text       []byte
	attributes []int
}

// cellAt returns the cell at an offset, which it adds if it is new.
func (b *columnBuilder) cellAt(offset int) *cell {
	for _, c := range b.column.cells {
		if c.offset == offset {
			return c
		}
	}
	c := &cell{offset: offset}
	b.column.cells = append(b.column.cells, c)
	return c
}

// partFor returns the part for a reading, which it adds if it is new.
func (b *columnBuilder) partFor(reading template.Reading) *part {
	for _, p := range b.column.parts {
		if p.reading == reading {
			return p
		}
	}
	p := &part{reading: reading, index: len(b.column.parts)}
	b.column.parts = append(b.column.parts, p)
	return p
}

// finish fills in the records. The template reads so many columns, which share the limits on time and memory.
func (b *columnBuilder) finish(rows *rowBuilder, columns int) (c *column, ok bool) {
	c = &b.column
	for _, p := range c.parts {
		if p.reading.KeepsWords() {
			for k := range p.pieces.Len() {
				b.words.Add(p.pieces.Name(k))
			}
		}
	}

	c.terms = make([]term, len(c.cells))
	c.pieces = make([]uint32, len(c.parts))
	token := make([]string, c.number+1)
	tokens := [][]string{token}
	for _, sign := range []int{-1, 1} {
		for distance := 1; distance <= mostReach; distance++ {
			b.addRecord(rows, tokens, sign*distance)
		}
	}

	// Attributes are numbered as training met them, so the commonest words tend to come first.
	var known dict.Dict
	var records []term
	for k := range min(b.words.Len(), b.mostWords(rows, columns)) {
		if rows.room < len(c.cells) {
			break
		}
		token[c.number] = b.words.Name(k)
		b.addRecord(rows, tokens, 0)
		known.Add(token[c.number])
		records = append(records, term{Row: uint32(firstWord + k)})
	}

	for _, cell := range c.cells {
		if cell.isOpen || known.Len() < b.words.Len() {
			c.openCells = append(c.openCells, cell)
		}
	}
	c.words, ok = newNameTable(&known, records)
	return c, ok
}

// mostWords returns how many words the column has the time to expand.
func (b *columnBuilder) mostWords(rows *rowBuilder, columns int) int {
	const workPerAttribute, leastWork, mostWork = 16, 1 << 16, 1 << 26
	workPerWord := 1 + len(b.column.parts)
	for _, c := range b.column.cells {
		workPerWord += len(c.patterns)
	}
	work := min(mostWork, leastWork+workPerAttribute*int64(len(rows.attributes)))
	return int(work) / columns / workPerWord
}

// addRecord adds the record of a place in a sequence of one token. The place 0 is the token's, and any other
// is its distance from the sequence.
func (b *columnBuilder) addRecord(rows *rowBuilder, tokens [][]string, place int) {
	c := &b.column
	for _, cell := range c.cells {
		b.attributes = b.attributes[:0]
		for _, p := range cell.patterns {
			b.text = p.Append(b.text[:0], tokens, place-cell.offset)
			if attribute := rows.weights.Attributes.Find(dict.View(b.text)); attribute >= 0 {
				b.attributes = append(b.attributes, attribute)
			}
		}
		c.terms = append(c.terms, rows.sumOf(b.attributes))
	}

	for _, p := range c.parts {
		if place == 0 {
			b.text = p.reading.Append(b.text[:0], tokens[0][c.number])
		} else {
			b.text = p.reading.AppendOutside(b.text[:0], place)
		}
		c.pieces = append(c.pieces, p.numberOf(b.text))
	}
}

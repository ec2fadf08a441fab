package compiled

import "github.com/trellis/trellis/internal/kernels"

// A tokenScorer is the scratch memory for scoring a chunk of items by the tables of a [plan].
//
// The items read a window of places, which reaches beyond the chunk at both ends. Each loop here does one
// thing for the whole chunk, so that it has no branch to mispredict and its waits for memory overlap.
type tokenScorer struct {
	items  int // The number of items in the chunk.
	reach  int // The place of the chunk's first item in the window.
	places int

	// unknownCells has, for each item, the cells whose words are not known. They have added nothing.
	unknownCells [][]*cell

	windows []window // One for each of the plan's columns.
	batch   nameBatch
	found   []term
	text    []byte

	// These have a layer for each joint pattern. A layer has an element for each item.
	keys  []uint64
	slots []uint32
	// terms has a layer for each cell, and then for each joint pattern.
	terms []term
}

// A window has what is known of one column at each place.
type window struct {
	records []uint32
	pieces  []uint32 // For each of the column's parts, a number for each place.
}

// part returns the number of each place in part k.
func (w *window) part(k int) []uint32 { return w.pieces[k*len(w.records):][:len(w.records)] }

// score adds to the scores of the items from lo up to hi all that the plan has terms for.
func (s *tokenScorer) score(m *Model, scores []float32, tokens [][]string, lo, hi int) {
	p := &m.plan
	s.begin(p, hi-lo)

	for k, c := range p.columns {
		w := &s.windows[k]
		s.findRecords(w, c, tokens, lo-p.reach)
		w.copyPieces(c)
		s.visitUnknown(w, c, tokens, lo-p.reach)
	}
	for k, joint := range p.joints {
		s.locateKeys(joint, k)
	}

	layers := s.terms
	nextLayer := func() []term {
		layer := layers[:s.items]
		layers = layers[s.items:]
		return layer
	}
	for k, c := range p.columns {
		for n := range c.cells {
			layer := nextLayer()
			s.copyCell(layer, &s.windows[k], c, n)
			m.shape.PrefetchTerms(m.rows, layer)
		}
	}
	for k, joint := range p.joints {
		layer := nextLayer()
		s.matchKeys(layer, joint, k)
		m.shape.PrefetchTerms(m.rows, layer)
	}
	m.shape.GatherLayers(scores, m.rows, s.terms)
}

// begin makes room for a chunk of so many items.
func (s *tokenScorer) begin(p *plan, items int) {
	s.items = items
	s.reach = p.reach
	s.places = items + 2*p.reach
	s.windows = kernels.Reuse(s.windows, len(p.columns))
	s.keys = kernels.Reuse(s.keys, items*len(p.joints))
	s.slots = kernels.Reuse(s.slots, len(s.keys))
	s.terms = kernels.Reuse(s.terms, items*p.width)

	s.unknownCells = kernels.Reuse(s.unknownCells, items)
	for t := range items {
		s.unknownCells[t] = s.unknownCells[t][:0]
	}
}

// findRecords sets the records of a column's window, which starts at the position first. That may be negative.
func (s *tokenScorer) findRecords(w *window, c *column, tokens [][]string, first int) {
	lo := max(0, first)
	hi := min(len(tokens), first+s.places)
	s.batch.addColumn(tokens[lo:hi], c.number)
	s.found = kernels.Reuse(s.found, hi-lo)
	s.batch.locate(&c.words)
	s.batch.match(s.found, &c.words, 0)
	s.batch.finish(s.found, &c.words)

	w.records = kernels.Reuse(w.records, s.places)
	for at := first; at < lo; at++ {
		w.records[at-first] = outsideRecord(at)
	}
	inside := w.records[lo-first:][:len(s.found)]
	for k, word := range s.found {
		inside[k] = word.Row
	}
	for at := hi; at < first+s.places; at++ {
		w.records[at-first] = outsideRecord(at - len(tokens) + 1)
	}
	kernels.PrefetchRows(c.terms, len(c.cells), w.records)
}

// copyPieces sets the numbers that the records of a column's window have in each of its parts.
func (w *window) copyPieces(c *column) {
	parts := len(c.parts)
	w.pieces = kernels.Reuse(w.pieces, parts*len(w.records))
	known := c.pieces
	for k := range parts {
		numbers := w.part(k)[:len(w.records)]
		for place, record := range w.records {
			numbers[place] = known[int(record)*parts+k]
		}
	}
}

// visitUnknown finds the pieces of the unknown words in a column's window, and lists the cells that read
// those words. The window starts at the position first.
func (s *tokenScorer) visitUnknown(w *window, c *column, tokens [][]string, first int) {
	for place, record := range w.records {
		if record != unknownWord {
			continue
		}
		for k, p := range c.parts {
			s.text = p.reading.Append(s.text[:0], tokens[first+place][c.number])
			w.part(k)[place] = p.numberOf(s.text)
		}
		for _, cell := range c.openCells {
			if t := place - s.reach - cell.offset; t >= 0 && t < s.items {
				s.unknownCells[t] = append(s.unknownCells[t], cell)
			}
		}
	}
}

// copyCell sets each item's term for cell n of a column.
func (s *tokenScorer) copyCell(terms []term, w *window, c *column, n int) {
	known := c.terms[n:]
	cells := len(c.cells)
	for t, record := range w.records[s.reach+c.cells[n].offset:][:len(terms)] {
		terms[t] = known[int(record)*cells]
	}
}

// locateKeys sets the keys and the slots of joint pattern k from the windows, and starts to fetch the slots.
func (s *tokenScorer) locateKeys(joint *jointTable, k int) {
	keys := s.keys[k*s.items:][:s.items]
	clear(keys)
	for _, d := range joint.digits {
		numbers := s.windows[d.column].part(d.part)[s.reach+d.offset:][:len(keys)]
		place := d.place
		for t, number := range numbers {
			keys[t] += place * uint64(number)
		}
	}
	if joint.direct != nil {
		return
	}

	slots := s.slots[k*s.items:][:len(keys)]
	hash := joint.hash
	for t, key := range keys {
		slots[t] = hash.slotOf(hashOfKey(key))
	}
	kernels.Prefetch(joint.slots, slots)
}

// matchKeys sets the terms of joint pattern k.
func (s *tokenScorer) matchKeys(terms []term, joint *jointTable, k int) {
	keys := s.keys[k*s.items:][:len(terms)]
	if direct := joint.direct; direct != nil {
		for t, key := range keys {
			terms[t] = direct[key]
		}
		return
	}

	table := joint.slots
	for t, index := range s.slots[k*s.items:][:len(terms)] {
		slot := &table[index]
		terms[t] = termUnless(slot.key^keys[t], slot.term)
	}
}

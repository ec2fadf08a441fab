package compiled

import (
	"context"
	"math"
	"runtime"

	"github.com/trellis/trellis/crf/internal/tagger"
	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/kernels"
)

// Scores are only vouched for between these sizes, where float32 has all its precision and cannot overflow.
const (
	leastSize = 1e-10
	mostSize  = 1e20
)

// prefetchRun is about how many lines are prefetched at a time, between stretches of other work. A core can
// only wait for so many at once.
const prefetchRun = 16

// attribute is the underlying type of crf.Attribute.
type attribute = struct {
	Name  string
	Value float64
}

// A Scorer is the scratch memory for scoring one sequence at a time. The zero value is ready.
type Scorer struct {
	scores []float32

	// These are for the attributes of a chunk of items that are looked up as strings.
	batch nameBatch
	text  []byte   // The memory of the names that came from patterns.
	terms []term   // One for each name.
	ends  []uint32 // The first term of each item, and then the end of the last.

	tokens tokenScorer
}

// Size returns about how many numbers s has memory for.
func (s *Scorer) Size() int { return max(cap(s.scores), cap(s.terms), cap(s.text)/8) }

// Score returns the scores of a sequence of so many items, which are valid until s is used again.
// The function given returns the attributes of an item. The tokens have the columns of each item, and are
// empty if the template doesn't apply.
//
// It gives up if ctx ends, if there are no items, or if the scores are too large for float32.
func Score[A ~attribute](
	ctx context.Context, s *Scorer, m *Model, items int, tokens [][]string, given func(t int) []A,
) (r tagger.Rough, ok bool) {
	s.scores = kernels.Resize(s.scores, items*m.shape.Stride())
	clear(s.scores)

	var load itemLoad
	chunk := m.chunk()
	for lo := 0; lo < items; lo += chunk {
		if ctx.Err() != nil {
			return tagger.Rough{}, false
		}
		hi := min(items, lo+chunk)
		scores := m.shape.Rows(s.scores, lo, hi)
		if len(tokens) > 0 {
			s.tokens.score(m, scores, tokens, lo, hi)
		}

		touchNames(given, lo, hi)
		s.text = s.text[:0]
		s.ends = append(s.ends[:0], 0)
		for t := lo; t < hi; t++ {
			if attributes := given(t); len(attributes) > 0 {
				load.include(len(attributes), addAttributes(&s.batch, attributes))
			}
			if len(tokens) > 0 {
				s.addExpansions(m, tokens, t, lo)
			}
			s.ends = append(s.ends, uint32(len(s.batch.keys)))
			if s.batch.waiting() >= prefetchRun || t == hi-1 {
				s.batch.locate(&m.names)
			}
		}
		s.gather(m, scores)
	}

	r = tagger.Rough{Shape: m.shape, Scores: s.scores, Items: items}
	r.Error, r.Size = load.bounds(m)
	return r, items > 0 && r.Size <= mostSize && load.magnitude <= mostSize
}

// touchNames reads a byte of each name of the items from lo up to hi. The names may lie anywhere in memory, and a
// loop this short lets the CPU wait for many of them at once.
func touchNames[A ~attribute](given func(t int) []A, lo, hi int) {
	var touched byte
	for t := lo; t < hi; t++ {
		for _, a := range given(t) {
			if name := attribute(a).Name; name != "" {
				touched |= name[0]
			}
		}
	}
	runtime.KeepAlive(touched) // Without a use, the compiler would drop the reads.
}

// chunk returns how many items to score at once. Their terms should stay in the first-level cache.
func (m *Model) chunk() int {
	const mostItems, mostTerms = 64, 2048
	return max(1, min(mostItems, mostTerms/max(1, m.patterns)))
}

// addExpansions adds to the batch the names of item t that the template's tables have no terms for. The
// item is in the chunk that starts at lo.
func (s *Scorer) addExpansions(m *Model, tokens [][]string, t, lo int) {
	s.expand(m.plan.expanded, tokens, t)
	for _, c := range s.tokens.unknownCells[t-lo] {
		s.expand(c.patterns, tokens, t)
	}
}

func (s *Scorer) expand(patterns []*template.Pattern, tokens [][]string, t int) {
	for _, p := range patterns {
		start := len(s.text)
		s.text = p.Append(s.text, tokens, t)
		s.batch.add(dict.View(s.text[start:]))
	}
}

// gather adds the terms of the batch to the scores of its items, and empties it.
func (s *Scorer) gather(m *Model, scores []float32) {
	if len(s.batch.keys) == 0 {
		return
	}

	s.terms = kernels.Reuse(s.terms, len(s.batch.keys))
	for lo := 0; lo < len(s.terms); lo += prefetchRun {
		terms := s.terms[lo:min(len(s.terms), lo+prefetchRun)]
		s.batch.match(terms, &m.names, lo)
		m.shape.PrefetchTerms(m.rows, terms)
	}
	s.batch.finish(s.terms, &m.names)
	m.shape.GatherTerms(scores, m.rows, s.terms, s.ends)
}

// An itemLoad is the most that any item of a sequence has been given, beside the template's attributes.
type itemLoad struct {
	count     int     // The number of attributes.
	magnitude float64 // The sum of the magnitudes of their values.
}

func (l *itemLoad) include(count int, magnitude float64) {
	l.count = max(l.count, count)
	l.magnitude = max(l.magnitude, magnitude)
}

// bounds returns the Error and the Size of [tagger.Rough].
//
// A score is a sum of n products, whose magnitudes add up to at most S. Each product has been rounded at most
// three times, and each sum once, by 2⁻²⁴ of its size. Twice (n + 3)·2⁻²⁴·S also covers the errors in those
// errors, and the errors of float64.
func (l *itemLoad) bounds(m *Model) (scoreError, size float64) {
	const mostProducts = 1 << 20 // Up to here, the errors in the errors are small.
	products := l.count + m.patterns
	if products > mostProducts {
		return math.Inf(1), math.Inf(1)
	}
	sum := m.largest * max(1, l.magnitude+float64(m.patterns))
	return float64(products+3) * 0x1p-23 * sum, sum + m.largest
}

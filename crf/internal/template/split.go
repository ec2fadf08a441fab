package template

import "strings"

// A Splitter finds the ways in which patterns could give names. The zero value has no budget.
//
// There may be several, since a token can hold the text that stands between two calls. The pattern
// U:%x[0,0]/%x[1,0] gives the name "U:1/2/3" for the tokens "1/2" and "3", and also for "1" and "2/3".
type Splitter struct {
	// Budget is the work that may still be done, in bytes of names. Some names have more ways than could ever
	// be listed. Once the budget is below 0, ways have been left out.
	Budget int64

	pieces []string
}

// Split calls yield for each way in which a pattern gives a name, with the text of each of its calls.
// The slice is valid until yield returns. The pattern must have a call.
func (s *Splitter) Split(p *Pattern, name string, yield func(pieces []string)) {
	rest, hasPrefix := strings.CutPrefix(name, p.Prefix())
	rest, hasTail := strings.CutSuffix(rest, p.tail)
	if hasPrefix && hasTail {
		s.pieces = s.pieces[:0]
		s.split(p.Calls[1:], rest, len(name), yield)
	}
}

// split goes on from s.pieces. The text starts with the next piece, and the given calls follow that piece.
// Each try costs so many bytes of the budget.
func (s *Splitter) split(calls []Call, text string, cost int, yield func(pieces []string)) {
	s.Budget -= int64(cost) + 1
	known := len(s.pieces)
	if len(calls) == 0 {
		s.pieces = append(s.pieces, text)
		yield(s.pieces)
		return
	}

	separator := calls[0].before
	for end := 0; end <= len(text) && s.Budget >= 0; end++ {
		distance := strings.Index(text[end:], separator)
		if distance < 0 {
			return
		}
		end += distance
		s.pieces = append(s.pieces[:known], text[:end])
		s.split(calls[1:], text[end+len(separator):], cost, yield)
	}
}

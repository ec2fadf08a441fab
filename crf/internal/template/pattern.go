package template

import (
	"slices"
	"strconv"
	"strings"
)

// A Pattern is one line of a template: calls of macros, with literal text around them.
type Pattern struct {
	Calls []Call
	tail  string // The literal text after the last call.
}

// A Call is one use of a macro, such as %suffix[-1,0,3], with the literal text that comes before it.
type Call struct {
	before string
	// Row is the distance from the current token to the one that is read.
	Row int
	// isAbsolute says that Row is a place in the sequence instead: 1 is its first token, and −1 its last.
	isAbsolute bool
	Reading    Reading
}

// A Reading is what a call takes from a token, such as the last three characters of its column 0.
// Two readings that are equal give the same text.
type Reading struct {
	Column int
	macro  *macro
	arguments
}

// Append appends to dst what the reading makes of the text in its column. Its pattern must be local.
func (r *Reading) Append(dst []byte, text string) []byte {
	return r.macro.expand(dst, text, r.arguments)
}

// AppendOutside appends what the reading gives outside a sequence. The distance is −1, −2 and so on before its
// first token, and 1, 2 and so on after its last.
//
// Our macros all give _B-1 or _B+1 there, as in CRF++. Wapiti's are applied to a token such as _x-1.
func (r *Reading) AppendOutside(dst []byte, distance int) []byte {
	if r.macro.isWapitis {
		return r.Append(dst, wapitiOutside(distance))
	}
	dst = append(dst, "_B"...)
	if distance > 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(distance), 10)
}

// IsVerbatim reports whether the reading gives its column's text as it is.
func (r *Reading) IsVerbatim() bool { return r.macro.name == "x" }

// KeepsWords reports whether what the reading gives is likely to be the whole text of some token.
func (r *Reading) KeepsWords() bool { return r.macro.keepsWords }

// readsPhrases reports whether what the reading gives depends on the neighbours of its token too.
func (r *Reading) readsPhrases() bool { return r.list.hasPhrases() }

// Append appends to dst the pattern's name for token t. Each token is a list of columns, and must have
// at least [Template.Columns] of them.
func (p *Pattern) Append(dst []byte, tokens [][]string, t int) []byte {
	for k := range p.Calls {
		c := &p.Calls[k]
		dst = append(dst, c.before...)

		r := &c.Reading
		switch at := c.place(t, len(tokens)); {
		case at < 0:
			dst = r.AppendOutside(dst, at)
		case at >= len(tokens):
			dst = r.AppendOutside(dst, at-len(tokens)+1)
		case r.readsPhrases():
			dst = append(dst, r.list.placeInPhrase(tokens, r.Column, at))
		default:
			dst = r.Append(dst, tokens[at][r.Column])
		}
	}
	return append(dst, p.tail...)
}

// place returns the index of the token that the call reads for token t of so many. It may be outside them.
func (c *Call) place(t, tokens int) int {
	switch {
	case !c.isAbsolute:
		return t + c.Row
	case c.Row < 0:
		return tokens + c.Row
	default:
		return c.Row - 1
	}
}

// IsLocal reports whether each call reads nothing but one token, at a fixed distance from the current one.
func (p *Pattern) IsLocal() bool {
	return !slices.ContainsFunc(p.Calls, func(c Call) bool { return c.isAbsolute || c.Reading.readsPhrases() })
}

// ReadsOneCell reports whether the pattern has calls, and they all read the same column of the same token.
func (p *Pattern) ReadsOneCell() bool {
	for _, call := range p.Calls {
		if call.Row != p.Calls[0].Row || call.Reading.Column != p.Calls[0].Reading.Column {
			return false
		}
	}
	return len(p.Calls) > 0 && p.IsLocal()
}

// Prefix returns the literal text that all of the pattern's names start with.
func (p *Pattern) Prefix() string {
	if len(p.Calls) == 0 {
		return p.tail
	}
	return p.Calls[0].before
}

// couldGive reports whether a name starts as all of the pattern's names do.
func (p *Pattern) couldGive(name string) bool {
	if len(p.Calls) == 0 {
		return name == p.tail
	}
	return strings.HasPrefix(name, p.Prefix())
}

package crf

import (
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/clipperhouse/uax29/v2/words"
)

// Words splits raw text into words and marks of punctuation, by the rules of Unicode Standard Annex #29, and
// returns a sequence with an item for each. White space gives no item. The sequence has the text and the items'
// offsets in it, so that each [Span] has them too.
//
// The rules keep "don't" and "3.14" whole, and split "e-mail" and "@ada". They use no dictionary, so Chinese and
// Thai come out as characters. A model does best on text that is split as its training data was.
func Words(text string) Sequence { return splitText(text, words.FromString(text)) }

// Characters is like [Words], with an item for each character as a reader sees it: a letter together with its
// accents, for example.
func Characters(text string) Sequence { return splitText(text, graphemes.FromString(text)) }

// A segmenter goes through the pieces of a text, and gives the bytes at which each starts and ends.
type segmenter interface {
	Next() bool
	Start() int
	End() int
}

func splitText(text string, pieces segmenter) Sequence {
	var tokens []string
	var offsets [][2]int
	for pieces.Next() {
		// An accent that follows a space is in one piece with it.
		token := strings.TrimLeftFunc(text[pieces.Start():pieces.End()], isUnseen)
		start := pieces.End() - len(token)
		token = strings.TrimRightFunc(token, isSpaceOrDirection)
		if token != "" {
			tokens = append(tokens, token)
			offsets = append(offsets, [2]int{start, start + len(token)})
		}
	}

	seq := Tokens(tokens...)
	seq.Text = text
	seq.Offsets = offsets
	return seq
}

// isUnseen reports whether a character is white space, or one that only controls the layout.
func isUnseen(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf) }

// isSpaceOrDirection reports whether a character is one that the rules leave on the end of a word, as they do French's
// narrow space. Other unseen characters may be part of the word, or of a flag.
func isSpaceOrDirection(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Bidi_Control) }

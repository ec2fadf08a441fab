package template

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/textio"
)

// A ListKind says what a [List] holds. The values are stored in model files.
type ListKind int

const (
	// WordList has words, and phrases whose words are joined by single spaces.
	WordList ListKind = iota
	// Clusters has a value for each word.
	Clusters
)

// longestPhrase is the most words in one entry of a word list.
const longestPhrase = 64

// A List is the contents of a file that a template names. It never changes once a template has it.
//
// A text is looked up as it is, and then in lower case. So an entry in lower case matches in any case.
type List struct {
	Kind ListKind
	Path string // As the template has it.

	entries dict.Dict
	values  []string // For Clusters, one for each entry.
	// laterWords has the words that come after the first in some phrase, in lower case.
	laterWords dict.Dict
	longest    int // The most words in any phrase.
}

// Entries returns the list's entries in order, and for Clusters the value of each.
func (l *List) Entries() (entries, values []string) { return l.entries.Names(), l.values }

// Add adds an entry, unless the list has it already. The value is ignored, except for Clusters.
func (l *List) Add(entry, value string) error {
	number := l.entries.Add(entry)
	if l.Kind == WordList {
		return l.addLaterWords(entry)
	}

	if number == len(l.values) {
		l.values = append(l.values, value)
	}
	if l.values[number] != value {
		return fmt.Errorf("the word %s is in two clusters", textio.Quote(entry))
	}
	return nil
}

func (l *List) addLaterWords(entry string) error {
	_, later, isPhrase := strings.Cut(entry, " ")
	if !isPhrase {
		return nil
	}
	l.longest = max(l.longest, 1+strings.Count(entry, " "))
	if l.longest > longestPhrase {
		return fmt.Errorf("the entry is longer than the limit of %d words", longestPhrase)
	}

	for word := range strings.SplitSeq(later, " ") {
		l.laterWords.Add(string(appendLower(nil, word, arguments{})))
	}
	return nil
}

func (l *List) equal(other *List) bool {
	return l == other || slices.Equal(l.values, other.values) && slices.Equal(l.entries.Names(), other.entries.Names())
}

// hasPhrases reports whether the list, which may be nil, has an entry of several words.
func (l *List) hasPhrases() bool { return l != nil && l.longest > 1 }

// roomForWord is the size of the buffers that keep most look-ups from allocating.
const roomForWord = 128

// find returns the number of the entry that a text matches, or −1.
func (l *List) find(text string) int {
	if number := l.entries.Find(text); number >= 0 {
		return number
	}
	var room [roomForWord]byte
	return l.entries.Find(dict.View(appendLower(room[:0], text, arguments{})))
}

// appendCluster appends the first characters of the text's cluster, or nothing if it is in none.
func appendCluster(dst []byte, text string, a arguments) []byte {
	number := a.list.find(text)
	if number < 0 {
		return dst
	}
	return appendPrefix(dst, a.list.values[number], a)
}

// These are what %list gives for a token that begins an entry, is inside one, or is outside them all.
const (
	beginsEntry = 'B'
	insideEntry = 'I'
	notListed   = 'O'
)

// appendListed appends whether the text is an entry of a list without phrases.
func appendListed(dst []byte, text string, a arguments) []byte {
	if a.list.find(text) < 0 {
		return append(dst, notListed)
	}
	return append(dst, beginsEntry)
}

// placeInPhrase is appendListed for a list with phrases, and one column of token t. A token that is inside one
// entry and begins another counts as inside.
func (l *List) placeInPhrase(tokens [][]string, column, t int) byte {
	// An entry that covers token t lies within the tokens from first to last.
	first := t
	for first > 0 && t-first+1 < l.longest && l.canComeLater(tokens[first][column]) {
		first--
	}
	last := t
	for last+1 < len(tokens) && last-t+1 < l.longest && l.canComeLater(tokens[last+1][column]) {
		last++
	}

	for start := first; start <= t; start++ {
		end := min(last+1, start+l.longest)
		switch {
		case !l.startsWithEntry(tokens[start:end], column, t-start+1):
		case start < t:
			return insideEntry
		default:
			return beginsEntry
		}
	}
	return notListed
}

func (l *List) canComeLater(word string) bool {
	var room [roomForWord]byte
	return l.laterWords.Find(dict.View(appendLower(room[:0], word, arguments{}))) >= 0
}

// startsWithEntry reports whether one column of the tokens starts with an entry of at least so many of them.
func (l *List) startsWithEntry(tokens [][]string, column, fewest int) bool {
	var room [roomForWord]byte
	phrase := room[:0]
	for k, token := range tokens {
		phrase = append(phrase, token[column]...)
		if k+1 >= fewest && l.find(dict.View(phrase)) >= 0 {
			return true
		}
		phrase = append(phrase, ' ')
	}
	return false
}

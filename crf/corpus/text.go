package corpus

import (
	"errors"

	"github.com/trellis/trellis/crf"
)

// textSyntax reads raw text, in which every line is a sequence, even a blank one.
type textSyntax struct {
	split func(text string) crf.Sequence
	units string // What the text is split into.
}

func newTextSyntax(opts *Options, s *sample) (syntax, error) {
	if !opts.tagging() {
		return nil, s.errorAt(row{}, errors.New("raw text has no labels to train on"))
	}
	if !readsOnlyWord(opts.Template) {
		return nil, s.errorAt(row{}, errors.New("raw text has only tokens, and the model reads other columns too"))
	}

	if opts.Characters {
		return &textSyntax{split: crf.Characters, units: "characters"}, nil
	}
	return &textSyntax{split: crf.Words, units: "words"}, nil
}

func (s *textSyntax) roleOf(line, bool) role { return roleSequence }

func (s *textSyntax) parse(text string, seq *crf.Sequence) error {
	*seq = s.split(text)
	return nil
}

// appendTagged writes the line as columns: a line for each token, and then a blank one.
func (s *textSyntax) appendTagged(dst []byte, l line, columns [][]string, _ int) ([]byte, error) {
	for t, item := range s.split(l.text).Items {
		var err error
		dst, err = appendCells(append(dst, item.Columns[0]...), "\t", columns, t)
		if err != nil {
			return nil, err
		}
		dst = append(dst, '\n')
	}
	return dst, nil
}

func (s *textSyntax) describe() description {
	return description{format: "text", details: []string{"each line split into " + s.units}}
}

package corpus

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

// These match the usual names of the columns of CSV and the keys of JSON, as plainName gives them. In each list an
// earlier expression goes before a later.
var (
	wordNames     = expressions(`(word|token|form)s?`, `(text|char|character)s?`)
	labelNames    = expressions(`(ner|bio|iob|entity)?(tag|label)s?|ner|bio|iob|entity`)
	sentenceNames = expressions(`(sentence|sent|sequence|seq)` + numbering + `?|sid`)
	documentNames = expressions(`(document|doc)` + numbering + `?`)
	// partOfSpeechNames only help to know a header. Such a column is as often a feature as it is the label.
	partOfSpeechNames = expressions(`u?pos(tags?)?`)
)

const numbering = `(id|idx|index|no|nr|num|number)`

// expressions returns expressions that must each match a whole name.
func expressions(texts ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(texts))
	for k, text := range texts {
		compiled[k] = regexp.MustCompile(`^(?:` + text + `)$`)
	}
	return compiled
}

// plainName returns a name in lower case, without what joins its words. "Sentence #" gives "sentence".
func plainName(name string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if strings.ContainsRune(" _-.#:", r) {
			return -1
		}
		return r
	}, name))
}

// findUsual returns the indices of the names that match the first of the expressions that any name does.
func findUsual(names []string, usual []*regexp.Regexp) []int {
	for _, expression := range usual {
		var found []int
		for k, name := range names {
			if expression.MatchString(plainName(name)) {
				found = append(found, k)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// firstUsual is like findUsual, and returns the first of the indices, or noColumn.
func firstUsual(names []string, usual []*regexp.Regexp) int {
	return append(findUsual(names, usual), noColumn)[0]
}

// findGivenLabel returns the index of the name that the options ask for as the label's, or noColumn if they leave
// that open. So does a field that is only the earlier model's, if the file lacks it.
func findGivenLabel(names []string, opts *Options) (int, error) {
	if column := opts.labelColumn(); column != noColumn {
		if column >= len(names) {
			return 0, fmt.Errorf("the label is to be in column %d, and the file's are 0 to %d", column, len(names)-1)
		}
		return column, nil
	}
	if opts.Field == "" {
		return noColumn, nil
	}

	at := slices.Index(names, opts.Field)
	if at < 0 {
		at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, opts.Field) })
	}
	if at < 0 && opts.Field != opts.earlier().Field {
		const format = "%w field %s: the file has %s"
		return 0, fmt.Errorf(format, crf.ErrInvalid, textio.Quote(opts.Field), textio.QuoteAll(names))
	}
	return at, nil
}

// findLabel returns the index of the name that holds the label, and makes that name the options' Field. Failing a
// usual name, in training data it is the only one of the candidates. Data to tag may have none, which is noColumn.
func findLabel(names []string, candidates []int, opts *Options) (int, error) {
	at, err := findGivenLabel(names, opts)
	if err != nil {
		return 0, err
	}
	if at == noColumn {
		found := findUsual(names, labelNames)
		if found == nil && !opts.tagging() {
			found = candidates
		}
		switch {
		case len(found) == 0 && opts.tagging():
			return noColumn, nil
		case len(found) == 0:
			return 0, fmt.Errorf("%w: the file has only %s", ErrNoLabel, textio.QuoteAll(names))
		case len(found) > 1:
			return 0, fmt.Errorf("%w: the file has %s", ErrField, textio.QuoteAll(names))
		}
		at = found[0]
	}

	opts.Field = names[at]
	return at, nil
}

// namesToAdd returns so many names for the columns that tagging adds, none of which is taken. They are "predicted",
// "predicted_2" and so on.
func namesToAdd(count int, taken []string) []string {
	var names []string
	for k := 1; len(names) < count; k++ {
		name := "predicted"
		if k > 1 {
			name += fmt.Sprint("_", k)
		}
		if !slices.Contains(taken, name) {
			names = append(names, name)
		}
	}
	return names
}

// checkNamedColumns returns an error unless the template, and any model, can take items with so many columns from a
// file that names them. Of all the columns, only the word means the same in files of different kinds.
func checkNamedColumns(columns int, opts *Options) error {
	trained := opts.Model.Settings().Columns
	if trained > 0 && trained != columns && !readsOnlyWord(opts.Template) {
		return fmt.Errorf("the model reads other columns than the word, and was trained on %d where this file has %d",
			trained, columns)
	}
	return opts.Template.CheckColumns(columns, noColumn)
}

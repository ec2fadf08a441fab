package crf

import (
	_ "embed"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/trellis/trellis/crf/internal/template"
)

// A Template turns columns of text into attributes, in the syntax of CRF++. It never changes, and is safe
// for concurrent use.
//
// Each line gives one attribute: the line with its macros replaced. A line that starts with U scores an
// item's label, and one that starts with B scores the move to that label. A B line without a macro, such as B
// or B0, turns on weights for pairs of labels. A line that starts with # is a comment.
//
//	%x[row,col]                 column col of the item that is row places away
//	%lower[row,col]             the same in lower case
//	%shape[row,col]             its shape, such as "Aa-0" for "Covid-19"
//	%prefix[row,col,n]          its first n characters
//	%suffix[row,col,n]          its last n characters
//	%script[row,col]            its Unicode scripts, such as "Han+Hiragana"
//	%test[row,col,"re"]         true or false: whether a regular expression of Go's matches in it
//	%match[row,col,"re"]        the leftmost match, or that of the expression's first group
//	%list[row,col,"file"]       B if it begins an entry of a word list, I if it is inside one, and otherwise O
//	%cluster[row,col,"file",n]  the first n characters of its cluster; without n, all of them
//
// Past the ends of a sequence every macro gives _B-1, _B-2, … or _B+1, _B+2, ….
//
// A template that has a line or a macro that only Wapiti allows, such as u:%X[0,0], is read as Wapiti reads it.
// docs/templates.md has the details of both.
type Template struct {
	parsed template.Template
}

//go:embed default.template
var defaultTemplateText string

var defaultTemplate = sync.OnceValue(func() *Template {
	t, err := ReadTemplate(strings.NewReader(defaultTemplateText), "the built-in template")
	if err != nil {
		panic(err)
	}
	return t
})

// DefaultTemplate returns the built-in template for text. It reads only the first column, and gives the
// word, its case, shape and affixes, and its neighbours.
func DefaultTemplate() *Template { return defaultTemplate() }

// ReadTemplate reads a template that names no other file. The name is the file's name in errors.
func ReadTemplate(r io.Reader, name string) (*Template, error) { return ReadTemplateFS(r, name, nil) }

// ReadTemplateFS is like [ReadTemplate], and reads the word lists and clusters that the template names from files,
// which may be an [os.DirFS] or an [embed.FS]. The template keeps their contents, and so does a model.
func ReadTemplateFS(r io.Reader, name string, files fs.FS) (*Template, error) {
	parsed, err := template.Read(r, name, files)
	if err != nil {
		return nil, err
	}
	return wrapTemplate(parsed), nil
}

// String returns the template's text, without the contents of its lists.
func (t *Template) String() string { return t.unwrap().String() }

// CheckColumns returns an error if the template reads the label's column, or a column that data with so
// many columns lacks. The label's column is −1 if there is none. The error gives the template's line.
func (t *Template) CheckColumns(columns, label int) error {
	if t == nil {
		return nil
	}
	return t.parsed.CheckColumns(columns, label)
}

// wrapTemplate returns the public form of a template, or nil for nil.
func wrapTemplate(parsed *template.Template) *Template {
	if parsed == nil {
		return nil
	}
	return &Template{parsed: *parsed}
}

// unwrap is the reverse of wrapTemplate.
func (t *Template) unwrap() *template.Template {
	if t == nil {
		return nil
	}
	return &t.parsed
}

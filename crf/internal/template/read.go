package template

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/trellis/trellis/internal/textio"
)

// Read parses a template's file. The name is the file's name in errors. Any word lists and clusters that the
// template names are read from files, which may be nil.
//
// The syntax is Wapiti's if some line has a form that only Wapiti allows, and otherwise our own.
func Read(r io.Reader, name string, files fs.FS) (*Template, error) {
	lines, err := readLines(r, name)
	if err != nil {
		return nil, err
	}
	source := Source{Syntax: Own, Lines: lines}

	wapitiAt := slices.IndexFunc(lines, isOnlyWapitis)
	if wapitiAt >= 0 {
		source.Syntax = Wapiti
		for k, line := range lines {
			lines[k] = asWapitiStoresIt(line)
		}
	}

	t, err := parse(source, name, func(kind ListKind, path string) (*List, error) {
		if files == nil {
			return nil, errors.New("a template that names a file must be read with crf.ReadTemplateFS")
		}
		return readList(files, kind, path)
	})
	if err != nil && wapitiAt >= 0 {
		return nil, fmt.Errorf("%w; line %d shows that the template is in Wapiti's syntax", err, wapitiAt+1)
	}
	return t, err
}

// readLines returns a file's lines without the spaces around them.
func readLines(r io.Reader, name string) ([]string, error) {
	var all []string
	size := 0
	lines := textio.NewLines(r, name)
	for lines.Next() {
		line := textio.Trim(lines.Text())
		all = append(all, line)
		size += len(line) + len("\n")
		if err := checkSize(len(all), size); err != nil {
			return nil, lines.Errorf("%w", err)
		}
	}
	return all, lines.Err()
}

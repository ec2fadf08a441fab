package template

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/trellis/trellis/internal/textio"
)

// maxListBytes is the most text in one list.
const maxListBytes = 256 << 20

// readList reads a word list, which has an entry on each line, or a file of clusters.
func readList(files fs.FS, kind ListKind, path string) (*List, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It has only been read.

	list := &List{Kind: kind, Path: path}
	lines := textio.NewLines(file, path)
	size := 0
	for lines.Next() {
		size += len(lines.Bytes()) + len("\n")
		if size > maxListBytes {
			return nil, lines.Errorf("the list is larger than the limit of %d MiB", maxListBytes>>20)
		}
		if err := list.addLine(lines.Text()); err != nil {
			return nil, lines.Errorf("%w", err)
		}
	}

	if lines.Err() == nil && list.entries.Len() == 0 {
		return nil, textio.Errorf(path, 0, "the list is empty")
	}
	return list, lines.Err()
}

// addLine adds the entry on a line of the list's file, unless the line is blank.
//
// A line of clusters has a word and its cluster, or what Brown clustering writes: the cluster as a path of bits,
// the word, and a count.
func (l *List) addLine(line string) error {
	fields := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	switch {
	case len(fields) == 0:
		return nil
	case l.Kind == WordList && strings.Contains(textio.Trim(line), "\t"):
		return fmt.Errorf("%s has a tab, and a word list has one entry on each line", textio.Quote(line))
	case l.Kind == WordList:
		return l.Add(strings.Join(fields, " "), "")
	case len(fields) == 2:
		return l.Add(fields[0], fields[1])
	case len(fields) == 3 && strings.Trim(fields[0], "01") == "":
		return l.Add(fields[1], fields[0])
	default:
		return fmt.Errorf("%s is neither a word and its cluster, nor a path of bits, a word and a count",
			textio.Quote(line))
	}
}

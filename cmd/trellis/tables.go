package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

var (
	delimiters = map[string]rune{"auto": 0, "comma": ',', "semicolon": ';', "tab": '\t', "space": ' '}
	headers    = map[string]input.Header{"auto": input.DetectHeader, "yes": input.WithHeader, "no": input.NoHeader}
)

// tableFlags settle what a CSV file leaves open.
type tableFlags struct {
	Delimiter    string `group:"CSV" enum:"auto,comma,semicolon,tab,space" default:"auto" help:"One of ${enum}."`
	DecimalComma bool   `group:"CSV" help:"Read 1,234 as a fraction, as with semicolons."`
	Header       string `group:"CSV" enum:"auto,yes,no" default:"auto" help:"Whether the first row names the columns: ${enum}."`
}

func (f tableFlags) options() input.Options {
	return input.Options{Delimiter: delimiters[f.Delimiter], DecimalComma: f.DecimalComma, Header: headers[f.Header]}
}

func (f tableFlags) readMatrix(c *console, path string, checkSize func(rows, columns int) error) (m *mat.Dense, err error) {
	opts := f.options()
	opts.CheckSize = checkSize
	err = c.read(path, func(r io.Reader, name string) error {
		m, err = input.ReadMatrix(r, name, opts)
		return err
	})
	return m, err
}

type recordingFlags struct {
	tableFlags
	Ignore []string `group:"CSV" placeholder:"COLUMN" help:"Columns to leave out."`
}

// ignoring returns the options for reading, and a check for afterwards that each
// column to ignore was met.
func (f recordingFlags) ignoring() (input.Options, func() error) {
	opts, unmet := f.options(), slices.Clone(f.Ignore)
	opts.Ignore = func(column string) bool {
		same := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), column) }
		unmet = slices.DeleteFunc(unmet, same)
		return slices.ContainsFunc(f.Ignore, same)
	}
	return opts, func() error {
		if len(unmet) > 0 {
			return fmt.Errorf("--ignore names %q, and no file has such a column", unmet[0])
		}
		return nil
	}
}

// readRecordings reads each list of files and folders. A recording whose name is
// taken gets its file's before it. checkSize may be nil.
func (f recordingFlags) readRecordings(c *console, checkSize func(rows, columns int) error, lists ...[]string) ([][]summary.Recording, error) {
	opts, unmet := f.ignoring()
	opts.CheckSize = checkSize
	all := make([][]summary.Recording, len(lists))
	for n, paths := range lists {
		files, err := expand(paths)
		taken := map[string]bool{}
		for k := 0; k < len(files) && err == nil; k++ {
			err = c.read(files[k], func(r io.Reader, name string) error {
				recordings, err := input.ReadRecordings(r, name, opts)
				for _, recording := range recordings {
					if taken[recording.Name] {
						recording.Name = name + ":" + recording.Name
					}
					taken[recording.Name], all[n] = true, append(all[n], recording)
				}
				return err
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return all, unmet()
}

// expand replaces each folder by its files.
func expand(paths []string) (files []string, _ error) {
	for _, path := range paths {
		found, err := input.Files(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

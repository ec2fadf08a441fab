package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

var delimiters = map[string]rune{
	"auto":      0,
	"comma":     ',',
	"semicolon": ';',
	"tab":       '\t',
	"space":     ' ',
}

var headers = map[string]input.Header{
	"auto": input.DetectHeader,
	"yes":  input.WithHeader,
	"no":   input.NoHeader,
}

// csvFlags say how select, summarize and align read a CSV file, where the file itself leaves that open.
type csvFlags struct {
	Delimiter    string `enum:"auto,comma,semicolon,tab,space" default:"auto" help:"One of ${enum}."`
	DecimalComma bool   `help:"Read 1,234 as a fraction, as with semicolons."`
	Header       string `enum:"auto,yes,no" default:"auto" help:"Whether the first row names the columns: ${enum}."`
}

// options returns those of a reader that reports to the console.
func (f csvFlags) options(c *console) input.Options {
	return input.Options{
		Delimiter:    delimiters[f.Delimiter],
		DecimalComma: f.DecimalComma,
		Header:       headers[f.Header],
		Describe:     func(name, how string) { c.logRead(name + " as " + how) },
		Warn:         func(warning error) { c.warnOf(warning) },
	}
}

// A columnFilter carries out --ignore. It notes which names it has met, so that a misspelt one can be reported.
type columnFilter struct {
	names []string
	unmet []string
}

func newColumnFilter(names []string) *columnFilter {
	return &columnFilter{names: names, unmet: slices.Clone(names)}
}

// ignores reports whether to leave out a column. It serves as the Ignore of [input.Options].
func (f *columnFilter) ignores(column string) bool {
	matches := func(name string) bool {
		return strings.EqualFold(strings.TrimSpace(name), column)
	}
	f.unmet = slices.DeleteFunc(f.unmet, matches)
	return slices.ContainsFunc(f.names, matches)
}

// checkAllMet returns an error if one of the names has matched no column so far.
func (f *columnFilter) checkAllMet() error {
	if len(f.unmet) > 0 {
		return fmt.Errorf("--ignore names %q, and no file has such a column", f.unmet[0])
	}
	return nil
}

func (c *console) readMatrix(path string, opts input.Options) (*mat.Dense, error) {
	return parseFile(c, path, func(r io.Reader, name string) (*mat.Dense, error) {
		return input.ReadMatrix(r, name, opts)
	})
}

// readRecordings reads the recordings in some files and folders. If an earlier recording has the same name as a later
// one, the later is renamed FILE:NAME.
func (c *console) readRecordings(paths []string, opts input.Options) ([]summary.Recording, error) {
	files, err := expandFolders(paths)
	if err != nil {
		return nil, err
	}

	readings := readingLog{files: map[string][]string{}}
	opts.Describe = readings.add

	var all []summary.Recording
	taken := map[string]bool{}
	addFile := func(r io.Reader, name string) error {
		recordings, err := input.ReadRecordings(r, name, opts)
		if err != nil {
			return err
		}
		for _, recording := range recordings {
			if taken[recording.Name] {
				recording.Name = name + ":" + recording.Name
			}
			taken[recording.Name] = true
			all = append(all, recording)
		}
		return nil
	}
	for _, file := range files {
		if err := c.read(file, addFile); err != nil {
			return nil, err
		}
	}
	readings.print(c)
	return all, nil
}

// A readingLog says how many files were read, in one line for all those that were read alike.
type readingLog struct {
	ways  []string
	files map[string][]string // By the way in which they were read.
}

func (l *readingLog) add(name, how string) {
	if l.files[how] == nil {
		l.ways = append(l.ways, how)
	}
	l.files[how] = append(l.files[how], name)
}

func (l *readingLog) print(c *console) {
	for _, how := range l.ways {
		files := l.files[how]
		subject := files[0]
		if len(files) > 1 {
			subject += " and " + textio.Count(len(files)-1, "more file")
		}
		c.logRead(subject + " as " + how)
	}
}

// warnOfTimeColumns warns of each feature that rises all through each recording that has it, as a time stamp does.
// That would outweigh what the other features say.
func warnOfTimeColumns(c *console, recordings ...summary.Recording) {
	const enoughToTell = 10 // In fewer frames than this, a column may well rise by chance.
	var names []string
	rises := map[string]bool{}
	for _, recording := range recordings {
		for k, name := range recording.Features {
			if frames, _ := recording.Frames.Dims(); frames < enoughToTell {
				continue
			}
			soFar, isSeen := rises[name]
			if !isSeen {
				names = append(names, name)
			}
			rises[name] = (soFar || !isSeen) && risesAsTime(mat.Col(nil, k, recording.Frames))
		}
	}

	for _, name := range names {
		if rises[name] {
			c.warnf("the column %q always rises; if it is the time, leave it out with --ignore", name)
		}
	}
}

// risesAsTime reports whether the values that are there never fall, and are at least ten different ones. A clock may be
// coarser than the frames.
func risesAsTime(values []float64) bool {
	const fewestValues = 10
	values = slices.DeleteFunc(values, math.IsNaN)
	return slices.IsSorted(values) && len(slices.Compact(values)) >= fewestValues
}

// expandFolders returns the paths with each folder replaced by its files.
func expandFolders(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		found, err := input.Files(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
)

// hints name the flag that settles each of the libraries' errors.
var hints = []struct {
	err  error
	text string
}{
	{corpus.ErrAmbiguous, "say which with --format crfsuite or --format columns"},
	{corpus.ErrNoTemplate, "give one with --template, or use --format crfsuite if the file lists attributes"},
	{corpus.ErrNoLabel, "for partly labelled data, write ? and use --partial"},
	{maxsum.ErrMemoryLimit, "--memory-limit raises it"},
	{maxsum.ErrWorkLimit, "--work or --time-limit gives it more"},
	{input.ErrAmbiguousDelimiter, "say which with --delimiter comma or --delimiter semicolon"},
	{input.ErrAmbiguousDecimal, "use --decimal-comma, or write the numbers without separators of thousands"},
	{input.ErrAmbiguousHeader, "say which with --header yes or --header no"},
	{input.ErrTextColumn, "--ignore COLUMN leaves a column out"},
	{input.ErrRecordings, "use select --points, or summarize"},
}

// hint returns the advice for err, unless it names a flag that the command lacks.
func hint(err error, command *kong.Context) string {
	for _, h := range hints {
		if command != nil && errors.Is(err, h.err) && slices.ContainsFunc(command.Flags(), func(f *kong.Flag) bool { return strings.Contains(h.text, "--"+f.Name) }) {
			return "; " + h.text
		}
	}
	return ""
}

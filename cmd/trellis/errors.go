package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/input"
)

// A usageError is a fault in the command line, as opposed to the input.
type usageError struct {
	cause error
}

func (e usageError) Error() string {
	return e.cause.Error()
}

func usageErrorf(format string, args ...any) error {
	return usageError{cause: fmt.Errorf(format, args...)}
}

// inFile puts a file's name before an error. It returns nil if the error is nil.
func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// hints name the flag that settles each of the libraries' errors.
var hints = []struct {
	err  error
	text string
}{
	{corpus.ErrAmbiguous, "say which with --format crfsuite or --format columns, or give --label-column"},
	{corpus.ErrLabelColumn, "say where it is with --label-column N, which counts from 0"},
	{corpus.ErrField, "name it with --field"},
	{corpus.ErrScheme, "--relabel bio or --relabel bioes converts or repairs the labels"},
	{corpus.ErrNoTemplate, "give one with --template, or use --format crfsuite if the file lists attributes"},
	{corpus.ErrNoLabel, "for partly labelled data, write ? and use --partial"},
	{maxsum.ErrMemoryLimit, "--memory-limit raises it"},
	{maxsum.ErrWorkLimit, "--work or --time-limit gives it more"},
	{input.ErrAmbiguousDelimiter, "say which with --delimiter comma or --delimiter semicolon"},
	{input.ErrAmbiguousDecimal, "use --decimal-comma, or write the numbers without separators of thousands"},
	{input.ErrAmbiguousHeader, "say which with --header yes or --header no"},
	{input.ErrTextColumn, "--ignore COLUMN leaves a column out"},
	{input.ErrTimeColumn, "--ignore COLUMN leaves a column out"},
	{input.ErrRecordings, "use select --points, or summarize"},
}

// hintFor returns the advice to put after err, or "" if there is none. Advice is given only if it names a flag that
// the command has. The command is nil if the command line could not be parsed.
func hintFor(err error, command *kong.Context) string {
	if command == nil {
		return ""
	}
	for _, hint := range hints {
		if errors.Is(err, hint.err) && namesAFlag(hint.text, command.Flags()) {
			return "; " + hint.text
		}
	}
	return ""
}

func namesAFlag(text string, flags []*kong.Flag) bool {
	for _, flag := range flags {
		if strings.Contains(text, "--"+flag.Name) {
			return true
		}
	}
	return false
}

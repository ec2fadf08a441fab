package input

import (
	"errors"

	"github.com/trellis/trellis/internal/textio"
)

// A Header says whether the first row of a table names its columns.
type Header int

const (
	// DetectHeader takes a row of words as a header, and a row of numbers as data.
	DetectHeader Header = iota
	// WithHeader takes the first row below any title as the header.
	WithHeader
	// NoHeader takes the first row below any title as data.
	NoHeader
)

// Options settle what a file leaves open. With the zero value, a reader works everything out from the file, or fails
// with one of this package's errors.
type Options struct {
	// Delimiter is a comma, a semicolon, a tab, or a space for runs of spaces.
	Delimiter rune
	// DecimalComma reads 1,234 as a fraction. That is the default where the delimiter is a semicolon.
	DecimalComma bool
	// Header says whether the first row names the columns.
	Header Header
	// Transpose reads dissimilarities that have a row for each state.
	Transpose bool
	// Complete makes a missing value in a recording an error, and skips a row that is wholly empty.
	Complete bool
	// Ignore, if not nil, is called with the name of each column of recordings or of a matrix. The column is left out
	// if the result is true.
	Ignore func(column string) bool
	// Describe, if not nil, is called once a file has been read, with its name and with words that say how it was
	// read and what was skipped, such as "CSV: split at tabs, with a header; skipped 1 title row".
	Describe func(name, how string)
	// Warn, if not nil, is called for what is read and yet may be a mistake, such as a row of totals, or a key that
	// has no meaning. The warning is a [*FileError].
	Warn func(warning error)
	// CheckSize, if not nil, is called with the size of a matrix or a recording, and an error from it ends the reading.
	// It is called once if the file declares the size, and otherwise again and again as the table grows.
	//
	// [ReadProblem] passes it the numbers of steps and states, so it can be the method CheckSize of
	// [github.com/trellis/trellis/maxsum.Options].
	CheckSize func(rows, columns int) error
}

// ignores reports whether the column with the given name is to be left out.
func (o Options) ignores(column string) bool {
	return o.Ignore != nil && o.Ignore(column)
}

// The errors for files that could be read in two ways wrap these.
var (
	ErrAmbiguousDelimiter = errors.New("the delimiter is not certain")
	ErrAmbiguousDecimal   = errors.New("the decimal mark is not certain")
	ErrAmbiguousHeader    = errors.New("the first row could be a header or data")
	// ErrTextColumn is for text in a column of features.
	ErrTextColumn = errors.New("a feature must be a number")
)

// ErrTimeColumn is wrapped by the warning of a column that [Options.Ignore] may have to leave out.
var ErrTimeColumn = errors.New("it may count the time or the rows")

// ErrRecordings is wrapped by the error for a file that holds recordings where a matrix was expected.
var ErrRecordings = errors.New("this is a table of recorded frames, not a matrix")

// A FileError is a fault at a place in a file. Its fields are File, Line (from 1, or 0 for the file as a whole) and
// Err, the cause.
type FileError = textio.Error

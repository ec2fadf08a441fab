// Package input reads selection problems, matrices, recordings and lists of steps from JSON, CSV and NumPy's .npy.
//
// Every reader takes gzip, UTF-8 with or without a byte order mark, UTF-16 with one, and any line ends. A reader's name
// argument is the file's name in errors. Where a file could be read in two ways, the reader returns an error, and a
// field of [Options] settles the matter.
//
// The source is laid out as follows:
//
//   - problem.go, matrix.go, recordings.go and steps.go each hold one reader, and files.go lists a folder.
//   - options.go has the options and the errors, and limits.go the limits on size.
//   - source.go tells the formats apart. json.go and npy.go read two of them.
//   - table.go reads CSV. It is helped by feed.go, row.go, delimiter.go, header.go and numbers.go.
//   - rownames.go tells a column that names or counts the rows, and describe.go says how a table was read.
//   - missing.go knows the missing values of a recording.
//   - pile.go and intern.go keep what has been read in little memory.
package input

// Package corpus reads sequences from columns (CoNLL), CRFsuite's text format, CoNLL-U, CSV, JSON lines and raw text,
// and writes them back with labels added.
//
// It takes gzip, UTF-8 with or without a byte order mark, UTF-16 with one, and any line ends. Errors give the file, the
// line and the cause. docs/data.md has the formats, and the rules by which they are told apart.
//
// The source is laid out as follows:
//
//   - options.go has the formats, the options and the errors.
//   - reader.go turns lines into sequences, write.go writes them back, and describe.go says how they were read.
//   - schemes.go rewrites and checks the labels of spans.
//   - scan.go finds the lines of one sequence, and part.go cuts a file into parts for several goroutines.
//   - sample.go reads the first rows ahead, and detect.go tells the format from them.
//   - columns.go, crfsuite.go, conllu.go, csv.go, jsonlines.go and text.go each hold the syntax of one format.
//   - layout.go works out which of a file's columns is which, with separator.go, counter.go and labels.go.
//   - names.go does so where the columns have names, and csvheader.go finds those of CSV.
//   - backlog.go holds lines that were read ahead, and limits.go refuses a sequence that is too long.
package corpus

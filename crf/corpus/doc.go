// Package corpus reads labelled sequences from CRFsuite's text format, from columns (CoNLL) and from CoNLL-U, and
// writes them back with labels added.
//
// It takes gzip, UTF-8 with or without a byte order mark, UTF-16 with one, and any line ends. Errors give the file, the
// line and the cause.
//
// The source is laid out as follows:
//
//   - options.go has the formats, the options and the errors.
//   - reader.go gathers lines into sequences, and write.go writes them back.
//   - part.go cuts a file into parts for several goroutines.
//   - crfsuite.go, columns.go and conllu.go each hold the syntax of one format.
//   - detect.go tells the formats apart.
//   - backlog.go holds lines that were read ahead, and limits.go refuses a sequence that is too long.
package corpus

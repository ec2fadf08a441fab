// Package textio is the input layer under every reader of files. A reader sees the same lines whether its file is
// gzipped or not, whether it is UTF-8 (with or without a byte order mark, or BOM) or UTF-16 with a BOM, and whether its
// lines end in LF, CRLF, CR or CR CR LF.
//
//   - decode.go turns a file into bytes or text.
//   - lines.go splits text into lines.
//   - whole.go reads a whole file, up to a limit.
//   - errors.go has the error that names a file and a line, and words for messages.
package textio

package main

import (
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/trellis/trellis/internal/atomicfile"
)

// checkOutput finds out, before the work, whether a file could be written
// without harming one of the others, among which "-" is standard input. An empty
// path asks for no file.
//
// If path is standard output under another name, what the command prints goes to
// standard error, so that the two don't mix.
func (c *console) checkOutput(path string, others ...string) error {
	switch path {
	case "":
		return nil
	case "-":
		return usagef("this output needs a file's name, not -")
	}
	target, inPlace := atomicfile.Target(path)
	for _, other := range others {
		if other == "-" && isFile(c.in, target) || other != "-" && atomicfile.Same(path, other) {
			return usagef("writing %s would replace another of this command's files", path)
		}
	}
	if !inPlace && (isFile(c.stdout, target) || isFile(c.log, target)) {
		return usagef("writing %s would replace the file that this command prints to", path)
	}
	if inPlace {
		c.addedTo = append(c.addedTo, target)
	}
	if inPlace && os.SameFile(statOf(c.stdout), target) {
		c.printTo(c.log)
	}
	return atomicfile.Check(path)
}

// checkInput returns an error if the command would add to a file that it
// reads, as with "trellis tag model data >> data".
func (c *console) checkInput(input io.Reader, name string) error {
	if isFile(c.stdout, statOf(input)) {
		return usagef("%s is also the file that this command prints to", name)
	}
	if slices.ContainsFunc(c.addedTo, func(output fs.FileInfo) bool { return isFile(input, output) }) {
		return usagef("%s is also one of this command's outputs", name)
	}
	return nil
}

// statOf describes the file behind a stream, or returns nil if it has none.
func statOf(stream any) fs.FileInfo {
	f, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := f.Stat()
	return info
}

// isFile reports whether a stream is the given regular file, which may be nil.
func isFile(stream any, file fs.FileInfo) bool {
	return os.SameFile(statOf(stream), file) && file.Mode().IsRegular()
}

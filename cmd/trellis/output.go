package main

import (
	"io"
	"io/fs"
	"os"

	"github.com/trellis/trellis/internal/atomicfile"
)

// prepareOutput checks, before the work starts, that a file can be written without harming any of the command's other
// files. Among those, "-" is standard input. An empty path means that no file is wanted.
//
// If the path is another name for standard output, the results are sent to standard error, so that the two don't mix.
func (c *console) prepareOutput(path string, others ...string) error {
	if path == "" {
		return nil
	}
	if path == "-" {
		return usageErrorf("this output needs a file's name, not -")
	}

	target, alreadyOpen := atomicfile.Target(path)
	for _, other := range others {
		var same bool
		if other == "-" {
			same = isFile(c.stdin, target)
		} else {
			same = atomicfile.Same(path, other)
		}
		if same {
			return usageErrorf("writing %s would replace another of this command's files", path)
		}
	}

	c.outputs = append(c.outputs, path)
	if alreadyOpen {
		c.openOutputs = append(c.openOutputs, target)
		if os.SameFile(fileBehind(c.stdout), target) {
			c.printTo(c.stderr)
		}
	} else if isFile(c.stdout, target) || isFile(c.stderr, target) {
		return usageErrorf("writing %s would replace the file that this command prints to", path)
	}
	return atomicfile.Check(path)
}

// checkNotToBeReplaced returns an error if an input that prepareOutput could not know of is one of the outputs.
func (c *console) checkNotToBeReplaced(input string) error {
	for _, output := range c.outputs {
		if atomicfile.Same(output, input) {
			return usageErrorf("writing %s would replace another of this command's files", output)
		}
	}
	return nil
}

// checkNotAnOutput returns an error if the command would append to a file that it reads, as it would in
// "trellis tag model data >> data".
func (c *console) checkNotAnOutput(input io.Reader, name string) error {
	if isFile(c.stdout, fileBehind(input)) {
		return usageErrorf("%s is also the file that this command prints to", name)
	}
	for _, output := range c.openOutputs {
		if isFile(input, output) {
			return usageErrorf("%s is also one of this command's outputs", name)
		}
	}
	return nil
}

// fileBehind describes the file behind a stream, or returns nil if it has none.
func fileBehind(stream any) fs.FileInfo {
	f, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := f.Stat()
	return info
}

// isFile reports whether a stream is the given file, and that is a regular one. The file may be nil.
func isFile(stream any, file fs.FileInfo) bool {
	return os.SameFile(fileBehind(stream), file) && file.Mode().IsRegular()
}

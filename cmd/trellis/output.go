package main

import (
	"os"
	"path/filepath"

	"github.com/trellis/trellis/internal/atomicfile"
)

// checkOutput finds out, before the work, whether a file could be written
// without replacing one of the others. An empty path asks for no file.
func checkOutput(path string, others ...string) error {
	switch path {
	case "":
		return nil
	case "-":
		return usagef("this output needs a file's name, not -")
	}
	for _, other := range others {
		if sameFile(path, other) {
			return usagef("writing %s would replace another of this command's files", path)
		}
	}
	return atomicfile.Check(path)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	if firstErr != nil || secondErr != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return first.Mode().IsRegular() && os.SameFile(first, second)
}

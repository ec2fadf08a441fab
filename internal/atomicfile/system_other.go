//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// These systems have no owners, sticky folders or named descriptors that Go can see.

func checkSticky(place) error { return nil }

func keepOwner(*os.File, fs.FileInfo) {}

func duplicate(string) (*os.File, error) { return nil, nil }

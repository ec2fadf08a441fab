package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

type kind int

const (
	file       kind = iota // a regular one, or none yet
	pipe                   // with a name
	device                 // or anything else that can only be written in place
	descriptor             // whatever a process has open, such as /dev/stdout
)

// A place is where a path leads.
type place struct {
	path string // with no symbolic link in it, unless it is a descriptor's
	kind kind
	info fs.FileInfo // nil if nothing is there yet
}

// descriptorFolder matches the folders that list the open files of a process.
var descriptorFolder = regexp.MustCompile(`^(/dev|/proc/\d+(/task/\d+)?)/fd$`)

// locate follows path's symbolic links, even to a file that doesn't exist yet.
func locate(path string) (place, error) {
	if path == "" {
		return place{}, errors.New("the name is empty")
	}
	// The system goes first, so that its rules on following links hold.
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return place{}, err
	case info.IsDir():
		return place{}, errors.New("it is a folder")
	}
	path, err = follow(path)
	if err != nil {
		return place{}, err
	}
	p := place{path: path, info: info}
	switch {
	case descriptorFolder.MatchString(filepath.Dir(path)):
		p.kind = descriptor
		// On some systems its name doesn't tell which file is behind it.
		if f, _ := duplicate(path); f != nil {
			defer f.Close()
			p.info, _ = f.Stat()
		}
	case info == nil || info.Mode().IsRegular():
		p.kind = file
	case info.Mode()&fs.ModeNamedPipe != 0:
		p.kind = pipe
	default:
		p.kind = device
	}
	return p, nil
}

// follow goes from link to link. It stops at a descriptor, which may look like a
// link to its file.
func follow(path string) (string, error) {
	const maxLinks = 255
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		if err != nil || descriptorFolder.MatchString(dir) {
			return path, nil //nolint:nilerr // Readlink fails on whatever is not a link
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target // Join would drop a link before ".."
		}
	}
	return "", errors.New("it has too many symbolic links")
}

// Same reports whether two paths lead to one regular file, or would once it exists.
func Same(a, b string) bool {
	first, firstErr := locate(a)
	second, secondErr := locate(b)
	if firstErr != nil || secondErr != nil {
		return false
	}
	if first.info != nil || second.info != nil {
		return first.info != nil && first.info.Mode().IsRegular() && os.SameFile(first.info, second.info)
	}
	firstDir, firstErr := os.Stat(filepath.Dir(first.path))
	secondDir, secondErr := os.Stat(filepath.Dir(second.path))
	if firstErr != nil || secondErr != nil || !os.SameFile(firstDir, secondDir) {
		return false
	}
	a, b = filepath.Base(first.path), filepath.Base(second.path)
	ignoresCase := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	return a == b || ignoresCase && strings.EqualFold(a, b)
}

// Target describes the file that writing to path would change, or returns nil if
// there is none. It also reports whether path names one that is already open, as
// /dev/stdout does, and so would be added to and not replaced.
func Target(path string) (info fs.FileInfo, open bool) {
	p, err := locate(path)
	return p.info, err == nil && p.kind == descriptor
}

// HasFolder reports whether path is one that another file could be put beside,
// unlike a device's or a descriptor's.
func HasFolder(path string) bool {
	p, err := locate(path)
	return err != nil || p.kind == file || p.kind == pipe
}

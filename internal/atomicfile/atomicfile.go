// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives path what write produces. The data goes to a new file beside it,
// which takes its name only once all is on the disk. A symbolic link is
// followed and permissions are kept. A device or a pipe is written directly.
func Write(path string, write func(io.Writer) error) error {
	f, target, err := create(path)
	if err != nil {
		return failure(path, err)
	}
	w := bufio.NewWriterSize(f, 1<<16)
	if err = write(w); err == nil {
		err = w.Flush()
	}
	if err == nil && target != "" {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if target == "" {
		return failure(path, err)
	}
	if err == nil {
		err = os.Rename(f.Name(), target)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the first fault is the one to report
	} else if dir, err := os.Open(filepath.Dir(target)); err == nil {
		_ = dir.Sync() // not every system can
		_ = dir.Close()
	}
	return failure(path, err)
}

// Check reports whether Write could start, so that long work isn't lost to a
// wrong path. It leaves nothing behind.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // opening a pipe would be seen at its other end
	}
	f, _, err := create(path)
	if err == nil {
		err = errors.Join(f.Close(), os.Remove(f.Name()))
	}
	return failure(path, err)
}

// create opens the file to write, and returns the name that it is to take, if
// it doesn't have it yet.
func create(path string) (f *os.File, target string, err error) {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return nil, "", errors.New("the name is empty")
	case errors.Is(err, fs.ErrNotExist):
		target = path
	case err != nil:
		return nil, "", err
	case info.IsDir():
		return nil, "", errors.New("it is a folder")
	case !info.Mode().IsRegular():
		f, err = os.OpenFile(path, os.O_WRONLY, 0)
		return f, "", err
	default:
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", err
		}
	}
	temporary := filepath.Join(filepath.Dir(target), ".trellis-"+rand.Text()[:10]+".tmp")
	f, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && info != nil {
		_ = f.Chmod(info.Mode().Perm()) // not every file system has permissions
	}
	return f, target, err
}

func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner := new(fs.PathError); errors.As(err, &inner) {
		err = inner.Err // its path may be the temporary one
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

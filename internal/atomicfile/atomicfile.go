// Package atomicfile replaces a file whole or not at all, and harms no other.
// That rests on renaming, which only Unix promises to do atomically.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives path what write produces. The data goes to a new file beside it,
// which takes its name only once all is on the disk. A symbolic link is followed,
// and the owner and permissions are kept. A stream is written directly: that is a
// device, a pipe, or the name of an open file such as /dev/stdout.
func Write(path string, write func(io.Writer) error) error {
	d, err := Prepare(path, write)
	if err != nil {
		return err
	}
	return d.Commit()
}

// A Draft is a file's new contents, on the disk but not yet under its name.
type Draft struct {
	path      string
	place     place
	temporary string // empty for a stream
}

// Prepare is the first half of [Write]. The caller must commit or discard the draft.
func Prepare(path string, write func(io.Writer) error) (*Draft, error) {
	d, f, err := begin(path)
	if err != nil {
		return nil, failure(path, err)
	}
	w := bufio.NewWriterSize(f, 1<<16)
	err = write(w)
	if err == nil {
		err = w.Flush()
	}
	if err == nil && d.temporary != "" {
		err = f.Sync()
	}
	if err := cmp.Or(err, f.Close()); err != nil {
		d.Discard()
		return nil, failure(path, err)
	}
	return d, nil
}

// Commit gives the draft its name. If that fails, the draft stays, since it may
// hold hours of work, and the error says where.
func (d *Draft) Commit() error {
	if d.temporary == "" {
		return nil
	}
	if err := os.Rename(d.temporary, d.place.path); err != nil {
		return fmt.Errorf("%w; the new contents are in %s", failure(d.path, err), d.temporary)
	}
	if dir, err := os.Open(filepath.Dir(d.place.path)); err == nil {
		_ = dir.Sync() // not every system can
		_ = dir.Close()
	}
	return nil
}

// Discard removes the draft, and leaves the file as it was.
func (d *Draft) Discard() {
	if d.temporary != "" {
		_ = os.Remove(d.temporary) // the fault that led here is the one to report
	}
}

// Check reports whether Write could succeed, so that long work isn't lost to a
// wrong path. It leaves nothing behind.
func Check(path string) error {
	if p, err := locate(path); err == nil && p.kind == pipe {
		return nil // opening it would be seen at its other end
	}
	d, f, err := begin(path)
	if err != nil {
		return failure(path, err)
	}
	defer d.Discard()
	return failure(path, f.Close())
}

// begin opens the file that the data goes to.
func begin(path string) (*Draft, *os.File, error) {
	p, err := locate(path)
	if err != nil {
		return nil, nil, err
	}
	d := &Draft{path: path, place: p}
	var f *os.File
	switch p.kind {
	case descriptor:
		f, err = openDescriptor(p.path)
	case device, pipe:
		f, err = os.OpenFile(p.path, os.O_WRONLY, 0)
	case file:
		d.temporary = filepath.Join(filepath.Dir(p.path), ".trellis-"+rand.Text()[:10]+".tmp")
		f, err = createSuccessor(d.temporary, p)
	}
	return d, f, err
}

// openDescriptor returns a file that writes on from where the descriptor stands.
func openDescriptor(path string) (*os.File, error) {
	f, err := duplicate(path)
	if err != nil {
		return nil, err
	}
	if f == nil {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if _, err := f.Write(nil); err != nil { // it is open only for reading
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// mayReplace returns the reason, if the file at p is not this user's to replace.
// Renaming asks only the folder's permission, so the file's is checked here.
func mayReplace(p place) error {
	if p.info.Mode().Perm()&0o222 == 0 { // which holds for root too
		return errors.New("it is read-only")
	}
	f, err := os.OpenFile(p.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(f.Close(), checkSticky(p))
}

// createSuccessor creates the file that is to take the place of p's, if it has one.
func createSuccessor(temporary string, p place) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if p.info == nil {
		return os.OpenFile(temporary, flags, 0o666)
	}
	if err := mayReplace(p); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(temporary, flags, 0o600)
	if err != nil {
		return nil, err
	}
	keepOwner(f, p.info)
	_ = f.Chmod(p.info.Mode().Perm()) // not every file system has permissions
	return f, nil
}

func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	// These name the temporary file, and the user knows only path.
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	} else if errors.As(err, &linkErr) {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

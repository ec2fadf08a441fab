//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// checkSticky returns an error if p's folder keeps this user from replacing it.
func checkSticky(p place) error {
	dir, err := os.Stat(filepath.Dir(p.path))
	if err != nil {
		return err
	}
	user := os.Geteuid()
	fileOwner, _ := owner(p.info)
	dirOwner, _ := owner(dir)
	if dir.Mode()&fs.ModeSticky != 0 && user != 0 && user != fileOwner && user != dirOwner {
		return errors.New("it is another user's, in a folder where only a file's owner may replace it")
	}
	return nil
}

func owner(info fs.FileInfo) (user, group int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}

// keepOwner gives f the owner and group of old, as far as the system allows: only
// root may give a file away, and others may choose only among their own groups.
func keepOwner(f *os.File, old fs.FileInfo) {
	user, group := owner(old)
	if f.Chown(user, group) != nil {
		_ = f.Chown(-1, group)
	}
}

// openDescriptor returns a file that writes on from where the descriptor stands.
func openDescriptor(path string) (*os.File, error) {
	dir, name := filepath.Split(path)
	ours, _ := filepath.EvalSymlinks("/dev/fd")
	number, err := strconv.Atoi(name)
	if err != nil || filepath.Clean(dir) != ours {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	// Opening it by name would give a position of its own, and what came through
	// the descriptor later would overwrite this.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	duplicate, err := syscall.Dup(number)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(duplicate)
	f := os.NewFile(uintptr(duplicate), path)
	if _, err := f.Write(nil); err != nil { // it is open only for reading
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

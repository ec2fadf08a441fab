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

// duplicate returns a copy of the descriptor at path, or nil if that is another
// process's. Opening it by name would give a position of its own, and what came
// through the descriptor later would overwrite what was written.
func duplicate(path string) (*os.File, error) {
	ours, _ := filepath.EvalSymlinks("/dev/fd")
	if filepath.Dir(path) != ours {
		return nil, nil
	}
	number, err := strconv.Atoi(filepath.Base(path))
	if err != nil {
		return nil, fs.ErrNotExist
	}
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	number, err = syscall.Dup(number)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(number)
	return os.NewFile(uintptr(number), path), nil
}

package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

func text(s string, then error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return errors.Join(err, then)
	}
}

func holds(t *testing.T, path, want string, files int) {
	t.Helper()
	got, err := os.ReadFile(path)
	entries, dirErr := os.ReadDir(filepath.Dir(path))
	if string(got) != want || len(entries) != files || err != nil || dirErr != nil {
		t.Errorf("%d files, and %.20q; want %d and %q", len(entries), got, files, want)
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	testkit.Must(t, Write(path, text("old", nil)))
	testkit.Refused(t, Write(path, text(strings.Repeat("new", 1<<16), errors.New("disk full"))), "model: disk full")
	testkit.Must(t, Check(path))
	holds(t, path, "old", 1)
	testkit.Refused(t, Check(filepath.Join(path+"s", "model")), "cannot write")
	testkit.Refused(t, Check(filepath.Dir(path)), "it is a folder")
}

func TestLinksPermissionsAndDevicesSurvive(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs links and /dev/full")
	}
	path := filepath.Join(t.TempDir(), "model")
	testkit.Must(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, path+".link")))
	testkit.Must(t, Write(path+".link", text("new", nil)))
	holds(t, path, "new", 2)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is now %v, %v", info.Mode(), err)
	}
	testkit.Refused(t, Write("/dev/full", text("x", nil)), "no space left")
}

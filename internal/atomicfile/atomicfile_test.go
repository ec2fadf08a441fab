package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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

func TestAReadOnlyFileIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	testkit.Must(t, os.WriteFile(path, []byte("old"), 0o444))
	testkit.Refused(t, Check(path), "read-only")
	testkit.Refused(t, Write(path, text("new", nil)), "read-only")
	holds(t, path, "old", 1)
}

func TestWorkSurvivesAFailedRename(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	d, err := Prepare(path, text("new", nil))
	testkit.Must(t, err)
	testkit.Must(t, os.MkdirAll(filepath.Join(path, "in the way"), 0o755))
	testkit.Refused(t, d.Commit(), "the new contents are in "+d.temporary)
	holds(t, d.temporary, "new", 2)
}

func TestOneFileIsKnownUnderAnyName(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	testkit.Must(t, os.Mkdir("sub", 0o755))
	testkit.Must(t, os.WriteFile("old", nil, 0o644))
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"new", filepath.Join(dir, "new"), true},
		{"new", "sub/../new", true},
		{"old", filepath.Join(dir, "old"), true},
		{"new", "sub/new", false},
		{"new", "old", false},
		{"old", "new", false},
		{os.DevNull, os.DevNull, false},
	} {
		if Same(c.a, c.b) != c.same {
			t.Errorf("%+v", c)
		}
	}
}

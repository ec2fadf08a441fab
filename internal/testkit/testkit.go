// Package testkit holds what the tests of several packages share.
package testkit

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/kernels"
)

// EachSet runs test once with each set of kernels that can run here.
func EachSet(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, set := range kernels.Available() {
		t.Run(set.String(), func(t *testing.T) { kernels.With(set, func() { test(t) }) })
	}
}

// Near reports whether got is want, to within tolerance: absolutely up to 1, and
// relatively beyond. An infinity is near only itself, and NaN is near nothing.
func Near(got, want, tolerance float64) bool {
	return got == want || math.Abs(got-want) <= tolerance*max(1, min(math.Abs(got), math.Abs(want)))
}

// Root returns the path of a file in the repository.
func Root(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", name)
}

// Data returns the path of a public data set's file. These are not part of the
// repository: they lie in TRELLIS_TEST_DATA, or in ../shared/data beside it. A
// test that needs one is skipped in short mode and where it is absent, unless
// TRELLIS_TEST_DATA is set, when that is a failure.
func Data(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("public data is not read in short mode")
	}
	dir, required := os.LookupEnv("TRELLIS_TEST_DATA")
	if !required {
		dir = Root("../shared/data")
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil && required {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("the public data file %s is absent; TRELLIS_TEST_DATA names its folder", name)
	}
	return path
}

// NoAllocations fails the test if f allocates once it has run before.
func NoAllocations(t *testing.T, f func()) {
	t.Helper()
	if Race {
		t.Skip("the race detector makes pools drop their items")
	}
	if n := testing.AllocsPerRun(20, f); n != 0 {
		t.Errorf("%v allocations a call", n)
	}
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Refused fails the test unless err's message holds want.
func Refused(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// Slow skips a test in short mode, which is how the emulators and the race
// detector run.
func Slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for short mode")
	}
}

// Seeds returns how many seeded cases to run: n, or a tenth in short mode.
func Seeds(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

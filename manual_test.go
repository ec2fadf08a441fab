package trellis_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

// Each block of Go in the manual is a whole program, to be run from the root,
// whose comments "// Prints: …" give its output.
func TestTheManualsProgramsRun(t *testing.T) {
	testkit.Slow(t)
	for k, program := range testkit.CodeBlocks(t, "go") {
		t.Run(fmt.Sprint(k), func(t *testing.T) {
			t.Parallel()
			path, want := filepath.Join(t.TempDir(), "main.go"), ""
			testkit.Must(t, os.WriteFile(path, []byte(program), 0o644))
			for _, match := range regexp.MustCompile(`// Prints: (.*\n)`).FindAllStringSubmatch(program, -1) {
				want += match[1]
			}
			var log strings.Builder
			run := exec.Command("go", "run", path)
			run.Stderr = &log
			if got, err := run.Output(); err != nil || string(got) != want || want == "" {
				t.Errorf("%s\nprints %q; %v %s", program, got, err, &log)
			}
		})
	}
}

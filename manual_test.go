package trellis_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

// Each block of Go in the manual is a whole program, to be run from the root of the repository. Its comments of the
// form "// Prints: …" give its output.
func TestTheManualsProgramsRun(t *testing.T) {
	testkit.Slow(t)
	programs := testkit.CodeBlocks(t, "go")

	// The server never ends, so it has a test of its own.
	server, err := os.ReadFile("examples/server/main.go")
	testkit.Must(t, err)
	at := slices.Index(programs, string(server))
	if at < 0 {
		t.Fatal("the manual's server is not the one in examples/server")
	}
	programs = slices.Delete(programs, at, at+1)

	binary := buildTogether(t, programs)

	for k, program := range programs {
		t.Run(strconv.Itoa(k), func(t *testing.T) {
			want := promisedOutput(program)
			if want == "" {
				t.Fatalf("%s\ndoes not say what it prints", program)
			}

			var stderr strings.Builder
			run := exec.Command(binary, strconv.Itoa(k))
			run.Stderr = &stderr
			got, err := run.Output()
			if err != nil || string(got) != want {
				t.Errorf("%s\nprints %q; %v %s", program, got, err, &stderr)
			}
		})
	}
}

// promisedOutput joins the lines that a program's comments say that it prints.
func promisedOutput(program string) string {
	var output strings.Builder
	for _, match := range regexp.MustCompile(`// Prints: (.*\n)`).FindAllStringSubmatch(program, -1) {
		output.WriteString(match[1])
	}
	return output.String()
}

// buildTogether builds the programs into one binary, which runs the program whose number is its argument. Linking is
// most of the cost of a small program, so this is several times as fast as building each.
func buildTogether(t *testing.T, programs []string) string {
	files := map[string]string{}
	var imports, cases strings.Builder
	for k, program := range programs {
		// Each program becomes a package, whose function Run calls the program's main function.
		name := fmt.Sprint("program", k)
		if !strings.Contains(program, "package main\n") {
			t.Fatalf("%s\nis not a whole program", program)
		}
		source := strings.Replace(program, "package main\n", "package "+name+"\n", 1)
		files["manual/"+name+"/main.go"] = source + "\nfunc Run() { main() }\n"

		fmt.Fprintf(&imports, "import %q\n", module+"/manual/"+name)
		fmt.Fprintf(&cases, "case \"%d\": %s.Run()\n", k, name)
	}
	const dispatcher = "package main\nimport \"os\"\n%s\nfunc main() {\nswitch os.Args[1] {\n%s}\n}\n"
	files["manual/main.go"] = fmt.Sprintf(dispatcher, &imports, &cases)

	binary := filepath.Join(t.TempDir(), "manual.exe")
	overlay := writeOverlay(t, files)
	const withoutDebugInfo = "-ldflags=-w"

	// Each program compiles its own copy of the generic code that it uses, which is slow to optimise.
	const withoutOptimising = "-gcflags=" + module + "/manual/...=-N -l -dwarf=false"
	build := exec.Command("go", "build", "-overlay", overlay, withoutDebugInfo, withoutOptimising,
		"-o", binary, "manual/main.go")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("the manual's programs do not build: %v\n%s", err, output)
	}
	return binary
}

// writeOverlay returns a file for go build's flag -overlay. With it, the build sees the given files, which map paths to
// their text, as part of the module. Nothing is written in the repository.
func writeOverlay(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	replace := map[string]string{}
	for path, text := range files {
		replace[path] = filepath.Join(dir, strings.ReplaceAll(path, "/", "_"))
		testkit.Must(t, os.WriteFile(replace[path], []byte(text), 0o644))
	}

	text, err := json.Marshal(map[string]any{"Replace": replace})
	testkit.Must(t, err)
	overlay := filepath.Join(dir, "overlay.json")
	testkit.Must(t, os.WriteFile(overlay, text, 0o644))
	return overlay
}

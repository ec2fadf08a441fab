package trellis_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

const module = "github.com/trellis/trellis"

var update = flag.Bool("update", false, "write api.txt again")

// exported returns a line for each exported name of a package's folder.
func exported(t *testing.T, dir string) (lines []string) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	testkit.Must(t, err)
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		testkit.Must(t, err)
		ast.FileExports(file)
		for _, declaration := range file.Decls {
			for _, line := range describe(t, declaration) {
				lines = append(lines, file.Name.Name+": "+line+"\n")
			}
		}
	}
	return lines
}

func describe(t *testing.T, declaration ast.Decl) (lines []string) {
	text := func(node ast.Node) string {
		var b strings.Builder
		testkit.Must(t, format.Node(&b, token.NewFileSet(), node))
		return b.String()
	}
	if f, ok := declaration.(*ast.FuncDecl); ok {
		if f.Body = nil; f.Recv != nil && !ast.IsExported(strings.TrimPrefix(text(f.Recv.List[0].Type), "*")) {
			return nil
		}
		return []string{text(f)}
	}
	group, kind := declaration.(*ast.GenDecl), ""
	for k, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			if spec.Type != nil {
				kind = text(spec.Type)
			}
			if line := fmt.Sprint(group.Tok, " ", spec.Names[0]); group.Tok == token.VAR {
				lines = append(lines, line)
			} else if kind != "" {
				lines = append(lines, fmt.Sprint(line, " ", kind, " = ", k))
			} else {
				lines = append(lines, line+" = "+text(spec.Values[0]))
			}
		case *ast.TypeSpec:
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for _, name := range field.Names {
						lines = append(lines, fmt.Sprint("field ", spec.Name, ".", name, " ", text(field.Type)))
					}
				}
				spec.Type = ast.NewIdent("struct")
			}
			lines = append(lines, "type "+text(spec))
		}
	}
	return lines
}

func TestTheAPIIsTheRecordedOne(t *testing.T) {
	var lines []string
	for _, dir := range []string{".", "chain", "crf", "crf/corpus", "maxsum", "maxsum/input", "maxsum/summary"} {
		lines = append(lines, exported(t, dir)...)
	}
	slices.Sort(lines)
	if *update {
		testkit.Must(t, os.WriteFile("api.txt", []byte(strings.Join(lines, "")), 0o644))
	}
	text, err := os.ReadFile("api.txt")
	testkit.Must(t, err)
	recorded := slices.Collect(strings.Lines(string(text)))
	for _, line := range recorded {
		if !slices.Contains(lines, line) {
			t.Errorf("gone or changed, which breaks programs: %s", line)
		}
	}
	for _, line := range lines {
		if !slices.Contains(recorded, line) {
			t.Errorf("new; go test -run API -update . records it: %s", line)
		}
	}
}

func TestTheLibrariesImportLittle(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./chain", "./crf/...", "./maxsum/...").Output()
	testkit.Must(t, err)
	// cpuid itself imports x/sys on some systems.
	allowed := []string{module, "gonum.org/v1/gonum/", "github.com/klauspost/cpuid/v2", "golang.org/x/sys/"}
	for path := range strings.FieldsSeq(string(out)) {
		if !slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
			t.Errorf("%s is imported", path)
		}
	}
}

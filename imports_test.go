package trellis_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

const module = "github.com/trellis/trellis"

// layers lists folders from the bottom of the project to its top. A package belongs to the longest folder here that
// holds it. It may depend on the packages of its own folder and of lower layers, but not on the rest of its own layer.
// Packages in none of these folders, such as internal/parallel, are utilities that any layer may use.
var layers = [][]string{
	{"internal/kernels"},
	{"internal/matrix"},
	{"internal/moves"},
	{"internal/lattice"},
	{"chain"},
	{"hmm", "maxsum", "crf"},
	{"maxsum/summary"},
	{"maxsum/input", "maxsum/frames", "crf/corpus"},
	{"cmd"},
}

// A listedPackage is what go list says of a package. Its tests are left out.
type listedPackage struct {
	ImportPath string
	Standard   bool
	// Deps holds every package that it imports, directly or not.
	Deps []string
}

// listPackages returns the module's packages and all that they depend on. It runs go list only once.
var listPackages = sync.OnceValues(func() ([]listedPackage, error) {
	output, err := exec.Command("go", "list", "-deps", "-json=ImportPath,Standard,Deps", "./...").Output()
	if err != nil {
		return nil, err
	}

	var packages []listedPackage
	decoder := json.NewDecoder(bytes.NewReader(output))
	for decoder.More() {
		var listed listedPackage
		if err := decoder.Decode(&listed); err != nil {
			return nil, err
		}
		packages = append(packages, listed)
	}
	return packages, nil
})

// dependencies maps each package of the module to all that it depends on outside the standard library. Packages below
// the module's root are named by their folders.
func dependencies(t *testing.T) map[string][]string {
	packages, err := listPackages()
	testkit.Must(t, err)

	standard := map[string]bool{}
	for _, listed := range packages {
		standard[listed.ImportPath] = listed.Standard
	}

	graph := map[string][]string{}
	for _, listed := range packages {
		if !within(listed.ImportPath, module) {
			continue
		}
		var paths []string
		for _, path := range listed.Deps {
			if !standard[path] {
				paths = append(paths, strings.TrimPrefix(path, module+"/"))
			}
		}
		graph[strings.TrimPrefix(listed.ImportPath, module+"/")] = paths
	}
	return graph
}

// within reports whether path is one of the folders, or lies below one.
func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return path == folder || strings.HasPrefix(path, folder+"/")
	})
}

// layerOf returns the folder in layers that a package belongs to, and its layer. The folder is empty for a utility.
func layerOf(path string) (folder string, layer int) {
	for height, candidates := range layers {
		for _, candidate := range candidates {
			if within(path, candidate) && len(candidate) > len(folder) {
				folder = candidate
				layer = height
			}
		}
	}
	return folder, layer
}

func TestTheLibrariesImportLittle(t *testing.T) {
	// cpuid itself imports x/sys on some systems.
	numeric := []string{"gonum.org/v1/gonum", "github.com/klauspost/cpuid/v2", "golang.org/x/sys"}
	withText := append(slices.Clone(numeric), "golang.org/x/text")
	withWords := append(slices.Clone(withText), "github.com/clipperhouse/uax29/v2")
	allowed := map[string][]string{
		module:           numeric,
		"chain":          numeric,
		"hmm":            numeric,
		"maxsum/frames":  append(slices.Clone(numeric), "golang.org/x/image"),
		"maxsum":         numeric,
		"maxsum/summary": withText,
		"maxsum/input":   withText,
		"crf":            withWords,
		"crf/corpus":     withWords,
	}

	graph := dependencies(t)
	for library, modules := range allowed {
		if len(graph[library]) == 0 {
			t.Errorf("go list gave no imports for %s", library)
		}
		for _, path := range graph[library] {
			_, isOurs := graph[path]
			if !isOurs && !within(path, modules...) {
				t.Errorf("%s depends on %s", library, path)
			}
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	for importer, paths := range dependencies(t) {
		ownFolder, ownLayer := layerOf(importer)
		if ownFolder == "" {
			continue
		}
		for _, path := range paths {
			folder, layer := layerOf(path)
			if folder != "" && folder != ownFolder && layer >= ownLayer {
				t.Errorf("%s depends on %s, which is not in a lower layer", importer, path)
			}
		}
	}
}

func TestOnlyTestsAndTheComparisonImportTestkit(t *testing.T) {
	for importer, paths := range dependencies(t) {
		if within(importer, "bench", "internal/testkit") {
			continue
		}
		for _, path := range paths {
			if within(path, "internal/testkit") {
				t.Errorf("%s depends on %s", importer, path)
			}
		}
	}
}

package frames

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	pictureName = regexp.MustCompile(`(?i)^[^.].*\.(jpe?g|png)$`)
	// namePart matches a whole number, or the text between two.
	namePart = regexp.MustCompile(`[0-9]+|[^0-9]+`)
)

// Files returns the paths of the JPEG and PNG files in a folder, hidden ones aside. They are in natural order: numbers
// in their names are compared by value, so frame9.png comes before frame10.png, and case is ignored.
func Files(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}

	var paths []string
	partsOf := map[string][]string{}
	for _, entry := range entries {
		if !entry.IsDir() && pictureName.MatchString(entry.Name()) {
			path := filepath.Join(folder, entry.Name())
			stem := strings.TrimSuffix(entry.Name(), filepath.Ext(path))
			paths = append(paths, path)
			partsOf[path] = namePart.FindAllString(strings.ToLower(stem), -1)
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int {
		return slices.CompareFunc(partsOf[a], partsOf[b], compareParts)
	})
	return paths, nil
}

// compareParts compares two numbers by value, however long they are, and anything else as text.
func compareParts(a, b string) int {
	if !isNumber(a) || !isNumber(b) {
		return strings.Compare(a, b)
	}
	a = strings.TrimLeft(a, "0")
	b = strings.TrimLeft(b, "0")
	return cmp.Or(len(a)-len(b), strings.Compare(a, b))
}

func isNumber(part string) bool { return part[0] >= '0' && part[0] <= '9' }

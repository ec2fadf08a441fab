package testkit

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// CodeBlocks returns the manual's blocks of code in one language.
func CodeBlocks(t *testing.T, language string) (blocks []string) {
	pages, err := filepath.Glob(Root("docs/*.md"))
	Must(t, err)
	fence := regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
	for _, page := range append([]string{Root("README.md")}, pages...) {
		text, err := os.ReadFile(page)
		Must(t, err)
		for _, match := range fence.FindAllSubmatch(text, -1) {
			blocks = append(blocks, string(match[1]))
		}
	}
	if len(blocks) == 0 {
		t.Fatalf("the manual has no %s", language)
	}
	return blocks
}

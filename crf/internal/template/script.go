package template

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
)

// appendScript appends the Unicode script of the text's characters, such as Latin, or Common for digits and
// punctuation. A run of one script is named once, and the names are joined by +. An accent has the script of
// the character that it stands on.
func appendScript(dst []byte, text string, _ arguments) []byte {
	previous := ""
	for at, r := range text {
		script := scriptOf(r)
		if isInvalidByte(text, at, r) {
			script = unknownScript
		}
		if script == previous || script == "Inherited" && previous != "" {
			continue
		}

		if previous != "" {
			dst = append(dst, '+')
		}
		dst = append(dst, script...)
		previous = script
	}
	return dst
}

const unknownScript = "Unknown"

// scriptOf returns the name of a character's script.
func scriptOf(r rune) string {
	runs := scriptRuns()
	k, _ := slices.BinarySearchFunc(runs, r, func(run scriptRun, r rune) int { return cmp.Compare(run.last, r) })
	if k == len(runs) || r < runs[k].first {
		return unknownScript
	}
	return runs[k].script
}

// A scriptRun is consecutive characters of one script.
type scriptRun struct {
	first, last rune
	script      string
}

// scriptRuns returns all the runs in order. The package unicode has a table for each of over a hundred
// scripts, and one search here takes the place of a search in each.
var scriptRuns = sync.OnceValue(func() []scriptRun {
	var runs []scriptRun
	for script, table := range unicode.Scripts {
		add := func(first, last, stride rune) {
			if stride == 1 {
				runs = append(runs, scriptRun{first: first, last: last, script: script})
				return
			}
			for r := first; r <= last; r += stride {
				runs = append(runs, scriptRun{first: r, last: r, script: script})
			}
		}
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	slices.SortFunc(runs, func(a, b scriptRun) int { return cmp.Compare(a.first, b.first) })
	return runs
})

package crf

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trellis/trellis/internal/atomicfile"
	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/crfsuite"
	"github.com/trellis/trellis/internal/textio"
)

// CRFsuite's format has no place for a template, so that goes in a file beside
// the model. The user never named that file, and may have one of their own there.
// The model's stamp tells the two apart: it is the checksum of the template file
// that was written with the model.

// borrowedStamp marks a model that found the user's own copy of its template
// beside it, and wrote none.
const borrowedStamp = 1

// stampOf returns a checksum that is neither 0 nor borrowedStamp.
func stampOf(template string) int { return int(crc32.ChecksumIEEE([]byte(template))>>2) + 2 }

// saveWithTemplate writes a model in CRFsuite's format and its template, or neither.
func (m *Model) saveWithTemplate(path string) error {
	templatePath, text := path+".template", m.settings.Template.String()
	file, err := m.asCRFsuite()
	if err != nil {
		return err
	}
	if err := checkLinkedPair(path, text); err != nil {
		return err
	}
	old, err := readNeighbour(templatePath)
	absent := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !absent:
		return fmt.Errorf("cannot write the template: %w", err)
	case atomicfile.Same(path, templatePath):
		return fmt.Errorf("cannot write %s: it is the same file as %s", templatePath, path)
	case absent || writtenWith(path, old):
		file.Stamp = stampOf(text)
	case parseTemplate(old).String() == text:
		file.Stamp = borrowedStamp
		return atomicfile.Write(path, file.Write)
	default:
		return fmt.Errorf("cannot write the template to %s: a file that was not written with %s, or was changed since, "+
			"has that name; move it, or choose another name for the model", templatePath, path)
	}

	// The model is whole on the disk before the template changes. If it still
	// cannot take its name, the template goes back to what it was.
	draft, err := atomicfile.Prepare(path, file.Write)
	if err != nil {
		return err
	}
	if old == text {
		return draft.Commit()
	}
	if err := saveText(templatePath, text); err != nil {
		draft.Discard()
		return err
	}
	err = draft.Commit()
	switch {
	case err == nil:
		return nil
	case absent:
		return errors.Join(err, removeTarget(templatePath))
	}
	return errors.Join(err, saveText(templatePath, old))
}

// removeTarget removes the file that path leads to, and leaves any link.
func removeTarget(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return os.Remove(target)
}

func saveText(path, text string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// readNeighbour returns as much of a file as could be a template.
func readNeighbour(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, textio.MaxLine+1))
	return string(data), err
}

// parseTemplate returns nil if text is no template.
func parseTemplate(text string) *Template {
	t, _ := ReadTemplate(strings.NewReader(text), "")
	return t
}

// writtenWith reports whether an earlier Save wrote the model at path together
// with the template beside it, whose text is given.
func writtenWith(path, template string) bool {
	modelInfo, modelErr := os.Stat(path)
	templateInfo, templateErr := os.Stat(path + ".template")
	if modelErr != nil || templateErr != nil || !modelInfo.Mode().IsRegular() {
		return false
	}
	file, err := container.Open(path, func(r io.Reader) (*crfsuite.Model, error) {
		data, err := container.ReadAll(r, crfsuite.Magic)
		file, parseErr := crfsuite.Unmarshal(data)
		return file, cmp.Or(err, parseErr)
	})
	if err != nil {
		return false
	}
	if file.Stamp != 0 {
		return file.Stamp == stampOf(template)
	}
	// The first release wrote no stamp. Its pairs are known by a template that is no
	// newer than the model, is laid out as Save writes it, and fits the attributes.
	const clockGrain = 2 * time.Second
	t := parseTemplate(template)
	edited := templateInfo.ModTime().After(modelInfo.ModTime().Add(clockGrain))
	return !edited && t != nil && t.String() == template && t.fits(file.Attributes)
}

// fits reports whether each of the names could come from one of the U lines, and
// each of those lines could give one of the names.
func (t *Template) fits(names []string) bool {
	used := make([]bool, len(t.state))
	for _, name := range names {
		found := false
		for k, p := range t.state {
			if len(p.macros) == 0 && name == p.rest || len(p.macros) > 0 && strings.HasPrefix(name, p.macros[0].before) {
				found, used[k] = true, true
			}
		}
		if !found {
			return false
		}
	}
	return len(names) > 0 && !slices.Contains(used, false)
}

// checkLinkedPair returns an error if path is a link to the model of another
// pair, which would be left beside a template that is no longer its own.
func checkLinkedPair(path, text string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || atomicfile.Same(target+".template", path+".template") {
		return nil //nolint:nilerr // no model is there yet
	}
	old, err := readNeighbour(target + ".template")
	if err == nil && old != text && writtenWith(target, old) {
		return fmt.Errorf("cannot write %s: it is a link to %s, which has its own template beside it; give that name", path, target)
	}
	return nil
}

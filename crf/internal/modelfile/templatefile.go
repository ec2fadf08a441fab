package modelfile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/modelfile/crfsuite"
	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/internal/atomicfile"
	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/textio"
)

// CRFsuite's format has no place for a template, so the template goes in a second file, whose name is
// the model's with templateSuffix added. The two files are a "pair".
//
// The user never chose that second name, and may have a file of their own there, which must not be
// replaced. So a model that we write carries a stamp: the checksum of the template file that was written
// with it. A template file is ours to replace only while it matches the stamp of the model beside it.
const templateSuffix = ".template"

// Two values of the stamp are not checksums.
const (
	// noStamp marks a model that was written alone, or by CRFsuite, or by the first release of Trellis.
	noStamp = 0
	// borrowedStamp marks a model that found the user's own copy of its template beside it, and wrote none.
	borrowedStamp = 1
)

// stampOf returns the stamp for the text of a template. It is above borrowedStamp, and below 2³¹.
func stampOf(text string) int {
	checksum := crc32.ChecksumIEEE([]byte(text))
	return int(checksum>>2) + borrowedStamp + 1
}

// saveCRFsuitePair writes a model in CRFsuite's format together with its template, or writes neither.
func saveCRFsuitePair(path string, m *Model) error {
	file, err := toCRFsuite(&m.Weights)
	if err != nil {
		return err
	}
	if err := m.Template.CheckFitsInText(); err != nil {
		return invalid.Errorf("model for CRFsuite: no file beside it could hold its template, since %v", err)
	}
	text := m.Template.String()
	if err := checkLinkedPair(path, text); err != nil {
		return err
	}

	old, err := readTemplateFile(path)
	if err != nil {
		return fmt.Errorf("cannot write the template: %w", err)
	}
	if atomicfile.Same(path, old.path) {
		return fmt.Errorf("cannot write %s: it is the same file as %s", old.path, path)
	}

	switch {
	case !old.exists || old.writtenWith(path):
		file.Stamp = stampOf(text)
		return replacePair(path, file, old, text)
	case old.parse().String() == text:
		file.Stamp = borrowedStamp
		return atomicfile.Write(path, file.Write)
	}
	return fmt.Errorf("cannot write the template to %s: a file that was not written with %s, or was changed since, "+
		"has that name; move it, or choose another name for the model", old.path, path)
}

// replacePair writes a model to path, and the text of its template in the place of old.
//
// The model is whole on the disk before the template changes. If the model then cannot take its name,
// the template goes back to what it was.
func replacePair(path string, file *crfsuite.Model, old templateFile, text string) error {
	draft, err := atomicfile.Prepare(path, file.Write)
	if err != nil {
		return err
	}
	if old.text == text {
		return draft.Commit()
	}

	if err := saveText(old.path, text); err != nil {
		draft.Discard()
		return err
	}
	if err := draft.Commit(); err != nil {
		return errors.Join(err, old.restore())
	}
	return nil
}

// checkLinkedPair returns an error if path is a link to the model of another pair, whose template is not
// text. Writing through the link would leave that model beside a template that is no longer its own.
func checkLinkedPair(path, text string) error {
	target, err := filepath.EvalSymlinks(path)
	modelExists := err == nil
	if !modelExists || atomicfile.Same(target+templateSuffix, path+templateSuffix) {
		return nil
	}

	old, err := readTemplateFile(target)
	if err == nil && old.exists && old.text != text && old.writtenWith(target) {
		return fmt.Errorf("cannot write %s: it is a link to %s, which has its own template beside it; give that name",
			path, target)
	}
	return nil
}

// A templateFile is what was found under the name of a model's template, before anything was written.
type templateFile struct {
	path     string
	exists   bool
	text     string
	modified time.Time
}

// readTemplateFile reads the file beside a model, or as much of it as could be a template.
// It is no error if there is no such file.
func readTemplateFile(modelPath string) (templateFile, error) {
	path := modelPath + templateSuffix
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return templateFile{path: path}, nil
	case err != nil:
		return templateFile{}, err
	case !info.Mode().IsRegular():
		return templateFile{}, fmt.Errorf("%s is not a file", path)
	}

	f, err := os.Open(path)
	if err != nil {
		return templateFile{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, textio.MaxLine+1))
	if err != nil {
		return templateFile{}, err
	}
	return templateFile{path: path, exists: true, text: string(data), modified: info.ModTime()}, nil
}

// parse returns the file's template, or nil if the file holds something else.
func (f templateFile) parse() *template.Template {
	t, _ := template.Read(strings.NewReader(f.text), "", nil)
	return t
}

// writtenWith reports whether we wrote the file together with the model at modelPath, and it has not
// changed since.
func (f templateFile) writtenWith(modelPath string) bool {
	info, err := os.Stat(modelPath)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	model, err := container.Open(modelPath, readRawCRFsuite)
	if err != nil {
		return false
	}
	if model.Stamp != noStamp {
		return model.Stamp == stampOf(f.text)
	}

	// The first release wrote pairs without a stamp. Such a template is no newer than its model, is laid
	// out as we write templates, and explains the model's attributes.
	const clockGrain = 2 * time.Second // Some file systems round their times by this much.
	if f.modified.After(info.ModTime().Add(clockGrain)) {
		return false
	}
	t := f.parse()
	return t != nil && t.String() == f.text && t.Explains(model.Attributes)
}

// restore puts the file back as it was found. If there was none, it removes the file that the name
// leads to, and leaves any link.
func (f templateFile) restore() error {
	if f.exists {
		return saveText(f.path, f.text)
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	return os.Remove(target)
}

// readRawCRFsuite reads a model in CRFsuite's format without converting it.
func readRawCRFsuite(r io.Reader) (*crfsuite.Model, error) {
	data, err := container.ReadAll(r, startsWith(crfsuite.Magic))
	if err != nil {
		return nil, err
	}
	return crfsuite.Unmarshal(data)
}

func saveText(path, text string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

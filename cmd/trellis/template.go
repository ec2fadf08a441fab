package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trellis/trellis/crf"
)

// readTemplate reads the file of --template, and the lists that it names.
func (c *console) readTemplate(path string) (*crf.Template, error) {
	return parseFile(c, path, func(r io.Reader, name string) (*crf.Template, error) {
		return crf.ReadTemplateFS(r, name, listFolder{console: c, path: filepath.Dir(path)})
	})
}

// A listFolder opens the lists that a template names. Their paths are absolute, or start from the template's folder.
type listFolder struct {
	console *console
	path    string
}

func (f listFolder) Open(name string) (fs.File, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(f.path, name)
	}
	if err := f.console.checkNotToBeReplaced(name); err != nil {
		return nil, err
	}
	return os.Open(name)
}

package parts

import (
	"os"
	"path/filepath"
)

// A textCorpus is labelled text on which CRFs are raced.
type textCorpus struct {
	name     string
	template string // The path of the template that makes attributes of the columns.
	// These have the training and the test data, as columns and in CRFsuite's format.
	columns, attributes splits
	// classColumn has each word's part of speech, or failing that its shape. Feature maps use it.
	classColumn int
	// ourTraining is the arguments that give trellis train the data of attributes.train.
	ourTraining []string
}

// splits holds the paths of a corpus's two files.
type splits struct {
	train, test string
}

// builtInTemplate is a path from the root of the repository.
const builtInTemplate = "crf/default.template"

// corpora returns CoNLL-2000, and then two more if TRELLIS_TEST_DATA names the folder of the public data.
func (rec *recorder) corpora() []textCorpus {
	all := []textCorpus{rec.conll2000()}
	folder := os.Getenv("TRELLIS_TEST_DATA")
	if folder == "" {
		return all
	}
	return append(all, rec.publicCorpus(folder, "ud_ewt"), rec.publicCorpus(folder, "wnut17"))
}

// conll2000 returns the chunking data. Its attributes are those of CRFsuite's own benchmark, which differ from
// the template's at the ends of a sentence.
func (rec *recorder) conll2000() textCorpus {
	c := textCorpus{name: "conll2000", classColumn: 1}
	c.template = rec.written("conll2000.template", "conll2000.write_template")
	rec.python(&c.columns.train, "conll2000.columns", "train")
	rec.python(&c.columns.test, "conll2000.columns", "test")
	c.attributes.train = rec.written("conll2000.train", "conll2000.write", "train")
	c.attributes.test = rec.written("conll2000.test", "conll2000.write", "test")
	c.ourTraining = []string{c.attributes.train}
	return c
}

// publicCorpus returns a set of the public data, with the built-in template.
func (rec *recorder) publicCorpus(folder, name string) textCorpus {
	c := textCorpus{name: name, template: builtInTemplate, classColumn: 2}
	c.columns.train = filepath.Join(folder, name, "train.cols")
	c.columns.test = filepath.Join(folder, name, "test.cols")
	c.attributes.train = rec.written(name+".train", "expand.write", c.columns.train, c.template)
	c.attributes.test = rec.written(name+".test", "expand.write", c.columns.test, c.template)
	c.ourTraining = c.fromColumns()
	return c
}

// fromColumns returns the arguments that give trellis train the corpus's columns and template.
func (c *textCorpus) fromColumns() []string {
	return []string{c.columns.train, "--format", "columns", "--template", c.template}
}

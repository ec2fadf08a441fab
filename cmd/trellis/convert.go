package main

import (
	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/atomicfile"
)

var modelFormats = map[string]crf.Format{"trellis": crf.TrellisFormat, "crfsuite": crf.CRFsuiteFormat, "text": crf.TextFormat}

type convertCommand struct {
	modelFlags
	Output string `short:"o" required:"" placeholder:"OUT" help:"The file to write, or with --to text, - for standard output."`
	To     string `required:"" enum:"trellis,crfsuite,text" placeholder:"trellis|crfsuite|text" help:"Its format."`
}

func (cmd *convertCommand) Run(c *console) error {
	format := modelFormats[cmd.To]
	if cmd.Output != "-" {
		// Only our own format holds all that the model's file does.
		kept := []string{cmd.Template}
		if format != crf.TrellisFormat {
			kept = append(kept, cmd.Model)
		}
		if err := c.checkOutput(cmd.Output, kept...); err != nil {
			return err
		}
	}
	m, err := cmd.open(c)
	if err != nil {
		return err
	}
	if cmd.Output == "-" && format != crf.TextFormat {
		return usagef("only --to text can go to standard output")
	} else if cmd.Output == "-" {
		return m.Write(c.out, format)
	}
	if err := c.fate.keepFile(cmd.Output); err != nil {
		return err
	}
	if err := m.Save(cmd.Output, format); err != nil || format != crf.CRFsuiteFormat {
		return err
	}
	s := m.Settings()
	if s.Template != nil && !atomicfile.HasFolder(cmd.Output) {
		c.warnf("CRFsuite's format has no place for the template, and no file can go beside %s; convert to a file to get both", cmd.Output)
	} else if s.Template != nil {
		c.warnf("CRFsuite's format has no place for the template, which is now in %s.template; give it to tag and eval with --template", cmd.Output)
	}
	if s.Decoder != crf.ViterbiDecoder {
		c.warnf("CRFsuite's format has no place for the decoder: this model is meant for --decode posterior, and CRFsuite uses Viterbi")
	}
	if s.Scheme != chain.NoScheme {
		c.warnf("CRFsuite's format has no place for the scheme; give it to tag and eval with --scheme")
	}
	if s.Field != "" && s.Field != "upos" {
		c.warnf("CRFsuite's format has no place for the CoNLL-U field; give tag and eval --field %s", s.Field)
	}
	return nil
}

type weightsCommand struct {
	Model string `arg:"" help:"A model file: ours or CRFsuite's."`
	Top   *int   `default:"20" placeholder:"N" help:"How many to list; 20 by default."`
}

func (cmd *weightsCommand) Run(c *console) error {
	n, err := positive("--top", cmd.Top)
	if err != nil {
		return err
	}
	m, err := c.readModel(cmd.Model)
	for _, w := range m.Heaviest(n) {
		c.printf("%v\n", w)
	}
	return err
}

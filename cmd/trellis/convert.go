package main

import (
	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/atomicfile"
)

var modelFormats = map[string]crf.Format{
	"trellis":  crf.TrellisFormat,
	"crfsuite": crf.CRFsuiteFormat,
	"text":     crf.TextFormat,
}

// convertCommand is trellis convert, which writes a CRF in another format.
type convertCommand struct {
	Model  modelFlags `embed:""`
	Output string     `short:"o" required:"" placeholder:"OUT" longhelp:"convert-output"`
	To     string     `required:"" enum:"trellis,crfsuite,text" placeholder:"trellis|crfsuite|text" help:"Its format."`
}

func (cmd *convertCommand) Run(c *console) error {
	format := modelFormats[cmd.To]
	if cmd.Output == "-" {
		return cmd.print(c, format)
	}
	return cmd.save(c, format)
}

func (cmd *convertCommand) print(c *console, format crf.Format) error {
	model, err := cmd.Model.load(c)
	if err != nil {
		return err
	}
	if format != crf.TextFormat {
		return usageErrorf("only --to text can go to standard output")
	}
	return model.Write(c.out, format)
}

func (cmd *convertCommand) save(c *console, format crf.Format) error {
	// The output may replace the model's file only if it is in our own format, which loses nothing.
	mustSurvive := []string{cmd.Model.Template}
	if format != crf.TrellisFormat {
		mustSurvive = append(mustSurvive, cmd.Model.Path)
	}
	if err := c.prepareOutput(cmd.Output, mustSurvive...); err != nil {
		return err
	}

	model, err := cmd.Model.load(c)
	if err != nil {
		return err
	}
	if err := c.fate.protectWrite(cmd.Output); err != nil {
		return err
	}
	if err := model.Save(cmd.Output, format); err != nil {
		return err
	}
	if format == crf.CRFsuiteFormat {
		cmd.warnOfLostSettings(c, model.Settings())
	}
	return nil
}

// warnOfLostSettings names each setting that CRFsuite's format cannot hold, and says how to make up for it.
func (cmd *convertCommand) warnOfLostSettings(c *console, settings crf.Settings) {
	const noPlace = "CRFsuite's format has no place for "
	if settings.Template != nil {
		if atomicfile.HasFolder(cmd.Output) {
			c.warnf(noPlace+"the template, which is now in %s.template; give it to tag and eval with --template",
				cmd.Output)
		} else {
			c.warnf(noPlace+"the template, and no file can go beside %s; convert to a file to get both", cmd.Output)
		}
	}
	if settings.Decoder != crf.ViterbiDecoder {
		c.warnf(noPlace + "the decoder: this model is meant for --decode posterior, and CRFsuite uses Viterbi")
	}
	if settings.Scheme != chain.NoScheme {
		c.warnf(noPlace + "the scheme; give it to tag and eval with --scheme")
	}
	if settings.Field != "" && settings.Field != "upos" {
		c.warnf(noPlace+"the field of the labels; give tag and eval --field %s", settings.Field)
	}
}

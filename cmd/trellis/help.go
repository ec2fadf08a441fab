package main

import "github.com/alecthomas/kong"

// longHelp has the help that is too long for a struct tag, which cannot be split over lines. Such a field has the tag
// longhelp:"KEY" in place of the tag help:"TEXT".
var longHelp = map[string]string{
	// Reading data and models.
	"field":          "The CoNLL-U field that is the label: upos (the default), xpos, feats, deprel, lemma or misc.",
	"model-template": "A template to use in place of the model's, as a model from CRFsuite needs for columns.",
	"model-decode":   "How to choose labels; the default is the model's.",
	"model-scheme":   "Forbid labels that break this scheme; the default is the model's.",

	// trellis select.
	"problem": "A problem in JSON, or a dissimilarity matrix in JSON, CSV or .npy with a row for each step; " +
		"- for standard input. A folder of JPEG or PNG frames gives key frames.",
	"contiguous": "Make each key frame stand for one stretch of time, which it lies in.",
	"distance":   "One of ${enum}; the first by default.",
	"work":       "The exact search's budget, which repeats exactly; 7e10 by default, 1e10 for key frames, or inf.",

	// trellis summarize.
	"train-on":     "Recordings to fit on; the input itself by default.",
	"hmm":          "Fit a plain model by Baum-Welch, as in the paper, even where there are labels.",
	"model-states": "Fit a plain model of about M states, which knows no order of the steps.",
	"protocol":     "With paper, take the truth's length as --top, and the best F over the limits on slots.",

	// trellis train.
	"train-template": "A CRF++ template for columns or CoNLL-U; the default is a built-in one for text.",
	"sharpness":      "How closely the accuracy objective follows the true count; 15 by default.",
	"train-scheme":   "Make the model keep to this scheme when it tags.",
	"dev":            "Stop when accuracy on this data no longer rises, and keep the best model.",
	"tolerance": "Stop once ten iterations lower the loss by less than this fraction; 1e-5 by default. " +
		"For lbfgs and sgd.",

	// trellis convert.
	"convert-output": "The file to write, or with --to text, - for standard output.",
}

// addLongHelp gives its help to each flag and argument that has the tag longhelp.
//
// The parser's own variables could do this, but it expands every variable for every flag, which slows each start.
func addLongHelp(parser *kong.Kong) error {
	return kong.Visit(parser.Model, func(node kong.Visitable, next kong.Next) error {
		if value, ok := node.(*kong.Value); ok && value.Tag.Has("longhelp") {
			value.Help = longHelp[value.Tag.Get("longhelp")]
		}
		return next(nil)
	})
}

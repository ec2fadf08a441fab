package main

import "github.com/alecthomas/kong"

// longHelp has the help that is too long for a struct tag, which cannot be split over lines. Such a field has the tag
// longhelp:"KEY" in place of the tag help:"TEXT".
var longHelp = map[string]string{
	// Reading data and models.
	"format":         "The data's format: ${enum}. Raw text is for tag, and must be asked for.",
	"field":          "The label's name: a field of CoNLL-U (upos by default), a column of CSV or a key of JSON.",
	"relabel":        "Rewrite the true labels in this scheme, which converts IOB1 or BILOU and repairs a stray I-X.",
	"model":          "A model file: ours, CRFsuite's, CRF++'s or Wapiti's.",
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
	"train-template": "A template in the syntax of CRF++ or Wapiti; the default is a built-in one for text.",
	"sharpness":      "How closely the accuracy objective follows the true count; 15 by default.",
	"train-scheme":   "Make the model keep to this scheme when it tags.",
	"dev":            "Stop when the score on this data no longer rises, and keep the best model.",
	"dev-metric":     "That score: the accuracy of the labels (the default), or the F1 of the spans.",
	"anchor":         "With --init, penalise the distance from its weights, so that new data doesn't undo them.",
	"fold-by":        "Deal the sequences out in turn (the default), or in consecutive blocks, which is safer.",
	"groups":         "Keep groups within one fold. The file has a line for each sequence, with the name of its group.",
	"tolerance": "Stop once ten iterations lower the loss by less than this fraction; 1e-5 by default. " +
		"For lbfgs and sgd.",

	// trellis tag and eval.
	"spans":  "Print the entities: line, type, start, end, probability and text. With --json, add them.",
	"strict": "Count only the spans that keep to their scheme, as seqeval's strict mode does.",

	// trellis convert and weights.
	"kind":           "List only the weights of one kind: ${enum}.",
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

package main

import (
	"io"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/spans"
	"github.com/trellis/trellis/internal/textio"
)

var schemes = map[string]chain.Scheme{
	"none":  chain.NoScheme,
	"bio":   chain.BIO,
	"bioes": chain.BIOES,
}

var decoders = map[string]crf.Decoder{
	"viterbi":   crf.ViterbiDecoder,
	"posterior": crf.PosteriorDecoder,
}

// modelFlags name the CRF that tag, eval or convert uses, and change its settings.
type modelFlags struct {
	Path     string  `arg:"" name:"model" longhelp:"model"`
	Template string  `placeholder:"FILE" longhelp:"model-template"`
	Decode   *string `enum:"viterbi,posterior" placeholder:"viterbi|posterior" longhelp:"model-decode"`
	Scheme   *string `enum:"none,bio,bioes" placeholder:"none|bio|bioes" longhelp:"model-scheme"`
}

// load reads the model, and applies the flags to it.
func (f modelFlags) load(c *console) (*crf.Model, error) {
	model, err := parseFile(c, f.Path, readCRF)
	if err != nil {
		return nil, err
	}
	if f.Template != "" {
		template, err := c.readTemplate(f.Template)
		if err != nil {
			return nil, err
		}
		model = model.WithTemplate(template)
	}
	if f.Decode != nil {
		model, err = model.WithDecoder(decoders[*f.Decode])
		if err != nil {
			return nil, err
		}
	}
	if f.Scheme != nil {
		model, err = model.WithScheme(schemes[*f.Scheme])
		return model, inFile(f.Path, err)
	}
	return model, nil
}

func readCRF(r io.Reader, name string) (*crf.Model, error) {
	model, err := crf.Read(r)
	return model, inFile(name, err)
}

// warnOfStrayLabels lists the labels that count as O beside a model's scheme of spans, since one may be a typing error.
func warnOfStrayLabels(c *console, model *crf.Model) {
	if strays := spans.Strays(model.Labels()); len(strays) > 0 && spans.AreMarks(model.Labels()) {
		c.warnf("these labels mark no span, so beside the others they count as O: %s", textio.QuoteAll(strays))
	}
}

package main

import (
	"fmt"
	"slices"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

var weightKinds = map[string]crf.WeightKind{
	"state":                crf.StateWeight,
	"transition":           crf.TransitionWeight,
	"transition-attribute": crf.TransitionAttributeWeight,
	"vector":               crf.VectorWeight,
}

// weightsCommand is trellis weights, which lists the heaviest weights of a CRF.
type weightsCommand struct {
	Model string  `arg:"" longhelp:"model"`
	Top   *int    `default:"20" placeholder:"N" help:"How many to list; 20 by default."`
	Kind  *string `enum:"state,transition,transition-attribute,vector" placeholder:"KIND" longhelp:"kind"`
	Label string  `placeholder:"NAME" help:"List only the weights of this label, and of the moves to and from it."`
}

func (cmd *weightsCommand) Run(c *console) error {
	top, err := countOption("--top", cmd.Top)
	if err != nil {
		return err
	}
	model, err := parseFile(c, cmd.Model, readCRF)
	if err != nil {
		return err
	}
	if cmd.Label != "" && !slices.Contains(model.Labels(), cmd.Label) {
		return fmt.Errorf("%s has no label %q; it has %s", cmd.Model, cmd.Label, textio.QuoteAll(model.Labels()))
	}

	for _, weight := range model.HeaviestFunc(top, cmd.wants) {
		c.printf("%v\n", weight)
	}
	return nil
}

// wants reports whether a weight passes --kind and --label.
func (cmd *weightsCommand) wants(w crf.Weight) bool {
	hasKind := cmd.Kind == nil || w.Kind == weightKinds[*cmd.Kind]
	hasLabel := cmd.Label == "" || w.Label == cmd.Label || w.From == cmd.Label
	return hasKind && hasLabel
}

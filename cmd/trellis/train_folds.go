package main

import (
	"context"
	"io"

	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/internal/textio"
)

var validations = map[string]func(context.Context, *crf.Dataset, int, crf.Options) ([]crf.Scores, error){
	"turns":  crf.CrossValidate,
	"blocks": crf.CrossValidateBlocks,
}

// foldFlags ask for cross-validation.
type foldFlags struct {
	Folds  int     `placeholder:"K" help:"Cross-validate over K folds first. A model is then trained only with -o."`
	FoldBy *string `xor:"folds" enum:"turns,blocks" placeholder:"turns|blocks" longhelp:"fold-by"`
	Groups string  `xor:"folds" placeholder:"FILE" longhelp:"groups"`
}

// crossValidate returns the scores of each fold.
func (cmd *trainCommand) crossValidate(c *console, data *crf.Dataset, opts crf.Options) ([]crf.Scores, error) {
	f := cmd.Validation
	if f.Groups != "" {
		groups, err := parseFile(c, f.Groups, func(r io.Reader, name string) ([]string, error) {
			return readGroups(r, name, data.Len())
		})
		if err != nil {
			return nil, err
		}
		return crf.CrossValidateGroups(c.ctx, data, f.Folds, groups, opts)
	}
	if f.FoldBy != nil {
		return validations[*f.FoldBy](c.ctx, data, f.Folds, opts)
	}

	if !cmd.Quiet {
		c.logf("the folds take sequences in turn, which flatters a model if neighbours are related, " +
			"as in an article; --fold-by blocks is safer\n")
	}
	return crf.CrossValidate(c.ctx, data, f.Folds, opts)
}

// readGroups reads a name for each of so many sequences, one on each line that is not blank.
func readGroups(r io.Reader, name string, sequences int) ([]string, error) {
	var groups []string
	lines := textio.NewLines(r, name)
	for lines.Next() {
		if group := textio.Trim(lines.Text()); group != "" {
			groups = append(groups, group)
		}
		if len(groups) > sequences {
			return nil, lines.Errorf("there are more names than the data's %d sequences", sequences)
		}
	}
	if lines.Err() == nil && len(groups) < sequences {
		return nil, textio.Errorf(name, 0, "there are %d names, for %d sequences", len(groups), sequences)
	}
	return groups, lines.Err()
}

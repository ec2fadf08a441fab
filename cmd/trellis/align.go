package main

import (
	"io"

	"github.com/trellis/trellis/internal/parallel"
	"github.com/trellis/trellis/maxsum/input"
	"github.com/trellis/trellis/maxsum/summary"
)

// consensusFlags say how summarize and align merge lists of steps into one.
type consensusFlags struct {
	Top   *int   `group:"Consensus" placeholder:"K" help:"The steps in the consensus; the median length by default."`
	Slots *int   `group:"Consensus" placeholder:"L" help:"The most slots in the alignment; no limit by default."`
	Seed  uint64 `placeholder:"N" help:"Decides the random choices."`
}

func (f consensusFlags) options() (summary.AlignOptions, error) {
	top, err := countOption("--top", f.Top)
	if err != nil {
		return summary.AlignOptions{}, err
	}
	slots, err := countOption("--slots", f.Slots)
	if err != nil {
		return summary.AlignOptions{}, err
	}
	return summary.AlignOptions{Top: top, Slots: slots, Seed: f.Seed}, nil
}

// alignCommand is trellis align, which merges lists of steps into one.
type alignCommand struct {
	Input     string         `arg:"" help:"CSV with the columns recording and step; - for standard input."`
	Group     string         `placeholder:"COLUMN" help:"Align each group of recordings apart, such as each recipe."`
	Consensus consensusFlags `embed:""`
	CSV       csvFlags       `embed:"" group:"CSV"`
	Threads   uint16         `placeholder:"N" help:"Cores to use; all by default. The result is the same."`
	JSON      bool           `help:"Print the result as JSON."`
}

func (cmd *alignCommand) Run(c *console) error {
	opts, err := cmd.Consensus.options()
	if err != nil {
		return err
	}
	// Without --group, all the recordings are in one group.
	groups, err := parseFile(c, cmd.Input, func(r io.Reader, name string) ([]input.Group, error) {
		return input.ReadSteps(r, name, cmd.Group, cmd.CSV.options(c))
	})
	if err != nil {
		return err
	}

	reports := make([]alignReport, len(groups))
	err = parallel.For(c.ctx, int(cmd.Threads), len(groups), func(_, k int) error {
		alignment, err := summary.Align(c.ctx, groups[k].Steps, opts)
		if err != nil {
			return err
		}
		reports[k] = newAlignReport(groups[k], alignment)
		return nil
	})
	if err != nil {
		return err
	}
	return cmd.print(c, groups, reports)
}

func (cmd *alignCommand) print(c *console, groups []input.Group, reports []alignReport) error {
	if cmd.JSON && cmd.Group == "" {
		return c.printJSON(reports[0])
	}
	all := newGroupsReport(reports)
	if cmd.JSON {
		return c.printJSON(all)
	}

	for k, report := range reports {
		report.print(c, len(groups[k].Steps))
	}
	if cmd.Group != "" {
		c.printf("mean of %d groups: %.1f matched pairs, F %.4f\n", len(reports), all.MeanPairs, all.MeanF)
	}
	return nil
}

package main

import (
	"cmp"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/trellis/trellis"
)

type jsonFlag struct {
	JSON bool `help:"Print the result as JSON."`
}

type threadsFlag struct {
	Threads uint16 `placeholder:"N" help:"Cores to use; all by default. The result is the same."`
}

type infoCommand struct {
	jsonFlag
}

func (cmd *infoCommand) Run(c *console) error {
	choice := trellis.ExplainKernels()
	if cmd.JSON {
		return c.json(map[string]any{
			"kernels": trellis.Kernels(), "requested": choice.Requested, "reason": choice.Reason,
			"available": choice.Available, "cpu": cpuid.CPU.BrandName, "version": version(),
		})
	}
	c.table(
		[]any{"kernels", trellis.Kernels()},
		[]any{"asked for", cmp.Or(choice.Requested, "nothing (TRELLIS_KERNELS is not set)")},
		[]any{"why", choice.Reason},
		[]any{"available", strings.Join(choice.Available, ", ")},
		[]any{"CPU", cmp.Or(cpuid.CPU.BrandName, "unknown")},
		[]any{"build", version()},
	)
	return nil
}

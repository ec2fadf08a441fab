// Package parts says what the comparison measures. Each part checks that the rivals' answers agree, times them, and
// records the times under names that the templates of package report look up.
//
// parts.go lists the parts, and each has a file of its own name. recorder.go has what a part uses to run its rivals and
// record their times. Several parts work on the random chains of chain.go, or on the labelled text of corpora.go.
package parts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trellis/trellis/bench/internal/programs"
	"github.com/trellis/trellis/bench/internal/results"
)

// A Part is a group of measurements that are made together.
type Part struct {
	Name string
	// Portable is true for a part whose passages name its machine. It may be measured on another than the rest.
	Portable bool
	measure  func(*recorder)
}

// All lists the parts, in the order in which they run.
var All = []Part{
	{Name: "chains", measure: measureChains},
	{Name: "compiled", measure: measureCompiled},
	{Name: "small", measure: measureSmall},
	{Name: "shapes", measure: measureShapes},
	{Name: "kernels", measure: measureKernels},
	{Name: "scaling", measure: measureScaling},
	{Name: "tagging", measure: measureTagging},
	{Name: "training", measure: measureTraining},
	{Name: "selection", measure: measureSelection},
	{Name: "hmm", Portable: true, measure: measureHMM},
	{Name: "boundaries", Portable: true, measure: measureBoundaries},
}

// Names returns the names of the parts, joined by commas.
func Names(parts []Part) string {
	var names []string
	for _, part := range parts {
		names = append(names, part.Name)
	}
	return strings.Join(names, ",")
}

// Choose returns the parts that a list of names asks for. Commas separate the names, and an empty list asks for all.
func Choose(list string) ([]Part, error) {
	if list == "" {
		return All, nil
	}

	var chosen []Part
	for name := range strings.SplitSeq(list, ",") {
		index := slices.IndexFunc(All, func(part Part) bool { return part.Name == name })
		if index < 0 {
			return nil, fmt.Errorf("%q is none of the parts %s", name, Names(All))
		}
		chosen = append(chosen, All[index])
	}
	return chosen, nil
}

// Run makes the part's measurements. It is an error if a program fails, or if two rivals' answers differ.
func (p Part) Run(runner *programs.Runner) (measured results.Part, err error) {
	defer recoverFailure(&err)

	rec := &recorder{
		ctx:     context.Background(),
		runner:  runner,
		races:   map[string]results.Race{},
		figures: map[string]float64{},
	}
	p.measure(rec)
	measured = results.Part{Races: rec.races, Figures: rec.figures}
	if p.Portable {
		measured.Machine = results.ThisMachine()
	}
	return measured, nil
}

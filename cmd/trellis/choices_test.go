package main

import (
	"maps"
	"slices"
	"testing"
)

func sortedKeys[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}

// A flag's choices are in its tag, and their meanings in a map. A choice that the map lacked would silently mean
// the default.
func TestEveryChoiceOfAFlagHasAMeaning(t *testing.T) {
	meanings := map[string][]string{
		"algorithm":  sortedKeys(algorithms),
		"dev-metric": sortedKeys(metrics),
		"fold-by":    sortedKeys(validations),
		"kind":       sortedKeys(weightKinds),
		"relabel":    slices.DeleteFunc(sortedKeys(schemes), func(name string) bool { return name == "none" }),
		"decode":     sortedKeys(decoders),
		"delimiter":  sortedKeys(delimiters),
		"distance":   sortedKeys(distances),
		"format":     sortedKeys(dataFormats),
		"header":     sortedKeys(headers),
		"objective":  sortedKeys(objectives),
		"protocol":   sortedKeys(protocols),
		"schedule":   sortedKeys(schedules),
		"scheme":     sortedKeys(schemes),
		"solver":     sortedKeys(solvers),
		"to":         sortedKeys(modelFormats),
	}
	for _, command := range newParser().Model.Children {
		for _, flag := range command.Flags {
			if flag.Enum == "" {
				continue
			}
			if choices := sortedKeys(flag.EnumMap()); !slices.Equal(choices, meanings[flag.Name]) {
				t.Errorf("%s --%s offers %v, but its map has %v", command.Name, flag.Name, choices, meanings[flag.Name])
			}
		}
	}
}

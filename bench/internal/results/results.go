// Package results holds the comparison's measurements. results.go reads and writes their file, and machine.go
// describes the machine that made them.
package results

import (
	"encoding/json"
	"fmt"
	"os"
)

// A File holds the measurements. They are of one machine, but for the parts that name their own.
type File struct {
	Machine Machine `json:"machine"`
	// Parts has the measurements of each part of the comparison, by the part's name.
	Parts map[string]Part `json:"parts"`
}

// A Part holds the measurements of one part of the comparison, by their names.
type Part struct {
	// Machine is set for a part that need not come from the file's machine.
	Machine Machine         `json:"machine,omitzero"`
	Races   map[string]Race `json:"races,omitempty"`
	// Figures has the measurements that have no rival, such as peak memory.
	Figures map[string]float64 `json:"figures,omitempty"`
}

// A Race compares the times that a rival and Trellis take for the same work.
type Race struct {
	// Theirs and Ours are in seconds.
	Theirs float64 `json:"theirs,omitempty"`
	Ours   float64 `json:"ours,omitempty"`
	// Ratio is Theirs divided by Ours, so it is above 1 when Trellis is the faster.
	Ratio float64 `json:"ratio"`
	// Note says something of how the work went, such as the form that inference took.
	Note string `json:"note,omitempty"`
}

// NewRace returns the race with the given times.
func NewRace(theirs, ours float64) Race {
	return Race{Theirs: theirs, Ours: ours, Ratio: theirs / ours}
}

// New returns a file that has no measurements yet.
func New(machine Machine) *File {
	return &File{Machine: machine, Parts: map[string]Part{}}
}

// Load reads a results file.
func Load(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}

	file := New(Machine{})
	if err := json.Unmarshal(text, file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Save writes the file.
func (f *File) Save(path string) error {
	text, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// Race returns the race of that name in a part. It is an error if there is none.
func (f *File) Race(part, name string) (Race, error) {
	race, found := f.Parts[part].Races[name]
	if !found {
		return Race{}, missing(part, name)
	}
	return race, nil
}

// Has reports whether a part has a race of that name. Some races need data that not every machine has.
func (f *File) Has(part, name string) bool {
	_, found := f.Parts[part].Races[name]
	return found
}

// Sets returns the sets of assembly on which some races are run side by side.
func (f *File) Sets() []string {
	if f.Machine.Kernels == "avx512" {
		return []string{"avx2", "avx512"}
	}
	return []string{"avx2"}
}

// OnEachSet is [File.Race] for a race that was run on each of [File.Sets].
func (f *File) OnEachSet(part, name string) ([]Race, error) {
	var races []Race
	for _, set := range f.Sets() {
		race, err := f.Race(part, name+"/"+set)
		if err != nil {
			return nil, err
		}
		races = append(races, race)
	}
	return races, nil
}

// Figure returns the figure of that name in a part. It is an error if there is none.
func (f *File) Figure(part, name string) (float64, error) {
	figure, found := f.Parts[part].Figures[name]
	if !found {
		return 0, missing(part, name)
	}
	return figure, nil
}

func missing(part, name string) error {
	return fmt.Errorf("the results lack %q; go run ./bench -only %s measures it", name, part)
}

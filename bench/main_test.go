package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/trellis/trellis/bench/internal/report"
	"github.com/trellis/trellis/bench/internal/results"
	"github.com/trellis/trellis/internal/testkit"
)

func TestTheManualShowsTheStoredResults(t *testing.T) {
	t.Chdir(testkit.Root("."))
	stored, err := results.Load(resultsPath)
	testkit.Must(t, err)
	documents, err := report.Render(os.DirFS("."), stored)
	testkit.Must(t, err)

	for _, document := range documents {
		committed, err := os.ReadFile(document.Path)
		testkit.Must(t, err)
		if !bytes.Equal(committed, document.Content) {
			t.Errorf("%s differs from what %s gives; go run ./bench -render writes it", document.Path, resultsPath)
		}
	}
}

// storeResults moves the test to a new folder, whose results file has one figure from the given machine.
func storeResults(t *testing.T, machine results.Machine) {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.Mkdir("bench", 0o755))

	file := results.New(machine)
	file.Parts["training"] = results.Part{Figures: map[string]float64{"weights": 7}}
	testkit.Must(t, file.Save(resultsPath))
}

func TestARunOfSomePartsKeepsTheOthers(t *testing.T) {
	storeResults(t, results.ThisMachine())

	file, err := startingResults(options{only: "chains"})
	testkit.Must(t, err)
	weights, err := file.Figure("training", "weights")
	if err != nil || weights != 7 {
		t.Errorf("got %v, %v; want the stored figure", weights, err)
	}
}

func TestMachinesAreNeverMixed(t *testing.T) {
	other := results.ThisMachine()
	other.Kernels = "another set"
	storeResults(t, other)

	_, err := startingResults(options{only: "chains"})
	testkit.Refused(t, err, "another machine")

	_, err = startingResults(options{only: "chains,hmm"})
	testkit.Refused(t, err, "another machine")
	_, err = startingResults(options{only: "hmm"}) // This part names its own machine.
	testkit.Must(t, err)

	fullRun := options{}
	printing := options{only: "chains", printOnly: true}
	for _, opts := range []options{fullRun, printing} {
		file, err := startingResults(opts)
		testkit.Must(t, err)
		if file.Machine != results.ThisMachine() || len(file.Parts) > 0 {
			t.Errorf("%+v starts from %+v", opts, file)
		}
	}
}

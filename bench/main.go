// Command bench times Trellis beside its peers. It stores the measurements in bench/results.json, and from that file
// writes the figures in README.md and docs/performance.md and the chart in docs/speed.svg. Run it from the root of the
// repository, on a quiet machine:
//
//	go run ./bench                  measure everything, in about half an hour
//	go run ./bench -only tagging    measure some parts again, on the machine that measured the rest
//	go run ./bench -print           show the measurements, and write nothing
//	go run ./bench -render          measure nothing, and write the pages and the chart again
//
// Measuring needs Linux on amd64 and gcc. It also needs micromamba, to install the peers from conda-forge.
// If TRELLIS_TEST_DATA names the folder of the public data, CRFs are raced on two more corpora, and
// boundaries are found in real recordings.
//
// The work is done by the packages in bench/internal:
//
//   - parts says what is measured, and checks that the answers agree.
//   - timing takes the times.
//   - programs runs the peers and the trellis command.
//   - results reads and writes the results file.
//   - report makes the figures and the chart from the results.
//
// The script bench/mca is separate. It estimates the speed of the NEON kernels.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/trellis/trellis/bench/internal/parts"
	"github.com/trellis/trellis/bench/internal/programs"
	"github.com/trellis/trellis/bench/internal/report"
	"github.com/trellis/trellis/bench/internal/results"
)

// resultsPath is the results file's path from the root of the repository.
const resultsPath = "bench/results.json"

// options holds the command's flags.
type options struct {
	peersDir   string
	only       string
	printOnly  bool
	renderOnly bool
}

func main() {
	log.SetFlags(0)
	cache, err := os.UserCacheDir()
	if err != nil {
		log.Fatal(err)
	}

	var opts options
	defaultPeers := filepath.Join(cache, "trellis-peers")
	flag.StringVar(&opts.peersDir, "peers", defaultPeers, "the peers' conda environment, which is made if it is absent")
	flag.StringVar(&opts.only, "only", "", "measure only these of "+parts.Names(parts.All))
	flag.BoolVar(&opts.printOnly, "print", false, "show the measurements, and write nothing")
	flag.BoolVar(&opts.renderOnly, "render", false, "measure nothing, and write the pages and the chart again")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q; -help lists the flags", flag.Arg(0))
	}

	if err := run(opts); err != nil {
		log.Fatal(err)
	}
}

func run(opts options) error {
	if _, err := os.Stat("bench/main.go"); err != nil {
		return errors.New("run this command from the root of the repository")
	}
	if opts.renderOnly && (opts.printOnly || opts.only != "") {
		return errors.New("-render measures nothing, so it cannot go with -print or -only")
	}

	if !opts.renderOnly {
		if err := measure(opts); err != nil {
			return err
		}
	}
	if opts.printOnly {
		return nil
	}
	return render()
}

// measure runs the chosen parts. It saves the results after each part, so that a failure loses only that part.
func measure(opts options) (err error) {
	chosen, err := parts.Choose(opts.only)
	if err != nil {
		return err
	}
	file, err := startingResults(opts)
	if err != nil {
		return err
	}

	runner, err := programs.Start(opts.peersDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, runner.Close()) }()

	// Everything runs on one core, unless a part says otherwise.
	runtime.GOMAXPROCS(1)
	fmt.Println(results.ThisMachine())

	for k, part := range chosen {
		began := time.Now()
		measured, err := part.Run(runner)
		if err != nil {
			return fmt.Errorf("%s: %w\nthe parts that are left are: -only %s", part.Name, err, parts.Names(chosen[k:]))
		}
		elapsed := time.Since(began).Round(time.Second)
		fmt.Printf("\n%s (%v)\n%s", strings.ToUpper(part.Name), elapsed, report.List(measured))

		if opts.printOnly {
			continue
		}
		file.Parts[part.Name] = measured
		if err := file.Save(resultsPath); err != nil {
			return err
		}
	}
	return nil
}

// startingResults returns the results that this run adds to. A full run starts from none. A run of some parts starts
// from the stored results, which must come from this machine unless all those parts are portable.
func startingResults(opts options) (*results.File, error) {
	machine := results.ThisMachine()
	if opts.only == "" || opts.printOnly {
		return results.New(machine), nil
	}

	stored, err := results.Load(resultsPath)
	if err != nil {
		return nil, err
	}
	chosen, err := parts.Choose(opts.only)
	if err != nil {
		return nil, err
	}
	needsMachine := slices.ContainsFunc(chosen, func(part parts.Part) bool { return !part.Portable })
	if needsMachine && stored.Machine != machine {
		const message = "%s is from another machine\n  there: %v\n  here:  %v\n" +
			"leave out -only to replace all of it, or add -print to leave it alone"
		return nil, fmt.Errorf(message, resultsPath, stored.Machine, machine)
	}
	return stored, nil
}

// render writes the pages and the chart from the results file.
func render() error {
	stored, err := results.Load(resultsPath)
	if err != nil {
		return err
	}
	documents, err := report.Render(os.DirFS("."), stored)
	if err != nil {
		return err
	}

	for _, document := range documents {
		if err := os.WriteFile(document.Path, document.Content, 0o644); err != nil {
			return err
		}
		fmt.Println("wrote", document.Path)
	}
	return nil
}

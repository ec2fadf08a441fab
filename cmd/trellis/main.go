// Command trellis summarises and labels sequences. Run trellis --help for its
// commands; docs/command.md describes them.
//
// Results go to standard output, and progress and warnings to standard error.
// The exit status is 0, 1 for bad input, a failure or an interruption, and 2 for
// wrong usage.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

type commands struct {
	Demo      demoCommand      `cmd:"" help:"Do both jobs on generated data."`
	Info      infoCommand      `cmd:"" help:"Show which kernels are in use, and why."`
	Select    selectCommand    `cmd:"" help:"Choose the few states that represent a sequence best."`
	Summarize summarizeCommand `cmd:"" help:"Summarise recordings, and merge their summaries into one."`
	Align     alignCommand     `cmd:"" help:"Merge lists of steps into one."`
	Train     trainCommand     `cmd:"" help:"Train a CRF."`
	Tag       tagCommand       `cmd:"" help:"Label data with a CRF."`
	Eval      evalCommand      `cmd:"" help:"Score a CRF on labelled data."`
	Convert   convertCommand   `cmd:"" help:"Write a CRF in another format."`
	Weights   weightsCommand   `cmd:"" help:"List the heaviest weights of a CRF."`

	Version kong.VersionFlag `help:"Show the build."`
}

// A usageError is a fault in the command line, as opposed to the input.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	os.Exit(run(untilSignal(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program, and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c, finished := newConsole(ctx, stdin, stdout, stderr), false
	parser := kong.Must(new(commands), kong.Name("trellis"),
		kong.Description("Summarise and label sequences with chain models."),
		kong.Writers(c.out, c.log), kong.Exit(func(int) { finished = true }),
		kong.Vars{"version": version()}, kong.WithHyphenPrefixedParameters(true),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command, err := parser.Parse(args)
	switch {
	case finished: // by --help or --version
		err = c.out.Flush()
	case err != nil:
		err = usageError{err}
	default:
		err = c.supervise(func() error {
			err := command.Run(c)
			return cmp.Or(err, c.out.Flush())
		})
	}
	if err == nil {
		return 0
	}
	c.logf("trellis: %v%s\n", err, hint(err, command))
	if errors.As(err, new(usageError)) {
		c.logf("Run trellis --help, or trellis COMMAND --help, for the usage.\n")
		return 2
	}
	return 1
}

func version() string {
	version := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	return fmt.Sprintf("trellis %s %s %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// Command trellis summarises and labels sequences. Run trellis --help for its commands; docs/command.md describes them.
//
// Results go to standard output, and progress and warnings to standard error. The exit status is 0 for success, 1 for
// bad input, a failure or an interruption, and 2 for wrong usage.
//
// Each command is in the file of its name. Beside select.go, for example, select_options.go has its flags and
// select_report.go its output. The other files are shared:
//
//   - console.go, input.go, output.go and escape.go read and write streams and files.
//   - flags.go, csv.go, data.go and model.go have the flags of several commands, and help.go the long help.
//   - template.go reads a template with its lists, and coverage.go warns if a model doesn't suit its data.
//   - errors.go, interrupt.go and pipe_unix.go decide how a run ends, and progress.go shows how far it has come.
//   - picture.go and timeline.go draw the pictures of --plot. select_sheet.go uses the first too.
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

const (
	statusSuccess = 0
	statusFailure = 1
	statusMisuse  = 2
)

// commands is the grammar of the command line. Each command is a struct in the file of its name. The parser fills the
// struct's fields from the arguments and flags, and then calls its Run method.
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

func main() {
	os.Exit(run(untilSignal(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program, and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := newConsole(ctx, stdin, stdout, stderr)
	answered := false // The parser answers --help and --version by itself, and then asks to exit.
	parser := newParser(kong.Writers(c.out, c.stderr), kong.Exit(func(int) { answered = true }))

	command, err := parser.Parse(args)
	c.command = command
	switch {
	case answered:
		err = c.out.Flush()
	case err != nil:
		err = usageError{cause: err}
	default:
		err = c.supervise(func() error {
			runErr := command.Run(c)
			flushErr := c.out.Flush()
			return cmp.Or(runErr, flushErr)
		})
	}
	if err == nil {
		return statusSuccess
	}

	c.logf("trellis: %v%s\n", err, hintFor(err, command))
	if errors.As(err, new(usageError)) {
		c.logf("Run trellis --help, or trellis COMMAND --help, for the usage.\n")
		return statusMisuse
	}
	return statusFailure
}

// newParser returns the parser of the command line, with any further options.
func newParser(further ...kong.Option) *kong.Kong {
	options := []kong.Option{
		kong.Name("trellis"),
		kong.Description("Summarise and label sequences with chain models."),
		kong.Vars{"version": version()},
		kong.WithHyphenPrefixedParameters(true),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.PostBuild(addLongHelp),
	}
	return kong.Must(new(commands), append(options, further...)...)
}

// version describes the build.
func version() string {
	release := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("trellis %s %s %s/%s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"
	"golang.org/x/term"
)

// A console is a command's link to the world outside: its standard streams, its files and Ctrl-C.
type console struct {
	ctx  context.Context // It ends on Ctrl-C.
	fate fate
	// command is the parsed command line.
	command *kong.Context

	stdin  io.Reader
	stdout io.Writer // It serves only to tell which file this is. Results are written to out.
	stderr io.Writer

	// out buffers the results. It keeps its first error for the final Flush, so a write to it needs no check.
	out *bufio.Writer

	stdinTaken bool
	// outputs are the paths of the files that the command is to write.
	outputs []string
	// openOutputs are the output files that were open before the program started, as /dev/stdout is.
	openOutputs []fs.FileInfo
}

func newConsole(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) *console {
	c := &console{ctx: ctx, stdin: stdin, stdout: stdout, stderr: stderr}
	c.printTo(stdout)
	return c
}

// printTo sets where the results go. It must be called before any are printed.
func (c *console) printTo(w io.Writer) {
	const bufferSize = 64 << 10
	if isTerminal(w) {
		w = &escaper{w: w}
	}
	c.out = bufio.NewWriterSize(w, bufferSize)
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// printf prints a result.
func (c *console) printf(format string, args ...any) {
	fmt.Fprintf(c.out, format, args...)
}

// logf writes to standard error, with any control characters but newlines escaped.
func (c *console) logf(format string, args ...any) {
	fmt.Fprint(c.stderr, escapeExcept(fmt.Sprintf(format, args...), "\n"))
}

// warnf writes a warning to standard error, on a line of its own.
func (c *console) warnf(format string, args ...any) {
	c.logf("warning: "+format+"\n", args...)
}

// warnOf writes a library's warnings, each with the flag that settles it.
func (c *console) warnOf(warnings ...error) {
	for _, warning := range warnings {
		c.warnf("%v%s", warning, hintFor(warning, c.command))
	}
}

// logRead says how an input was read. The results so far come first, so that a terminal shows them in order.
func (c *console) logRead(description string) {
	_ = c.out.Flush() // c.out keeps the error.
	c.logf("read %s\n", escape(description))
}

// printJSON prints a report as one line of JSON.
func (c *console) printJSON(report any) error { return writeJSON(c.out, report) }

// writeJSON writes a report as one line of JSON.
func writeJSON(w io.Writer, report any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

// A row is the cells of one line of a table.
type row []any

// printTable prints rows with their cells aligned.
func (c *console) printTable(rows ...row) {
	const padding = 2
	w := tabwriter.NewWriter(c.out, 0, 0, padding, ' ', 0)
	for _, r := range rows {
		cells := make([]string, len(r))
		for k, value := range r {
			cells[k] = formatCell(value)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // c.out keeps the error.
}

// formatCell gives a floating-point number four decimals, and escapes anything else.
func formatCell(value any) string {
	if number, ok := value.(float64); ok {
		return fmt.Sprintf("%.4f", number)
	}
	return escape(fmt.Sprint(value))
}

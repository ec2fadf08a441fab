package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A console is what a command has of the world outside.
type console struct {
	ctx   context.Context // ends on Ctrl-C
	fate  fate
	in    io.Reader
	inUse bool
	// out keeps its first error for the final Flush, so writes need no check.
	out    *bufio.Writer
	stdout io.Writer // to know which file it is; results go through out
	log    io.Writer
	// addedTo lists the outputs that are open already, as /dev/stdout is.
	addedTo []fs.FileInfo
	// terminal is standard error, if that is one.
	terminal io.Writer
}

func newConsole(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) *console {
	c := &console{ctx: ctx, in: stdin, stdout: stdout, log: stderr}
	c.printTo(stdout)
	if isTerminal(stderr) {
		c.terminal = stderr
	}
	return c
}

// printTo sets where results go. Nothing may have been printed yet.
func (c *console) printTo(w io.Writer) {
	if isTerminal(w) {
		w = &escaper{w: w}
	}
	c.out = bufio.NewWriterSize(w, 1<<16)
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c.out, format, args...) }

func (c *console) logf(format string, args ...any) {
	fmt.Fprint(c.log, escape(fmt.Sprintf(format, args...), "\n"))
}

func (c *console) warnf(format string, args ...any) { c.logf("warning: "+format+"\n", args...) }

func (c *console) json(v any) error {
	e := json.NewEncoder(c.out)
	e.SetEscapeHTML(false)
	return e.Encode(v)
}

// table prints rows of aligned cells. Numbers with fractions get four decimals.
func (c *console) table(rows ...[]any) {
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for k, cell := range row {
			if cells[k] = plain(fmt.Sprint(cell)); isFloat(cell) {
				cells[k] = fmt.Sprintf("%.4f", cell)
			}
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // out keeps the error
}

func isFloat(v any) bool {
	_, ok := v.(float64)
	return ok
}

// plain returns a user's text with nothing that a terminal would act on.
func plain(text string) string { return escape(text, "") }

// isText reports whether a character is neither a control nor one of those, such
// as U+FFFF, that Unicode keeps out of text. XML refuses some of each.
func isText(r rune) bool {
	return !unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
}

func escape(text, keep string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || !isText(r) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// An escaper keeps data that goes to a terminal from controlling it.
type escaper struct {
	w       io.Writer
	pending string // a line that has not ended, perhaps within a character
}

func (e *escaper) Write(p []byte) (int, error) {
	text := e.pending + string(p)
	end := strings.LastIndexByte(text, '\n') + 1
	e.pending = text[end:]
	_, err := io.WriteString(e.w, escape(text[:end], "\t\n"))
	return len(p), err
}

// read gives use a file, or standard input for "-", with its name for errors.
func (c *console) read(path string, use func(r io.Reader, name string) error) error {
	if path == "-" {
		if c.inUse {
			return usagef("standard input can be read only once")
		}
		c.inUse = true
		if err := c.checkInput(c.in, "standard input"); err != nil {
			return err
		}
		return use(c.in, "standard input")
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder, not a file", path)
	}
	if err := c.checkInput(f, path); err != nil {
		return err
	}
	return use(f, path)
}

// bar returns a function that shows progress if standard error is a terminal,
// and one that clears it.
func (c *console) bar() (show func(what string, done, total int), finish func()) {
	if c.terminal == nil {
		return func(string, int, int) {}, func() {}
	}
	bar := progressbar.NewOptions(1000, progressbar.OptionSetWriter(c.terminal), progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	show = func(what string, done, total int) {
		bar.Describe(what)
		_ = bar.Set(min(999, int(1000*float64(done)/float64(max(1, total))))) // progress is not worth failing for
	}
	return show, func() { _ = bar.Clear() }
}

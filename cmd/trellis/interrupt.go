package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/trellis/trellis/internal/atomicfile"
)

var errInterrupted = errors.New("interrupted")

// untilSignal returns a context that Ctrl-C or SIGTERM ends. A second one ends
// the program at once.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(1)
	}()
	return ctx
}

// A fate decides whether an interrupted command is waited for. Whichever of
// keep and abandon comes first settles it.
type fate struct {
	once sync.Once
	kept bool
}

// keep is called before work that must not be cut off: writing a file, or a
// search whose best answer so far is worth showing. From then on the command
// itself must notice the context. After an error it must not start that work.
func (f *fate) keep() error {
	f.once.Do(func() { f.kept = true })
	if !f.kept {
		return errInterrupted
	}
	return nil
}

func (f *fate) abandon() bool {
	f.once.Do(func() {})
	return !f.kept
}

// keepFile is keep, before writing to path. A pipe or a device has nothing to
// protect, and its reader may never come.
func (f *fate) keepFile(path string) error {
	if info, _ := atomicfile.Target(path); info != nil && !info.Mode().IsRegular() {
		return nil
	}
	return f.keep()
}

// await waits for an interrupted command, and says so if that takes long.
func (c *console) await(done <-chan error) error {
	select {
	case err := <-done:
		return err
	case <-time.After(time.Second):
		c.logf("finishing what has been done so far; Ctrl-C again stops at once\n")
		return <-done
	}
}

// supervise runs a command. Once the context ends, the command has a moment to
// stop by itself. It is then left behind, since it may be waiting on a pipe or a
// terminal, unless it has something to keep.
func (c *console) supervise(command func() error) error {
	const grace = 200 * time.Millisecond
	done := make(chan error, 1)
	go func() { done <- command() }()

	var err error
	select {
	case err = <-done:
	case <-c.ctx.Done():
		select {
		case err = <-done:
		case <-time.After(grace):
			if c.fate.abandon() {
				return errInterrupted
			}
			err = c.await(done)
		}
	}
	// Ctrl-C also stops the program that feeds a pipe, which looks like its end.
	if c.ctx.Err() != nil && (err == nil || errors.Is(err, context.Canceled)) {
		return errInterrupted
	}
	return err
}

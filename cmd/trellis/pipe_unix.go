//go:build unix

package main

import (
	"os/signal"
	"syscall"
)

// A closed pipe must be an error, with a message and the status 1.
func init() { signal.Ignore(syscall.SIGPIPE) }

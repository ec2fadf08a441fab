package testkit

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// EndsAfter returns a context that is cancelled once its Err has been called so
// many times. It stops work at the same place on every run, which a deadline
// cannot.
func EndsAfter(t testing.TB, looks int) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	c := &countdown{Context: ctx, cancel: cancel}
	c.left.Store(int64(looks))
	return c
}

// HasEnded reports whether ctx has ended, without that counting as a look.
func HasEnded(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return true
	default:
		return false
	}
}

type countdown struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

// ReportDeafness runs work, which should use one thread, and reports the longest
// that it went without looking at its context. That is how long a cancellation
// could have to wait.
func ReportDeafness(b *testing.B, work func(context.Context) error) {
	w := &watch{Context: b.Context()}
	for b.Loop() {
		w.last = time.Now()
		Must(b, work(w))
		_ = w.Err() // the time after the last look counts too
	}
	b.ReportMetric(w.longest.Seconds()*1000, "ms/deaf")
	b.Logf("the longest wait ended at %s:%d", w.file, w.line)
}

type watch struct {
	context.Context
	mu      sync.Mutex
	last    time.Time
	longest time.Duration
	file    string
	line    int
}

func (w *watch) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	if wait := now.Sub(w.last); wait > w.longest {
		w.longest = wait
		_, w.file, w.line, _ = runtime.Caller(1)
	}
	w.last = now
	return w.Context.Err()
}

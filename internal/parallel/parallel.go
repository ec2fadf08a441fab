// Package parallel shares numbered tasks among goroutines, with results that
// don't depend on how many there are.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns how many goroutines [For] uses. A threads of 0 or less
// means all cores.
func Workers(threads, tasks int) int {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return max(1, min(threads, tasks))
}

// For starts the tasks in order, each on a worker numbered below [Workers]. It
// starts no more once one fails or ctx ends, and returns the error of the
// lowest task that has one. A task's panic goes on in the caller.
func For(ctx context.Context, threads, tasks int, run func(worker, task int) error) error {
	workers := Workers(threads, tasks)
	if workers == 1 {
		for task := range tasks {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := run(0, task); err != nil {
				return err
			}
		}
		return nil
	}
	var (
		wg       sync.WaitGroup
		next     atomic.Int64
		mu       sync.Mutex
		failed   = tasks
		first    error
		panicked any
	)
	work := func(worker int) {
		defer func() {
			if p := recover(); p != nil {
				next.Store(int64(tasks))
				mu.Lock()
				panicked = p
				mu.Unlock()
			}
		}()
		for task := int(next.Add(1) - 1); task < tasks; task = int(next.Add(1) - 1) {
			err := ctx.Err()
			if err == nil {
				err = run(worker, task)
			}
			if err != nil {
				next.Store(int64(tasks))
				mu.Lock()
				if task < failed {
					failed, first = task, err
				}
				mu.Unlock()
			}
		}
	}
	for worker := 1; worker < workers; worker++ {
		wg.Go(func() { work(worker) })
	}
	work(0)
	wg.Wait()
	if panicked != nil {
		panic(panicked)
	}
	return first
}

// Reduce is like [For], and after each task calls merge on the same worker: one
// at a time, in the order of the tasks.
func Reduce(ctx context.Context, threads, tasks int, run func(worker, task int) error, merge func(worker, task int)) error {
	turn, broken := 0, false
	changed := sync.NewCond(new(sync.Mutex))
	// A task that For skipped would never take its turn, so ctx is seen here.
	return For(context.WithoutCancel(ctx), threads, tasks, func(worker, task int) error {
		merged := false
		defer func() {
			changed.L.Lock()
			turn, broken = turn+1, broken || !merged
			changed.L.Unlock()
			changed.Broadcast()
		}()
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := run(worker, task); err != nil {
			return err
		}
		changed.L.Lock()
		for turn != task && !broken {
			changed.Wait()
		}
		merged = !broken
		changed.L.Unlock()
		if merged {
			merge(worker, task)
		}
		return nil
	})
}

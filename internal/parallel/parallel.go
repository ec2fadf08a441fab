// Package parallel shares numbered tasks among goroutines, with results that
// don't depend on how many goroutines there are.
//
// [For], in parallel.go, runs independent tasks. [Pipeline] and [Reduce], in
// pipeline.go, also run some parts of them in a fixed order, as a floating-point sum
// or a stream of output needs.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns how many goroutines [For] uses. If threads is 0 or less, it
// stands for all the cores.
func Workers(threads, tasks int) int {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return max(1, min(threads, tasks))
}

// For calls run for each task from 0 to tasks−1, starting them in order. It tells
// run the number of its worker, which is below [Workers], so that each worker can
// have scratch memory of its own.
//
// For starts no more tasks once one fails or ctx ends, and returns the error of
// the lowest task that failed. If a task panics, For panics with the same value.
func For(ctx context.Context, threads, tasks int, run func(worker, task int) error) error {
	workers := Workers(threads, tasks)
	if workers == 1 {
		return runInOrder(ctx, tasks, run)
	}

	q := &queue{tasks: tasks, failedTask: tasks}
	var wg sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		wg.Go(func() { q.work(ctx, worker, run) })
	}
	q.work(ctx, 0, run)
	wg.Wait()

	if q.panicValue != nil {
		panic(q.panicValue)
	}
	return q.err
}

// runInOrder is For with a single worker. It allocates nothing.
func runInOrder(ctx context.Context, tasks int, run func(worker, task int) error) error {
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

// A queue hands out the tasks of one call of For, and collects their failures.
type queue struct {
	tasks int
	next  atomic.Int64 // This is the first task that no worker has taken.

	mu         sync.Mutex // It guards the fields below.
	failedTask int        // This is the lowest task that failed, or tasks if none has.
	err        error      // This is the error of failedTask.
	panicValue any
}

// work runs tasks until none is left.
func (q *queue) work(ctx context.Context, worker int, run func(worker, task int) error) {
	defer q.catchPanic()
	for {
		task := int(q.next.Add(1) - 1)
		if task >= q.tasks {
			return
		}

		err := ctx.Err()
		if err == nil {
			err = run(worker, task)
		}
		if err != nil {
			q.fail(task, err)
		}
	}
}

// stop drops the tasks that have not started.
func (q *queue) stop() {
	q.next.Store(int64(q.tasks))
}

// fail stops the queue, and keeps err unless a lower task has failed.
func (q *queue) fail(task int, err error) {
	q.stop()
	q.mu.Lock()
	defer q.mu.Unlock()
	if task < q.failedTask {
		q.failedTask = task
		q.err = err
	}
}

// catchPanic stops the queue if the worker is panicking, and keeps the panic's
// value. It must be deferred.
func (q *queue) catchPanic() {
	value := recover()
	if value == nil {
		return
	}
	q.stop()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.panicValue = value
}

package parallel

import (
	"context"
	"math"
	"sync"
)

// A Stage is one part of every task of a [Pipeline].
type Stage struct {
	Run func(worker, task int) error
	// InOrder makes the tasks go through this stage one at a time, in their order.
	// Different stages still run side by side.
	InOrder bool
}

// Pipeline is like [For], for tasks that go through the same stages. A task stays
// with one worker. When a task fails, the earlier ones are still finished, and the
// later ones stop at their next stage that is in order.
func Pipeline(ctx context.Context, threads, tasks int, stages []Stage) error {
	order := newTurns(len(stages))

	// If For skipped a task because ctx had ended, later tasks would wait for that
	// task's turns for ever. So For is not shown the end, and each task checks ctx.
	return For(context.WithoutCancel(ctx), threads, tasks, func(worker, task int) error {
		finished := false
		defer func() {
			if !finished {
				order.abandon(task)
			}
		}()

		if err := ctx.Err(); err != nil {
			return err
		}
		for k, stage := range stages {
			if stage.InOrder && !order.wait(k, task) {
				return nil // An earlier task has the error to report.
			}
			if err := stage.Run(worker, task); err != nil {
				return err
			}
			if stage.InOrder {
				order.pass(k)
			}
		}
		finished = true
		return nil
	})
}

// Reduce is a [Pipeline] of two stages: run, and then merge, which is in order.
func Reduce(
	ctx context.Context, threads, tasks int,
	run func(worker, task int) error, merge func(worker, task int),
) error {
	if Workers(threads, tasks) == 1 { // This way allocates nothing.
		return runInOrder(ctx, tasks, func(worker, task int) error {
			err := run(worker, task)
			if err == nil {
				merge(worker, task)
			}
			return err
		})
	}

	mergeStage := func(worker, task int) error {
		merge(worker, task)
		return nil
	}
	return Pipeline(ctx, threads, tasks, []Stage{{Run: run}, {Run: mergeStage, InOrder: true}})
}

// turns lets tasks through each stage one at a time, in their order.
type turns struct {
	mu        sync.Mutex
	changed   sync.Cond // It is signalled when a field below changes.
	next      []int     // For each stage, this is the task whose turn it is.
	abandoned int       // This is the lowest task that ended before its last stage did.
}

func newTurns(stages int) *turns {
	t := &turns{next: make([]int, stages), abandoned: math.MaxInt}
	t.changed.L = &t.mu
	return t
}

// wait blocks until it is the task's turn at a stage. It returns false if an
// earlier task is abandoned first.
func (t *turns) wait(stage, task int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.next[stage] != task && task < t.abandoned {
		t.changed.Wait()
	}
	return task < t.abandoned
}

// pass gives the turn at a stage to the next task.
func (t *turns) pass(stage int) {
	t.mu.Lock()
	t.next[stage]++
	t.mu.Unlock()
	t.changed.Broadcast()
}

// abandon records that a task will take no more turns.
func (t *turns) abandon(task int) {
	t.mu.Lock()
	t.abandoned = min(t.abandoned, task)
	t.mu.Unlock()
	t.changed.Broadcast()
}

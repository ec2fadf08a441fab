package parallel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"testing"
)

func TestReduceMergesInOrderAndReportsTheFirstFault(t *testing.T) {
	const tasks = 100
	for _, threads := range []int{1, 2, 9} {
		for _, failFrom := range []int{0, 37, tasks} {
			results := make([]int, threads)
			run := func(worker, task int) error {
				runtime.Gosched()
				results[worker] = task
				if task >= failFrom {
					return fmt.Errorf("task %d", task)
				}
				return nil
			}
			var merged []int
			merge := func(worker, _ int) { merged = append(merged, results[worker]) }

			err := Reduce(t.Context(), threads, tasks, run, merge)
			if !slices.IsSorted(merged) || len(merged) > failFrom {
				t.Errorf("%d threads merged %v", threads, merged)
			}
			if failFrom == tasks && (err != nil || len(merged) != tasks) {
				t.Errorf("%d threads, with no failure: %d merges, %v", threads, len(merged), err)
			}
			if failFrom < tasks && fmt.Sprint(err) != fmt.Sprint("task ", failFrom) {
				t.Errorf("%d threads, failing from %d: %v", threads, failFrom, err)
			}
		}
	}
}

func TestCancellingAndPanicking(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	succeed := func(int, int) error { return nil }
	err := Reduce(ctx, 4, 1000, succeed, func(int, int) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}

	defer func() {
		if value := recover(); value != "seven" {
			t.Errorf("recovered %v", value)
		}
	}()
	panicAtSeven := func(_, task int) error {
		if task == 7 {
			panic("seven")
		}
		return nil
	}
	err = Reduce(t.Context(), 4, 100, panicAtSeven, func(int, int) {})
	t.Errorf("Reduce returned %v, and did not panic", err)
}

func TestPipelineFinishesTheTasksBeforeAFault(t *testing.T) {
	const tasks, stageCount, failing = 100, 4, 61
	for _, threads := range []int{1, 2, 9} {
		for failingStage := range stageCount {
			var seen [stageCount][]int
			var stages []Stage
			for k := range stageCount {
				inOrder := k != 1
				run := func(_, task int) error {
					runtime.Gosched()
					if k == failingStage && task == failing {
						return io.EOF
					}
					if inOrder {
						seen[k] = append(seen[k], task)
					}
					return nil
				}
				stages = append(stages, Stage{Run: run, InOrder: inOrder})
			}

			err := Pipeline(t.Context(), threads, tasks, stages)
			if !errors.Is(err, io.EOF) || len(seen[stageCount-1]) != failing {
				t.Errorf("%d threads, failing at stage %d: %v after %v", threads, failingStage, err, seen[stageCount-1])
			}
			for k, order := range seen {
				if !slices.IsSorted(order) {
					t.Errorf("%d threads: stage %d saw %v", threads, k, order)
				}
			}
		}
	}
}

// The first task stays in the second stage until the next task has been through the first.
func TestPipelineRunsDifferentStagesSideBySide(t *testing.T) {
	secondTaskBegan := make(chan struct{})
	first := func(_, task int) error {
		if task == 1 {
			close(secondTaskBegan)
		}
		return nil
	}
	second := func(int, int) error {
		<-secondTaskBegan
		return nil
	}
	stages := []Stage{{Run: first, InOrder: true}, {Run: second, InOrder: true}}
	if err := Pipeline(t.Context(), 2, 2, stages); err != nil {
		t.Error(err)
	}
}

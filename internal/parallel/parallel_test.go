package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
)

func TestReduceMergesInOrderAndReportsTheFirstFault(t *testing.T) {
	for _, threads := range []int{1, 2, 9} {
		for _, failFrom := range []int{0, 37, 100} {
			var order []int
			held := make([]int, threads)
			err := Reduce(t.Context(), threads, 100, func(worker, task int) error {
				runtime.Gosched()
				if held[worker] = task; task >= failFrom {
					return fmt.Errorf("task %d", task)
				}
				return nil
			}, func(worker, _ int) { order = append(order, held[worker]) })
			if !slices.IsSorted(order) || len(order) > failFrom {
				t.Errorf("%d threads merged %v", threads, order)
			}
			if failFrom == 100 && (err != nil || len(order) != 100) || failFrom < 100 && fmt.Sprint(err) != fmt.Sprint("task ", failFrom) {
				t.Errorf("%d threads, failing from %d: %d merges, %v", threads, failFrom, len(order), err)
			}
		}
	}
}

func TestCancellingAndPanicking(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Reduce(ctx, 4, 1000, func(int, int) error { return nil }, func(int, int) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	defer func() {
		if p := recover(); p != "seven" {
			t.Errorf("recovered %v", p)
		}
	}()
	t.Error(Reduce(t.Context(), 4, 100, func(_, task int) error {
		if task == 7 {
			panic("seven")
		}
		return nil
	}, func(int, int) {}))
}

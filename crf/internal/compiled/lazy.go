package compiled

import (
	"sync"
	"sync/atomic"

	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/kernels"
)

// A Lazy compiles a model once that has been used enough to make it likely to pay. It is safe for
// concurrent use.
type Lazy struct {
	compile func() // It does its work once, however often it is called.
	model   atomic.Pointer[Model]
	due     atomic.Int64 // The number of attributes that must still be scored first.
	started atomic.Bool
}

// NewLazy returns a Lazy for the arguments of [New]. It does next to no work.
func NewLazy(w weights.Model, t *template.Template, shape kernels.Shape[float32]) *Lazy {
	// Compiling takes about as long as scoring each of the model's attributes ten times. It starts well before
	// that, since it mostly has a core to itself, and a model that has come this far is likely to go on.
	const usesPerAttribute, leastUses = 2, 1 << 15
	l := new(Lazy)
	l.due.Store(leastUses + usesPerAttribute*int64(w.Attributes.Len()))
	l.compile = sync.OnceFunc(func() {
		if Suits(&w, t) {
			l.model.Store(New(&w, t, shape))
		}
	})
	return l
}

// Compile compiles the model now, unless that has been done, and waits for the result.
func (l *Lazy) Compile() { l.compile() }

// Model returns the compiled model, or nil if there is none yet.
func (l *Lazy) Model() *Model { return l.model.Load() }

// Count records that a sequence with so many attributes is about to be scored without a compiled model.
// If the earlier ones have earned it, Count starts to compile on another goroutine. So one sequence alone
// never does, however long it is.
func (l *Lazy) Count(attributes int64) {
	if l.started.Load() {
		return
	}
	wasDue := l.due.Add(-attributes) + attributes
	if wasDue <= 0 && l.started.CompareAndSwap(false, true) {
		go l.compile()
	}
}

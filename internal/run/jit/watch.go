package jit

import (
	"cmp"
	"context"
	"sync"
	"time"

	"pablo/internal/ir/deopt"
)

// raised is the value of a word that asks for a stop.
const raised = ^uint64(0)

// defaultPatience is how long a wide kernel has to finish a trip round its loop, where it has a state.
const defaultPatience = 5 * time.Millisecond

type (
	patienceKey struct{}
	countKey    struct{}
)

// WithPatience returns a context under which a wide kernel has that long to reach a state.
func WithPatience(ctx context.Context, patience time.Duration) context.Context {
	return context.WithValue(ctx, patienceKey{}, patience)
}

// StopAt returns a context under which code compiled with Debug.Counted stops at the nth safepoint
// that it passes, counting from 1. Such code stops at no other.
func StopAt(ctx context.Context, n uint64) context.Context {
	return context.WithValue(ctx, countKey{}, n)
}

// A watcher passes the end of a context on to the safepoints of a stack. Subscribing to a context
// costs more than a short call, so a stack keeps its watcher until it sees another context.
type watcher struct {
	done   <-chan struct{}
	cancel func() bool

	mu       sync.Mutex
	control  *controlWords // nil between calls
	patience time.Duration
}

// watch must be followed by unwatch, before the stack serves another call.
func (s *stack) watch(ctx context.Context) {
	if count, ok := ctx.Value(countKey{}).(uint64); ok {
		s.control[deopt.CountWord].Store(count)
	}
	// A context that has ended needs a new watcher too, since the old one has run out of patience.
	if s.watcher != nil && (s.watcher.done != ctx.Done() || ctx.Err() != nil) {
		s.watcher.cancel()
		s.watcher = nil
	}
	if ctx.Done() == nil {
		return
	}
	patience, ok := ctx.Value(patienceKey{}).(time.Duration)
	if !ok {
		patience = defaultPatience
	}
	if s.watcher == nil {
		s.watcher = &watcher{done: ctx.Done(), control: s.control, patience: patience}
		s.watcher.cancel = context.AfterFunc(ctx, s.watcher.stop)
	} else {
		s.watcher.aim(s.control, patience)
	}
	if ctx.Err() != nil { // the watcher may have been too early
		s.control[deopt.StopWord].Store(raised)
	}
}

func (s *stack) unwatch() {
	if s.watcher != nil {
		s.watcher.aim(nil, 0)
	}
	for _, word := range [...]deopt.Word{deopt.StopWord, deopt.HurryWord, deopt.CountWord} {
		if s.control[word].Load() != 0 { // a load costs far less than a store
			s.control[word].Store(0)
		}
	}
}

func (w *watcher) aim(control *controlWords, patience time.Duration) {
	w.mu.Lock()
	w.control, w.patience = control, cmp.Or(patience, w.patience)
	w.mu.Unlock()
}

func (w *watcher) stop() {
	time.AfterFunc(w.raise(deopt.StopWord), func() { w.raise(deopt.HurryWord) })
}

// raise sets a word of the call under way, if any, and says how long to wait for it.
func (w *watcher) raise(word deopt.Word) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.control != nil {
		w.control[word].Store(raised)
	}
	return w.patience
}

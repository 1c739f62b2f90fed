package jit

import (
	"context"
	"time"

	"pablo/internal/deopt"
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

// watcher passes the end of a context on to the safepoints of one call.
type watcher struct {
	control *controlWords
	cancel  func() bool // nil if the context cannot end
	over    chan struct{}
}

func (s *stack) watch(ctx context.Context) watcher {
	control := s.control
	if count, ok := ctx.Value(countKey{}).(uint64); ok {
		control[deopt.CountWord].Store(count)
	}
	if ctx.Done() == nil {
		return watcher{control: control}
	}
	if ctx.Err() != nil {
		control[deopt.StopWord].Store(raised)
	}
	over := make(chan struct{})
	return watcher{control, context.AfterFunc(ctx, func() {
		control[deopt.StopWord].Store(raised)
		patience, ok := ctx.Value(patienceKey{}).(time.Duration)
		if !ok {
			patience = defaultPatience
		}
		select {
		case <-over:
		case <-time.After(patience):
			control[deopt.HurryWord].Store(raised)
			<-over
		}
	}), over}
}

// end must come before the stack serves another call.
func (w watcher) end() {
	if w.cancel != nil && !w.cancel() {
		w.over <- struct{}{}
	}
	for _, word := range [...]deopt.Word{deopt.StopWord, deopt.HurryWord, deopt.CountWord} {
		if w.control[word].Load() != 0 { // a load costs far less than a store
			w.control[word].Store(0)
		}
	}
}

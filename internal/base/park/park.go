// Package park is the slow path of a lock that is one 32-bit word: it makes goroutines wait for it.
// Native code and the interpreter share it, so they can contend with each other.
package park

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The states of a lock. Whoever frees a Contended one must call Wake.
const (
	Free = iota
	Held
	Contended
)

// bucket queues the waiters of the locks whose addresses hash to it, oldest first.
type bucket struct {
	sync.Mutex
	waiters []*waiter
}

type waiter struct {
	lock  *atomic.Uint32
	woken chan struct{}
}

var buckets [61]bucket

func bucketOf(lock *atomic.Uint32) *bucket {
	return &buckets[uintptr(unsafe.Pointer(lock))%uintptr(len(buckets))]
}

// Lock takes a lock, and reports whether it did so before the context ended.
func Lock(ctx context.Context, lock *atomic.Uint32) bool {
	const spins = 128 // most holders are done sooner than a goroutine can go to sleep
	for range spins {
		if lock.Load() == Free && lock.CompareAndSwap(Free, Held) {
			return true
		}
	}
	for lock.Swap(Contended) != Free {
		if !wait(ctx, lock) {
			return false
		}
	}
	return true
}

// wait sleeps while the lock is Contended, and reports whether to try again.
func wait(ctx context.Context, lock *atomic.Uint32) bool {
	b, w := bucketOf(lock), &waiter{lock, make(chan struct{})}
	b.Lock()
	if lock.Load() != Contended {
		b.Unlock()
		return true
	}
	b.waiters = append(b.waiters, w)
	b.Unlock()
	select {
	case <-w.woken:
		return true
	case <-ctx.Done():
		// One that was woken as well must try again, or the others would never hear of the release.
		return b.remove(func(other *waiter) bool { return other == w }) == nil
	}
}

// Unlock frees a lock.
func Unlock(lock *atomic.Uint32) {
	if lock.Swap(Free) == Contended {
		Wake(lock)
	}
}

// Wake wakes the goroutine that has waited longest for a lock, if any.
func Wake(lock *atomic.Uint32) {
	if w := bucketOf(lock).remove(func(w *waiter) bool { return w.lock == lock }); w != nil {
		close(w.woken)
	}
}

func (b *bucket) remove(wanted func(*waiter) bool) *waiter {
	b.Lock()
	defer b.Unlock()
	i := slices.IndexFunc(b.waiters, wanted)
	if i < 0 {
		return nil
	}
	w := b.waiters[i]
	b.waiters = slices.Delete(b.waiters, i, i+1)
	return w
}

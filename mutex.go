package pablo

import (
	"context"
	"sync/atomic"

	"pablo/graph"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/run/park"
)

// Mutex is a lock that Go and native code can share. It is 4 bytes, aligned to 4, which are zero
// when it is free, so it may also be a field of an object that native code made.
//
// It has no owner and does not count. A call that ends early leaves held the locks that it held.
type Mutex struct{ word atomic.Uint32 }

// Lock waits until m is free, and takes it.
func (m *Mutex) Lock() { park.Lock(context.Background(), &m.word) }

// Unlock frees m.
func (m *Mutex) Unlock() { park.Unlock(&m.word) }

// Lock takes the [Mutex] at an address, by one compare-and-swap if it is free. Otherwise the
// goroutine sleeps, holding no thread, until it is free or the context ends the call with a [Stop].
func (b *Builder) Lock(mutex Value) {
	if b.checkType(mutex, Ptr) {
		b.add(instruction{emit: emitLock, role: locks}, mutex)
	}
}

func emitLock(t *translator, in *instruction) graph.Node {
	site, state := t.stateHere(deopt.Waiting)
	module.Lock(&t.Cursor, site, t.operand(in, 0), state...)
	return graph.None
}

// Unlock frees the [Mutex] at an address.
func (b *Builder) Unlock(mutex Value) {
	if b.checkType(mutex, Ptr) {
		b.add(instruction{emit: emitUnlock}, mutex)
	}
}

func emitUnlock(t *translator, in *instruction) graph.Node {
	module.Of(t.Graph).DeclareRuntime()
	module.Unlock(&t.Cursor, t.operand(in, 0))
	return graph.None
}

package macro

import (
	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// maxStackObject is the size of the largest allocation that may move to the stack.
const maxStackObject = 512

type escape struct {
	addresses []graph.Node
	locks     []graph.Node // the Locks and Unlocks on the object at hand
	states    []graph.Node // the Locks whose states hold its address
}

// Eliminate turns each small allocation that does not escape into a stack object, which
// memory.Split can then replace by values, and removes the locks on it. It reports whether there was any.
//
// An address that passes through no phi always means the object that its Allocate made last,
// so one stack object serves every trip of a loop.
func (o *Optimizer) Eliminate(g *graph.Graph) (eliminated bool) {
	o.find(g, func(op graph.Op) bool { return op == ir.Allocate })
	for _, n := range o.nodes {
		size, known := g.Uint(g.In(n, graph.InValue))
		object := g.FindProj(n, graph.ProjValue)
		if !known || size > maxStackObject || o.escapes(object) || !g.Permit("allocation that does not escape") {
			continue
		}
		g.Position = g.PositionOf(n)
		for _, lock := range o.locks {
			ir.Bypass(g, lock)
		}
		c := ir.Before(g, n)
		if object != graph.None {
			rounded := (int64(size) + objectAlign - 1) &^ (objectAlign - 1)
			local := g.NewLocal(rounded, objectAlign)
			c.Write(graph.MemSet, aligned, local, g.Const(graph.I8, 0), g.Const(graph.I64, rounded))
			g.Replace(object, local)
		}
		ir.Splice(g, n, c)
		eliminated = true
	}
	return eliminated
}

// escapes reports whether an address is used for more than reaching its own object's bytes.
// A state is such a use, since the object must outlive the stop. Otherwise it fills o.locks.
func (o *Optimizer) escapes(object graph.Node) bool {
	g := o.g
	o.addresses, o.locks, o.states = o.addresses[:0], o.locks[:0], o.states[:0]
	if object != graph.None {
		o.addresses = append(o.addresses, object)
	}
	for len(o.addresses) > 0 {
		for user, i := range g.Uses(dense.Pop(&o.addresses)) {
			switch op := g.Op(user); {
			case op == graph.AddPtr && i == graph.InLeft:
				o.addresses = append(o.addresses, user)
			case (op == ir.Lock || op == ir.Unlock) && i == graph.InAddress:
				o.locks = append(o.locks, user)
			case op == ir.Lock:
				o.states = append(o.states, user)
			case op == graph.Load, op == graph.MemCopy && i == graph.InValue: // it is read
			case ir.IsPlainWrite(op) && i == graph.InAddress:
			default:
				return true
			}
		}
	}
	// A lock on the object itself goes, and takes its state along.
	for _, lock := range o.states {
		address := g.In(lock, graph.InAddress)
		for g.Op(address) == graph.AddPtr {
			address = g.Left(address)
		}
		if address != object {
			return true
		}
	}
	return false
}

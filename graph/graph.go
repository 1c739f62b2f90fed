package graph

import (
	"math/big"
	"sync"

	"pablo/internal/base/dense"
)

// Node is an index into a Graph. Numbers are never reused, so side tables stay valid.
type Node int32

// None is the absent node. Its Op is Dead.
const None Node = 0

// The nodes that every graph has.
const (
	TopNode Node = iota + 1
	StartNode
	EntryControl
	EntryMemory
	firstFreeNode
)

type node struct {
	typ      Type
	aux      int64
	first    int32 // its inputs are Graph.inputs[first : first+count]
	count    int32
	firstUse int32
	uses     int32
	position Position
	op       Op
	flags    Flags
	dirty    bool
	big      bool // a Const whose aux indexes Graph.bigs
}

// A Folder simplifies nodes as they are made.
type Folder interface {
	// Fold returns n, or an equal node that Make returns in its place.
	Fold(n Node) Node
}

// Graph is one function's nodes.
type Graph struct {
	Host   Host   // may be nil
	Folder Folder // may be nil
	Trace  Trace

	Position Position // that new nodes get

	Locals   []StackObject
	Calls    []CallSite
	Switches []SwitchTable

	storage
	edits uint64

	constants map[constantKey]Node
	bigs      []*big.Int
	bigIndex  map[string]int64

	positions positions
	names     map[Node]string
	rule      string // the reason for the removals that come next
	isFolding bool   // within a Make that is traced
}

// storage is the bulk of a graph. A released graph hands it to a new one.
type storage struct {
	nodes  []node
	inputs []Node
	links  []link // parallel to inputs
	dirty  []Node
}

var released sync.Pool // of *storage

// Release ends the use of g. It spares the collector where many small functions are compiled.
func (g *Graph) Release() {
	released.Put(&storage{g.nodes[:0], g.inputs[:0], g.links[:0], g.dirty[:0]})
	g.storage = storage{}
}

// New makes a graph with only Start and its control and memory. It expects about size nodes.
func New(host Host, size int) *Graph {
	size += int(firstFreeNode)
	g := &Graph{Host: host, constants: map[constantKey]Node{}}
	if old, ok := released.Get().(*storage); ok && cap(old.nodes) >= size {
		g.storage = *old
	} else {
		g.nodes, g.inputs, g.links = make([]node, 0, size), make([]Node, 0, 3*size), make([]link, 0, 3*size)
	}
	g.nodes, g.inputs, g.links = append(g.nodes, node{}), append(g.inputs, None), append(g.links, link{})
	g.Add(Top, Void, 0, None)
	g.Add(Start, Tuple, 0, None)
	g.Add(Proj, Control, ProjControl, StartNode)
	g.Add(Proj, Memory, ProjMemory, StartNode)
	return g
}

// Len is one more than the highest node: the size of a side table.
func (g *Graph) Len() int { return len(g.nodes) }

// Version changes whenever an edge or an Aux does, so an analysis can tell that it still holds.
func (g *Graph) Version() uint64 { return g.edits }

// Op is what n does.
func (g *Graph) Op(n Node) Op { return g.nodes[n].op }

// Type is the type of n's result.
func (g *Graph) Type(n Node) Type { return g.nodes[n].typ }

// Aux is n's parameter that is not an input. Its Op says what it means.
func (g *Graph) Aux(n Node) int64 { return g.nodes[n].aux }

// Flags are the promises that n makes.
func (g *Graph) Flags(n Node) Flags { return g.nodes[n].flags }

// ControlOf is input 0: a node's control, a Phi's Region, or the tuple of a Proj.
func (g *Graph) ControlOf(n Node) Node { return g.In(n, InControl) }

// Left is the first operand, or the only one.
func (g *Graph) Left(n Node) Node { return g.In(n, InLeft) }

// Right is the second operand.
func (g *Graph) Right(n Node) Node { return g.In(n, InRight) }

// In is n's ith input. The constants such as InMemory name the positions.
func (g *Graph) In(n Node, i int) Node { return g.inputs[int(g.nodes[n].first)+i] }

// Inputs lists n's inputs, control first. The caller must not change the slice.
func (g *Graph) Inputs(n Node) []Node {
	p := &g.nodes[n]
	return g.inputs[p.first : p.first+p.count : p.first+p.count]
}

// Operands lists n's inputs after control.
func (g *Graph) Operands(n Node) []Node { return g.Inputs(n)[1:] }

// Cond is a Cmp's condition.
func (g *Graph) Cond(n Node) Cond { return Cond(g.nodes[n].aux) }

// Access describes a Load, Store, MemCopy or MemSet.
func (g *Graph) Access(n Node) Access { return Access(g.nodes[n].aux) }

// SetAux changes n's parameter.
func (g *Graph) SetAux(n Node, aux int64) {
	g.nodes[n].aux = aux
	g.edits++
	g.Touch(n)
}

// SetFlags changes n's promises.
func (g *Graph) SetFlags(n Node, flags Flags) { g.nodes[n].flags = flags }

// Add makes a node exactly as given, and leaves it for the optimizer to visit.
// Inputs that are not known yet may be None until SetInput fills them.
func (g *Graph) Add(op Op, t Type, aux int64, control Node, operands ...Node) Node {
	n := g.add(op, t, aux, control, operands)
	g.Touch(n)
	return n
}

func (g *Graph) add(op Op, t Type, aux int64, control Node, operands []Node) Node {
	n, first, count := Node(len(g.nodes)), int32(len(g.inputs)), int32(1+len(operands))
	g.nodes = dense.Roomy(g.nodes, 1)
	g.nodes = append(g.nodes, node{op: op, typ: t, aux: aux, first: first, count: count, position: g.Position})
	g.appendEdge(n, control)
	for _, in := range operands {
		g.appendEdge(n, in)
	}
	return n
}

// Make returns a node for a pure operation. With a Folder it may be an older or simpler one.
func (g *Graph) Make(op Op, t Type, aux int64, control Node, operands ...Node) Node {
	return g.MakeFlagged(op, 0, t, aux, control, operands...)
}

// MakeFlagged is Make for an operation that makes promises.
func (g *Graph) MakeFlagged(op Op, flags Flags, t Type, aux int64, control Node, operands ...Node) Node {
	n := g.add(op, t, aux, control, operands)
	g.nodes[n].flags = flags
	if g.Folder == nil {
		g.Touch(n)
		return n
	}
	var folded Node
	if g.Trace.Removed == nil {
		folded = g.Folder.Fold(n)
	} else {
		folded = g.foldTraced(n)
	}
	if folded != n {
		g.discard(n)
	}
	return folded
}

// discard takes back a node that no caller has seen.
func (g *Graph) discard(n Node) {
	p := &g.nodes[n]
	for e := p.first; e < p.first+p.count; e++ {
		g.unlink(e)
	}
	if int(n) == len(g.nodes)-1 && int(p.first+p.count) == len(g.inputs) {
		g.inputs, g.links, g.nodes = g.inputs[:p.first], g.links[:p.first], g.nodes[:n]
		return
	}
	*p = node{}
}

// Touch asks the optimizer to visit n. Changing an input does so too.
func (g *Graph) Touch(n Node) {
	if p := &g.nodes[n]; !p.dirty && p.op != Dead {
		p.dirty = true
		g.dirty = append(g.dirty, n)
	}
}

// TakeTouched appends to list the nodes touched since its last call.
// Each stays marked, and so is not listed again, until Visit.
func (g *Graph) TakeTouched(list []Node) []Node {
	list = append(list, g.dirty...)
	g.dirty = g.dirty[:0]
	return list
}

// Visit clears n's mark, and reports whether n is alive and was touched.
func (g *Graph) Visit(n Node) bool {
	if int(n) >= len(g.nodes) {
		return false
	}
	p := &g.nodes[n]
	was := p.dirty
	p.dirty = false
	return was && p.op != Dead
}

// IsTouched reports whether any node waits for the optimizer.
func (g *Graph) IsTouched() bool { return len(g.dirty) > 0 }

package wide

import (
	"cmp"
	"fmt"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
	"pablo/internal/obj"
)

// guardBytes of zeros precede each buffer, for a variable shift to read. They also keep buffers
// whose size is a power of two out of each other's cache sets.
const guardBytes = 2 * maxVectorBytes

// An emitter builds the kernel's graph from a plan. Scratch memory holds the buffers, and after
// them whatever one pass needs for itself.
type emitter struct {
	ssa.Builder
	Options
	plan *plan
	old  *graph.Graph

	width       int64 // the bits that one call computes
	valueBytes  int64 // of an input or output
	paddedBytes int64 // of a buffer: whole vectors
	vectorBytes int64
	vector      graph.Type

	in, out, scratch graph.Node
	buffersEnd       int64
	scratchSize      int64

	length graph.Node // how many positions the call computes

	// These are for a streaming kernel.
	state     graph.Node
	stateUsed int64
	room      graph.Node
	lists     []list

	// A slot points to a buffer. But a single vector that is only read whole needs none,
	// and then each slot holds its value.
	slots     []ssa.Variable
	slotsHold bool
	phis      []ssa.Variable // by old scalar phi
	made      []graph.Node   // by old scalar node
	numbers   []int32        // by old wide node: scratch space for one pass
	tables    map[string]obj.SymbolID
}

var wordAccess = graph.NewAccess(8, 0)

func emit(p *plan, o Options) *graph.Graph {
	e := &emitter{Options: o, plan: p, old: p.g, tables: map[string]obj.SymbolID{}}
	e.width = cmp.Or(o.Piece, module.Of(p.g).Kernel.Width)
	e.valueBytes = obj.AlignUp(e.width, 64) / 8
	for e.vectorBytes = 16; e.vectorBytes < min(e.valueBytes, int64(o.CPU.VectorBits()/8)); {
		e.vectorBytes *= 2
	}
	e.vector = graph.Vector(graph.I64, int(e.vectorBytes/8))
	e.paddedBytes = obj.AlignUp(e.valueBytes, e.vectorBytes)
	if e.slotsHold = e.isSingle() && !p.addressed; !e.slotsHold {
		e.buffersEnd = e.bufferOffset(p.slots) - guardBytes
	}
	e.scratchSize = e.buffersEnd
	e.made, e.numbers = make([]graph.Node, p.g.Len()), make([]int32, p.g.Len())

	g := module.FunctionOf(p.g).NewGraph(2 * len(p.s.Live))
	g.Because(expansion)
	if o.Folder != nil {
		g.Folder = o.Folder(g)
	}
	g.SetPosition(graph.StartNode, p.g.PositionOf(graph.StartNode))
	e.Start(g, &p.s.Flow)
	e.declareVariables()
	for b := range e.Blocks() {
		e.block(b)
	}
	g.Folder, g.Position = nil, 0
	k := module.Of(g).Kernel
	if k.ScratchSize = e.scratchSize; o.Piece != 0 {
		k.StateSize, k.ListBuffers = e.stateSize(), buffersPerList*int64(len(e.lists))
		for _, l := range e.lists {
			k.Lists = append(k.Lists, l.RoundList)
		}
	}
	return g
}

// isSingle reports whether each stream is one vector.
func (e *emitter) isSingle() bool { return e.Piece == 0 && e.paddedBytes == e.vectorBytes }

func (e *emitter) bufferOffset(slot int32) int64 {
	return guardBytes + int64(slot)*(guardBytes+obj.AlignUp(e.valueBytes, maxVectorBytes))
}

func (e *emitter) declareVariables() {
	t := graph.Ptr
	if e.slotsHold {
		t = e.vector
	}
	for range e.plan.slots {
		e.slots = append(e.slots, e.NewVariable(t, ""))
	}
	for _, v := range e.plan.values {
		if e.slotsHold && v.role == computed && v.stored {
			e.Assigns(e.slots[v.slot], v.home)
		}
	}
	e.phis = make([]ssa.Variable, e.old.Len())
	for _, b := range e.plan.s.Order {
		for _, s := range e.plan.blocks[b].swaps {
			e.Assigns(e.slots[s.to], b)
		}
		for _, phi := range e.plan.blocks[b].phis {
			if e.plan.values[phi].role == scalar {
				e.phis[phi] = e.NewPhi(e.old.Type(phi), e.old.Name(phi), b)
			}
		}
	}
}

func (e *emitter) block(b cfg.Block) {
	source, block := &e.plan.s.Blocks[b], &e.plan.blocks[b]
	// What serves a whole pass, such as its loop, belongs to no one operation, and so to the block.
	start := cmp.Or(e.old.PositionOf(source.Head), e.old.PositionOf(graph.StartNode))
	e.Position = start
	if b == 0 {
		e.Label(e.old.Name(graph.EntryControl))
		e.prologue()
	} else {
		e.Label(e.old.Name(source.Head))
	}
	for _, phi := range block.phis {
		if e.plan.values[phi].role == scalar {
			e.Position = e.old.PositionOf(phi)
			e.made[phi] = e.GetPhi(e.phis[phi])
		}
	}
	for i := range block.stages {
		for _, n := range block.stages[i].scalars {
			e.copyScalar(n)
		}
		if len(block.stages[i].members) > 0 {
			e.Position = start
			e.pass(&block.stages[i])
		}
	}
	e.Position = cmp.Or(e.old.PositionOf(source.End), start)
	switch e.old.Op(source.End) {
	case graph.If:
		e.Branch(e.scalar(e.old.In(source.End, graph.InCondition)), graph.Probability(e.old.Aux(source.End)))
	case graph.Region:
		e.jump(b)
	case ir.Leave:
		e.leave(b)
	case graph.Halt:
		e.Halt(e.old.Aux(source.End) != 0)
	default:
		e.finish()
	}
}

func (e *emitter) finish() {
	if e.Piece == 0 {
		e.Return()
		return
	}
	e.Return(e.saveLists())
}

func (e *emitter) stateSize() int64 { return obj.AlignUp(max(e.stateUsed, 1), maxVectorBytes) }

func (e *emitter) prologue() {
	e.in, e.out, e.scratch = pointerParam(e.Graph, 0), pointerParam(e.Graph, 1), pointerParam(e.Graph, 2)
	if e.length = e.word(e.width); e.Piece != 0 {
		e.state, e.length, e.room = pointerParam(e.Graph, 3), e.Param(4, graph.I64), e.Param(5, graph.I64)
	}
	for slot, v := range e.slots {
		if e.slotsHold {
			e.Set(v, e.zero())
			continue
		}
		start := e.bufferOffset(int32(slot))
		e.Set(v, e.Offset(e.scratch, start))
		if e.plan.lags {
			e.Store(e.Offset(e.scratch, start-2*e.vectorBytes), e.zero(), e.aligned())
			e.Store(e.Offset(e.scratch, start-e.vectorBytes), e.zero(), e.aligned())
		}
	}
}

func (e *emitter) jump(b cfg.Block) {
	swaps := e.plan.blocks[b].swaps
	pointers := make([]graph.Node, len(swaps))
	for i, s := range swaps {
		pointers[i] = e.Get(e.slots[s.from])
	}
	for i, s := range swaps {
		e.Set(e.slots[s.to], pointers[i])
	}
	for _, phi := range e.plan.blocks[e.plan.s.Succs(b)[0]].phis {
		if e.plan.values[phi].role == scalar {
			e.Set(e.phis[phi], e.scalar(e.old.In(phi, e.plan.s.Blocks[b].Way)))
		}
	}
	e.Jump()
}

// scalar is the new node for an old one that is not wide.
func (e *emitter) scalar(n graph.Node) graph.Node {
	if v, ok := e.old.Int(n); ok {
		return e.Const(e.old.Type(n), v)
	}
	return e.made[n]
}

func (e *emitter) copyScalar(n graph.Node) {
	old := e.old
	e.Position = old.PositionOf(n)
	switch old.Op(n) {
	case graph.Extract:
		offset := e.BinaryConst(graph.Shl, e.scalar(old.In(n, graph.InLane)), 3)
		e.made[n] = e.Load(graph.I64, e.Binary(graph.AddPtr, e.buffer(old.In(n, graph.InVector)), offset), wordAccess)
	case ir.Poll:
		e.made[n] = ir.ReadPoll(&e.Cursor, deopt.Word(old.Aux(n)))
	default:
		var operands []graph.Node
		for _, in := range old.Operands(n) {
			operands = append(operands, e.scalar(in))
		}
		e.made[n] = e.Make(old.Op(n), old.Type(n), old.Aux(n), graph.None, operands...)
		e.SetName(e.made[n], old.Name(n))
	}
}

func (e *emitter) inputAddress(index int64) graph.Node  { return e.Offset(e.in, index*e.valueBytes) }
func (e *emitter) outputAddress(index int64) graph.Node { return e.Offset(e.out, index*e.valueBytes) }

// buffer is the address of a stored value, unless slots hold their values.
func (e *emitter) buffer(n graph.Node) graph.Node { return e.Get(e.slots[e.plan.values[n].slot]) }

// table is the address of constant data.
func (e *emitter) table(bytes []byte) graph.Node {
	id, ok := e.tables[string(bytes)]
	if !ok {
		m := module.Of(e.Graph)
		id = m.Add(constantData(fmt.Sprintf("%s.table%d", m.Kernel.Name, len(e.tables)), bytes))
		e.tables[string(bytes)] = id
	}
	return ir.Global(e.Graph, id)
}

// loadFixed reads what the kernel never writes.
func loadFixed(at *graph.Cursor, t graph.Type, address graph.Node, a graph.Access) graph.Node {
	return at.Make(graph.Load, t, int64(a.InSlice(readOnly)), at.Control, graph.EntryMemory, address)
}

func (e *emitter) aligned() graph.Access   { return graph.NewAccess(e.vectorBytes, 0) }
func (e *emitter) zero() graph.Node        { return e.Const(e.vector, 0) }
func (e *emitter) word(v int64) graph.Node { return e.Const(graph.I64, v) }

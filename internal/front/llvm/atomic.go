package llvm

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
)

// update is an operation of atomicrmw.
type update struct {
	name  string
	kind  typeKind // kindOther allows any
	apply binaryFunc
}

type binaryFunc func(b *builder, x, y graph.Node) graph.Node

func binaryOp(op graph.Op) binaryFunc {
	return func(b *builder, x, y graph.Node) graph.Node { return b.arithmetic(op, x, y) }
}

var updates = []update{
	{"xchg", kindOther, nil},
	{"add", kindInt, binaryOp(graph.Add)},
	{"sub", kindInt, binaryOp(graph.Sub)},
	{"and", kindInt, binaryOp(graph.And)},
	{"or", kindInt, binaryOp(graph.Or)},
	{"xor", kindInt, binaryOp(graph.Xor)},
	{"nand", kindInt, func(b *builder, x, y graph.Node) graph.Node { return b.Not(b.and(x, y)) }},
	{"max", kindInt, binaryOp(graph.SMax)},
	{"min", kindInt, binaryOp(graph.SMin)},
	{"umax", kindInt, binaryOp(graph.UMax)},
	{"umin", kindInt, binaryOp(graph.UMin)},
	{"fadd", kindFloat, binaryOp(graph.FAdd)},
	{"fsub", kindFloat, binaryOp(graph.FSub)},
	{"fmax", kindFloat, pickNumber(graph.FloatGreater)},
	{"fmin", kindFloat, pickNumber(graph.FloatLess)},
	{"fmaximum", kindFloat, pickOrNaN(graph.FloatGreater)},
	{"fminimum", kindFloat, pickOrNaN(graph.FloatLess)},
	{"fmaximumnum", kindFloat, pickSignedNumber(graph.FloatGreater)},
	{"fminimumnum", kindFloat, pickSignedNumber(graph.FloatLess)},
	{"usub_sat", kindInt, (*builder).subtractToZero},
	{"usub_cond", kindInt, func(b *builder, x, y graph.Node) graph.Node {
		return b.Select(b.Compare(graph.Uge, x, y), b.minus(x, y), x)
	}},
	{"uinc_wrap", kindInt, func(b *builder, x, y graph.Node) graph.Node {
		return b.Select(b.Compare(graph.Uge, x, y), b.zeroLike(x), b.BinaryConst(graph.Add, x, 1))
	}},
	{"udec_wrap", kindInt, func(b *builder, x, y graph.Node) graph.Node {
		return b.Binary(graph.UMin, b.BinaryConst(graph.Add, x, -1), y)
	}},
}

// atomicWay is how accesses to an object are made atomic. All code that shares the object must
// agree, since libatomic may take a lock, so the choice is LLVM's.
type atomicWay uint8

const (
	byInstruction atomicWay = iota
	byPairSwap              // cmpxchg16b
	bySizedCall             // __atomic_load_16 and its like
	byGenericCall           // __atomic_load and its like, which take a size and pass values in memory
)

const (
	pairBytes = 16
	seqCst    = 5 // C's memory order, which will do for any other
)

// atomicLibrary is what we call of libatomic.
var atomicLibrary = []string{
	"__atomic_load", "__atomic_store", "__atomic_exchange", "__atomic_compare_exchange",
	"__atomic_load_16", "__atomic_store_16", "__atomic_exchange_16", "__atomic_compare_exchange_16",
	"__atomic_fetch_add_16", "__atomic_fetch_sub_16", "__atomic_fetch_and_16", "__atomic_fetch_or_16",
	"__atomic_fetch_xor_16", "__atomic_fetch_nand_16",
}

// atomicObject is what an atomic instruction works on. Its methods take and give integers.
type atomicObject struct {
	*builder
	in      *instruction
	address graph.Node
	word    graph.Type
	way     atomicWay
}

func (b *builder) atomicObject(in *instruction, address graph.Node, t graph.Type) atomicObject {
	o := atomicObject{b, in, address, graph.Int(t.Bits()), byInstruction}
	switch size := t.Bytes(); {
	case in.align() < size || size > pairBytes:
		o.way = byGenericCall
	case size == pairBytes && b.features.Has(cpu.CX16):
		o.way = byPairSwap
	case size == pairBytes:
		o.way = bySizedCall
	}
	return o
}

// hasAtomicMoves reports whether an aligned move of 16 bytes is atomic, as it is on a processor with AVX.
func (b *builder) hasAtomicMoves() bool { return b.features.Has(cpu.AVX) && b.features.OffersVectors() }

// call calls libatomic. The arguments are those between the address and the last memory order.
func (o atomicObject) call(name string, result graph.Type, args ...graph.Node) graph.Node {
	args = slices.Concat([]graph.Node{o.address}, args, []graph.Node{o.Const(graph.I32, seqCst)})
	if o.way == bySizedCall {
		return o.callLibrary("__atomic_"+name+"_16", 0, result, args...)
	}
	return o.callLibrary("__atomic_"+name, 0, result, slices.Insert(args, 0, o.Const(graph.I64, o.word.Bytes()))...)
}

func (o atomicObject) temporary() graph.Node {
	return o.newLocal(o.in, o.word.Bytes(), min(o.word.Bytes(), pairBytes))
}

// argument is x as libatomic takes it.
func (o atomicObject) argument(x graph.Node) graph.Node {
	if o.way == bySizedCall {
		return x
	}
	return o.spilled(x)
}

func (o atomicObject) spilled(x graph.Node) graph.Node {
	slot := o.temporary()
	o.Store(slot, x, 0)
	return slot
}

// fetch calls a function of libatomic that gives the object's old value.
func (o atomicObject) fetch(name string, args ...graph.Node) graph.Node {
	if o.way == bySizedCall {
		return o.call(name, o.word, args...)
	}
	slot := o.temporary()
	o.call(name, graph.Void, append(args, slot)...)
	return o.Load(o.word, slot, 0)
}

func (o atomicObject) load() graph.Node {
	switch {
	case o.way == byInstruction:
		return ir.LoadOrdered(&o.Cursor, o.word, o.address, o.in.order)
	case o.way != byPairSwap:
		return o.fetch("load")
	case o.hasAtomicMoves():
		// Unlike a swap, a move can read a constant.
		t := graph.Vector(graph.I64, 2)
		return o.bitcast(o.word, o.ordered(graph.AlignedLoad|o.in.order, t, o.address, o.Const(t, 0)))
	}
	old, _ := o.compareSwap(o.Const(o.word, 0), o.Const(o.word, 0))
	return old
}

func (o atomicObject) store(x graph.Node) {
	switch {
	case o.way >= bySizedCall:
		o.call("store", graph.Void, o.argument(x))
	case o.way == byInstruction:
		o.ordered(graph.OrderedStore|o.in.order, graph.Void, o.address, x)
	default:
		o.swap(x)
	}
}

func (o atomicObject) swap(x graph.Node) graph.Node {
	switch o.way {
	case byInstruction:
		return o.ordered(graph.AtomicSwap|o.in.order, o.word, o.address, x)
	case byPairSwap:
		return o.change(func(graph.Node) graph.Node { return x })
	}
	return o.fetch("exchange", o.argument(x))
}

func (o atomicObject) compareSwap(expected, x graph.Node) (old, swapped graph.Node) {
	if o.way <= byPairSwap {
		old = o.ordered(graph.AtomicCompareSwap|o.in.order, o.word, o.address, expected, x)
		return old, o.Compare(graph.Eq, old, expected)
	}
	slot := o.spilled(expected)
	swapped = o.call("compare_exchange", graph.I1, slot, o.argument(x), o.Const(graph.I32, seqCst))
	return o.Load(o.word, slot, 0), swapped
}

// change swaps in a function of the old value, which it returns. A torn first guess only costs a round.
func (o atomicObject) change(next func(old graph.Node) graph.Node) graph.Node {
	guess := []graph.Node{ir.LoadOrdered(&o.Cursor, o.word, o.address, graph.Volatile)}
	return o.repeat(guess, graph.Likely, func(expected []graph.Node) ([]graph.Node, graph.Node) {
		old, swapped := o.compareSwap(expected[0], next(expected[0]))
		return []graph.Node{old}, swapped
	})[0]
}

func (b *builder) buildReadModifyWrite(in *instruction, address, operand graph.Node) graph.Node {
	u, t := &updates[in.aux], b.Type(operand)
	o := b.atomicObject(in, address, t)
	switch {
	case u.name == "xchg":
		return b.bitcast(t, o.swap(b.bitcast(o.word, operand)))
	case o.way == byInstruction && u.name == "add":
		return b.ordered(graph.AtomicAdd|in.order, t, address, operand)
	case o.way == byInstruction && u.name == "sub":
		return b.ordered(graph.AtomicAdd|in.order, t, address, ir.Neg(b.Graph, operand))
	case o.way == bySizedCall && slices.Contains(atomicLibrary, "__atomic_fetch_"+u.name+"_16"):
		return o.fetch("fetch_"+u.name, operand)
	}
	return b.bitcast(t, o.change(func(old graph.Node) graph.Node {
		return b.bitcast(o.word, u.apply(b, b.bitcast(t, old), operand))
	}))
}

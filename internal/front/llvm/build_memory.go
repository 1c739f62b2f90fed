package llvm

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/obj"
)

// needsNoMemory reports whether an alloca of the entry block is only loaded and stored, with one type.
// After a longjmp a variable must have its last value, which only memory can give.
func (b *builder) needsNoMemory(alloca *instruction) bool {
	l, count := &b.p.locals[alloca.result], b.p.operands[alloca.first]
	return l.escapes == 0 && l.content != graph.Void && l.content.Bytes() <= alloca.aux &&
		count.kind == operandInt && count.value == 1 && !b.p.callsReturnsTwice && !b.keepsLocals
}

// promoted returns the state of the alloca at address, if it has become a variable.
func (b *builder) promoted(address operand) *state {
	if address.kind != operandLocal || b.states[address.index].variable == 0 {
		return nil
	}
	return &b.states[address.index]
}

func (b *builder) buildAlloca(in *instruction, count operand) graph.Node {
	if b.states[in.result].variable != 0 {
		return graph.None
	}
	n := b.node(count)
	if k, ok := b.Uint(n); ok && b.block == 0 && count.kind == operandInt {
		length := int64(min(k, maxFrameSize+1))
		local := b.newLocal(in, length*min(in.aux, maxFrameSize+1), in.align())
		object, t := &b.Locals[b.Aux(local)], b.p.types[in.allocated]
		if object.HasArray, object.ByteArray = t.hasArray, t.byteArray; length != 1 {
			// What the program got from alloca() counts as bytes, whatever its type.
			object.HasArray, object.ByteArray = true, max(length, t.byteArray)
		}
		return local
	}
	size := b.scale(b.word(n), in.aux, 0)
	return b.Effect(graph.StackAlloc, graph.Ptr, in.align(), size)
}

func (b *builder) newLocal(in *instruction, size, align int64) graph.Node {
	if b.frameSize += size + align; b.frameSize > maxFrameSize {
		b.p.failAt(in.pos, "this function's stack frame is larger than the limit of 1 GiB")
	}
	return b.NewLocal(size, align)
}

// partAccess describes the access to one part of a value. A type tag speaks only of the whole.
func (b *builder) partAccess(in *instruction, id typeID, p part) graph.Access {
	if !b.p.types[id].isAggregate() {
		return graph.NewAccess(in.align(), in.metadata.tag)
	}
	both := in.align() | p.offset
	return graph.NewAccess(both&-both, 0)
}

func (b *builder) buildLoad(in *instruction, from operand) value {
	address := b.node(from)
	if s := b.promoted(from); s != nil {
		return value(b.Get(s.variable))
	}
	return b.eachPart(in.typ, func(_ int, p part) graph.Node {
		switch {
		case in.segment != noSegment:
			return b.accessSegment(in.pos, in.segment, p.typ, address, graph.None)
		case in.order == graph.Volatile:
			return ir.LoadOrdered(&b.Cursor, p.typ, b.Offset(address, p.offset), in.order)
		case in.order != 0:
			return b.bitcast(p.typ, b.atomicObject(in, address, p.typ).load())
		}
		return b.Load(p.typ, b.Offset(address, p.offset), b.partAccess(in, in.typ, p))
	})
}

func (b *builder) buildStore(in *instruction, to, stored operand) {
	address, v := b.node(to), b.value(stored)
	if s := b.promoted(to); s != nil {
		b.Set(s.variable, graph.Node(v))
		return
	}
	if in.segment != noSegment {
		b.accessSegment(in.pos, in.segment, b.typeOf(stored), address, graph.Node(v))
		return
	}
	b.partScratch = b.p.flatten(b.partScratch[:0], stored.typ, 0)
	for i, p := range b.partScratch {
		switch at, x := b.Offset(address, p.offset), b.part(stored.typ, v, i); in.order {
		case 0:
			if access := b.partAccess(in, stored.typ, p); !in.metadata.nontemporal || !b.storeNontemporal(at, x, access) {
				b.Store(at, x, access)
			}
		case graph.Volatile:
			b.ordered(graph.OrderedStore|in.order, graph.Void, at, x)
		default:
			o := b.atomicObject(in, at, p.typ)
			o.store(b.bitcast(o.word, x))
		}
	}
}

func (b *builder) ordered(order graph.Order, result graph.Type, operands ...graph.Node) graph.Node {
	return b.Effect(graph.Ordered, result, int64(order), operands...)
}

// scale multiplies an index by a size.
func (b *builder) scale(index graph.Node, size int64, flags graph.Flags) graph.Node {
	t, op := b.Type(index), graph.Mul
	switch bits.OnesCount64(uint64(size)) {
	case 0:
		return b.Const(t, 0)
	case 1:
		if size == 1 {
			return index
		}
		op, size = graph.Shl, int64(bits.TrailingZeros64(uint64(size)))
	}
	return b.MakeFlagged(op, flags, t, 0, graph.None, index, b.number(t, size))
}

// buildElementPointer adds the constant part last, where an addressing mode can take it.
func (b *builder) buildElementPointer(in *instruction, base operand, indices []operand) graph.Node {
	t := b.p.types[in.typ].value
	op, flags, scaleFlags := graph.AddPtr, in.flags, graph.Flags(0)
	if t.IsVector() {
		op, flags = graph.Add, 0
	}
	if flags&graph.InBounds != 0 {
		scaleFlags = graph.NoSignedWrap
	}
	if b.function.attrs.nullIsValid {
		flags = 0 // InBounds also promises that the object is not at null
	}
	address := b.spread(t, b.node(base))
	advance := func(by graph.Node) graph.Node { return b.MakeFlagged(op, flags, t, 0, graph.None, address, by) }
	for _, index := range indices {
		wide := b.Resize(graph.Sext, graph.Vector(graph.I64, b.p.lanes(index.typ)), b.node(index))
		address = advance(b.spread(t, b.scale(wide, index.scale, scaleFlags)))
	}
	if in.aux == 0 {
		return address
	}
	return advance(b.number(t, in.aux))
}

// The layout of a System V va_list, and of the registers that it saves.
const (
	vaIntOffset   = 0
	vaFloatOffset = 4
	vaStackArea   = 8
	vaSavedArea   = 16
	vaListSize    = 24
	vaIntEnd      = 6 * 8
	vaFloatEnd    = vaIntEnd + 8*16
)

// buildVaArg takes the next scalar or short vector from a va_list, without a branch.
func (b *builder) buildVaArg(id typeID, list graph.Node) graph.Node {
	t := b.p.types[id].value
	room := obj.AlignUp(t.Bytes(), 8)
	field, last, step := int64(vaIntOffset), vaIntEnd-room, room
	switch {
	case t == graph.F80:
		last = -1
	case !b.p.passedType(id).IsInt():
		field, last, step = vaFloatOffset, vaFloatEnd-xmmBytes, xmmBytes
	}
	offsetAt, stackAt := b.Offset(list, field), b.Offset(list, vaStackArea)
	offset, stack := b.Load(graph.I32, offsetAt, 0), b.Load(graph.Ptr, stackAt, 0)
	saved := b.Binary(graph.AddPtr, b.Load(graph.Ptr, b.Offset(list, vaSavedArea), 0), b.word(offset))
	inRegister, onStack := b.CompareConst(graph.Sle, offset, last), stack
	if room > 8 {
		onStack = b.BinaryConst(graph.And, b.Offset(stack, room-1), -room)
	}
	b.Store(offsetAt, b.Select(inRegister, b.BinaryConst(graph.Add, offset, step), offset), 0)
	b.Store(stackAt, b.Select(inRegister, stack, b.Offset(onStack, room)), 0)
	return b.Load(t, b.Select(inRegister, saved, onStack), 0)
}

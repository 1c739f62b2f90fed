package pablo

import (
	"pablo/graph"
	"pablo/internal/obj"
)

// maxFrameSize is as much as all of a function's Locals may take.
const maxFrameSize = 1 << 30

// Load reads a value of the type t at an address, which need not be aligned.
// The optimizer may drop a load whose value is not needed.
func (b *Builder) Load(t Type, address Value) Value {
	if !b.checkClass(t, scalars) || !b.checkType(address, Ptr) {
		return Value{}
	}
	if t == I1 {
		return b.Ne(b.Load(U8, address), b.constant(U8, 0))
	}
	return b.add(instruction{emit: emitLoad, typ: t}, address)
}

func emitLoad(t *translator, in *instruction) graph.Node {
	return t.Load(in.typ.inGraph(), t.operand(in, 0), 0)
}

// Store writes x at an address, which need not be aligned.
func (b *Builder) Store(address, x Value) {
	if x.typ == I1 {
		x = b.Convert(U8, x)
	}
	if b.checkType(address, Ptr) && b.check(x, scalars) {
		b.add(instruction{emit: emitStore}, address, x)
	}
}

func emitStore(t *translator, in *instruction) graph.Node {
	t.Store(t.operand(in, 0), t.operand(in, 1), 0)
	return graph.None
}

// Element is the address of element i of an array of the type t. The index may have any integer
// type. Nothing checks it, and the address must be used only within the same array.
func (b *Builder) Element(t Type, array, i Value) Value {
	if !b.checkClass(t, scalars) || !b.checkType(array, Ptr) || !b.check(i, integers) {
		return Value{}
	}
	return b.add(instruction{emit: emitElement, typ: Ptr, aux: int64(t.Size())}, array, i)
}

func emitElement(t *translator, in *instruction) graph.Node {
	i := t.Resize(t.operandType(in, 1).extension(), graph.I64, t.operand(in, 1))
	if in.aux > 1 {
		i = t.BinaryConst(graph.Mul, i, in.aux)
	}
	return t.Binary(graph.AddPtr, t.operand(in, 0), i)
}

// Offset is the address some bytes further on in the same object, such as that of a field.
func (b *Builder) Offset(address Value, bytes int) Value {
	return b.Element(U8, address, b.constant(I64, uint64(bytes)))
}

// Local is the address of size bytes in the function's frame, aligned to 16. They start out
// holding anything, and last until the function returns. Each trip round a loop gets the same ones.
func (b *Builder) Local(size int) Value {
	if b.failed() || size < 1 || int64(size) > maxFrameSize-b.frameSize {
		return b.fail("%d bytes cannot be added to the frame, whose limit is 1 GiB", size)
	}
	b.frameSize += obj.AlignUp(int64(size), dataAlign)
	return b.add(instruction{emit: emitLocal, typ: Ptr, aux: int64(size)})
}

func emitLocal(t *translator, in *instruction) graph.Node { return t.NewLocal(in.aux, dataAlign) }

// Address points to the module's data or function of that name.
func (b *Builder) Address(name string) Value {
	if b.failed() || b.module.byName[name] == 0 {
		return b.fail("the module has nothing named %q yet", name)
	}
	return b.add(instruction{emit: emitPure, typ: Ptr, op: graph.Global, aux: int64(b.module.byName[name])})
}

// Call calls the module's function of that name, and is its result.
func (b *Builder) Call(name string, args ...Value) Value {
	address := b.Address(name)
	if b.failed() {
		return Value{}
	}
	callee := b.module.members[b.module.byName[name]-1].signature
	switch {
	case callee == nil:
		return b.fail("%q is data, not a function", name)
	case len(args) != len(callee.params):
		return b.fail("%q takes %s, not %d", name, count(len(callee.params), "argument"), len(args))
	}
	for i, arg := range args {
		if b.check(arg, scalars) && arg.typ != callee.params[i] {
			b.fail("argument %d of %q has the type %v where %v is needed", i+1, name, arg.typ, callee.params[i])
		}
	}
	return b.call(callee, address, args)
}

// CallIndirect calls the function at an address, whose parameters and result must have the
// types given here.
func (b *Builder) CallIndirect(result Type, address Value, args ...Value) Value {
	if result != Void {
		b.checkClass(result, scalars)
	}
	b.checkType(address, Ptr)
	callee := &signature{result: result, params: make([]Type, len(args))}
	for i, arg := range args {
		b.check(arg, scalars)
		callee.params[i] = arg.typ
	}
	return b.call(callee, address, args)
}

func (b *Builder) call(callee *signature, address Value, args []Value) Value {
	if b.failed() {
		return Value{}
	}
	b.callees = append(b.callees, callee)
	return b.add(instruction{emit: emitCall, role: calls, typ: callee.result, aux: int64(len(b.callees) - 1)}, append([]Value{address}, args...)...)
}

func emitCall(t *translator, in *instruction) graph.Node {
	operands := t.operands(in)
	call := t.Call(graph.CallSite{Signature: t.source.callees[in.aux].inGraph()}, operands[0], operands[1:]...)
	t.safepointInCall()
	if in.typ == Void {
		return graph.None
	}
	return t.Add(graph.Proj, in.typ.inGraph(), graph.ProjValue, call)
}

package pablo

import "pablo/graph"

// Builder appends operations to one function of a [Module], from which it must come.
//
// A function is a list of blocks, and starts in the first. A [Value] is computed once, and may be
// used wherever it is sure to have been computed. What differs from one path to another, or from
// one trip round a loop to the next, goes in a [Var]. The compiler makes the phis.
//
// Operations mean what they mean in Go: the operands have one type, which says whether they are
// signed, integers wrap around, and nothing is converted silently.
type Builder struct {
	module *Module
	name   string
	signature

	// The graph needs the whole control flow before its first node, so the code is recorded
	// here, and translated each time that the module is compiled.
	code      []instruction
	operands  []int32 // indices of code
	blocks    []block
	variables []variable
	cases     [][]graph.Case // for each Switch
	callees   []*signature   // for each call
	guards    []guard
	farUses   []farUse
	frameSize int64

	current int32 // the block being built
	open    bool  // it has not ended
}

// instruction is a recorded operation.
type instruction struct {
	emit         emitter
	aux          int64
	first, count int32 // in Builder.operands
	block        int32
	typ          Type
	op           graph.Op
	role         role
}

// An emitter adds an instruction to a graph, and returns its value if it has one.
type emitter func(t *translator, in *instruction) graph.Node

// farUse is the use of a value from another block, which must prove to dominate it.
type farUse struct {
	from, in int32
	site     *site
}

type variable struct {
	name string
	typ  Type
	last int32 // the value last assigned or read, in Builder.code
	in   int32 // the block in which that was
}

// Value is the result of an operation. It belongs to the Builder that made it.
type Value struct {
	owner *Builder
	index int32
	typ   Type
}

// Type is the type of v. It is Void for the result of a misuse.
func (v Value) Type() Type { return v.typ }

// Var is a variable of one function. It lives in a register where it can, and has no address.
type Var struct {
	owner *Builder
	index int32
}

func (b *Builder) start() {
	b.code = make([]instruction, 0, 64)
	b.operands = make([]int32, 0, 128)
	b.blocks, b.open = []block{{name: "entry", site: here(), placed: true}}, true
	for i, t := range b.params {
		b.add(instruction{emit: emitParam, typ: t, aux: int64(i)})
	}
}

// Param is the function's parameter number i, from 0.
func (b *Builder) Param(i int) Value {
	if b.failed() || i < 0 || i >= len(b.params) {
		return b.fail("there is no parameter number %d", i)
	}
	return Value{b, int32(i), b.params[i]}
}

func emitParam(t *translator, in *instruction) graph.Node {
	return t.Param(int(in.aux), in.typ.inGraph())
}

// Var makes a variable of the type of initial, and assigns it that. On a path that has not
// assigned it, a variable is zero. Its name is for messages, and need not be unique.
func (b *Builder) Var(name string, initial Value) Var {
	if !b.check(initial, scalars) {
		return Var{}
	}
	b.variables = append(b.variables, variable{name: name, typ: initial.typ, in: -1})
	v := Var{b, int32(len(b.variables) - 1)}
	b.Set(v, initial)
	return v
}

// Get is the value that v has now.
func (b *Builder) Get(v Var) Value {
	if !b.checkVar(v) || !b.checkOpen() {
		return Value{}
	}
	it := &b.variables[v.index]
	if it.in != b.current || b.code[it.last].block != b.current {
		it.last, it.in = b.add(instruction{emit: emitGet, role: reads, typ: it.typ, aux: int64(v.index)}).index, b.current
	}
	return Value{b, it.last, it.typ}
}

func emitGet(t *translator, in *instruction) graph.Node { return t.Get(t.variables[in.aux]) }

// Set assigns x to v.
func (b *Builder) Set(v Var, x Value) {
	if b.checkVar(v) && b.checkType(x, b.variables[v.index].typ) {
		b.add(instruction{emit: emitSet, role: writes, aux: int64(v.index)}, x)
		b.variables[v.index].last, b.variables[v.index].in = x.index, b.current
	}
}

func emitSet(t *translator, in *instruction) graph.Node {
	t.Set(t.variables[in.aux], t.operand(in, 0))
	return graph.None
}

// add appends an instruction whose operands have been checked.
func (b *Builder) add(in instruction, operands ...Value) Value {
	if !b.checkOpen() {
		return Value{}
	}
	in.first, in.count, in.block = int32(len(b.operands)), int32(len(operands)), b.current
	for _, x := range operands {
		b.operands = append(b.operands, x.index)
		b.noteUse(b.code[x.index].block)
	}
	b.code = append(b.code, in)
	b.blocks[b.current].end = int32(len(b.code))
	return Value{b, int32(len(b.code) - 1), in.typ}
}

// noteUse remembers the first use, in the current block, of a value from another.
func (b *Builder) noteUse(from int32) {
	if home := &b.blocks[from]; from != 0 && from != b.current && from != b.blocks[b.current].onlyFrom && home.usedIn != b.current {
		home.usedIn = b.current
		b.farUses = append(b.farUses, farUse{from, b.current, here()})
	}
}

func (b *Builder) failed() bool { return b == nil || b.module.failed() }

// fail records a misuse, and returns the Value that stands for one.
func (b *Builder) fail(format string, args ...any) Value {
	if !b.failed() {
		b.module.fail(format, args...)
	}
	return Value{}
}

// The checks report whether building may go on.

func (b *Builder) checkOpen() bool {
	if !b.failed() && !b.open {
		b.fail("block %q has ended: start another with Label", b.blocks[b.current].name)
	}
	return !b.failed()
}

// check wants x to be a value of this function, of one of some types.
func (b *Builder) check(x Value, allowed class) bool {
	switch {
	case b.failed():
	case x.typ == Void:
		b.fail("an operand has no value")
	case x.owner != b:
		b.fail("an operand belongs to function %q, not to %q", x.owner.name, b.name)
	case !x.typ.is(allowed):
		b.fail("an operand cannot have the type %v", x.typ)
	}
	return !b.failed()
}

func (b *Builder) checkType(x Value, want Type) bool {
	if b.check(x, scalars) && x.typ != want {
		b.fail("an operand has the type %v where %v is needed", x.typ, want)
	}
	return !b.failed()
}

// checkClass wants t to be one of some types.
func (b *Builder) checkClass(t Type, allowed class) bool {
	if !t.is(allowed) {
		b.fail("the type cannot be %v", t)
	}
	return !b.failed()
}

func (b *Builder) checkVar(v Var) bool {
	if !b.failed() && v.owner != b {
		b.fail("the variable was not made by function %q", b.name)
	}
	return !b.failed()
}

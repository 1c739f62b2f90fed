package pablo

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/front/record"
)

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
	signature

	code      record.Function
	blocks    []block    // parallel to code.Blocks
	variables []variable // parallel to code.Variables
	farUses   []farUse

	librarySites []site // parallel to code.Library: the first call that needs each
	isAdapter    bool   // only Go calls it, for a function with several results

	current int32 // the block being built
	open    bool  // it has not ended
}

// instruction is an operation that is about to be recorded.
type instruction struct {
	kind record.Kind
	typ  Type
	op   graph.Op
	aux  int64
}

// farUse is the use of a value from another block, which must prove to dominate it.
type farUse struct {
	from, in int32
	site     site
}

type variable struct {
	typ  Type
	last int32 // the value last assigned or read, in the code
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
	b.code.Code, b.code.Operands = make([]record.Instruction, 0, 64), make([]int32, 0, 128)
	b.newBlock("entry", block{site: here(), placed: true})
	b.open = true
	for i, t := range b.params {
		b.add(instruction{kind: record.Param, typ: t, aux: int64(i)})
	}
}

// Param is the function's parameter number i, from 0.
func (b *Builder) Param(i int) Value {
	if b.failed() || i < 0 || i >= len(b.params) {
		return b.fail("there is no parameter number %d", i)
	}
	return Value{b, int32(i), b.params[i]}
}

// Var makes a variable of the type of initial, and assigns it that. On a path that has not
// assigned it, a variable is zero. Its name is for messages, and need not be unique.
func (b *Builder) Var(name string, initial Value) Var {
	if !b.check(initial, values) {
		return Var{}
	}
	b.variables = append(b.variables, variable{typ: initial.typ, in: -1})
	b.code.Variables = append(b.code.Variables, record.Variable{Name: name, Type: initial.typ.recorded()})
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
	if it.in != b.current || b.code.Code[it.last].Block != b.current {
		value := b.add(instruction{kind: record.Get, typ: it.typ, aux: int64(v.index)})
		it.last, it.in = value.index, b.current
	}
	return Value{b, it.last, it.typ}
}

// Set assigns x to v.
func (b *Builder) Set(v Var, x Value) {
	if b.checkVar(v) && b.checkType(x, b.variables[v.index].typ) {
		b.add(instruction{kind: record.Set, aux: int64(v.index)}, x)
		b.variables[v.index].last, b.variables[v.index].in = x.index, b.current
	}
}

// add appends an instruction whose operands have been checked.
func (b *Builder) add(in instruction, operands ...Value) Value {
	if !b.checkOpen() {
		return Value{}
	}
	for _, x := range operands {
		b.code.Operands = append(b.code.Operands, x.index)
		b.noteUse(b.code.Code[x.index].Block)
	}
	recorded := record.Instruction{Kind: in.kind, Op: in.op, Aux: in.aux, Type: in.typ.recorded(), Block: b.current}
	recorded.Line = b.module.listing.line(b.code.Name)
	return Value{b, b.code.Append(recorded, len(operands)), in.typ}
}

// noteUse remembers the first use, in the current block, of a value from another.
func (b *Builder) noteUse(from int32) {
	dominates := from == 0 || from == b.current || from == b.blocks[b.current].onlyFrom
	if home := &b.blocks[from]; !dominates && home.usedIn != b.current {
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
		b.fail("block %q has ended: start another with Label", b.code.Blocks[b.current].Name)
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
		b.fail("an operand belongs to function %q, not to %q", x.owner.code.Name, b.code.Name)
	case !x.typ.is(allowed):
		b.fail("an operand cannot have the type %v", x.typ)
	}
	return !b.failed()
}

func (b *Builder) checkType(x Value, want Type) bool {
	if b.check(x, values) && x.typ != want {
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
		b.fail("the variable was not made by function %q", b.code.Name)
	}
	return !b.failed()
}

// Block is a place in a function that control can go to.
type Block struct {
	owner *Builder
	index int32
}

// block is what the checks need to know of a block.
type block struct {
	site          site // where it was made
	placed, ended bool
	onlyFrom      int32 // if it is not 0, no other block can go here
	usedIn        int32 // the last other block to use one of its values
}

// Block makes a block that [Builder.Label] will place. Its name is for messages, and need not
// be unique.
func (b *Builder) Block(name string) Block {
	if b.failed() {
		return Block{}
	}
	return b.newBlock(name, block{site: here()})
}

// inner makes a block that the caller never sees, and that is sure to be placed and to end.
// It needs no site.
func (b *Builder) inner(name string, onlyFrom int32) Block {
	return b.newBlock(name, block{onlyFrom: onlyFrom})
}

func (b *Builder) newBlock(name string, it block) Block {
	b.blocks, b.code.Blocks = append(b.blocks, it), append(b.code.Blocks, record.Block{Name: name})
	return Block{b, int32(len(b.blocks) - 1)}
}

// Label starts a block. If the one before has not ended, it runs on into this one.
func (b *Builder) Label(next Block) {
	if !b.checkBlock(next) {
		return
	}
	if b.blocks[next.index].placed {
		b.fail("block %q has been placed already", b.code.Blocks[next.index].Name)
		return
	}
	if b.open {
		b.Jump(next)
	}
	it, start := &b.code.Blocks[next.index], int32(len(b.code.Code))
	it.First, it.End = start, start
	b.blocks[next.index].placed, b.current, b.open = true, next.index, true
}

// Jump ends the block, and goes to another.
func (b *Builder) Jump(to Block) {
	if b.checkBlock(to) {
		b.end(instruction{kind: record.Jump}, []int32{to.index})
	}
}

// Branch ends the block, and goes to one of two by an I1.
func (b *Builder) Branch(cond Value, ifTrue, ifFalse Block) {
	if b.checkType(cond, I1) && b.checkBlock(ifTrue) && b.checkBlock(ifFalse) {
		b.end(instruction{kind: record.Branch}, []int32{ifTrue.index, ifFalse.index}, cond)
	}
}

// Case is one way out of a [Builder.Switch].
type Case struct {
	Value int64 // for a U64, its bits
	To    Block
}

// Switch ends the block, and goes to the case that equals the integer x, or else to otherwise.
func (b *Builder) Switch(x Value, otherwise Block, cases ...Case) {
	if !b.check(x, integers) || !b.checkBlock(otherwise) {
		return
	}
	successors, ways := []int32{otherwise.index}, map[Block]int32{otherwise: 0}
	table := make([]graph.Case, len(cases))
	for i, c := range cases {
		if x.typ.extend(uint64(c.Value)) != uint64(c.Value) {
			b.fail("the case %d does not fit the type %v", c.Value, x.typ)
		}
		if !b.checkBlock(c.To) {
			return
		}
		if _, known := ways[c.To]; !known {
			ways[c.To], successors = int32(len(successors)), append(successors, c.To.index)
		}
		table[i] = graph.Case{Value: x.typ.inGraph().Wrap(c.Value), Way: ways[c.To]}
	}
	slices.SortFunc(table, func(p, q graph.Case) int { return cmp.Compare(p.Value, q.Value) })
	for i := 1; i < len(table); i++ {
		if table[i].Value == table[i-1].Value {
			b.fail("the case %v is there twice", scalarOf(x.typ, uint64(table[i].Value)))
		}
	}
	if len(successors) == 1 {
		b.Jump(otherwise)
		return
	}
	b.code.Cases = append(b.code.Cases, slices.DeleteFunc(table, func(c graph.Case) bool { return c.Way == 0 }))
	b.end(instruction{kind: record.Switch, aux: int64(len(b.code.Cases) - 1)}, successors, x)
}

// Return ends the block, and leaves the function. It takes a value for each result, so none for Void.
func (b *Builder) Return(result ...Value) {
	if b.failed() {
		return
	}
	want := b.results()
	switch {
	case len(result) == len(want):
	case b.several != nil:
		b.fail("function %q returns %v, not %s", b.code.Name, want, count(len(result), "value"))
	default:
		b.fail("function %q returns %v, not %s", b.code.Name, b.result, count(len(result), "value"))
	}
	for i := 0; i < len(result) && !b.failed(); i++ {
		b.checkType(result[i], want[i])
	}
	b.end(instruction{kind: record.Return}, nil, result...)
}

// Trap ends the block, and the whole call from Go with a [Fault].
func (b *Builder) Trap() { b.end(instruction{kind: record.Trap}, nil) }

// If builds code that runs what then builds if cond is true, and else what otherwise builds.
// Either may be nil.
func (b *Builder) If(cond Value, then, otherwise func()) {
	if !b.checkType(cond, I1) {
		return
	}
	ifTrue, ifFalse, after := b.inner("then", b.current), b.inner("else", b.current), b.Block("after if")
	b.Branch(cond, ifTrue, ifFalse)
	b.arm(ifTrue, then, after)
	b.arm(ifFalse, otherwise, after)
	b.Label(after)
}

// For builds a loop that runs what body builds for each i from 0 up to the integer n, without n.
// The body may leave early by a jump to a block that is placed after the loop.
func (b *Builder) For(n Value, body func(i Value)) {
	if body == nil {
		b.fail("the body is nil")
	}
	if !b.check(n, integers) {
		return
	}
	test, step, after := b.inner("for", 0), b.inner("step", 0), b.Block("after for")
	trip := b.inner("body", test.index)
	counter := b.Var("i", b.Int(n.typ, 0))
	b.Label(test)
	i := b.Get(counter)
	b.Branch(b.Lt(i, n), trip, after)
	b.arm(trip, func() { body(i) }, step)
	b.Label(step)
	b.Set(counter, b.add(instruction{kind: record.Increment, typ: n.typ}, b.Get(counter)))
	b.Jump(test)
	b.Label(after)
}

// arm builds a block and, unless its code has gone elsewhere, goes on to after.
func (b *Builder) arm(start Block, build func(), after Block) {
	if b.Label(start); build != nil {
		build()
	}
	if !b.failed() && b.open {
		b.Jump(after)
	}
}

// end appends a block's last instruction.
func (b *Builder) end(in instruction, successors []int32, operands ...Value) {
	if b.add(in, operands...); !b.failed() {
		b.code.Blocks[b.current].Successors, b.blocks[b.current].ended, b.open = successors, true, false
	}
}

func (b *Builder) checkBlock(it Block) bool {
	if !b.failed() && it.owner != b {
		b.fail("the block was not made by function %q", b.code.Name)
	}
	return !b.failed()
}

// analyzeFlow finds the misuses that only the whole function shows. Code that cannot be reached
// is let off.
func (b *Builder) analyzeFlow(flow *cfg.Flow) error {
	blocks, name := b.code.Blocks, b.code.Name
	record.FlowOf(flow, blocks)
	for _, i := range flow.Order {
		switch it, label := &b.blocks[i], blocks[i].Name; {
		case !it.placed:
			return it.site.errorf("control goes to block %q of function %q, but no Label places it", label, name)
		case !it.ended:
			return it.site.errorf("block %q of function %q does not end: it needs a Return, say", label, name)
		}
	}
	for _, use := range b.farUses {
		if flow.Reachable(use.in) && (!flow.Reachable(use.from) || !flow.Dominates(use.from, use.in)) {
			return use.site.errorf("an operand is computed in block %q, which not every path to block %q goes "+
				"through: keep it in a Var", blocks[use.from].Name, blocks[use.in].Name)
		}
	}
	return nil
}

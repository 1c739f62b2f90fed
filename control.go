package pablo

import (
	"cmp"
	"slices"

	"pablo/graph"
)

// Block is a place in a function that control can go to.
type Block struct {
	owner *Builder
	index int32
}

type block struct {
	name       string
	site       *site // where it was made
	placed     bool
	ended      bool
	first, end int32   // in Builder.code
	successors []int32 // in the order that its last instruction needs
	onlyFrom   int32   // if it is not 0, no other block can go here
	usedIn     int32   // the last other block to use one of its values
}

// Block makes a block that [Builder.Label] will place. Its name is for messages, and need not
// be unique.
func (b *Builder) Block(name string) Block {
	if b.failed() {
		return Block{}
	}
	b.blocks = append(b.blocks, block{name: name, site: here()})
	return Block{b, int32(len(b.blocks) - 1)}
}

// inner makes a block that the caller never sees, and that is sure to be placed and to end.
// It needs no site, which takes longer to find than many operations do to record.
func (b *Builder) inner(name string, onlyFrom int32) Block {
	b.blocks = append(b.blocks, block{name: name, onlyFrom: onlyFrom})
	return Block{b, int32(len(b.blocks) - 1)}
}

// Label starts a block. If the one before has not ended, it runs on into this one.
func (b *Builder) Label(next Block) {
	if !b.checkBlock(next) {
		return
	}
	if it := &b.blocks[next.index]; it.placed {
		b.fail("block %q has been placed already", it.name)
		return
	}
	if b.open {
		b.Jump(next)
	}
	it := &b.blocks[next.index]
	it.placed, it.first, it.end = true, int32(len(b.code)), int32(len(b.code))
	b.current, b.open = next.index, true
}

// Jump ends the block, and goes to another.
func (b *Builder) Jump(to Block) {
	if b.checkBlock(to) {
		b.end(instruction{emit: emitJump}, []int32{to.index})
	}
}

func emitJump(t *translator, _ *instruction) graph.Node {
	t.Jump()
	return graph.None
}

// Branch ends the block, and goes to one of two by an I1.
func (b *Builder) Branch(cond Value, ifTrue, ifFalse Block) {
	if b.checkType(cond, I1) && b.checkBlock(ifTrue) && b.checkBlock(ifFalse) {
		b.end(instruction{emit: emitBranch}, []int32{ifTrue.index, ifFalse.index}, cond)
	}
}

func emitBranch(t *translator, in *instruction) graph.Node {
	t.Branch(t.operand(in, 0), 0)
	return graph.None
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
	b.cases = append(b.cases, slices.DeleteFunc(table, func(c graph.Case) bool { return c.Way == 0 }))
	b.end(instruction{emit: emitSwitch, aux: int64(len(b.cases) - 1)}, successors, x)
}

func emitSwitch(t *translator, in *instruction) graph.Node {
	t.Switch(t.operand(in, 0), t.source.cases[in.aux])
	return graph.None
}

// Return ends the block, and leaves the function. It takes one result, or none if that is Void.
func (b *Builder) Return(result ...Value) {
	switch {
	case b.failed():
	case b.result == Void && len(result) > 0, b.result != Void && len(result) != 1:
		b.fail("function %q returns %v, not %s", b.name, b.result, count(len(result), "value"))
	case b.result == Void || b.checkType(result[0], b.result):
		b.end(instruction{emit: emitReturn}, nil, result...)
	}
}

func emitReturn(t *translator, in *instruction) graph.Node {
	t.Return(t.operands(in)...)
	return graph.None
}

// Trap ends the block, and the whole call from Go with a [Fault].
func (b *Builder) Trap() { b.end(instruction{emit: emitTrap}, nil) }

func emitTrap(t *translator, _ *instruction) graph.Node {
	t.Halt(true)
	return graph.None
}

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
	b.Set(counter, b.add(instruction{emit: emitIncrement, typ: n.typ}, b.Get(counter)))
	b.Jump(test)
	b.Label(after)
}

// emitIncrement adds 1 to a counter that is known to be below a bound.
func emitIncrement(t *translator, in *instruction) graph.Node {
	flags, typ := graph.NoUnsignedWrap, in.typ.inGraph()
	if in.typ.is(signeds) {
		flags |= graph.NoSignedWrap
	}
	return t.MakeFlagged(graph.Add, flags, typ, 0, graph.None, t.operand(in, 0), t.Const(typ, 1))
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
		b.blocks[b.current].successors, b.blocks[b.current].ended, b.open = successors, true, false
	}
}

func (b *Builder) checkBlock(it Block) bool {
	if !b.failed() && it.owner != b {
		b.fail("the block was not made by function %q", b.name)
	}
	return !b.failed()
}

package scanner

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/front/pablo"
)

// A wholeProgram is a Pablo program whose width is known only at run time. Each instruction is a
// sweep over values that lie in slots of equal size. The inputs are in the first, in order.
type wholeProgram struct {
	*pablo.Program
	moves [][]pablo.Move

	slots    int64
	slotOf   []int64   // by variable
	incoming [][]int64 // by block and phi: where a predecessor leaves the value
	spare    [2]int64  // for constant operands
	reached  []bool    // by block
}

func layOutWhole(p *pablo.Program) *wholeProgram {
	w := &wholeProgram{Program: p, moves: p.Moves(), slotOf: make([]int64, len(p.Variables))}
	w.incoming, w.reached = make([][]int64, len(p.Blocks)), make([]bool, len(p.Blocks))
	for work := []int{0}; len(work) > 0; {
		if b := dense.Pop(&work); !w.reached[b] {
			w.reached[b] = true
			for _, next := range p.Blocks[b].Exit.Successors() {
				work = append(work, next.Block)
			}
		}
	}
	w.assignSlots()
	return w
}

func (w *wholeProgram) newSlot() int64 {
	w.slots++
	return w.slots - 1
}

// assignSlots reuses the slots of temporaries: variables that never bring a value into a block.
func (w *wholeProgram) assignSlots() {
	const none = -1
	for v := range w.slotOf {
		w.slotOf[v] = none
	}
	keep := func(v pablo.Variable) {
		if w.slotOf[v] == none {
			w.slotOf[v] = w.newSlot()
		}
	}
	for _, v := range slices.Concat(w.Inputs, w.Outputs) {
		keep(v)
	}
	w.spare = [2]int64{w.newSlot(), w.newSlot()}
	home, mentions := slices.Repeat([]int{none}, len(w.Variables)), make([]int, len(w.Variables))
	for b := range w.Blocks {
		for range w.Blocks[b].Phis {
			w.incoming[b] = append(w.incoming[b], w.newSlot())
		}
		w.eachMention(b, func(v pablo.Variable, assigns bool) {
			if mentions[v]++; assigns && home[v] == none {
				home[v] = b
			} else if home[v] != b {
				keep(v)
			}
		})
	}
	var free []int64
	isTemporary := make([]bool, len(w.Variables))
	for b := range w.Blocks {
		w.eachMention(b, func(v pablo.Variable, _ bool) {
			if w.slotOf[v] == none {
				if len(free) == 0 {
					free = append(free, w.newSlot())
				}
				w.slotOf[v], isTemporary[v] = dense.Pop(&free), true
			}
			if mentions[v]--; mentions[v] == 0 && isTemporary[v] {
				free = append(free, w.slotOf[v])
			}
		})
	}
}

// eachMention visits the variables that a block reads and assigns, in the order that it does.
func (w *wholeProgram) eachMention(b int, visit func(v pablo.Variable, assigns bool)) {
	block := &w.Blocks[b]
	read := func(o pablo.Operand) {
		if o.Constant == nil {
			visit(o.Variable, false)
		}
	}
	for _, phi := range block.Phis {
		visit(phi.Result, true)
	}
	for _, in := range block.Code {
		for _, o := range in.Operands {
			read(o)
		}
		visit(in.Result, true)
	}
	for _, move := range w.moves[b] {
		read(move.Value)
	}
	if block.Exit.Op == pablo.Cb {
		read(block.Exit.Condition)
	}
}

// wholeBuilder builds the body of run(width, values, stride), where stride is the size of a slot.
type wholeBuilder struct {
	*routine
	*wholeProgram
	arithmetic            *arithmetic
	width, values, stride graph.Node
}

func (w *wholeProgram) build(r *routine, a *arithmetic) {
	b := wholeBuilder{r, w, a, r.params[0], r.params[1], r.params[2]}
	labels := make([]label, len(w.Blocks))
	for i := range labels {
		if w.reached[i] {
			labels[i] = r.newLabel()
		}
	}
	for i := range w.Blocks {
		if w.reached[i] {
			r.place(labels[i])
			b.block(i, labels)
		}
	}
}

func (b wholeBuilder) block(index int, labels []label) {
	block := &b.Blocks[index]
	for i, phi := range block.Phis {
		b.copyBytes(b.slot(b.slotOf[phi.Result]), b.slot(b.incoming[index][i]), b.stride)
	}
	for _, in := range block.Code {
		b.instruction(in)
	}
	for _, move := range b.moves[index] {
		b.copyBytes(b.slot(b.incoming[move.Block][move.Phi]), b.operand(move.Value, 0), b.stride)
	}
	next := block.Exit.Successors()
	if len(next) == 0 {
		b.leave()
		return
	}
	if len(next) == 2 {
		b.when(b.isZero(b.amount(block.Exit.Condition)), func() { b.jump(labels[next[1].Block]) })
	}
	b.jump(labels[next[0].Block])
}

func (b wholeBuilder) instruction(in pablo.Instruction) {
	result, x := b.slot(b.slotOf[in.Result]), b.operand(in.Operands[0], 0)
	switch in.Op {
	case pablo.Copy:
		b.copyBytes(result, x, b.stride)
	case pablo.Shl:
		b.call(b.arithmetic.shift, b.width, result, x, b.amount(in.Operands[1]))
	default:
		b.call(b.arithmetic.binary[in.Op], b.width, result, x, b.operand(in.Operands[1], 1))
	}
}

func (b wholeBuilder) slot(k int64) graph.Node { return b.past(b.values, b.times(b.stride, k)) }

func (b wholeBuilder) operand(o pablo.Operand, position int) graph.Node {
	if o.Constant == nil {
		return b.slot(b.slotOf[o.Variable])
	}
	spare := b.slot(b.spare[position])
	b.arithmetic.load(b.routine, b.width, spare, o.Constant)
	return spare
}

// amount is an operand as a number, which is exact up to the width.
func (b wholeBuilder) amount(o pablo.Operand) graph.Node {
	if c := o.Constant; c != nil && c.Sign() >= 0 && c.IsInt64() {
		return b.word(c.Int64())
	}
	return b.call(b.arithmetic.amount, b.width, b.operand(o, 1))
}

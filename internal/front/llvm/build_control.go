package llvm

import (
	"cmp"
	"slices"
	"strconv"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/ssa"
)

// mark is a note on a block that holds only while its stamp is current.
type mark struct {
	stamp int32
	value int32
}

// phiInput is a value that a block hands to a phi.
type phiInput struct {
	variable ssa.Variable
	operand  int32 // indexes parser.operands
}

func (b *builder) target(label operand) cfg.Block { return b.p.locals[label.index].block }

// analyzeFlow gives a branch an edge for each label, and a switch one for each distinct label.
func (b *builder) analyzeFlow() {
	p := b.p
	b.flow.Reset(len(p.blocks))
	b.marks, b.stamp = dense.Zeroed(b.marks, len(p.blocks)), 0
	for i, block := range p.blocks {
		exit := &p.code[block.end-1]
		b.stamp++
		for _, o := range p.operandsOf(exit) {
			if o.typ != typeLabel {
				continue
			}
			to := b.target(o)
			if to == 0 {
				p.failAt(o.pos, "nothing may jump to the entry block")
			}
			if exit.opcode == opBranch || exit.opcode == opCatch || b.marks[to].stamp != b.stamp {
				b.marks[to].stamp = b.stamp
				b.flow.AddEdge(cfg.Block(i), to)
			}
		}
	}
	b.flow.Analyze()
}

// declareVariables makes a variable of each phi, and of each alloca that needs no memory.
func (b *builder) declareVariables() {
	p := b.p
	b.phiInputs.Reset(len(p.blocks))
	p.vagueLifetimes = false
	var allocas []int32
	for _, b.block = range b.flow.Order {
		code := p.code[p.blocks[b.block].first:p.blocks[b.block].end]
		for i := range code {
			switch in := &code[i]; in.opcode {
			case opAlloca:
				if p.locals[in.result].isAlloca = true; b.block == 0 && b.needsNoMemory(in) {
					b.states[in.result].variable = b.NewVariable(p.locals[in.result].content, b.debugName(in.result))
					allocas = append(allocas, in.result)
				}
			case opLoad:
				if s := b.promoted(p.operands[in.first]); s != nil {
					b.Reads(s.variable, b.block)
				}
			case opStore:
				b.declareStore(p.operands[in.first])
			case opIntrinsic:
				if p.called[in.aux].marks == graph.LifeStart {
					b.declareLifeStart(b.markedObject(in))
				}
			case opPhi:
				b.declarePhi(in, b.block)
			case opLandingPad:
				b.declareLandingPad(in)
			}
		}
	}
	b.phiInputs.Seal()
	// The allocas' variables follow that of memory.
	b.GiveUp = func(v ssa.Variable) { b.states[allocas[v-1]].variable = 0 }
}

func (b *builder) declareStore(address operand) {
	if s := b.promoted(address); s != nil {
		b.Assigns(s.variable, b.block)
	}
}

func (b *builder) declarePhi(in *instruction, block cfg.Block) {
	p := b.p
	if block == 0 {
		p.failAt(in.pos, "the entry block cannot have a phi")
	}
	var first ssa.Variable
	b.partScratch = p.flatten(b.partScratch[:0], in.typ, 0)
	for i, part := range b.partScratch {
		if v := b.NewPhi(part.typ, b.debugName(in.result), block); i == 0 {
			first = v
		}
	}
	in.aux = int64(first)

	// Each predecessor's mark is -1 until the phi has named it.
	b.stamp++
	for _, pred := range b.flow.Preds(block) {
		b.marks[pred] = mark{b.stamp, -1}
	}
	for i := in.first; i < in.first+in.count; i += 2 {
		o, label := p.operands[i], p.operands[i+1]
		switch m := &b.marks[b.target(label)]; {
		case !b.flow.Reachable(b.target(label)), m.stamp != b.stamp && b.coroutine != nil:
		case m.stamp != b.stamp:
			p.failAt(label.pos, "%s does not jump to this phi's block", p.textAt(label.pos))
		case m.value < 0:
			m.value = i
			if o.kind == operandLocal && p.locals[o.index].block == b.target(label) && b.padOf(block) != nil {
				b.checkReturned(o, block)
			}
			b.phiInputs.Add(b.target(label), phiInput{first, i})
		case !p.sameOperand(o, p.operands[m.value]):
			p.failAt(o.pos, "this phi has two values for %s", p.textAt(label.pos))
		}
	}
	for _, pred := range b.flow.Preds(block) {
		if b.marks[pred].value < 0 {
			p.failAt(in.pos, "this phi has no value for the block at line %d", p.blocks[pred].line)
		}
	}
}

func (p *parser) sameOperand(x, y operand) bool {
	switch {
	case x.kind != y.kind:
		return false
	case x.kind == operandBig:
		return p.bigOf(x).Cmp(p.bigOf(y)) == 0
	case x.kind == operandExpression:
		e, f := &p.expressions[x.index], &p.expressions[y.index]
		return e.opcode == f.opcode && e.op == f.op && e.aux == f.aux &&
			slices.EqualFunc(p.operandsOf(e), p.operandsOf(f), p.sameOperand)
	}
	return x.index == y.index && x.value == y.value
}

func (b *builder) setPhiInputs() {
	p := b.p
	for _, input := range b.phiInputs.Of(b.block) {
		b.nodeScratch = b.appendParts(b.nodeScratch[:0], p.operands[input.operand])
		for i, n := range b.nodeScratch {
			b.Set(input.variable+ssa.Variable(i), n)
		}
	}
}

func (b *builder) buildExit(in *instruction) {
	p := b.p
	b.setPhiInputs()
	switch args := p.operandsOf(in); in.opcode {
	case opReturn:
		b.buildReturn(args)
	case opBranch:
		if len(args) == 1 {
			b.buildJump()
		} else {
			b.Branch(b.node(args[0]), b.probability(in, args[0]))
		}
	case opSwitch:
		b.buildSwitch(args[0], args[2:])
	case opIndirect:
		b.buildIndirectBranch(args[0])
	case opUnreachable:
		b.Halt(false)
	case opCatch:
		b.buildCatch(args[graph.ProjUnwound])
	case opResume:
		b.buildResume(in, args[0])
	}
}

// buildJump keeps, in code that is for debugging, each jump that does more than run on into the next block.
func (b *builder) buildJump() {
	block := b.p.blocks[b.block]
	runsOn := b.flow.Succs(b.block)[0] == b.block+1 && block.end-block.first > 1
	if b.keepsLocals && b.function.attrs.unoptimized && !runsOn {
		b.Effect(ir.Waypoint, graph.Void, 0)
	}
	b.Jump()
}

// flattened lists the nodes of some operands. The result is valid until the next call.
func (b *builder) flattened(operands []operand) []graph.Node {
	list := b.nodeScratch[:0]
	for _, o := range operands {
		list = b.appendParts(list, o)
	}
	b.nodeScratch = list
	return list
}

func (b *builder) probability(branch *instruction, cond operand) graph.Probability {
	if cond.kind != operandLocal || branch.metadata.probability != 0 {
		return branch.metadata.probability
	}
	s := &b.states[cond.index]
	if s.expected == 0 {
		return s.chance.Negated()
	}
	return s.chance
}

// buildSwitch takes pairs of a number and a label.
func (b *builder) buildSwitch(subject operand, pairs []operand) {
	for way, to := range b.flow.Succs(b.block) {
		b.marks[to].value = int32(way)
	}
	x := b.node(subject)
	matches := make([]int, len(pairs)/2)
	for i := range matches {
		matches[i] = 2 * i
	}
	compare := func(i, j int) int {
		if pairs[i].kind == operandInt && pairs[j].kind == operandInt {
			return cmp.Compare(pairs[i].value, pairs[j].value)
		}
		return b.p.bigOf(pairs[i]).Cmp(b.p.bigOf(pairs[j]))
	}
	slices.SortFunc(matches, compare)
	cases := make([]graph.Case, 0, len(matches))
	for k, i := range matches {
		if k > 0 && compare(matches[k-1], i) == 0 {
			b.p.failAt(pairs[max(i, matches[k-1])].pos, "this switch has the same case twice")
		}
		if way := b.marks[b.target(pairs[i+1])].value; way != 0 {
			cases = append(cases, graph.Case{Value: pairs[i].value, Way: way})
		}
	}
	if b.Type(x).IsWide() {
		// A Switch takes a word, so comparisons pick the way.
		way := b.Const(graph.I32, 0)
		for _, i := range matches {
			chosen := b.Const(graph.I32, int64(b.marks[b.target(pairs[i+1])].value))
			way = b.Select(b.Compare(graph.Eq, x, b.node(pairs[i])), chosen, way)
		}
		x, cases = way, cases[:0]
		for i := 1; i < len(b.flow.Succs(b.block)); i++ {
			cases = append(cases, graph.Case{Value: int64(i), Way: int32(i)})
		}
	}
	b.leaveBy(x, cases)
}

func (b *builder) leaveBy(x graph.Node, cases []graph.Case) {
	if len(b.flow.Succs(b.block)) == 1 {
		b.Jump()
	} else {
		b.Switch(x, cases)
	}
}

// buildIndirectBranch switches on the numbers that stand for the addresses of blocks.
func (b *builder) buildIndirectBranch(address operand) {
	p := b.p
	var cases []graph.Case
	for way, to := range b.flow.Succs(b.block) {
		name := p.localName(p.blocks[to].label)
		if name == "" {
			name = strconv.FormatInt(p.blocks[to].number, 10)
		}
		if number := p.unit.labels[labelKey{p.function, name}]; number != 0 {
			cases = append(cases, graph.Case{Value: number, Way: int32(1 + way)})
		}
	}
	slices.SortFunc(cases, func(x, y graph.Case) int { return cmp.Compare(x.Value, y.Value) })
	b.Dispatch(b.node(address), slices.CompactFunc(cases, func(x, y graph.Case) bool { return x.Value == y.Value }))
}

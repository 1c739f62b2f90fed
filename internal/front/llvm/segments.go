package llvm

import (
	"pablo/graph"
	"pablo/internal/ir/asm"
	"pablo/internal/target/x86"
)

// A pointer in one of two address spaces is an offset from the base of a segment, as __seg_gs and __seg_fs ask.
// It is a word like any other, until a load or a store uses it. That is a statement of assembly.

type segment uint8

const (
	noSegment segment = iota
	segmentGS
	segmentFS
)

var segmentNames = [...]string{segmentGS: "%gs", segmentFS: "%fs"}

func (p *parser) parseAddressSpace() {
	if pos := p.start; p.parseSegment() != noSegment {
		p.refuseAt(pos, "only a pointer can have an address space")
	}
}

func (p *parser) parseSegment() segment {
	const first = 256
	pos := p.start
	p.next()
	p.expect('(')
	space := p.parseCount()
	if space != 0 && space != first && space != first+1 {
		p.refuseAt(pos, "address spaces are not supported, but for those of __seg_fs and __seg_gs")
	}
	p.expect(')')
	return segment(max(space-first+1, 0))
}

// checkSegment follows an instruction that has spelled such a pointer's type.
func (p *parser) checkSegment(in *instruction) {
	switch in.opcode {
	case opReadModifyWrite, opCompareExchange, opVaArg, opIntrinsic, opAssembly, opAssemblyGoto:
	case opCall:
		if !passesCopies(p.sites[in.aux].Signature) {
			return
		}
	default:
		return
	}
	p.refuseAt(in.pos, "a pointer into a segment can only be loaded from and stored to, one scalar at a time")
}

func (p *parser) parseAddressSpaceCast(in *instruction) {
	from := p.parseCastOperand(in)
	p.checkCast(p.scalar(from) == typePtr && from == in.typ, in, from)
}

// accessSegment loads a value of type t or, if x is set, stores that.
func (b *builder) accessSegment(pos int32, s segment, t graph.Type, address, x graph.Node) graph.Node {
	word := graph.Int(8 * t.Bytes())
	if !x86.IsMachineInt(word) {
		b.p.refuseAt(pos, "an access to a segment must have 1, 2, 4 or 8 bytes")
	}
	at := b.p.placeOf(pos, int32(b.Position))
	statement := &asm.Statement{Line: at.Line, Column: at.Column, Operands: []asm.Operand{
		{Place: asm.InRegister, Arg: 0, Result: asm.None}, {Place: asm.InRegister, Arg: 1, Result: asm.None},
	}}
	var text template
	memory := func() {
		text.add(segmentNames[s] + ":")
		text.hole(asm.Piece{Operand: 0, Bytes: 8, Modifier: 'a'})
	}
	register := func() { text.hole(asm.Piece{Operand: 1, Bytes: uint8(word.Bytes())}) }
	signature, args := &graph.Signature{Params: []graph.Param{{Type: graph.Ptr}}}, []graph.Node{address}
	first, second := memory, register
	if x == graph.None {
		statement.Operands[1] = asm.Operand{Arg: asm.None, Result: 0}
		signature.Results = []graph.Param{{Type: word}}
	} else {
		first, second = register, memory
		signature.Params, args = append(signature.Params, graph.Param{Type: word}), append(args, b.reinterpret(word, x))
	}
	text.add("mov\t")
	first()
	text.add(", ")
	second()
	statement.Text = text.finish()
	call := b.callStatement(int64(pos), statement, signature, 0, args...)
	if x != graph.None {
		return graph.None
	}
	return b.reinterpret(t, b.Add(graph.Proj, word, graph.ProjValue, call))
}

package llvm

import (
	"encoding/binary"
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/obj"
)

// dataWriter turns an initializer into a symbol's bytes and relocations as it is parsed.
type dataWriter struct {
	*parser
	symbol *obj.Symbol
	id     obj.SymbolID
}

func (t *topLevel) parseInitializer(s *obj.Symbol, id obj.SymbolID, typ typeID) {
	w := dataWriter{&t.parser, s, id}
	w.parseData(typ, 0)
}

func (w *dataWriter) parseData(id typeID, offset int64) {
	switch t := w.types[id]; {
	case w.is("zeroinitializer") || w.is("undef") || w.is("poison"):
		w.next()
	case w.is("c"):
		w.write(offset, w.parseBytes(id))
	case t.isAggregate():
		w.parseMembers(id, func(m field) { w.parseData(m.typ, offset+m.offset) })
	default:
		w.writeOperand(w.parseOperand(id), offset)
		w.operands, w.expressions, w.bigs = w.operands[:0], w.expressions[:0], w.bigs[:0]
	}
}

func (w *dataWriter) writeOperand(o operand, offset int64) {
	t := w.types[o.typ]
	size := (t.bits() + 7) / 8
	switch {
	case t.kind == kindVector && o.kind == operandExpression && w.expressions[o.index].opcode == opAggregate:
		w.writeVector(t, w.operandsOf(&w.expressions[o.index]), offset)
	case o.kind == operandBig || o.kind == operandInt && size > 8:
		w.writeBig(offset, ir.UnsignedBig(w.bigOf(o), t.bits()))
	default:
		w.writeAddress(o, w.evaluate(o), offset, size)
	}
}

func (w *dataWriter) writeVector(t *typeInfo, lanes []operand, offset int64) {
	width := w.types[t.elem].bits()
	if width%8 == 0 {
		for i, lane := range lanes {
			w.writeOperand(lane, offset+int64(i)*width/8)
		}
		return
	}
	packed, ok := w.packLanes(lanes, width)
	if !ok {
		w.failAt(lanes[0].pos, "the lanes of this vector must be plain numbers")
	}
	w.writeBig(offset, packed)
}

func (w *dataWriter) writeBig(offset int64, v *big.Int) {
	bytes := v.Bytes()
	slices.Reverse(bytes)
	w.write(offset, bytes)
}

func (w *dataWriter) writeAddress(o operand, v address, offset, size int64) {
	reloc := obj.Reloc{Offset: offset, Symbol: v.plus, Addend: v.addend}
	switch {
	case v.plus == 0 && v.minus == 0:
		if t := w.types[o.typ].value; t.IsWord() {
			v.addend &= int64(t.Mask())
		}
		var bytes [8]byte
		w.write(offset, binary.LittleEndian.AppendUint64(bytes[:0], uint64(v.addend))[:size])
		return
	case v.minus == 0 && size == 8:
		reloc.Kind = obj.Abs64
	case v.plus != 0 && v.minus == w.id && size == 4:
		reloc.Kind, reloc.Addend = obj.PC32, v.addend+offset
	case v.plus != 0 && v.minus == w.id && size == 8:
		reloc.Kind, reloc.Addend = obj.PC64, v.addend+offset
	default:
		w.failNotRelocatable(o.pos)
	}
	w.symbol.Relocs = append(w.symbol.Relocs, reloc)
}

// write adds bytes past all that were written before. Long runs of zeros are left out.
func (w *dataWriter) write(offset int64, bytes []byte) {
	const longestGap = 64
	if !slices.ContainsFunc(bytes, func(c byte) bool { return c != 0 }) {
		return
	}
	s := w.symbol
	if n := len(s.Chunks); n == 0 || offset-s.Chunks[n-1].Offset-int64(len(s.Chunks[n-1].Bytes)) > longestGap {
		s.Chunks = append(s.Chunks, obj.Chunk{Offset: offset})
	}
	last := &s.Chunks[len(s.Chunks)-1]
	gap := offset - last.Offset - int64(len(last.Bytes))
	last.Bytes = append(append(last.Bytes, make([]byte, gap)...), bytes...)
}

// address is a constant as the linker sees it: plus - minus + addend.
type address struct {
	plus, minus obj.SymbolID
	addend      int64
}

func (p *parser) failNotRelocatable(pos int32) {
	p.failAt(pos, "this constant is not supported in an initializer: it must come to a number, "+
		"a 64-bit address, or the distance of an address from this variable; set it in a constructor")
}

// evaluate computes a scalar constant of at most 64 bits.
func (p *parser) evaluate(o operand) address {
	t := p.types[o.typ].value
	switch {
	case o.kind == operandInt:
		return address{addend: o.value}
	case o.kind == operandSymbol:
		return address{plus: obj.SymbolID(o.index)}
	case o.kind != operandExpression || t.IsVector() || t.Bits() > 64:
		p.failNotRelocatable(o.pos)
	}
	e := &p.expressions[o.index]
	args := p.operandsOf(e)
	v := p.evaluate(args[0])
	from := p.types[args[0].typ].value
	switch isNumber := v.plus == 0 && v.minus == 0; {
	case e.opcode == opElementPointer:
		v.addend += e.aux
		for _, index := range args[1:] {
			term := p.evaluate(index)
			if term.plus != 0 || term.minus != 0 {
				p.failNotRelocatable(index.pos)
			}
			v.addend += term.addend * index.scale
		}
	case e.opcode == opCast && t.Bits() <= from.Bits() && (e.op == graph.Trunc || e.op == graph.Bitcast):
	case e.opcode == opCast && isNumber && e.op == graph.Sext:
	case e.opcode == opCast && isNumber && e.op == graph.Zext:
		v.addend &= int64(from.Mask())
	case e.opcode == opBinary:
		v = p.combine(e, v, p.evaluate(args[1]))
	default:
		p.failNotRelocatable(o.pos)
	}
	v.addend = t.Wrap(v.addend)
	return v
}

func (p *parser) combine(e *instruction, x, y address) address {
	numbers := x.plus|x.minus|y.plus|y.minus == 0
	switch {
	case e.op == graph.Add:
	case e.op == graph.Sub:
		y = address{plus: y.minus, minus: y.plus, addend: -y.addend}
	case e.op == graph.Mul && numbers:
		return address{addend: x.addend * y.addend}
	case e.op == graph.Xor && numbers:
		return address{addend: x.addend ^ y.addend}
	case e.op == graph.Shl && numbers:
		return address{addend: x.addend << uint64(y.addend)}
	default:
		p.failNotRelocatable(e.pos)
	}
	if x.plus == y.minus {
		x.plus, y.minus = 0, 0
	}
	if x.minus == y.plus {
		x.minus, y.plus = 0, 0
	}
	if x.plus != 0 && y.plus != 0 || x.minus != 0 && y.minus != 0 {
		p.failNotRelocatable(e.pos)
	}
	return address{x.plus | y.plus, x.minus | y.minus, x.addend + y.addend}
}

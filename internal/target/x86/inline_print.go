package x86

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pablo/internal/ir/asm"
	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// SizeModifiers are GCC's letters that choose a part of a register, and mean nothing to other operands.
const SizeModifiers = "bhwkqxtg"

func (e *Emitter) appendOperand(text []byte, s *Statement, piece asm.Piece, pushed int32) []byte {
	o, bound := &s.Operands[piece.Operand], &s.bindings[piece.Operand]
	allow := func(modifiers, kind string) {
		if piece.Modifier != 0 && strings.IndexByte(SizeModifiers+modifiers, piece.Modifier) < 0 {
			e.refuse(s.Errorf("the modifier '%c' does not suit an operand that is %s", piece.Modifier, kind))
		}
	}
	switch {
	case bound.Immediate:
		allow("aclnpPV", "a constant")
		return e.appendImmediate(text, bound, piece)
	case o.Place == asm.InMemory:
		allow("aAHP", "in memory")
		return e.appendMemory(text, e.memoryOf(s, bound, pushed), piece)
	case o.Place == asm.OnStack:
		allow("", "on the x87 stack")
		return fmt.Appendf(appendSigil(text, '%', piece), "st(%d)", o.Depth)
	}
	allow("aAnPV", "in a register")
	return AppendRegisterOperand(text, cmp.Or(o.Register, e.allocated(bound)), piece)
}

func appendSigil(text []byte, sigil byte, piece asm.Piece) []byte {
	if piece.Intel || piece.Modifier == 'V' && sigil == '%' {
		return text
	}
	return append(text, sigil)
}

// AppendRegisterOperand spells r as a hole asks.
func AppendRegisterOperand(text []byte, r mir.Reg, piece asm.Piece) []byte {
	name := string(appendRegister(nil, reg(r), piece.Bytes)[len("%"):])
	switch piece.Modifier {
	case 'h':
		name = name[:1] + "h"
	case 'a':
		if piece.Intel {
			return append(text, "["+name+"]"...)
		}
		return append(text, "(%"+name+")"...)
	case 'A':
		text = appendSigil(text, '*', piece)
	case 'n':
		text = append(text, '-')
	}
	return append(appendSigil(text, '%', piece), name...)
}

func (e *Emitter) appendImmediate(text []byte, bound *Binding, piece asm.Piece) []byte {
	bare := strings.IndexByte("aclnpP", piece.Modifier) >= 0
	if !bare {
		text = appendSigil(text, '$', piece)
	}
	if bound.Symbol == 0 {
		if piece.Modifier == 'n' {
			return strconv.AppendInt(text, -bound.Value, 10)
		}
		return strconv.AppendInt(text, bound.Value, 10)
	}
	switch {
	case piece.Modifier == 'a':
		return e.appendMemory(text, memory{space: Symbol, ref: int32(bound.Symbol), disp: int32(bound.Value)}, piece)
	case piece.Modifier == 'n':
		text, bound = append(text, '-'), &Binding{Symbol: bound.Symbol, Value: -bound.Value}
	case piece.Intel && !bare:
		text = append(text, "offset "...)
	}
	return e.appendReference(text, bound.Symbol, obj.PC32, bound.Value)
}

func (e *Emitter) appendReference(text []byte, symbol obj.SymbolID, kind obj.RelocKind, offset int64) []byte {
	e.code.refer(kind, int32(symbol), 0)
	return obj.AppendAddend(e.options.File.AppendOperand(text, symbol, kind), offset)
}

// memoryOf is an operand's address, in real registers.
func (e *Emitter) memoryOf(s *Statement, bound *Binding, pushed int32) memory {
	a, registers := bound.Address, e.f.Operands[bound.first:]
	m := memory{space: a.Space, ref: a.Ref, disp: a.Disp, scale: max(a.Scale, 1)}
	if a.Base != 0 {
		m.base, registers = reg(registers[0].Reg), registers[1:]
	}
	if a.Index != 0 {
		m.index = reg(registers[0].Reg)
	}
	e.outOfReach = !e.frame.resolve(&m) || e.outOfReach
	if base := mir.Reg(m.base); base == RSP {
		m.disp += pushed
	} else if slices.Contains(s.borrowed, base) {
		e.refuse(s.Errorf("this assembly changes %s, which this function needs to reach a memory operand",
			registerName(base)))
	}
	return m
}

func (e *Emitter) appendMemory(text []byte, m memory, piece asm.Piece) []byte {
	switch piece.Modifier {
	case 'H':
		m.disp += 8
	case 'A':
		text = appendSigil(text, '*', piece)
	}
	if m.space == Symbol && piece.Modifier == 'P' {
		return e.appendReference(text, obj.SymbolID(m.ref), obj.PC32, int64(m.disp))
	}
	if !piece.Intel {
		if m.space.hasSymbol() {
			e.code.refer(relocKinds[m.space], m.ref, 0)
		}
		return e.appendAddress(text, &m, 0)
	}
	base := "rip"
	if m.space != Symbol {
		base = registerName(mir.Reg(m.base))
	}
	if text = append(text, "["+base...); m.index != 0 {
		text = fmt.Appendf(text, "+%s*%d", registerName(mir.Reg(m.index)), m.scale)
	}
	if m.space.hasSymbol() {
		text = e.appendReference(append(text, '+'), obj.SymbolID(m.ref), relocKinds[m.space], int64(m.disp))
		return append(text, ']')
	}
	return append(obj.AppendAddend(text, int64(m.disp)), ']')
}

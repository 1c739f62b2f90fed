package x86

import (
	"encoding/binary"
	"strconv"

	"pablo/internal/obj"
)

// endLine ends the line of assembly that text, which extends e.text, holds.
func (e *Emitter) endLine(text []byte, line, node int32) {
	if e.options.Listing != nil {
		e.options.Listing(text[len(e.text):], line, node)
	}
	e.text = append(text, '\n')
}

// endInstruction is endLine with a comment, if the source has changed since the last one.
func (e *Emitter) endInstruction(text []byte) {
	if e.options.Comment != nil && e.source != e.commented {
		e.commented = e.source
		if comment := e.options.Comment(e.source.Line, e.source.node); comment != "" {
			text = obj.AppendComment(append(text, "\t# "...), comment)
		}
	}
	e.endLine(text, e.source.Line, e.source.node)
}

func (e *Emitter) directive(text string) {
	if e.options.Assembly {
		e.endLine(append(append(e.text, '\t'), text...), 0, 0)
	}
}

// print writes in as a line of AT&T syntax.
func (e *Emitter) print(in *inst, encoding encodings) {
	f := in.form
	text := appendMnemonic(append(e.text, '\t'), in, encoding)
	separator := "\t"
	rounded := in.mode&modeRounded != 0
	for i := len(f.params) - 1; i >= 0; i-- {
		p := &f.params[i]
		if f.op == XADD || f.op == XCHG { // memory is the destination, though not the first argument
			p = &f.params[len(f.params)-1-i]
		}
		if !p.shown || f.tied(p, encoding) {
			continue
		}
		if rounded && p.kinds&kindVec != 0 {
			text = in.appendRounding(append(text, separator...))
			separator, rounded = ", ", false
		}
		if i == 0 && f.quirks&(mergesUpper|bothFields) != 0 {
			for _, unnamed := range [...]place{inRM, inV} {
				if f.at[unnamed] < 0 && (unnamed == inRM || encoding != legacy) {
					text = appendRegister(append(text, separator...), in.regs[unnamed], in.size)
					separator = ", "
				}
			}
		}
		text = e.appendArgument(append(text, separator...), in, p)
		separator = ", "
	}
	if in.mask != 0 {
		text = append(appendRegister(append(text, '{'), in.mask, 0), '}')
	}
	if in.mode&modeZeroing != 0 {
		text = append(text, "{z}"...)
	}
	e.endInstruction(text)
}

func (in *inst) appendRounding(text []byte) []byte {
	if in.form.quirks&rounds == 0 {
		return append(text, "{sae}"...)
	}
	return append(append(append(text, '{'), roundingNames[in.cond]...), "-sae}"...)
}

func appendMnemonic(text []byte, in *inst, encoding encodings) []byte {
	f := in.form
	name := f.name
	if in.mode&modeLocked != 0 {
		text = append(text, "lock "...)
	}
	if in.mode&modeUntracked != 0 {
		text = append(text, "notrack "...)
	}
	if f.quirks&namesVEX != 0 {
		text = append(text, "{vex} "...)
	}
	switch {
	case encoding == evex && f.nameEVEX != "":
		name = f.nameEVEX
	case encoding != legacy && f.quirks&sse != 0:
		text = append(text, 'v')
	case f.op == MOV && f == formOf(MOV, formLoadImm) && in.size == 8 && in.imm != int64(int32(in.imm)):
		name = "movabsq"
	}
	for _, c := range []byte(name) {
		switch {
		case c == '%' && f.op != FPOP:
			text = append(text, "bwlq"[log2(in.size)])
		case c == '?':
			text = append(text, condNames[in.cond]...)
		case c != '@':
			text = append(text, c)
		case encoding != legacy && in.size < 64:
			text = append(text, "xy"[in.size/32])
		}
	}
	return text
}

func (e *Emitter) appendArgument(text []byte, in *inst, p *param) []byte {
	op := in.form.op
	switch {
	case p.kinds == kindImm:
		return strconv.AppendInt(append(text, '$'), in.signedImm(), 10)
	case p.kinds == kindSymbol:
		if op == GOTOFFSET {
			text = append(text, '$')
		}
		kind, _ := symbolReloc(op)
		return e.options.File.AppendOperand(text, obj.SymbolID(in.ref), kind)
	case op == CALL || op == opJump:
		text = append(text, '*')
	}
	switch {
	case p.fixed != 0:
		return appendRegister(text, reg(p.fixed), p.width.bytes(in.size))
	case p.place != inRM || !in.inMemory:
		return appendRegister(text, in.regs[p.place], p.width.bytes(in.size))
	}
	text = e.appendAddress(text, &in.memory, p.width.bytes(in.size))
	if in.mode&modeBroadcast != 0 {
		text = append(strconv.AppendInt(append(text, "{1to"...), int64(in.size/in.rmBytes()), 10), '}')
	}
	return text
}

func appendRegister(text []byte, r reg, bytes uint8) []byte {
	text = append(text, '%')
	switch r.kind() {
	case kindGPR:
		return append(text, gprNames[log2(bytes)][numbers[r]]...)
	case kindVec:
		text = append(text, "xyz"[bytes/32], 'm', 'm')
	default:
		text = append(text, 'k')
	}
	return strconv.AppendInt(text, int64(numbers[r]), 10)
}

// appendAddress takes the length of the index, if that is a vector.
func (e *Emitter) appendAddress(text []byte, m *memory, indexBytes uint8) []byte {
	if m.space.IsSegmented() {
		text = append(text, "%fs:"...)
	}
	switch m.space {
	case Plain, Thread:
		if m.disp != 0 || m.base|m.index == 0 {
			text = strconv.AppendInt(text, int64(m.disp), 10)
		}
		return appendBaseAndIndex(text, m, indexBytes)
	case Pool:
		text = append(e.appendLabelPrefix(text), "pool"...)
	case spaceTable:
		text = e.appendTableLabel(text, int(m.ref))
	default:
		text = e.options.File.AppendOperand(text, obj.SymbolID(m.ref), relocKinds[m.space])
	}
	text = obj.AppendAddend(text, int64(m.disp))
	if m.space <= PlusModuleOffset {
		return appendBaseAndIndex(text, m, indexBytes)
	}
	return append(text, "(%rip)"...)
}

func appendBaseAndIndex(text []byte, m *memory, indexBytes uint8) []byte {
	if m.base|m.index == 0 {
		return text
	}
	text = append(text, '(')
	if m.base != 0 {
		text = appendRegister(text, m.base, 8)
	}
	if m.index != 0 {
		if m.index.kind() == kindGPR {
			indexBytes = 8
		}
		text = appendRegister(append(text, ','), m.index, indexBytes)
		if m.scale > 1 {
			text = append(text, ',', '0'+m.scale)
		}
	}
	return append(text, ')')
}

func (e *Emitter) appendLabelPrefix(text []byte) []byte {
	return append(strconv.AppendInt(append(text, ".L"...), int64(e.options.Symbol), 10), '_')
}

func (e *Emitter) appendTableLabel(text []byte, table int) []byte {
	return strconv.AppendInt(append(e.appendLabelPrefix(text), "table"...), int64(table), 10)
}

// appendLabel spells l. Its number makes it unique; the source's name is for the reader.
func (e *Emitter) appendLabel(text []byte, l label) []byte {
	text = strconv.AppendInt(e.appendLabelPrefix(text), int64(l), 10)
	if int(l) >= len(e.f.Blocks) || e.f.Blocks[l].Label == "" {
		return text
	}
	const longest = 60
	return obj.AppendHint(append(text, '.'), e.f.Blocks[l].Label, longest)
}

func (e *Emitter) printAlign(align int64) {
	e.endLine(append(strconv.AppendInt(append(e.text, "\t.balign "...), align, 10), ", 0"...), 0, 0)
}

// printData writes the constant pool and the jump tables.
func (e *Emitter) printData(frame *Frame) {
	if pool := frame.Constants; len(pool) > 0 {
		e.printAlign(poolAlign(len(pool)))
		e.endLine(append(e.appendLabelPrefix(e.text), "pool:"...), 0, 0)
		for len(pool) > 0 {
			var text []byte
			if len(pool) >= 8 {
				text = strconv.AppendUint(append(e.text, "\t.quad 0x"...), binary.LittleEndian.Uint64(pool), 16)
				pool = pool[8:]
			} else {
				text = strconv.AppendUint(append(e.text, "\t.byte 0x"...), uint64(pool[0]), 16)
				pool = pool[1:]
			}
			e.endLine(text, 0, 0)
		}
	}
	for i, table := range e.tables {
		e.printAlign(4)
		e.endLine(append(e.appendTableLabel(e.text, i), ':'), 0, 0)
		for _, target := range table {
			text := append(e.appendLabel(append(e.text, "\t.long "...), target), '-')
			e.endLine(e.appendTableLabel(text, i), 0, 0)
		}
	}
}

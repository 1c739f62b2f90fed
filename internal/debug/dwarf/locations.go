package dwarf

import (
	"bytes"
	"cmp"
	dw "debug/dwarf"
	"math"
	"slices"

	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// locator composes the location of one variable from its parts. What it cannot express, it leaves unavailable.
type locator struct {
	unit   *unit
	typ    metadata.Node
	parts  []part
	spans  []partSpan
	active []partSpan

	places []located // in order
	code   buffer    // their expressions; its fields have what they stand for as their bytes, so that equal ones compare so
}

// part says how some bits of a variable follow from a value.
type part struct {
	operations   []operation
	isAddress    bool   // of the bits; otherwise the result is the bits themselves
	offset, bits uint64 // if bits is zero, it is the whole variable
}

type partSpan struct {
	*obj.Span
	part int32
}

// located is the expression for a stretch.
type located struct {
	stretch
	start, end int32 // in locator.code
	field      int
}

func (u *unit) startLocation(typ metadata.Node) *locator {
	l := &u.locator
	l.unit, l.typ, l.parts, l.spans, l.places = u, typ, l.parts[:0], l.spans[:0], l.places[:0]
	l.code = buffer{l.code.bytes[:0], l.code.fields[:0]}
	return l
}

func (l *locator) totalBits() uint64 { return l.unit.layoutOf(l.typ).bits }

// add takes the spans of an operand or, if size is not zero, those of some bytes that it points to.
func (l *locator) add(x *expression, declares bool, offset, size int32, spans []obj.Span) {
	p := part{operations: x.operations, isAddress: declares && !x.isValue, offset: x.offset, bits: x.bits}
	switch last := len(p.operations) - 1; {
	case size != 0:
		if !l.narrow(&p, int64(offset), int64(size)) {
			return
		}
	case declares || x.isValue || last < 0:
	case p.operations[last].code == opDeref:
		p.operations, p.isAddress = p.operations[:last], true
	default:
		return
	}
	bits := p.bits
	if bits != 0 || !p.isAddress {
		total := l.totalBits()
		if total != 0 && p.offset >= total {
			return
		}
		if bits = cmp.Or(bits, total); total != 0 && bits >= total-p.offset {
			if bits, p.bits = total-p.offset, total-p.offset; p.offset == 0 {
				p.bits = 0
			}
		}
	}
	for i := range spans {
		if s := &spans[i]; s.From < s.To && l.canExpress(&p, bits, &s.Value) {
			l.spans = append(l.spans, partSpan{s, int32(len(l.parts))})
		}
	}
	l.parts = append(l.parts, p)
}

// narrow makes a part that starts from an address into one that starts from some of the bytes there.
func (l *locator) narrow(p *part, offset, size int64) (ok bool) {
	for ; len(p.operations) > 0 && p.operations[0].code == opPlusConstant; p.operations = p.operations[1:] {
		offset -= int64(p.operations[0].number)
	}
	if len(p.operations) > 0 {
		isPointer := p.operations[0].code == opDeref && offset == 0 && size == addressSize
		p.operations = p.operations[1:]
		return isPointer
	}
	start, bits := uint64(offset)*8, uint64(size)*8
	if offset < 0 || !p.isAddress || p.bits != 0 && start >= p.bits {
		return false
	}
	if p.bits != 0 {
		bits = min(bits, p.bits-start)
	}
	p.offset, p.bits, p.isAddress = p.offset+start, bits, false
	return true
}

// firstVector is the number of xmm0. The registers before it hold words.
const firstVector = 17

func (p *part) isInPlace(v *obj.Value) bool {
	return !p.isAddress && len(p.operations) == 0 && v.Steps == nil && (v.Kind == obj.InRegister || v.Kind == obj.InFrame)
}

func (l *locator) canExpress(p *part, bits uint64, v *obj.Value) bool {
	inVector := v.Kind == obj.InRegister && v.Register >= firstVector
	switch {
	case v.Kind == obj.Unavailable:
		return false
	case p.isInPlace(v):
		return bits <= 64 || inVector || v.Kind == obj.InFrame
	case v.Kind == obj.SymbolAddress:
		// To name a symbol that the code does not need could break the link.
		if s := &l.unit.file.Symbols[v.Symbol]; !s.HasBody() || v.Number != int64(int32(v.Number)) {
			return false
		}
	}
	return !inVector && (p.isAddress || bits <= 64)
}

// compose cuts the spans at each other's ends, and joins neighbours that come out the same.
func (l *locator) compose() {
	if len(l.parts) > 1 {
		slices.SortStableFunc(l.spans, func(a, b partSpan) int { return int(a.From - b.From) })
	}
	waiting, active := l.spans, l.active[:0]
	for at := int32(0); len(waiting)+len(active) > 0; {
		if len(active) == 0 {
			at = waiting[0].From
		}
		for ; len(waiting) > 0 && waiting[0].From <= at; waiting = waiting[1:] {
			i := len(active)
			for i > 0 && l.parts[active[i-1].part].offset > l.parts[waiting[0].part].offset {
				i--
			}
			active = slices.Insert(active, i, waiting[0])
		}
		end := int32(math.MaxInt32)
		if len(waiting) > 0 {
			end = waiting[0].From
		}
		for _, s := range active {
			end = min(end, s.To)
		}
		if at < end {
			l.addPlace(stretch{at, end}, active)
			at = end
		}
		active = slices.DeleteFunc(active, func(s partSpan) bool { return s.To <= at })
	}
	l.active = active
}

func (l *locator) addPlace(s stretch, pieces []partSpan) {
	b := &l.code
	place := located{stretch: s, start: b.size(), field: len(b.fields)}
	if first := &l.parts[pieces[0].part]; first.bits == 0 {
		l.encode(first, &pieces[0].Value)
	} else {
		l.encodePieces(pieces)
	}
	if place.end = b.size(); len(l.places) > 0 {
		last := &l.places[len(l.places)-1]
		if last.to == s.from && bytes.Equal(b.bytes[last.start:last.end], b.bytes[place.start:]) {
			last.to, b.bytes, b.fields = s.to, b.bytes[:place.start], b.fields[:place.field]
			return
		}
	}
	l.places = append(l.places, place)
}

// encodePieces names the gaps too, even the last, which gdb would otherwise show as zeros.
func (l *locator) encodePieces(pieces []partSpan) {
	at := uint64(0)
	for _, s := range pieces {
		if p := &l.parts[s.part]; p.offset >= at && p.bits != 0 {
			l.code.piece(p.offset - at)
			l.encode(p, &s.Value)
			l.code.piece(p.bits)
			at = p.offset + p.bits
		}
	}
	l.code.piece(max(l.totalBits(), at) - at)
}

func (b *buffer) piece(bits uint64) {
	switch {
	case bits%8 != 0:
		b.put(opBitPiece)
		b.unsigned(bits)
		b.put(0)
	case bits != 0:
		b.put(opPiece)
		b.unsigned(bits / 8)
	}
}

func (l *locator) encode(p *part, v *obj.Value) {
	b := &l.code
	if p.isInPlace(v) {
		switch {
		case v.Kind == obj.InFrame:
			b.based(v.Register, v.Number)
		case v.Register < 32:
			b.put(opRegister0 + v.Register)
		default:
			b.put(opRegister)
			b.unsigned(uint64(v.Register))
		}
		return
	}
	l.push(v)
	for s := v.Steps; s != nil; s = s.Next {
		b.step(s)
	}
	for _, o := range p.operations {
		b.operate(o)
	}
	if !p.isAddress {
		b.put(opStackValue)
	}
}

func (l *locator) push(v *obj.Value) {
	switch b := &l.code; v.Kind {
	case obj.Constant:
		b.put(opSigned)
		b.signed(v.Number)
	case obj.InRegister:
		b.based(v.Register, 0)
	case obj.InFrame:
		b.based(v.Register, v.Number)
		b.put(opDeref)
	case obj.FrameAddress:
		b.based(v.Register, v.Number)
	default:
		l.pushSymbol(v.Symbol, int32(v.Number))
	}
}

func (l *locator) pushSymbol(id obj.SymbolID, offset int32) {
	b, f := &l.code, obj.DebugField{At: l.code.size() + 1, Kind: obj.DataAddress, Symbol: id, To: offset}
	isThreadLocal := l.unit.file.Symbols[id].ThreadLocal
	if isThreadLocal {
		f.Kind = obj.ThreadOffset
		b.put(opConstant64)
	} else {
		b.put(opAddress)
	}
	b.fields = append(b.fields, f)
	b.long(int32(id))
	if b.long(offset); isThreadLocal {
		b.put(opThreadAddress)
	}
}

func (b *buffer) based(register uint8, offset int64) {
	if register == obj.CallFrame {
		b.put(opInFrame)
	} else {
		b.put(opBased0 + register)
	}
	b.signed(offset)
}

// writeOnly gives the current entry its one place.
func (l *locator) writeOnly() {
	s, p := l.spans[0], &l.parts[l.spans[0].part]
	if s.Value.Kind == obj.Constant && s.Value.Steps == nil && len(p.operations) == 0 && !p.isAddress && p.bits == 0 {
		l.unit.attribute(dw.AttrConstValue, formSigned).signed(s.Value.Number)
		return
	}
	l.writeExpression(l.unit.attribute(dw.AttrLocation, formExpression), l.places[0], false)
}

// writeExpression starts with its length, which in a list of DWARF 4 has two bytes.
func (l *locator) writeExpression(out *buffer, place located, inOlderList bool) {
	if size := place.end - place.start; !inOlderList {
		out.unsigned(uint64(size))
	} else if out.half(int(size)); size > math.MaxUint16 {
		le.PutUint16(out.bytes[out.size()-2:], 0)
		return
	}
	shift := out.size() - place.start
	out.put(l.code.bytes[place.start:place.end]...)
	for _, f := range l.code.fields[place.field:] {
		if f.At >= place.end {
			break
		}
		f.At += shift
		clear(out.bytes[f.At:][:addressSize])
		out.fields = append(out.fields, f)
	}
}

// describeLocation gives the current entry the places of a variable in an instance of its scope.
func (f *function) describeLocation(in *instance, v *local) {
	l := f.startLocation(v.Type)
	for _, use := range v.uses {
		if x := f.parseExpression(use.variable.Record.Expression); x != nil {
			l.add(x, use.variable.Record.Declares, use.variable.Offset, use.variable.Size, use.variable.Spans)
		}
	}
	if l.compose(); len(l.places) == 0 {
		return
	}
	if len(l.places) == 1 && f.isThroughout(in, l.places[0].stretch) {
		l.writeOnly()
		return
	}
	list := f.openList(locationSection)
	list.enter(f.symbol, baseOfLocations)
	for _, place := range l.places {
		list.stretch(place.stretch)
		l.writeExpression(list.buffer, place, f.version < 5)
	}
	list.end()
	f.attribute(dw.AttrLocation, formOffset).offset(locationSection, list.start)
}

// isThroughout reports whether a stretch has all of a scope's instructions.
func (f *function) isThroughout(in *instance, s stretch) bool {
	return s.from <= in.extent[0].from && s.to >= in.extent[len(in.extent)-1].to
}

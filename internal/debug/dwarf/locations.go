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
	*program
	*format
	typ    metadata.Node
	parts  []part
	spans  []partSpan
	active []partSpan

	places []located // in order
	code   buffer    // their expressions; its fields have what they stand for as their bytes, so that equal ones compare so
	out    *buffer   // the values of the last attributes that it has made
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
	portion // of locator.code
}

func (l *locator) start(typ metadata.Node) {
	l.typ, l.parts, l.spans, l.places = typ, l.parts[:0], l.spans[:0], l.places[:0]
	l.code = buffer{l.code.bytes[:0], l.code.fields[:0]}
}

func (l *locator) totalBits() uint64 { return l.layoutOf(l.typ).bits }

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
		if s := &l.file.Symbols[v.Symbol]; !s.HasBody() || v.Number != int64(int32(v.Number)) {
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
	place := located{s, b.rest()}
	if first := &l.parts[pieces[0].part]; first.bits == 0 {
		l.encode(first, &pieces[0].Value)
	} else {
		l.encodePieces(pieces)
	}
	if place.finish(); len(l.places) > 0 {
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
	isThreadLocal := l.file.Symbols[id].ThreadLocal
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

func (l *locator) begin(name dw.Attr, f form) encodedAttribute {
	const chunk, spare = 16 << 10, 1 << 10 // to start another is cheaper than to grow one
	if l.out == nil {
		l.out = new(buffer)
	} else if l.out.size() > chunk-spare {
		l.out = &buffer{make([]byte, 0, chunk), make([]obj.DebugField, 0, len(l.out.fields))}
	}
	return encodedAttribute{name, f, l.out.rest()}
}

// onlyPlace is for what has just one.
func (l *locator) onlyPlace() (where encodedAttribute) {
	s, p := l.spans[0], &l.parts[l.spans[0].part]
	if s.Value.Kind == obj.Constant && s.Value.Steps == nil && len(p.operations) == 0 && !p.isAddress && p.bits == 0 {
		where = l.begin(dw.AttrConstValue, formSigned)
		where.signed(s.Value.Number)
	} else {
		where = l.begin(dw.AttrLocation, formExpression)
		l.writeExpression(&l.places[0], false)
	}
	where.finish()
	return where
}

// writeExpression starts with its length, which in a list of DWARF 4 has two bytes.
func (l *locator) writeExpression(place *located, inOlderList bool) {
	out := l.out
	if size := place.end - place.start; !inOlderList {
		out.unsigned(uint64(size))
	} else if out.half(int(size)); size > math.MaxUint16 {
		le.PutUint16(out.bytes[out.size()-2:], 0)
		return
	}
	copied := len(out.fields)
	out.append(place.portion)
	for _, f := range out.fields[copied:] {
		clear(out.bytes[f.At:][:addressSize])
	}
}

// locateVariable takes the uses of one variable, in an instance of its scope.
func (l *locator) locateVariable(function obj.SymbolID, extent []stretch, uses []use) (_ encodedAttribute, ok bool) {
	l.start(uses[0].local.typ)
	for _, use := range uses {
		if x := l.parseExpression(use.variable.Record.Expression); x != nil {
			l.add(x, use.variable.Record.Declares, use.variable.Offset, use.variable.Size, use.variable.Spans)
		}
	}
	if l.compose(); len(l.places) == 0 {
		return encodedAttribute{}, false
	}
	if only := &l.places[0]; len(l.places) == 1 && only.from <= extent[0].from && only.to >= extent[len(extent)-1].to {
		return l.onlyPlace(), true
	}
	where := l.begin(dw.AttrLocation, formOffset)
	list := list{format: l.format, buffer: l.out}
	list.enter(function, baseOfLocations)
	for i := range l.places {
		list.stretch(l.places[i].stretch)
		l.writeExpression(&l.places[i], l.version < 5)
	}
	list.end()
	where.finish()
	return where, true
}

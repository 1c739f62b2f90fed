package dwarf

import (
	dw "debug/dwarf"
	"encoding/binary"

	"pablo/internal/base/dense"
	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// form is how an attribute's value is encoded.
type form uint8

const (
	formAddress    form = 0x01
	formLong       form = 0x06
	formString     form = 0x08
	formBlock      form = 0x09
	formByte       form = 0x0b
	formSigned     form = 0x0d
	formSharedText form = 0x0e
	formUnsigned   form = 0x0f
	formReference  form = 0x13
	formOffset     form = 0x17
	formExpression form = 0x18
	formPresent    form = 0x19
	formSixteen    form = 0x1e
)

// entryID indexes tree.entries. Zero is none.
type entryID int32

const rootEntry entryID = 1

// entry is a node of the tree. It can be referred to before it is begun.
type entry struct {
	node                      metadata.Node // what it stands for, if it is the only one that does
	shape                     int32         // indexes tree.shapes; zero until it is begun
	parent, first, last, next entryID
	start, end                int32 // of its values
	field                     int32 // the first of theirs
	offset, moved             int32 // once it is written: within the unit, and how far its values lie from their start
}

// shape is a tag with the names and forms of its attributes. It has an abbreviation for entries
// with children, and one for those without.
type shape struct {
	encoded string
	codes   [2]uint64
}

// reference is a place among an entry's values. It holds the ID of another, until that has an offset.
type reference struct {
	from entryID
	at   int32
}

// tree is the entries of a unit. An entry's attributes are all given before the next entry is begun.
type tree struct {
	*writer
	entries    dense.Pages[entry]
	references dense.Pages[reference]
	values     buffer
	current    entryID
	encoding   []byte // of the current entry's shape
	shapes     []shape
	shapeIDs   map[string]int32
}

func newTree(w *writer) *tree {
	t := &tree{writer: w, shapes: make([]shape, 1), shapeIDs: map[string]int32{}}
	t.reserveEntry(0)
	return t
}

func (t *tree) entry(id entryID) *entry { return t.entries.At(int(id)) }

func (t *tree) reserveEntry(n metadata.Node) entryID {
	return entryID(t.entries.Add(entry{node: n}))
}

func (t *tree) isBegun(id entryID) bool { return id == t.current || t.entry(id).shape != 0 }

func (t *tree) add(parent entryID, tag dw.Tag) entryID {
	id := t.reserveEntry(0)
	t.begin(id, parent, tag)
	return id
}

// begin makes an entry the last child of its parent.
func (t *tree) begin(id, parent entryID, tag dw.Tag) {
	t.endEntry()
	t.values.reserve(256)
	e, above := t.entry(id), t.entry(parent)
	e.parent, e.start, e.field = parent, t.values.size(), int32(len(t.values.fields))
	if above.first == 0 {
		above.first = id
	} else {
		t.entry(above.last).next = id
	}
	above.last, t.current, t.encoding = id, id, le.AppendUint16(t.encoding[:0], uint16(tag))
}

func (t *tree) endEntry() {
	if t.current == 0 {
		return
	}
	id := t.shapeIDs[string(t.encoding)]
	if id == 0 {
		id, t.shapes = int32(len(t.shapes)), append(t.shapes, shape{encoded: string(t.encoding)})
		t.shapeIDs[t.shapes[id].encoded] = id
	}
	e := t.entry(t.current)
	e.shape, e.end, t.current = id, t.values.size(), 0
}

// attribute starts one, whose value the caller then appends to the buffer.
func (t *tree) attribute(name dw.Attr, f form) *buffer {
	t.encoding = append(binary.AppendUvarint(t.encoding, uint64(name)), byte(f))
	return &t.values
}

func (t *tree) flag(name dw.Attr, isSet bool) {
	if isSet {
		t.attribute(name, formPresent)
	}
}

func (t *tree) number(name dw.Attr, value uint64) { t.attribute(name, formUnsigned).unsigned(value) }

func (t *tree) nonzero(name dw.Attr, value uint64) {
	if value != 0 {
		t.number(name, value)
	}
}

func (t *tree) block(name dw.Attr, f form, bytes []byte) {
	b := t.attribute(name, f)
	b.unsigned(uint64(len(bytes)))
	b.put(bytes...)
}

// string gives nothing for an empty one. A short one is not worth a relocation.
func (t *tree) string(name dw.Attr, text string) {
	const longestInPlace = 11
	if text == "" {
		return
	}
	if len(text) <= longestInPlace {
		t.attribute(name, formString).text(text)
		return
	}
	t.attribute(name, formSharedText).offset(stringSection, t.strings.offsetOf(text))
}

func (t *tree) reference(name dw.Attr, to entryID) {
	if to != 0 {
		t.references.Add(reference{t.current, t.values.size()})
		t.attribute(name, formReference).long(int32(to))
	}
}

// encodedAttribute is one that was made before its entry. With formOffset it holds the list of locations itself.
type encodedAttribute struct {
	name dw.Attr
	form form
	portion
}

func (t *tree) encoded(a encodedAttribute) {
	if a.form != formOffset {
		t.attribute(a.name, a.form).append(a.portion)
		return
	}
	l := t.openList(locationSection)
	l.append(a.portion)
	t.attribute(a.name, a.form).offset(locationSection, l.start)
}

// extent says which of a function's instructions belong to the entry.
func (t *tree) extent(function obj.SymbolID, stretches []stretch) {
	if len(stretches) == 1 {
		t.attribute(dw.AttrLowpc, formAddress).address(function, stretches[0].from)
		t.distance(t.attribute(dw.AttrHighpc, formLong), obj.Distance32, function, stretches[0])
		return
	}
	l := t.openList(rangeSection)
	l.enter(function, baseOfRanges)
	for _, s := range stretches {
		l.stretch(s)
	}
	l.end()
	t.attribute(dw.AttrRanges, formOffset).offset(rangeSection, l.start)
}

// beginUnit begins the root. The unit's lines must be the next to be written.
func (t *tree) beginUnit(producer string, source metadata.File, functions []obj.SymbolID) {
	t.add(0, dw.TagCompileUnit)
	t.string(dw.AttrProducer, producer)
	t.string(dw.AttrName, source.Name)
	t.string(dw.AttrCompDir, source.Directory)
	t.attribute(dw.AttrStmtList, formOffset).offset(lineSection, t.sections[lineSection].size())
	if len(functions) == 0 {
		return
	}
	l := t.openList(rangeSection)
	for _, function := range functions {
		l.wholeFunction(function)
	}
	l.end()
	t.attribute(dw.AttrLowpc, formAddress).quad(0)
	t.attribute(dw.AttrRanges, formOffset).offset(rangeSection, l.start)
	t.writeAddresses(t.sections[infoSection].size(), functions)
}

// write appends the unit to its section. It gives an entry that the root does not lead to, if there is one.
func (t *tree) write() (lost entryID) {
	const compileUnit = 1
	t.endEntry()
	out, abbreviations := &t.sections[infoSection], &t.sections[abbreviationSection]
	out.reserve(len(t.values.bytes) + 3*t.entries.Len() + 16)
	out.fields = dense.Roomy(out.fields, len(t.values.fields))
	table := out.open(t.version)
	if t.version >= 5 {
		out.put(compileUnit, addressSize)
	}
	if out.offset(abbreviationSection, abbreviations.size()); t.version < 5 {
		out.put(addressSize)
	}
	codes := uint64(0)
	for id := rootEntry; id != 0; {
		e := t.entry(id)
		e.offset = out.size() - table.at
		hasChildren := min(e.first, 1)
		code := &t.shapes[e.shape].codes[hasChildren]
		if *code == 0 {
			codes++
			*code = codes
			abbreviations.abbreviate(codes, t.shapes[e.shape].encoded, byte(hasChildren))
		}
		out.unsigned(*code)
		e.moved = out.size() - e.start
		out.append(portion{&t.values, e.start, e.end, e.field})
		for id = e.first; id == 0 && e.parent != 0; e = t.entry(e.parent) {
			if id = e.next; id == 0 {
				out.put(0)
			}
		}
	}
	abbreviations.put(0)
	for i := range t.references.Len() {
		r := t.references.At(i)
		if from := t.entry(r.from); from.offset != 0 {
			to := out.bytes[r.at+from.moved:]
			le.PutUint32(to, uint32(t.entry(entryID(le.Uint32(to))).offset))
		}
	}
	t.close(out, table)
	for id := range entryID(t.entries.Len()) {
		if e := t.entry(id); e.offset == 0 && e.node != 0 {
			return id
		}
	}
	return 0
}

func (b *buffer) abbreviate(code uint64, shape string, hasChildren byte) {
	b.unsigned(code)
	b.unsigned(uint64(shape[0]) | uint64(shape[1])<<8)
	b.put(hasChildren)
	b.text(shape[2:])
	b.put(0)
}

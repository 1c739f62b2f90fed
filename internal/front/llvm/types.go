package llvm

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/obj"
)

// typeID indexes a typeTable. Equal types have equal ids.
type typeID int32

const (
	noType typeID = iota
	typeVoid
	typeLabel
	typeMetadata
	typePtr
	typeI1
	typeI8
	typeI16
	typeI32
	typeI64
	typeFloat
	typeDouble
	typeX87
	typeHalf
	typeBFloat
	typeFP128
)

type typeKind uint8

const (
	kindOther typeKind = iota // it has no size
	kindInt
	kindFloat
	kindPtr
	kindVector
	kindArray
	kindStruct
)

type typeInfo struct {
	kind        typeKind
	packed      bool
	depth       int16
	value       graph.Type // if one node holds it
	size, align int64      // as an element of an array; align is zero if it has no size
	parts       int32      // how many nodes hold it; over maxParts if it cannot be a value
	elem        typeID
	count       int64
	fields      []field
	name        string

	// As a stack protector sees it, which looks into structs but not into arrays.
	hasArray  bool
	byteArray int64 // the size of the largest array of bytes
}

type field struct {
	typ    typeID
	part   int32 // the position of its first part
	offset int64
}

// typeTable interns types. Each BodyReader extends its own copy of the top level's.
type typeTable struct {
	types       []*typeInfo
	ids         map[string]typeID
	key         []byte
	maxIntAlign int64
}

func newTypeTable() typeTable {
	scalar := func(name string, kind typeKind, value graph.Type, size int64) *typeInfo {
		return &typeInfo{name: name, kind: kind, value: value, size: size, align: size, parts: 1}
	}
	return typeTable{ids: map[string]typeID{}, maxIntAlign: 16, types: []*typeInfo{
		noType:       {},
		typeVoid:     {name: "void"},
		typeLabel:    {name: "label"},
		typeMetadata: {name: "metadata"},
		typePtr:      scalar("ptr", kindPtr, graph.Ptr, 8),
		typeI1:       scalar("i1", kindInt, graph.I1, 1),
		typeI8:       scalar("i8", kindInt, graph.I8, 1),
		typeI16:      scalar("i16", kindInt, graph.I16, 2),
		typeI32:      scalar("i32", kindInt, graph.I32, 4),
		typeI64:      scalar("i64", kindInt, graph.I64, 8),
		typeFloat:    scalar("float", kindFloat, graph.F32, 4),
		typeDouble:   scalar("double", kindFloat, graph.F64, 8),
		typeX87:      scalar("x86_fp80", kindFloat, graph.F80, 16),
		typeHalf:     scalar("half", kindFloat, graph.I16, 2),
		typeBFloat:   scalar("bfloat", kindFloat, graph.I16, 2),
		typeFP128:    scalar("fp128", kindFloat, graph.I128, 16),
	}}
}

func (tt *typeTable) clone() typeTable {
	return typeTable{types: slices.Clone(tt.types), ids: maps.Clone(tt.ids), maxIntAlign: tt.maxIntAlign}
}

// lookup finds the type that the arguments spell. If there is none, intern must come next.
func (tt *typeTable) lookup(kind typeKind, count int64, members ...typeID) typeID {
	tt.key = binary.AppendVarint(append(tt.key[:0], byte(kind)), count)
	for _, member := range members {
		tt.key = binary.AppendVarint(tt.key, int64(member))
	}
	return tt.ids[string(tt.key)]
}

func (tt *typeTable) intern(t *typeInfo) typeID {
	id := tt.addType(t)
	tt.ids[string(tt.key)] = id
	return id
}

func (tt *typeTable) addType(t *typeInfo) typeID {
	tt.types = append(tt.types, t)
	return typeID(len(tt.types) - 1)
}

func (tt *typeTable) intType(width int64) typeID {
	switch width {
	case 1:
		return typeI1
	case 8, 16, 32, 64:
		return typeI8 + typeID(bits.TrailingZeros64(uint64(width/8)))
	}
	if id := tt.lookup(kindInt, width); id != noType {
		return id
	}
	value := graph.Int(width)
	align := min(powerOfTwoAbove(value.Bytes()), tt.maxIntAlign)
	size := obj.AlignUp(value.Bytes(), align)
	return tt.intern(&typeInfo{kind: kindInt, name: value.String(), value: value, parts: 1, size: size, align: align})
}

func (tt *typeTable) vectorType(elem typeID, lanes int64) typeID {
	if id := tt.lookup(kindVector, lanes, elem); id != noType {
		return id
	}
	t := &typeInfo{kind: kindVector, elem: elem, count: lanes, parts: 1}
	t.value = graph.Vector(tt.types[elem].value, int(lanes))
	t.size = powerOfTwoAbove(t.value.Bytes())
	t.align = t.size
	return tt.intern(t)
}

// arrayType may be too large, but its size does not overflow.
func (tt *typeTable) arrayType(elem typeID, count int64) typeID {
	if id := tt.lookup(kindArray, count, elem); id != noType {
		return id
	}
	e := tt.types[elem]
	var byteArray int64
	if elem == typeI8 {
		byteArray = count
	}
	return tt.intern(&typeInfo{
		hasArray: true, byteArray: byteArray,
		kind: kindArray, elem: elem, count: count, depth: e.depth + 1, align: e.align,
		size:  e.size * min(count, maxObjectSize/max(e.size, 1)+1),
		parts: min(e.parts*int32(min(count, maxParts+1)), maxParts+1),
	})
}

func (tt *typeTable) structType(members []typeID, packed bool) typeID {
	var variant int64
	if packed {
		variant = 1
	}
	if id := tt.lookup(kindStruct, variant, members...); id != noType {
		return id
	}
	t := &typeInfo{kind: kindStruct, packed: packed, align: 1, count: int64(len(members))}
	t.fields = make([]field, len(members))
	for i, member := range members {
		m := tt.types[member]
		if !packed {
			t.size, t.align = obj.AlignUp(t.size, m.align), max(t.align, m.align)
		}
		t.fields[i] = field{member, t.parts, t.size}
		t.size = min(t.size+m.size, maxObjectSize+1)
		t.parts = min(t.parts+m.parts, maxParts+1)
		t.depth = max(t.depth, m.depth+1)
		t.hasArray, t.byteArray = t.hasArray || m.hasArray, max(t.byteArray, m.byteArray)
	}
	t.size = obj.AlignUp(t.size, t.align)
	return tt.intern(t)
}

func powerOfTwoAbove(n int64) int64 { return 1 << bits.Len64(uint64(n-1)) }

func (t *typeInfo) isAggregate() bool { return t.kind >= kindArray }

// bits is the width of a scalar or vector, without padding.
func (t *typeInfo) bits() int64 { return cmp.Or(t.value.Bits(), 8*t.size) }

// member is the ith field or element of an aggregate or vector.
func (tt *typeTable) member(t *typeInfo, i int64) field {
	if t.kind == kindStruct {
		return t.fields[i]
	}
	e := tt.types[t.elem]
	return field{t.elem, int32(i) * e.parts, i * e.size}
}

// scalar is a vector's lane type, and any other type itself.
func (tt *typeTable) scalar(id typeID) typeID {
	if t := tt.types[id]; t.kind == kindVector {
		return t.elem
	}
	return id
}

func (tt *typeTable) scalarKind(id typeID) typeKind { return tt.types[tt.scalar(id)].kind }

func (tt *typeTable) lanes(id typeID) int { return tt.types[id].value.Lanes() }

// shapedLike is the scalar type elem, or a vector of it if model is a vector.
func (tt *typeTable) shapedLike(model, elem typeID) typeID {
	if t := tt.types[model]; t.kind == kindVector {
		return tt.vectorType(elem, t.count)
	}
	return elem
}

// part is one of the values that a type is flattened into.
type part struct {
	typ    graph.Type
	offset int64
	source typeID
}

// passedType is the type in which a scalar or a vector crosses a call.
func (tt *typeTable) passedType(id typeID) graph.Type {
	if tt.scalarKind(id) == kindFloat {
		return passedAs(tt.types[id].value)
	}
	return tt.types[id].value
}

// flatten appends the parts of a type that can be a value.
func (tt *typeTable) flatten(parts []part, id typeID, offset int64) []part {
	t := tt.types[id]
	if t.value != graph.Void {
		return append(parts, part{t.value, offset, id})
	}
	for i := int64(0); i < t.count && t.parts > 0; i++ {
		m := tt.member(t, i)
		parts = tt.flatten(parts, m.typ, offset+m.offset)
	}
	return parts
}

// spell writes a type for a message.
func (tt *typeTable) spell(id typeID) string {
	t := tt.types[id]
	switch {
	case t.name != "":
		return t.name
	case t.kind == kindVector:
		return fmt.Sprintf("<%d x %s>", t.count, tt.spell(t.elem))
	case t.kind == kindArray:
		return fmt.Sprintf("[%d x %s]", t.count, tt.spell(t.elem))
	}
	var names []string
	for _, f := range t.fields {
		names = append(names, tt.spell(f.typ))
	}
	text := "{" + shorten(strings.Join(names, ", ")) + "}"
	if t.packed {
		return "<" + text + ">"
	}
	return text
}

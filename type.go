package pablo

import (
	"fmt"

	"pablo/graph"
)

// Type is the type of a value. As in Go, it says whether an integer is signed.
type Type uint8

// The types.
const (
	Void Type = iota // the result of a function that returns nothing
	I1               // true or false; one byte in memory
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F32
	F64
	Ptr // an address
)

// class is a set of types.
type class uint8

const (
	truths class = 1 << iota
	signeds
	unsigneds
	floats
	pointers

	integers = signeds | unsigneds
	numbers  = integers | floats
	scalars  = truths | numbers | pointers
)

// The table has room for every Type, so that one made up by a caller is simply of no class.
var types = [256]struct {
	name  string
	class class
	graph graph.Type
}{
	Void: {"Void", 0, graph.Void},
	I1:   {"I1", truths, graph.I1},
	I8:   {"I8", signeds, graph.I8},
	I16:  {"I16", signeds, graph.I16},
	I32:  {"I32", signeds, graph.I32},
	I64:  {"I64", signeds, graph.I64},
	U8:   {"U8", unsigneds, graph.I8},
	U16:  {"U16", unsigneds, graph.I16},
	U32:  {"U32", unsigneds, graph.I32},
	U64:  {"U64", unsigneds, graph.I64},
	F32:  {"F32", floats, graph.F32},
	F64:  {"F64", floats, graph.F64},
	Ptr:  {"Ptr", pointers, graph.Ptr},
}

func (t Type) String() string {
	if types[t].name == "" {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return types[t].name
}

// Size is the number of bytes that a value takes in memory.
func (t Type) Size() int { return int(t.inGraph().Bytes()) }

func (t Type) is(c class) bool { return types[t].class&c != 0 }

func (t Type) inGraph() graph.Type { return types[t].graph }

// extension is how a value widens.
func (t Type) extension() graph.Op {
	if t.is(signeds) {
		return graph.Sext
	}
	return graph.Zext
}

// extend widens the low bits that a value of this type has.
func (t Type) extend(bits uint64) uint64 {
	if t.is(signeds) {
		return uint64(t.inGraph().Wrap(int64(bits)))
	}
	return bits & t.inGraph().Mask()
}

// holds reports whether this type has a number, which is given as 64 bits and a sign.
func (t Type) holds(bits uint64, negative bool) bool {
	return t.extend(bits) == bits && negative == (t.is(signeds) && int64(bits) < 0)
}

// asParam says how the C ABI passes a value.
func (t Type) asParam() graph.Param {
	p := graph.Param{Type: t.inGraph()}
	if t.Size() < 4 {
		p.Extend = t.extension()
	}
	return p
}

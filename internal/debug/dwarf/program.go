package dwarf

import (
	dw "debug/dwarf"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/debug/metadata"
)

// maxDepth bounds the nesting of scopes, of inlined calls and of the names of one type.
const maxDepth = 1 << 15

// program is the metadata, with what one goroutine has learned of it.
type program struct {
	*metadata.Module
	slotOf      table // an index of scopes or of locals
	scopes      []*scope
	locals      []*local
	layouts     map[metadata.Node]layout
	signatures  map[metadata.Node]signature
	artificial  map[metadata.Node]bool
	expressions map[string]*expression
	depth       int

	scopeSlab      dense.Slab[scope]
	localSlab      dense.Slab[local]
	subprogramSlab dense.Slab[subprogram]
}

func newProgram(m *metadata.Module) *program {
	return &program{
		Module: m, slotOf: newTable(m.Len()), layouts: map[metadata.Node]layout{}, expressions: map[string]*expression{},
		signatures: map[metadata.Node]signature{}, artificial: map[metadata.Node]bool{},
	}
}

// descend counts a level of nesting below a node, until the caller takes it back.
func (p *program) descend(n metadata.Node) {
	if p.depth++; p.depth > maxDepth {
		p.Fail(n, "this lies within itself, or within more than %d others", maxDepth)
	}
}

// table gives each node an index of some list. It is never cleared, so the list's item must say which node it is for.
type table struct {
	numbered []int32
	inPlace  map[metadata.Node]int32
}

func newTable(size int) table { return table{make([]int32, size), map[metadata.Node]int32{}} }

func (t *table) get(n metadata.Node) int {
	if uint(n) < uint(len(t.numbered)) {
		return int(t.numbered[n])
	}
	return int(t.inPlace[n])
}

func (t *table) set(n metadata.Node, index int) {
	if uint(n) < uint(len(t.numbered)) {
		t.numbered[n] = int32(index)
	} else {
		t.inPlace[n] = int32(index)
	}
}

// subprogramAt is that of the function which has a line of IR, or null.
func (p *program) subprogramAt(line int32) metadata.Node {
	after, _ := slices.BinarySearchFunc(p.Functions, line+1, func(f metadata.Function, line int32) int {
		return int(f.Line - line)
	})
	if after == 0 {
		return 0
	}
	return p.Functions[after-1].Subprogram
}

// layout is what it takes to place a value of some type.
type layout struct {
	bits   uint64 // zero if it is not known
	signed bool
}

const (
	encodingSigned     = 5
	encodingSignedChar = 6
	encodingUnsigned   = 7
)

func (p *program) layoutOf(typ metadata.Node) layout {
	l, known := p.layouts[typ]
	if known {
		return l
	}
	var e metadata.Entity
	for n, depth := typ, 0; n != 0; n, depth = e.Type, depth+1 {
		if p.Read(n, &e); depth > maxDepth {
			p.Fail(typ, "this type leads to itself, or through more than %d others", maxDepth)
		}
		if l.bits == 0 {
			l.bits = e.Size
		}
		l.signed = e.Encoding == encodingSigned || e.Encoding == encodingSignedChar
		if isPointer(e.Tag) || e.Kind != metadata.DerivedType && e.Tag != dw.TagEnumerationType {
			break
		}
	}
	p.layouts[typ] = l
	return l
}

func isPointer(tag dw.Tag) bool {
	return tag == dw.TagPointerType || tag == dw.TagReferenceType || tag == dw.TagRvalueReferenceType ||
		tag == dw.TagPtrToMemberType
}

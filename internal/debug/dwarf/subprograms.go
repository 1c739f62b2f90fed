package dwarf

import (
	dw "debug/dwarf"
	"slices"

	"pablo/internal/debug/metadata"
)

// beginSubprogram gives a function all but its code and its children.
func (u *unit) beginSubprogram(id, parent entryID, e *metadata.Entity) {
	u.begin(id, parent, dw.TagSubprogram)
	if e.LinkageName != e.Name {
		u.string(dw.AttrLinkageName, e.LinkageName)
	}
	if e.Declaration != 0 {
		u.refer(dw.AttrSpecification, e.Declaration)
		u.named(&metadata.Entity{File: e.File, Line: e.Line})
		return
	}
	u.named(e)
	u.properties(e)
	u.flag(dw.AttrExternal, e.Flags&metadata.LocalToUnit == 0)
	u.flag(dw.AttrDeclaration, e.Flags&(metadata.Defined|metadata.Declared) == 0)
	if e.Flags&(metadata.Virtual|metadata.PureVirtual) != 0 {
		slot := buffer{bytes: []byte{opConstant}}
		slot.unsigned(uint64(e.VirtualIndex))
		u.block(dw.AttrVtableElemLoc, formExpression, slot.bytes)
		u.refer(dw.AttrContainingType, e.Holder)
	}
	signature := u.signatureOf(e.Type)
	u.nonzero(dw.AttrCalling, uint64(signature.convention))
	u.describeResult(signature.types, e.Flags&metadata.Prototyped != 0)
}

// The languages in which a function may lack a prototype: C89, C, C99, Objective-C, C11 and C17.
var dialectsOfC = []uint16{0x01, 0x02, 0x0c, 0x10, 0x1d, 0x2c}

// describeResult takes the types of a function's result and its parameters.
func (u *unit) describeResult(types metadata.Node, mayBePrototyped bool) {
	count, last := 0, metadata.Node(0)
	for n := range u.Elements(types) {
		if count++; count == 1 {
			u.refer(dw.AttrType, n)
		} else if last = n; n != 0 {
			break
		}
	}
	hasOnlyDots := count == 2 && last == 0
	u.flag(dw.AttrPrototyped, mayBePrototyped && !hasOnlyDots && slices.Contains(dialectsOfC, u.info.Language))
}

func (u *unit) describeParameterTypes(parent entryID, typ metadata.Node) {
	u.describeTypeList(parent, u.signatureOf(typ).types)
}

// describeTypeList describes the parameters. The first may be the object of a method.
func (u *unit) describeTypeList(parent entryID, types metadata.Node) {
	position := 0
	for n := range u.Elements(types) {
		switch position++; {
		case position == 1:
		case n == 0:
			u.add(parent, dw.TagUnspecifiedParameters)
		default:
			u.add(parent, dw.TagFormalParameter)
			u.refer(dw.AttrType, n)
			u.flag(dw.AttrArtificial, u.isArtificial(n))
		}
	}
}

func (p *program) isArtificial(typ metadata.Node) bool {
	is, known := p.artificial[typ]
	if !known {
		is = p.IsArtificial(typ)
		p.artificial[typ] = is
	}
	return is
}

// isVariadic reports whether a function's parameters end in dots.
func (u *unit) isVariadic(e *metadata.Entity) bool {
	count, last := 0, metadata.Node(0)
	for n := range u.Elements(u.signatureOf(e.Type).types) {
		count, last = count+1, n
	}
	return count > 1 && last == 0
}

// signature is what a DISubroutineType says.
type signature struct {
	types      metadata.Node
	convention uint16
}

func (p *program) signatureOf(typ metadata.Node) signature {
	s, known := p.signatures[typ]
	if !known && typ != 0 {
		var e metadata.Entity
		p.ReadAs(typ, &e, metadata.SubroutineType, "a function's type")
		s = signature{e.Elements, e.Convention}
		p.signatures[typ] = s
	}
	return s
}

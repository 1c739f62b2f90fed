package dwarf

import (
	dw "debug/dwarf"

	"pablo/internal/debug/metadata"
)

// describeAbstract describes what the instances of a function share. Its blocks are left to each of them,
// since gdb would show the variables of one that has lost its code in the scope around it.
func (u *unit) describeAbstract(s *listedScope) {
	const inlined = 1
	id := u.beginDefinition(s)
	u.number(dw.AttrInline, inlined)
	u.describeTemplate(id, s.subprogram.TemplateParams)
	for _, l := range s.locals {
		u.beginLocal(u.entryFor(l.node), id, l.local)
	}
	u.describeDots(id, s)
}

func (u *unit) beginDefinition(s *listedScope) entryID {
	s.sortLocals()
	id, parent := u.entryFor(s.node), rootEntry
	if s.subprogram.Declaration == 0 {
		parent = u.parentFor(s.subprogram.Scope)
	}
	u.beginSubprogram(id, parent, &s.subprogram.Entity)
	return id
}

func (u *unit) describeDots(parent entryID, s *listedScope) {
	if u.isVariadic(&s.subprogram.Entity) {
		u.add(parent, dw.TagUnspecifiedParameters)
	}
}

func (l *local) tag() dw.Tag {
	switch {
	case l.isLabel:
		return dw.TagLabel
	case l.arg != 0:
		return dw.TagFormalParameter
	}
	return dw.TagVariable
}

func (u *unit) beginLocal(id, parent entryID, l *local) {
	u.begin(id, parent, l.tag())
	e := metadata.Entity{Name: l.name, File: l.file, Line: l.line, Flags: l.flags, Align: l.align}
	u.named(&e)
	u.refer(dw.AttrType, l.typ)
	u.properties(&e)
}

func (u *unit) describeFunction(f *function) {
	s := u.listed(f.root.scope)
	var id entryID
	if s.isShared() {
		id = u.add(rootEntry, dw.TagSubprogram)
		u.refer(dw.AttrAbstractOrigin, s.node)
	} else {
		id = u.beginDefinition(s)
	}
	u.extent(f.symbol, f.root.extent)
	if u.block(dw.AttrFrameBase, formExpression, []byte{opCallFrame}); !s.isShared() {
		u.describeTemplate(id, s.subprogram.TemplateParams)
	}
	if u.describeContents(f, f.root, s, id); !s.isShared() {
		u.describeDots(id, s)
	}
}

// describeContents describes every local of a scope, even one with no place, lest its name mean another.
func (u *unit) describeContents(f *function, in *instance, s *listedScope, parent entryID) {
	for i := range in.placed {
		u.listedLocal(in.placed[i].node).where = &in.placed[i].encodedAttribute
	}
	isShared := u.listed(s.function).isShared()
	for _, l := range s.locals {
		switch {
		case !isShared:
			u.beginLocal(u.entryFor(l.node), parent, l.local)
		case s.parent != nil:
			u.beginLocal(u.reserveEntry(0), parent, l.local)
		default:
			u.add(parent, l.tag())
			u.refer(dw.AttrAbstractOrigin, l.node)
		}
		if l.where != nil {
			u.encoded(*l.where)
			l.where = nil
		}
	}
	for child := in.first; child != nil; child = child.next {
		inner := u.listed(child.scope)
		u.describeContents(f, child, inner, u.beginInstance(f, child, inner, parent))
	}
}

// beginInstance gives the parent itself for a block that declares nothing.
func (u *unit) beginInstance(f *function, in *instance, s *listedScope, parent entryID) entryID {
	switch {
	case s.parent == nil:
		u.add(parent, dw.TagInlinedSubroutine)
		u.refer(dw.AttrAbstractOrigin, s.node)
		u.number(dw.AttrCallFile, uint64(u.fileNumber(in.call.file)))
		u.number(dw.AttrCallLine, uint64(in.call.line))
		u.nonzero(dw.AttrCallColumn, uint64(in.call.column))
	case len(s.locals) == 0:
		return parent
	case u.listed(s.function).isShared():
		u.add(parent, dw.TagLexDwarfBlock)
	default:
		u.begin(u.entryFor(s.node), parent, dw.TagLexDwarfBlock)
	}
	u.extent(f.symbol, in.extent)
	return u.current
}

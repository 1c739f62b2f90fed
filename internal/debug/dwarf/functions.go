package dwarf

import (
	dw "debug/dwarf"

	"pablo/internal/debug/metadata"
)

// describeAbstract describes what the instances of a function share. Its blocks are left to each of them,
// since gdb would show the variables of one that has lost its code in the scope around it.
func (u *unit) describeAbstract(s *scope) {
	const inlined = 1
	id := u.beginDefinition(s)
	u.number(dw.AttrInline, inlined)
	u.describeTemplate(id, s.subprogram.TemplateParams)
	for _, l := range s.locals {
		u.beginLocal(u.entryFor(l.node), id, l)
	}
	u.describeDots(id, s)
}

func (u *unit) beginDefinition(s *scope) entryID {
	s.sortLocals()
	id, parent := u.entryFor(s.node), rootEntry
	if s.subprogram.Declaration == 0 {
		parent = u.parentFor(s.subprogram.Scope)
	}
	u.beginSubprogram(id, parent, s.subprogram)
	return id
}

func (u *unit) describeDots(parent entryID, s *scope) {
	if u.isVariadic(s.subprogram) {
		u.add(parent, dw.TagUnspecifiedParameters)
	}
}

func (l *local) tag() dw.Tag {
	switch {
	case l.Kind == metadata.Label:
		return dw.TagLabel
	case l.Arg != 0:
		return dw.TagFormalParameter
	}
	return dw.TagVariable
}

func (u *unit) beginLocal(id, parent entryID, l *local) {
	u.begin(id, parent, l.tag())
	u.named(&l.Entity)
	u.refer(dw.AttrType, l.Type)
	u.properties(&l.Entity)
}

func (u *unit) describeFunction(f *function) {
	s := f.root.scope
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
	if f.describeContents(f.root, id); !s.isShared() {
		u.describeDots(id, s)
	}
}

// describeContents describes every local of a scope, even one with no place, lest its name mean another.
func (f *function) describeContents(in *instance, parent entryID) {
	for _, use := range in.uses {
		use.local.uses = append(use.local.uses, use)
	}
	for _, l := range in.scope.locals {
		switch {
		case !l.scope.function.isShared():
			f.beginLocal(f.entryFor(l.node), parent, l)
		case l.scope.parent != nil:
			f.beginLocal(f.reserveEntry(0), parent, l)
		default:
			f.add(parent, l.tag())
			f.refer(dw.AttrAbstractOrigin, l.node)
		}
		switch {
		case len(l.uses) == 0:
		case l.Kind == metadata.Label:
			f.attribute(dw.AttrLowpc, formAddress).address(f.symbol, l.uses[0].mark)
		default:
			f.describeLocation(in, l)
		}
		l.uses = l.uses[:0]
	}
	for _, child := range in.children {
		f.describeContents(child, f.beginInstance(child, parent))
	}
}

// beginInstance gives the parent itself for a block that declares nothing.
func (f *function) beginInstance(in *instance, parent entryID) entryID {
	s := in.scope
	switch {
	case s.parent == nil:
		f.add(parent, dw.TagInlinedSubroutine)
		f.refer(dw.AttrAbstractOrigin, s.node)
		f.number(dw.AttrCallFile, uint64(f.scope(in.call.Scope).file))
		f.number(dw.AttrCallLine, uint64(in.call.Line))
		f.nonzero(dw.AttrCallColumn, uint64(in.call.Column))
	case len(s.locals) == 0:
		return parent
	case s.function.isShared():
		f.add(parent, dw.TagLexDwarfBlock)
	default:
		f.begin(f.entryFor(s.node), parent, dw.TagLexDwarfBlock)
	}
	f.extent(f.symbol, in.extent)
	return f.current
}

package dwarf

import (
	"cmp"
	"slices"

	"pablo/internal/debug/metadata"
)

// scope is a function or a block of the source.
type scope struct {
	node     metadata.Node
	file     int32
	parent   *scope // nil for a function
	function *scope
	block    *scope // itself, unless it only says that a part of that block is in another file
	locals   []*local

	// These are for a function.
	subprogram *metadata.Entity
	copies     int // that stand by themselves
	isInlined  bool
}

// isShared reports whether a function's instances refer to an abstract entry for what they have in common.
func (s *scope) isShared() bool { return s.isInlined || s.copies > 1 }

// local is a variable, a parameter or a label.
type local struct {
	metadata.Entity
	node  metadata.Node
	scope *scope
	uses  []use // in the instance at hand
}

func (u *unit) knownScope(n metadata.Node) *scope {
	if i := u.slotOf.get(n); i < len(u.scopes) && u.scopes[i].node == n {
		return u.scopes[i]
	}
	return nil
}

func (u *unit) scope(n metadata.Node) *scope {
	if s := u.knownScope(n); s != nil {
		return s
	}
	u.descend(n)
	s := &scope{node: n}
	if s.block = s; u.KindOf(n) == metadata.Subprogram {
		s.function, s.subprogram = s, u.subprogram(n)
		u.addScope(s, s.subprogram.File)
		u.retain(s.subprogram.Elements)
	} else {
		s = u.readBlock(s)
	}
	u.depth--
	return s
}

func (u *unit) addScope(s *scope, file metadata.Node) {
	s.file = u.fileNumber(file)
	u.slotOf.set(s.node, len(u.scopes))
	u.scopes = append(u.scopes, s)
}

func (u *unit) readBlock(s *scope) *scope {
	var e metadata.Entity
	if u.Read(s.node, &e); e.Kind != metadata.Block && e.Kind != metadata.BlockFile || e.Scope == 0 {
		u.Fail(s.node, "this is used as a function or as a block within one, but is neither")
	}
	s.parent = u.scope(e.Scope).block
	if known := u.knownScope(s.node); known != nil { // its function has retained something in it
		return known
	}
	if s.function = s.parent.function; e.Kind == metadata.BlockFile {
		s.block = s.parent
	}
	u.addScope(s, e.File)
	return s
}

// retain notes what a function declares, even if none of its code is left to show for it.
func (u *unit) retain(list metadata.Node) {
	for n := range u.Elements(list) {
		if n == 0 {
			continue
		}
		if kind := u.KindOf(n); kind == metadata.LocalVariable || kind == metadata.Label {
			u.local(n)
		} else {
			u.entryFor(n)
		}
	}
}

func (u *unit) knownLocal(n metadata.Node) *local {
	if i := u.slotOf.get(n); i < len(u.locals) && u.locals[i].node == n {
		return u.locals[i]
	}
	return nil
}

func (u *unit) local(n metadata.Node) *local {
	if l := u.knownLocal(n); l != nil {
		return l
	}
	l := &local{node: n}
	if u.Read(n, &l.Entity); l.Kind != metadata.LocalVariable && l.Kind != metadata.Label || l.Scope == 0 {
		u.Fail(n, "this is used as a variable or a label in some scope, but is neither")
	}
	l.scope = u.scope(l.Scope).block
	if known := u.knownLocal(n); known != nil { // its function has retained it
		return known
	}
	u.slotOf.set(n, len(u.locals))
	u.locals, l.scope.locals = append(u.locals, l), append(l.scope.locals, l)
	return l
}

// sortLocals puts the parameters first, in their order. Zero wraps round to the greatest number.
func (s *scope) sortLocals() {
	slices.SortStableFunc(s.locals, func(a, b *local) int { return cmp.Compare(a.Arg-1, b.Arg-1) })
}

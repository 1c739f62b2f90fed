package dwarf

// A unit lists what its traced functions have in common, whichever goroutine has parsed that.

import (
	"cmp"
	"slices"

	"pablo/internal/debug/metadata"
)

// listedScope is a scope that has code or locals in the unit at hand.
type listedScope struct {
	*scope
	locals []*listedLocal

	// These are for a function.
	copies    int32 // that stand by themselves
	isInlined bool
}

// isShared reports whether a function's instances refer to an abstract entry for what they have in common.
func (s *listedScope) isShared() bool { return s.isInlined || s.copies > 1 }

type listedLocal struct {
	*local
	where *encodedAttribute // in the instance at hand
}

func (u *unit) listFunction(f *function) {
	u.listed(f.root.scope).copies++
	u.listInlined(f.root)
	for _, l := range f.locals {
		u.listed(l.scope.function)
		u.listLocal(l)
	}
	file, number := int32(0), u.fileNumber(0)
	for i := range f.rows {
		row := &f.rows[i]
		if row.File != file {
			file, number = row.File, u.fileNumber(metadata.Node(row.File))
		}
		row.File = number
	}
}

func (u *unit) listInlined(in *instance) {
	for child := in.first; child != nil; child = child.next {
		if child.scope.parent == nil {
			u.listed(child.scope).isInlined = true
		}
		u.listInlined(child)
	}
}

func (u *unit) listedScope(n metadata.Node) *listedScope {
	if i := u.listingOf.get(n); i < len(u.listedScopes) && u.listedScopes[i].node == n {
		return u.listedScopes[i]
	}
	return nil
}

// listed adds the scope if it is new, and with a function all that it retains.
func (u *unit) listed(s *scope) *listedScope {
	if known := u.listedScope(s.node); known != nil {
		return known
	}
	listed := u.scopeSlab.New()
	u.listingOf.set(s.node, len(u.listedScopes))
	if listed.scope, u.listedScopes = s, append(u.listedScopes, listed); s.subprogram != nil {
		for _, l := range s.subprogram.locals {
			u.listLocal(l)
		}
		for _, n := range s.subprogram.others {
			u.entryFor(n)
		}
	}
	return listed
}

func (u *unit) listedLocal(n metadata.Node) *listedLocal {
	if i := u.listingOf.get(n); i < u.listedLocals.Len() && u.listedLocals.At(i).node == n {
		return u.listedLocals.At(i)
	}
	return nil
}

func (u *unit) listLocal(l *local) {
	if home := u.listed(l.scope); u.listedLocal(l.node) == nil {
		i := u.listedLocals.Add(listedLocal{local: l})
		u.listingOf.set(l.node, i)
		home.locals = append(home.locals, u.listedLocals.At(i))
	}
}

// sortLocals puts the parameters first, in their order. Zero wraps round to the greatest number.
func (s *listedScope) sortLocals() {
	slices.SortStableFunc(s.locals, func(a, b *listedLocal) int { return cmp.Compare(a.arg-1, b.arg-1) })
}

package obj

import (
	"cmp"
	"slices"
)

// The symbols that the ABI's code sequences name, though the program need not.
const (
	TLSResolverName = "__tls_get_addr"
	GOTName         = "_GLOBAL_OFFSET_TABLE_"
)

// DeclareImplied sets TLSResolver and GOT, if any symbol is reached through them.
func (f *File) DeclareImplied() {
	if slices.ContainsFunc(f.Symbols, func(s Symbol) bool { return s.ThreadLocal }) {
		f.TLSResolver = f.Declare(Symbol{Name: TLSResolverName, Kind: Function})
	}
	if slices.ContainsFunc(f.Symbols, func(s Symbol) bool { return s.Large }) {
		f.GOT = f.Declare(Symbol{Name: GOTName})
	}
}

// Declare finds the global symbol of s's name, or else adds s.
func (f *File) Declare(s Symbol) SymbolID {
	if id := slices.IndexFunc(f.Symbols, func(t Symbol) bool { return t.Name == s.Name && !t.IsLocal() }); id > 0 {
		return SymbolID(id)
	}
	return f.Add(s)
}

// hasLocalAlias reports whether code reaches id by its place, and not by its name. The linker
// of a library takes any exported name to be preemptible, and refuses a near reference to it.
func (f *File) hasLocalAlias(id SymbolID) bool {
	s := &f.Symbols[id]
	return f.ForLibrary && s.DSOLocal && s.Visibility == Default && !s.ThreadLocal && f.IsOnlyCopy(id)
}

// IsOnlyCopy reports whether id is a global definition that the static linker cannot replace.
func (f *File) IsOnlyCopy(id SymbolID) bool {
	s := &f.Symbols[id]
	base, _ := f.followAliases(id)
	return s.Defined && s.Linkage == External && f.Symbols[base].Comdat == ""
}

// InOrder lists the initializers by rising priority, without those whose key another object defines.
func (f *File) InOrder(list []Initializer) []Initializer {
	list = slices.DeleteFunc(slices.Clone(list), func(in Initializer) bool {
		return in.Key != 0 && !f.Symbols[in.Key].Defined
	})
	slices.SortStableFunc(list, func(a, b Initializer) int { return cmp.Compare(a.Priority, b.Priority) })
	return list
}

// groupOf is the comdat with which the linker must keep or drop an initializer's entry.
func (f *File) groupOf(in Initializer) string {
	if base, _ := f.followAliases(in.Key); base != 0 {
		switch key := &f.Symbols[base]; {
		case key.Comdat != "":
			return key.Comdat
		case !key.IsLocal():
			return key.Name
		}
	}
	if fn := &f.Symbols[in.Function]; fn.IsLocal() {
		return fn.Comdat
	}
	return ""
}

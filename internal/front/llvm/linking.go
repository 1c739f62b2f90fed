package llvm

import (
	"maps"
	"slices"
	"strings"

	"pablo/internal/obj"
)

// moduleFlags are what the module's flags say about all of its symbols.
type moduleFlags struct {
	executable     bool // it was compiled for a program, not for a library
	interposition  bool
	libraryUsesGOT bool
	mediumModel    bool
	largeAbove     int64 // in the medium model
}

// defaultLargeAbove is the System V ABI's bound on small data.
const defaultLargeAbove = 1 << 16

// dataKind is the kind of section that a variable would get if it named none.
type dataKind uint8

const (
	zeroData dataKind = iota
	writableData
	readOnlyData
	relocatedData
	dataKinds
)

func dataKindOf(s *obj.Symbol) dataKind {
	switch {
	case s.ReadOnly && len(s.Relocs) > 0:
		return relocatedData
	case s.ReadOnly:
		return readOnlyData
	case len(s.Relocs) > 0 || len(s.Chunks) > 0: // no chunk is all zeros
		return writableData
	}
	return zeroData
}

// placeVariable applies "#pragma clang section" and the code model, which is empty unless the variable states one.
func (t *topLevel) placeVariable(s *obj.Symbol, name, model string, sections [dataKinds]string) {
	if s.ThreadLocal {
		return
	}
	switch flags := &t.unit.flags; {
	case model != "":
		s.Large = model == "large"
	case s.Section != "":
		s.Large = slices.ContainsFunc([]string{".lbss.", ".ldata.", ".lrodata."}, func(prefix string) bool {
			return strings.HasPrefix(s.Section+".", prefix)
		})
	case flags.mediumModel:
		s.Large = s.Size == 0 || s.Size > flags.largeAbove || !s.Defined && marksSection(name)
	}
	if s.Defined && s.Section == "" && s.Linkage != obj.Common {
		kind := dataKindOf(s)
		s.Section, s.ZeroFill = sections[kind], kind == zeroData && sections[kind] != ""
	}
}

// marksSection reports whether the linker defines name, at a place that may be anywhere in the program.
func marksSection(name string) bool {
	return name == "__ehdr_start" || strings.HasPrefix(name, "__start_") || strings.HasPrefix(name, "__stop_")
}

// bind settles what depends on both a symbol and the module's flags.
func (t *topLevel) bind() {
	flags := &t.unit.flags
	t.module.ForLibrary, t.module.AvoidsPLT = !flags.executable, flags.libraryUsesGOT
	t.module.DeclareImplied()
	for i := range t.module.Symbols {
		s := &t.module.Symbols[i]
		s.Preemptible = flags.interposition && s.Defined && !s.IsNear() && s.Linkage != obj.WeakODR
		if s.ThreadLocal {
			s.Model = max(s.Model, flags.leastTLSModel(s))
		} else if t.module.ForLibrary && !t.module.IsOnlyCopy(obj.SymbolID(i)) {
			s.DSOLocal = false // a local alias might name a copy that the linker drops
		}
	}
	for _, id := range append(slices.Collect(maps.Values(t.module.Library)), t.module.TLSResolver) {
		if flags.libraryUsesGOT && id != 0 && !t.module.Symbols[id].Defined {
			t.module.Symbols[id].NoPLT = true
		}
	}
}

// leastTLSModel is LLVM's choice, except that it is never local-exec. That alone cannot go into a
// shared library, and in a program the linker turns the others into it.
func (f *moduleFlags) leastTLSModel(s *obj.Symbol) obj.TLSModel {
	switch {
	case f.executable:
		return obj.InitialExec
	case s.IsNear():
		return obj.LocalDynamic
	}
	return obj.GeneralDynamic
}

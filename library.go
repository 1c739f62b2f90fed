package pablo

import (
	"slices"

	"pablo/internal/ir/module"
)

// need notes that the function may call one of the C library, and returns its index in the record's Library.
func (b *Builder) need(name string) int64 {
	i := slices.Index(b.code.Library, name)
	if i < 0 {
		i, b.code.Library, b.librarySites = len(b.code.Library), append(b.code.Library, name), append(b.librarySites, here())
	}
	return int64(i)
}

// importLibrary declares what the function needs. A member of the same name would be called in its place.
func (b *Builder) importLibrary(out *module.Module) error {
	for i, name := range b.code.Library {
		if id := b.module.byName[name]; id != 0 && out.Symbols[id].Defined {
			return b.librarySites[i].errorf("this needs C's %s, so the module cannot define that name", name)
		}
		out.Import(name)
	}
	return nil
}

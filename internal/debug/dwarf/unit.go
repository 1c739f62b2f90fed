package dwarf

import (
	dw "debug/dwarf"
	"strings"
	"sync"

	"pablo/internal/base/dense"
	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// describer holds what serves one unit after another.
type describer struct {
	*program
	writer    *writer
	entryOf   table
	listingOf table // an index of the unit's scopes, its locals or its files
	locator   locator
}

func newDescriber(w *writer, p *program) *describer {
	d := &describer{program: p, writer: w, entryOf: newTable(p.Len()), listingOf: newTable(p.Len())}
	d.locator = locator{program: p, format: &w.format}
	return d
}

// unit describes one compile unit.
type unit struct {
	*tree
	*describer
	info  metadata.Unit
	lines *lineTable

	files        []numberedFile
	listedScopes []*listedScope
	listedLocals dense.Pages[listedLocal]
	scopeSlab    dense.Slab[listedScope]
	queue        []entryID // those that have been referred to, and perhaps not begun

	globals   map[metadata.Node][]globalPart // by DIGlobalVariable
	indexType entryID
}

type numberedFile struct {
	node   metadata.Node
	number int32
}

func (d *describer) describeUnit(info metadata.Unit, functions []*function) {
	w, source := d.writer, d.File(info.File)
	u := &unit{tree: newTree(w), describer: d, info: info}
	u.lines = newLineTable(w, source, w.forAssembler && len(d.Units) == 1 && source.Source == "")
	symbols := make([]obj.SymbolID, len(functions))
	for i, f := range functions {
		symbols[i] = f.symbol
	}
	u.beginUnit(strings.TrimSpace(info.Producer+" "+info.Flags)+"; "+obj.Producer, source, symbols)
	u.nonzero(dw.AttrLanguage, uint64(info.Language))
	u.describeMacros()

	for _, f := range functions {
		u.listFunction(f)
	}
	var encoding sync.WaitGroup
	defer encoding.Wait()
	encoding.Go(func() {
		for _, f := range functions {
			u.lines.add(f.symbol, f.rows)
		}
	})
	for _, s := range u.listedScopes {
		if s.isShared() {
			u.describeAbstract(s)
		}
	}
	for _, f := range functions {
		u.describeFunction(f)
	}
	u.findGlobals()
	for _, list := range [...]metadata.Node{info.Enums, info.RetainedTypes, info.Imports} {
		for n := range u.Elements(list) {
			u.entryFor(n)
		}
	}
	var e metadata.Entity
	for i := 0; i < len(u.queue); i++ {
		u.describeQueued(u.queue[i], &e)
	}
	encoding.Wait()
	u.lines.write()
	if lost := u.write(); lost != 0 {
		u.Fail(u.entry(lost).node, "the scopes around this lead in a circle")
	}
}

// knownEntry is the entry that stands for a node, if there is one yet.
func (u *unit) knownEntry(n metadata.Node) entryID {
	if id := u.entryOf.get(n); id < u.entries.Len() && u.entries.At(id).node == n {
		return entryID(id)
	}
	return 0
}

// entryFor makes sure that a node will be described. Null has no entry.
func (u *unit) entryFor(n metadata.Node) entryID {
	id := u.knownEntry(n)
	if id == 0 && n != 0 {
		id = u.reserveEntry(n)
		u.entryOf.set(n, int(id))
		u.queue = append(u.queue, id)
	}
	return id
}

// refer gives the current entry a reference to a node, unless that is null.
func (u *unit) refer(name dw.Attr, n metadata.Node) { u.reference(name, u.entryFor(n)) }

// parentFor is the entry that holds what is declared in a scope. A block that has no one entry
// leaves that to the scope around it.
func (u *unit) parentFor(n metadata.Node) entryID {
	if n == 0 {
		return rootEntry
	}
	if id := u.knownEntry(n); id != 0 {
		return id
	}
	switch u.KindOf(n) {
	case metadata.FileScope:
		return rootEntry
	case metadata.Block, metadata.BlockFile:
		s := u.scope(n)
		for s.parent != nil && u.knownEntry(s.node) == 0 {
			s = s.parent
		}
		n = s.node
	}
	return u.entryFor(n)
}

func (u *unit) describeQueued(id entryID, e *metadata.Entity) {
	if u.isBegun(id) {
		return
	}
	n := u.entry(id).node
	if known := u.listedScope(n); known != nil && known.subprogram != nil {
		*e = known.subprogram.Entity
	} else {
		u.Read(n, e)
	}
	parent := rootEntry
	if e.Declaration == 0 {
		parent = u.parentFor(e.Scope)
	}
	if isSharedMember(e) && !u.isBegun(parent) && u.KindOf(e.Scope) == metadata.CompositeType {
		var class metadata.Entity // it knows the order of its members
		u.Read(e.Scope, &class)
		u.describe(parent, u.parentFor(class.Scope), &class)
	}
	u.describe(id, parent, e)
}

// describe begins the entry for a node, unless that has been done.
func (u *unit) describe(id, parent entryID, e *metadata.Entity) {
	if u.isBegun(id) {
		return
	}
	if e.Tag == 0 && e.Kind != metadata.OtherType {
		u.Fail(u.entry(id).node, "this is used as a type, a scope or a declaration, but is none")
	}
	switch e.Kind {
	case metadata.Subprogram:
		u.beginSubprogram(id, parent, e)
		u.describeTemplate(id, e.TemplateParams)
		if e.Flags&metadata.Defined == 0 {
			u.describeParameterTypes(id, e.Type)
		}
	case metadata.GlobalVariable:
		u.describeGlobal(id, parent, e)
	case metadata.Namespace:
		u.begin(id, parent, e.Tag)
		u.string(dw.AttrName, e.Name)
		u.flag(dw.AttrExportSymbols, e.Flags&metadata.ExportsSymbols != 0)
	case metadata.Import:
		u.describeImport(id, parent, e)
	default:
		u.describeType(id, parent, e)
	}
}

func (u *unit) describeImport(id, parent entryID, e *metadata.Entity) {
	if e.Target == 0 { // an optimizer has deleted it
		u.entry(id).node = 0
		return
	}
	u.begin(id, parent, e.Tag)
	u.named(e)
	u.refer(dw.AttrImport, e.Target)
}

// named gives the current entry its name, and the place where it is declared.
func (u *unit) named(e *metadata.Entity) {
	if u.string(dw.AttrName, e.Name); e.Line != 0 {
		u.number(dw.AttrDeclFile, uint64(u.fileNumber(e.File)))
		u.number(dw.AttrDeclLine, uint64(e.Line))
	}
}

// fileNumber gives the unit's own for null.
func (u *unit) fileNumber(n metadata.Node) int32 {
	if n == 0 {
		return 1
	}
	if i := u.listingOf.get(n); i < len(u.files) && u.files[i].node == n {
		return u.files[i].number
	}
	number := u.lines.numberOf(u.File(n))
	u.listingOf.set(n, len(u.files))
	u.files = append(u.files, numberedFile{n, number})
	return number
}

package amd64

import (
	"cmp"
	"encoding/hex"
	"math"
	"slices"

	"pablo/internal/front/minir"
	"pablo/internal/obj"
)

var (
	kindNames       = []string{obj.Data: "data", obj.Function: "function", obj.Alias: "alias"}
	visibilityNames = []string{obj.Default: "default", obj.Hidden: "hidden", obj.Protected: "protected"}
	dataRelocNames  = []string{obj.Abs64: "abs64", obj.PC32: "pc32", obj.PC64: "pc64"}
	tlsModelNames   = []string{
		obj.GeneralDynamic: "general_dynamic", obj.LocalDynamic: "local_dynamic",
		obj.InitialExec: "initial_exec", obj.LocalExec: "local_exec",
	}
	linkageNames = []string{
		obj.External: "external", obj.Internal: "internal", obj.Private: "private",
		obj.Weak: "weak", obj.WeakODR: "weak_odr", obj.Common: "common",
	}
)

// symbolNames gives each symbol a name of its own, which local symbols may lack.
type symbolNames []string

func nameSymbols(file *obj.File) symbolNames {
	names, taken := make(symbolNames, len(file.Symbols)), minir.Names{}
	for _, local := range [...]bool{false, true} {
		for id := 1; id < len(names); id++ {
			if s := &file.Symbols[id]; s.IsLocal() == local {
				names[id] = taken.Fresh(cmp.Or(s.Name, "unnamed"))
			}
		}
	}
	return names
}

func (names symbolNames) describe(file *obj.File) (fields minir.Fields) {
	var symbols []minir.Value
	for id := 1; id < len(names); id++ {
		symbols = append(symbols, names.describeSymbol(names[id], &file.Symbols[id]).Map())
	}
	fields.AddText("source", file.Source)
	fields.AddFlag("for_library", file.ForLibrary)
	fields.AddFlag("tracks_branches", file.TracksBranches)
	fields.AddFlag("shadow_stack", file.ShadowStack)
	fields.AddList("symbols", symbols)
	fields.AddList("constructors", names.describeInitializers(file.Constructors))
	fields.AddList("destructors", names.describeInitializers(file.Destructors))
	return fields
}

func (names symbolNames) describeSymbol(name string, s *obj.Symbol) (fields minir.Fields) {
	if fields.AddText("name", name); name != s.Name {
		fields.Add("linker_name", minir.Text(s.Name))
	}
	if fields.AddText("kind", kindNames[s.Kind]); s.Linkage != obj.External {
		fields.AddText("linkage", linkageNames[s.Linkage])
	}
	if s.Visibility != obj.Default {
		fields.AddText("visibility", visibilityNames[s.Visibility])
	}
	fields.AddFlag("defined", s.Defined && s.Kind != obj.Function)
	fields.AddFlag("dso_local", s.DSOLocal)
	fields.AddFlag("thread_local", s.ThreadLocal)
	if s.Model != obj.GeneralDynamic {
		fields.AddText("tls_model", tlsModelNames[s.Model])
	}
	fields.AddFlag("preemptible", s.Preemptible)
	fields.AddFlag("no_plt", s.NoPLT)
	fields.AddFlag("large", s.Large)
	fields.AddFlag("retained", s.Retained)
	fields.AddFlag("read_only", s.ReadOnly)
	fields.AddText("section", s.Section)
	fields.AddFlag("zero_fill", s.ZeroFill)
	fields.AddText("comdat", s.Comdat)
	fields.AddInt("align", s.Align)
	switch {
	case !s.Defined:
	case s.Kind == obj.Alias:
		fields.AddText("symbol", names[s.Target])
		fields.AddInt("offset", s.Offset)
		fields.AddFlag("indirect", s.Indirect)
	case s.Kind == obj.Data:
		fields = append(fields, names.describeData(s)...)
	}
	return fields
}

func (names symbolNames) describeData(s *obj.Symbol) (fields minir.Fields) {
	var chunks, relocs []minir.Value
	for _, c := range s.Chunks {
		var chunk minir.Fields
		chunk.AddInt("offset", c.Offset)
		chunk.Add("hex", minir.Text(hex.EncodeToString(c.Bytes)))
		chunks = append(chunks, chunk.Map())
	}
	for _, r := range s.Relocs {
		var reloc minir.Fields
		reloc.AddInt("offset", r.Offset)
		reloc.AddText("symbol", names[r.Symbol])
		reloc.AddInt("addend", r.Addend)
		reloc.AddText("kind", dataRelocNames[r.Kind])
		relocs = append(relocs, reloc.Map())
	}
	fields.AddInt("size", s.Size)
	fields.AddList("data", chunks)
	fields.AddList("relocations", relocs)
	return fields
}

func (names symbolNames) describeInitializers(list []obj.Initializer) (values []minir.Value) {
	for _, initializer := range list {
		var fields minir.Fields
		fields.AddText("symbol", names[initializer.Function])
		fields.Add("priority", minir.Int(int64(initializer.Priority)))
		if initializer.Key != 0 {
			fields.AddText("key", names[initializer.Key])
		}
		values = append(values, fields.Map())
	}
	return values
}

// Limits on a symbol, and on an object of a frame.
const (
	maxSize  = 1 << 46
	maxAlign = 1 << 32
)

// symbolReader builds an object file from a document.
type symbolReader struct {
	minir.Decoder
	file obj.File
	ids  map[string]obj.SymbolID
}

// symbol finds a symbol, or else declares one that another object defines.
func (r *symbolReader) symbol(name string) obj.SymbolID {
	if r.ids[name] == 0 {
		r.ids[name] = r.file.Add(obj.Symbol{Name: name, Kind: obj.Function})
	}
	return r.ids[name]
}

func (r *symbolReader) reference(owner *minir.Value, what string) obj.SymbolID {
	return r.symbol(r.Name(r.Need(owner, "symbol", what), "the name of a symbol"))
}

func (r *symbolReader) readFile(fields minir.Fields) {
	r.ids = map[string]obj.SymbolID{}
	r.file.Source = r.Text(fields.Get("source"), "source")
	r.file.ForLibrary = r.Flag(fields.Get("for_library"), "for_library")
	r.file.TracksBranches = r.Flag(fields.Get("tracks_branches"), "tracks_branches")
	r.file.ShadowStack = r.Flag(fields.Get("shadow_stack"), "shadow_stack")
	symbols := r.List(fields.Get("symbols"), "symbols")
	for i := range symbols {
		name := r.Name(r.Need(&symbols[i], "name", "a symbol"), "the name of a symbol")
		if r.ids[name] != 0 {
			r.Failf(symbols[i].Pos, "there are two symbols with the name %s", name)
		}
		r.symbol(name)
	}
	linked := map[string]bool{}
	for i := 0; i < len(symbols) && r.Err == nil; i++ {
		s := r.readSymbol(&symbols[i])
		if r.file.Symbols[i+1] = s; s.IsLocal() || !s.Defined {
			continue
		}
		if linked[s.Name] {
			r.Failf(symbols[i].Pos, "there are two symbols with the name %s", s.Name)
		}
		linked[s.Name] = true
	}
	r.file.Constructors = r.initializers(fields, "constructors")
	r.file.Destructors = r.initializers(fields, "destructors")
}

func (r *symbolReader) readSymbol(v *minir.Value) obj.Symbol {
	fields := r.Fields(v, "a symbol")
	flag := func(key string) bool { return r.Flag(fields.Get(key), key) }
	s := obj.Symbol{
		Name:       r.Text(cmp.Or(fields.Get("linker_name"), fields.Get("name")), "linker_name"),
		Kind:       obj.Kind(r.Choice(r.Need(v, "kind", "a symbol"), "kind", kindNames)),
		Linkage:    obj.Linkage(r.Choice(fields.Get("linkage"), "linkage", linkageNames)),
		Visibility: obj.Visibility(r.Choice(fields.Get("visibility"), "visibility", visibilityNames)),
		Section:    r.Text(fields.Get("section"), "section"),
		Comdat:     r.Text(fields.Get("comdat"), "comdat"),
		Align:      r.align(fields),
		ZeroFill:   flag("zero_fill"),
		DSOLocal:   flag("dso_local"), ThreadLocal: flag("thread_local"), ReadOnly: flag("read_only"),
		Preemptible: flag("preemptible"), NoPLT: flag("no_plt"), Large: flag("large"), Retained: flag("retained"),
		Model: obj.TLSModel(r.Choice(fields.Get("tls_model"), "tls_model", tlsModelNames)),
	}
	switch s.Defined = flag("defined") && s.Kind != obj.Function; {
	case s.Linkage == obj.Common && s.Kind != obj.Data:
		r.Failf(v.Pos, "only data can have common linkage")
	case !s.Defined:
	case s.Kind == obj.Alias:
		s.Target, s.Offset = r.reference(v, "an alias"), r.Int(fields.Get("offset"), "offset", -maxSize, maxSize)
		s.Indirect = flag("indirect")
	default:
		s.Size = r.Int(fields.Get("size"), "size", 0, maxSize)
		s.Chunks, s.Relocs = r.chunks(fields.Get("data"), s.Size), r.relocs(fields.Get("relocations"), s.Size)
	}
	return s
}

func (r *symbolReader) align(fields minir.Fields) int64 {
	align := r.Int(fields.Get("align"), "align", 1, maxAlign)
	if align&(align-1) != 0 {
		r.Failf(fields.Get("align").Pos, "align must be a power of two")
	}
	return align
}

func (r *symbolReader) hex(v *minir.Value, what string) []byte {
	data, err := hex.DecodeString(r.Text(v, what))
	if err != nil {
		r.Failf(v.Pos, "%s must be pairs of hexadecimal digits", what)
	}
	return data
}

func (r *symbolReader) chunks(list *minir.Value, size int64) (chunks []obj.Chunk) {
	end := int64(0)
	for _, item := range r.List(list, "data") {
		offset := r.Fields(&item, "a piece of data").Get("offset")
		start := r.Int(offset, "offset", 0, size)
		c := obj.Chunk{Offset: start, Bytes: r.hex(r.Need(&item, "hex", "a piece of data"), "hex")}
		if c.Offset < end || c.Offset+int64(len(c.Bytes)) > size {
			r.Failf(item.Pos, "pieces of data must be in order, apart, and within the symbol's size")
		}
		end, chunks = c.Offset+int64(len(c.Bytes)), append(chunks, c)
	}
	return chunks
}

func (r *symbolReader) relocs(list *minir.Value, size int64) (relocs []obj.Reloc) {
	for _, item := range r.List(list, "relocations") {
		fields := r.Fields(&item, "a relocation")
		relocs = append(relocs, obj.Reloc{
			Offset: r.Int(fields.Get("offset"), "offset", 0, size),
			Addend: r.Int(fields.Get("addend"), "addend", math.MinInt64, math.MaxInt64),
			Symbol: r.reference(&item, "a relocation"),
			Kind:   obj.RelocKind(r.Choice(fields.Get("kind"), "kind", dataRelocNames)),
		})
	}
	end := int64(0)
	byOffset := func(a, b obj.Reloc) int { return cmp.Compare(a.Offset, b.Offset) }
	for _, reloc := range slices.SortedFunc(slices.Values(relocs), byOffset) {
		if reloc.Offset < end || reloc.Offset+reloc.Kind.Width() > size {
			r.Failf(list.Pos, "the relocation at offset %d overlaps another, or passes the symbol's size", reloc.Offset)
		}
		end = reloc.Offset + reloc.Kind.Width()
	}
	return relocs
}

func (r *symbolReader) initializers(fields minir.Fields, key string) (list []obj.Initializer) {
	for _, item := range r.List(fields.Get(key), key) {
		priority := r.Int(r.Need(&item, "priority", "an initializer"), "priority", 0, math.MaxInt32)
		entry := obj.Initializer{Function: r.reference(&item, "an initializer"), Priority: int32(priority)}
		if name := r.Fields(&item, "an initializer").Get("key"); name != nil {
			entry.Key = r.symbol(r.Name(name, "the name of a symbol"))
		}
		list = append(list, entry)
	}
	return list
}

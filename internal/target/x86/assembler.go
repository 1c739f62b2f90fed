package x86

import (
	"encoding/binary"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/obj"
)

// label names a place in the code. A block's label is its number.
type label int32

// always is the condition of a plain jump.
const always Cond = 0xFF

const (
	functionAlign = 16
	loopAlign     = 16
	shortBranch   = 2 // bytes
)

// spot is a place in the code: after so many fixed bytes and so many gaps.
type spot struct{ bytes, gaps int32 }

// gap is something whose size depends on where things land: a branch, or padding.
type gap struct {
	at      int32 // how many fixed bytes precede it
	shift   int32 // the size of all gaps up to and with this one
	target  label
	cond    Cond
	size    uint8
	padding bool
}

// reference is a field that holds the distance to a symbol, or to the function's data.
type reference struct {
	at     spot
	addend int64
	target int32 // a symbol, or 0 for the pool and 1 + n for jump table n
	kind   obj.RelocKind
}

// assembler collects a function's machine code, and sizes its branches at the end.
type assembler struct {
	bytes      []byte
	gaps       []gap
	labels     []spot
	symbols    []reference
	data       []reference
	unwindings []unwinding
	dataStarts []int64
	cfi        []byte
}

func (a *assembler) reset(labels int) {
	a.bytes = a.bytes[:0]
	a.gaps = a.gaps[:0]
	a.labels = dense.Zeroed(a.labels, labels)
	a.symbols = a.symbols[:0]
	a.data = a.data[:0]
	a.unwindings = a.unwindings[:0]
}

func (a *assembler) here() spot { return spot{int32(len(a.bytes)), int32(len(a.gaps))} }

// offset is where s lands, with the gaps at their present sizes.
func (a *assembler) offset(s spot) int32 {
	if s.gaps == 0 {
		return s.bytes
	}
	return s.bytes + a.gaps[s.gaps-1].shift
}

func (a *assembler) refer(kind obj.RelocKind, symbol int32, addend int64) {
	a.symbols = append(a.symbols, reference{a.here(), addend, symbol, kind})
	a.bytes = append(a.bytes, make([]byte, kind.Width())...)
}

func (a *assembler) referToData(target int32, addend int64) {
	a.data = append(a.data, reference{at: a.here(), addend: addend, target: target})
	a.bytes = append(a.bytes, 0, 0, 0, 0)
}

func (a *assembler) branch(c Cond, target label) {
	a.gaps = append(a.gaps, gap{at: int32(len(a.bytes)), target: target, cond: c, size: shortBranch})
}

func (a *assembler) align() { a.gaps = append(a.gaps, gap{at: int32(len(a.bytes)), padding: true}) }

func (g *gap) longSize() uint8 {
	switch {
	case g.padding:
		return loopAlign - 1
	case g.cond == always:
		return 5
	}
	return 6
}

// relax lengthens the branches that cannot reach. One long branch may push another out of
// reach, so to keep the time linear a last round assumes the worst of every gap.
func (a *assembler) relax() {
	const rounds = 8
	for range rounds {
		a.measure()
		if !a.lengthen() {
			return
		}
	}
	shift := int32(0)
	for i := range a.gaps {
		shift += int32(a.gaps[i].longSize())
		a.gaps[i].shift = shift
	}
	a.lengthen()
	a.measure()
}

func (a *assembler) measure() {
	shift := int32(0)
	for i := range a.gaps {
		g := &a.gaps[i]
		if g.padding {
			g.size = uint8(-(g.at + shift) & (loopAlign - 1))
		}
		shift += int32(g.size)
		g.shift = shift
	}
}

func (a *assembler) distance(g *gap) int32 { return a.offset(a.labels[g.target]) - g.at - g.shift }

func (a *assembler) lengthen() (changed bool) {
	for i := range a.gaps {
		g := &a.gaps[i]
		if g.size == shortBranch && !g.padding {
			if d := a.distance(g); d != int32(int8(d)) {
				g.size = g.longSize()
				changed = true
			}
		}
	}
	return changed
}

var nops = [...]string{
	"",
	"\x90",
	"\x66\x90",
	"\x0f\x1f\x00",
	"\x0f\x1f\x40\x00",
	"\x0f\x1f\x44\x00\x00",
	"\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00",
	"\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// appendText appends the instructions, once relax has sized the gaps.
func (a *assembler) appendText(text []byte) []byte {
	done := int32(0)
	for i := range a.gaps {
		g := &a.gaps[i]
		text = append(text, a.bytes[done:g.at]...)
		done = g.at
		if g.padding {
			first := min(int(g.size), len(nops)-1)
			text = append(append(text, nops[first]...), nops[int(g.size)-first]...)
			continue
		}
		switch d := a.distance(g); {
		case g.size == shortBranch && g.cond == always:
			text = append(text, 0xEB, uint8(d))
		case g.size == shortBranch:
			text = append(text, 0x70|uint8(g.cond), uint8(d))
		case g.cond == always:
			text = binary.LittleEndian.AppendUint32(append(text, 0xE9), uint32(d))
		default:
			text = binary.LittleEndian.AppendUint32(append(text, 0x0F, 0x80|uint8(g.cond)), uint32(d))
		}
	}
	return append(text, a.bytes[done:]...)
}

// finish fills in code's bytes: the instructions, the pool, then the jump tables.
func (a *assembler) finish(code *obj.Code, pool []byte, tables [][]label) {
	a.relax()
	code.TextSize = int(a.offset(a.here()))
	end := int64(code.TextSize)
	if code.Pool != nil {
		end = obj.AlignUp(end, code.Pool.Align)
		code.Pool.Start = end
	}
	a.dataStarts = append(a.dataStarts[:0], end)
	end += int64(len(pool))
	for _, table := range tables {
		end = obj.AlignUp(end, 4)
		a.dataStarts = append(a.dataStarts, end)
		end += 4 * int64(len(table))
	}

	bytes := a.appendText(make([]byte, 0, end))[:end]
	copy(bytes[a.dataStarts[0]:], pool)
	putDistance := func(at, distance int64) {
		binary.LittleEndian.PutUint32(bytes[at:], uint32(distance))
		code.Pool.Distances = append(code.Pool.Distances, at)
	}
	for i, table := range tables {
		start := a.dataStarts[i+1]
		for j, target := range table {
			putDistance(start+4*int64(j), int64(a.offset(a.labels[target]))-start)
		}
	}
	for _, r := range a.data {
		at := int64(a.offset(r.at))
		putDistance(at, a.dataStarts[r.target]+r.addend-at)
	}
	code.Bytes = bytes
	a.cfi = a.appendCFI(a.cfi[:0])
	code.CFI = slices.Clone(a.cfi)
}

// relocs lists the references to symbols. Their offsets mean nothing unless finish has run.
func (a *assembler) relocs() []obj.Reloc {
	relocs := make([]obj.Reloc, len(a.symbols))
	for i, r := range a.symbols {
		offset := int64(a.offset(r.at))
		relocs[i] = obj.Reloc{Offset: offset, Addend: r.addend, Symbol: obj.SymbolID(r.target), Kind: r.kind}
	}
	return relocs
}

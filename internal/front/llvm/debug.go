package llvm

import (
	"strings"

	"pablo/graph"
	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// debugInfo is a file's debug metadata.
type debugInfo struct {
	nodes  *metadata.Index
	module *metadata.Module

	// What the top level says, before the nodes are all known.
	version     int
	unitLists   []int32 // positions
	attachments []debugAttachment
}

// debugAttachment is the !dbg of a function or a variable.
type debugAttachment struct {
	global *global
	pos    int32
}

func (p *parser) noteDebugUnits(string) {
	p.unit.debug.unitLists = append(p.unit.debug.unitLists, p.start)
}

func writesDWARF(version int) func(*parser, string) {
	return func(p *parser, _ string) { p.unit.debug.version = version }
}

// parseGlobalAttachment reads "!kind !node" of a function or a variable.
func (t *topLevel) parseGlobalAttachment(g *global) {
	if t.is("!dbg") && g.symbol != 0 {
		t.unit.debug.attachments = append(t.unit.debug.attachments, debugAttachment{g, t.ahead().start})
	}
	t.parseAttachment()
}

// Debug is nil unless some compile unit asks to be described.
func (u *Unit) Debug() *metadata.Module { return u.debug.module }

func (t *topLevel) readDebug() {
	u, notes := t.unit, t.unit.debug
	m := &metadata.Module{Index: u.debug.nodes, Version: max(notes.version, 4), Globals: map[metadata.Node]graph.Symbol{}}
	for _, pos := range notes.unitLists {
		for n := range m.Elements(m.NodeAt(pos)) {
			if n == 0 {
				t.failAt(pos, "a compile unit cannot be null")
			}
			if detail := m.Unit(n).Detail; detail != metadata.Nothing {
				m.Units, m.Detail = append(m.Units, n), max(m.Detail, detail)
			}
		}
	}
	if m.Units == nil {
		return
	}
	subprograms := make([]metadata.Node, len(t.module.Symbols))
	for _, a := range notes.attachments {
		if n := m.NodeAt(a.pos); t.module.Symbols[a.global.symbol].Kind == obj.Function {
			subprograms[a.global.symbol] = n
		} else {
			m.Globals[n] = a.global.symbol
		}
	}
	for i, b := range u.bodies {
		if b.entrance != toDoNothing { // which is the last
			m.Functions = append(m.Functions, metadata.Function{
				Symbol: t.module.Functions[i].Symbol, Subprogram: subprograms[b.function.symbol], Line: b.header.line,
			})
		}
	}
	m.Locations = make([]metadata.Node, t.lastBodyLine+1)
	u.debug.module = m
}

// parseDescribedBody also completes the Debug module, for DWARF and for faults.
func (p *parser) parseDescribedBody(index int) {
	m, b := p.unit.debug.module, p.unit.bodies[index]
	if p.locations = nil; m != nil && b.entrance == fromStart { // a coroutine's other entrances have the same lines
		p.locations = m.Locations
	}
	if p.parseBody(b); m != nil && p.unit.Module.Describe != nil {
		m.Functions[index].Labels = p.notes.labels
	}
}

// parseNode reads a reference to a debug node, or passes one that is written in place.
func (p *parser) parseNode() metadata.Node {
	p.want(tokenMetadata, "metadata")
	number, rest, ok := metadata.CutNumber(p.text()[1:])
	if !ok || rest != "" {
		n := metadata.InPlace(p.start)
		p.skipMetadata()
		return n
	}
	p.next()
	return metadata.Numbered(number)
}

// What LLVM prints after nearly every instruction, and in every record, is read without tokens.
const (
	printedLocation   = ", !dbg !"
	printedNode       = ", !"
	printedExpression = ", !DIExpression()"
)

func (p *parser) atPrinted(text string) bool { return strings.HasPrefix(p.source[p.start:], text) }

// acceptNumbered passes the length of some text and the number of a node. It gives null if there is no such number.
func (p *parser) acceptNumbered(length int) metadata.Node {
	number, rest, ok := metadata.CutNumber(p.source[int(p.start)+length:])
	if !ok || rest == "" || isNameByte[rest[0]] {
		return 0
	}
	p.end = int32(len(p.source) - len(rest))
	p.next()
	return metadata.Numbered(number)
}

// inlinedAt gives the number of a DILocation's inlinedAt, or -1. Any goroutine may call it.
func (u *Unit) inlinedAt(location int32) int32 {
	if n := metadata.Numbered(location); u.debug.nodes.Has(n) {
		return max(int32(u.debug.nodes.Location(n).InlinedAt)-1, -1)
	}
	return -1
}

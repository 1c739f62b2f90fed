package llvm

import (
	"math"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir/module"
)

// metadataNode is what a numbered node means, if it is of a kind that we use.
type metadataNode struct {
	tag          graph.TagID
	probability  graph.Probability
	outsideFrame bool // of an alloca that a coroutine keeps on the stack
	nontemporal  bool
}

// metadataItem is a member of a tuple. Its token is tokenMetadata for a reference,
// tokenString or tokenNumber.
type metadataItem struct {
	token token
	value int64
	text  string
}

func (t *topLevel) scanMetadata() {
	// Debug information can be most of a file, and comes one node to a line.
	if end, lines := t.unit.debug.nodes.Scan(int(t.start)); lines > 0 {
		t.seek(place{int32(end), t.line + lines})
		return
	}
	pos, name := t.start, t.text()
	number, numbered := decimal(name[1:])
	t.passDefined()
	if !numbered && !t.atEmptyTuple() {
		t.ask(onNamedMetadata, pos, name, "")
	}
	distinct := t.acceptWord("distinct")
	// Leaving a node out is safe, so a number too large for a table is ignored.
	if numbered && t.unit.debug.nodes.Define(number, t.start) && t.is("!") {
		if ahead := t.ahead(); ahead.token == '{' {
			t.tuples = dense.Extended(t.tuples, int(number)+1)
			if t.tuples[number] = ahead.start; !distinct {
				t.nodes = append(t.nodes, int32(number))
			}
		}
	}
	t.skipMetadata()
}

func (t *topLevel) atEmptyTuple() bool {
	open := t.ahead()
	return open.token == '{' && open.ahead().token == '}'
}

// skipMetadata passes a reference to a node, or a node written in place.
func (p *parser) skipMetadata() {
	p.want(tokenMetadata, "metadata")
	lone := p.is("!")
	if p.next(); lone || p.token == '(' {
		p.skip()
	}
}

// parseAttachments reads those of an instruction.
func (p *parser) parseAttachments(in *instruction) {
	if p.atPrinted(printedLocation) {
		p.notes.location = p.acceptNumbered(len(printedLocation))
	}
	for p.token == tokenMetadata || p.accept(',') {
		p.want(tokenMetadata, "metadata")
		switch {
		case p.acceptWord("!dbg"):
			p.notes.location = p.parseNode()
		case p.acceptWord("!DIAssignID"):
			p.notes.stores = append(p.notes.stores, p.parseNode())
		default:
			if node := p.parseAttachment(); node.nontemporal {
				in.metadata.nontemporal = true
			} else if node != (metadataNode{}) {
				in.metadata.tag, in.metadata.probability = node.tag, node.probability
			}
		}
	}
	// The line of a header may be shared with the end of another body, which another goroutine reads.
	if int(in.line) < len(p.locations) && in.line != p.header.line {
		p.locations[in.line] = p.notes.location
	}
}

// parseAttachment reads "!kind !node", and returns the node if it is of a kind that we use.
func (p *parser) parseAttachment() metadataNode {
	pos, kind := p.start, p.text()
	p.next()
	p.node = metadataNode{}
	p.ask(onAttachment, pos, kind, "")
	p.skipMetadata()
	return p.node
}

func (p *parser) readNode(string) {
	if p.token != tokenMetadata {
		return
	}
	if number, ok := decimal(p.text()[1:]); ok && number < int64(len(p.unit.metadata)) {
		p.node = p.unit.metadata[number]
	}
}

// metadataReader finds the type tags and branch weights among the tuples, by their shapes.
type metadataReader struct {
	*topLevel
	tagTypes []int32 // by number: an index of Module.TagTypes, zero if not tried, or notTagType
}

const notTagType = -1

func (t *topLevel) readMetadata() {
	r := metadataReader{topLevel: t}
	r.tagTypes = make([]int32, len(r.tuples))
	t.unit.metadata = make([]metadataNode, len(r.tuples))
	t.module.Tags, t.module.TagTypes = make([]module.Tag, 1), make([]module.TagType, 1)
	var items []metadataItem
	for _, node := range t.nodes {
		items = r.parseTuple(items[:0], int64(node), 4)
		switch {
		case len(items) < 3:
		case items[0].text == "branch_weights":
			t.unit.metadata[node].probability = probabilityOf(items[1:])
		case items[0].token == tokenMetadata && items[1].token == tokenMetadata && items[2].token == tokenNumber:
			base, access := r.tagType(items[0].value, 0), r.tagType(items[1].value, 0)
			if base != notTagType && access != notTagType {
				t.unit.metadata[node].tag = graph.TagID(len(t.module.Tags))
				t.module.Tags = append(t.module.Tags, module.Tag{Base: base, Access: access, Offset: items[2].value})
			}
		}
	}
}

// parseTuple gives nothing unless a node is a tuple of at most limit references, strings and counts.
func (r *metadataReader) parseTuple(items []metadataItem, number int64, limit int) []metadataItem {
	if number >= int64(len(r.tuples)) || r.tuples[number] == 0 {
		return nil
	}
	r.seek(place{pos: r.tuples[number]})
	for r.next(); r.more(len(items), '}'); r.next() {
		if r.is("!") || r.is("i32") || r.is("i64") {
			r.next()
		}
		item, ok := metadataItem{token: r.token}, false
		switch r.token {
		case tokenString:
			item.text, ok = r.name(), true
		case tokenMetadata:
			item.value, ok = decimal(r.name())
		case tokenNumber:
			// Weights are unsigned, but printed as if signed.
			digits, negative := strings.CutPrefix(r.text(), "-")
			if item.value, ok = decimal(digits); negative {
				item.value = int64(uint32(-item.value))
			}
		}
		if !ok || len(items) == limit {
			return items[:0]
		}
		items = append(items, item)
	}
	return items
}

// tagType converts a node of the form {name, type, offset, type, offset, ...}.
func (r *metadataReader) tagType(number int64, depth int) int32 {
	if number >= int64(len(r.tagTypes)) || depth > maxNesting {
		return notTagType
	}
	if known := r.tagTypes[number]; known != 0 {
		return known
	}
	r.tagTypes[number] = notTagType
	items := r.parseTuple(nil, number, math.MaxInt)
	if len(items) == 0 || items[0].token != tokenString {
		return notTagType
	}
	if len(items) == 2 {
		items = append(items, metadataItem{token: tokenNumber})
	}
	var fields []module.TagField
	for pair := range slices.Chunk(items[1:], 2) {
		if len(pair) < 2 || pair[0].token != tokenMetadata || pair[1].token != tokenNumber {
			return notTagType
		}
		f := module.TagField{Type: r.tagType(pair[0].value, depth+1), Offset: pair[1].value}
		if f.Type == notTagType || len(fields) > 0 && f.Offset < fields[len(fields)-1].Offset {
			return notTagType
		}
		fields = append(fields, f)
	}
	r.tagTypes[number] = int32(len(r.module.TagTypes))
	r.module.TagTypes = append(r.module.TagTypes, module.TagType{Fields: fields})
	return r.tagTypes[number]
}

func probabilityOf(weights []metadataItem) graph.Probability {
	if weights[0].token == tokenString {
		weights = weights[1:]
	}
	if len(weights) != 2 || weights[0].value+weights[1].value == 0 {
		return 0
	}
	return probabilityFrom(float64(weights[0].value) / float64(weights[0].value+weights[1].value))
}

func probabilityFrom(chance float64) graph.Probability {
	return min(max(graph.Probability(chance*float64(graph.Certain)), graph.Unlikely), graph.Likely)
}

// parseMetadataArgument reads a string, or a tuple of one, and gives the number that stands for it.
func (p *parser) parseMetadataArgument() operand {
	o, start := operand{typ: typeI32, pos: p.start}, p.lexer
	p.skipMetadata()
	if number, ok := decimal(start.text()[1:]); ok && number < int64(len(p.unit.tuples)) && p.unit.tuples[number] != 0 {
		start.seek(place{pos: p.unit.tuples[number]})
	}
	for start.is("!") || start.token == '{' {
		start.next()
	}
	var known bool
	if start.token == tokenString {
		o.value, known = metadataWord(start.parseString())
	}
	if !known {
		p.refuseAt(o.pos, "this metadata is not known as an argument")
	}
	return o
}

package metadata

import (
	"encoding/hex"
	"iter"
	"strings"
)

// Location is a place in the source.
type Location struct {
	Line, Column uint32
	Scope        Node
	InlinedAt    Node // the location of the call, if LLVM has inlined the scope's function
}

// IsLocation reports whether n is a DILocation.
func (x *Index) IsLocation(n Node) bool {
	return strings.HasPrefix(x.text[x.position(n):], "!DILocation")
}

// Location parses a DILocation.
func (x *Index) Location(n Node) Location {
	if l, ok := x.printedLocation(x.text[x.position(n):]); ok {
		return l
	}
	var l Location
	var c cursor
	for x.openAs(n, &c, "DILocation"); c.nextField(); {
		switch c.field {
		case "line":
			l.Line = c.smallCount()
		case "column":
			l.Column = c.smallCount()
		case "scope":
			l.Scope = c.node()
		case "inlinedAt":
			l.InlinedAt = c.node()
		default:
			c.skip()
		}
	}
	if l.Scope == 0 {
		x.Fail(n, "this location has no scope")
	}
	return l
}

// printedLocation reads the one spelling that LLVM prints. Half of all nodes are such.
func (x *Index) printedLocation(text string) (l Location, ok bool) {
	const start, column, scope, inlinedAt = "!DILocation(line: ", ", column: ", ", scope: !", ", inlinedAt: !"
	// These comparisons compile to a few instructions, where strings.CutPrefix would make a call.
	var number int32
	if len(text) <= len(start) || text[:len(start)] != start {
		return l, false
	}
	number, text, _ = CutNumber(text[len(start):])
	if l.Line = uint32(number); len(text) > len(column) && text[:len(column)] == column {
		number, text, _ = CutNumber(text[len(column):])
		l.Column = uint32(number)
	}
	if len(text) <= len(scope) || text[:len(scope)] != scope {
		return l, false
	}
	number, text, ok = CutNumber(text[len(scope):])
	if l.Scope = Numbered(number); ok && len(text) > len(inlinedAt) && text[:len(inlinedAt)] == inlinedAt {
		number, text, ok = CutNumber(text[len(inlinedAt):])
		l.InlinedAt = Numbered(number)
	}
	isDefined := x.Has(l.Scope) && (l.InlinedAt == 0 || x.Has(l.InlinedAt))
	return l, ok && isDefined && (strings.HasPrefix(text, ")") || strings.HasPrefix(text, ", atomGroup: "))
}

// File is a source file.
type File struct {
	Name, Directory string
	MD5             string // 16 bytes, if it is known
	Source          string // its text, if that is to be embedded
}

// File parses a DIFile.
func (x *Index) File(n Node) (f File) {
	var c cursor
	var kind, checksum string
	for x.openAs(n, &c, "DIFile"); c.nextField(); {
		switch c.field {
		case "filename":
			f.Name = c.string()
		case "directory":
			f.Directory = c.string()
		case "checksumkind":
			kind = c.word()
		case "checksum":
			checksum = c.string()
		case "source":
			f.Source = c.string()
		default:
			c.skip()
		}
	}
	if kind == "CSK_MD5" {
		sum, err := hex.DecodeString(checksum)
		if f.MD5 = string(sum); err != nil || len(sum) != 16 {
			x.Fail(n, "an MD5 checksum must have 32 hexadecimal digits")
		}
	}
	return f
}

// Detail is how much a unit asks to be described.
type Detail uint8

const (
	Nothing Detail = iota
	Lines
	Everything
)

var details = map[string]uint16{
	"NoDebug": uint16(Nothing), "LineTablesOnly": uint16(Lines), "DebugDirectivesOnly": uint16(Lines),
	"FullDebug": uint16(Everything),
}

// Unit is what one run of a front end has compiled.
type Unit struct {
	Detail          Detail
	Language        uint16 // as DWARF numbers them, or zero
	Producer, Flags string
	File            Node

	Enums, RetainedTypes, Globals, Imports, Macros Node // tuples
}

// Unit parses a DICompileUnit.
func (x *Index) Unit(n Node) (u Unit) {
	var c cursor
	for x.openAs(n, &c, "DICompileUnit"); c.nextField(); {
		switch c.field {
		case "emissionKind":
			u.Detail = Detail(c.constant(details))
		case "language":
			u.Language = languages[c.word()]
		case "producer":
			u.Producer = c.string()
		case "flags":
			u.Flags = c.string()
		case "file":
			u.File = c.node()
		case "enums":
			u.Enums = c.node()
		case "retainedTypes":
			u.RetainedTypes = c.node()
		case "globals":
			u.Globals = c.node()
		case "imports":
			u.Imports = c.node()
		case "macros":
			u.Macros = c.node()
		default:
			c.skip()
		}
	}
	if u.File == 0 {
		x.Fail(n, "this unit has no file")
	}
	return u
}

// Elements yields the nodes of a tuple, which may be null, as may they.
func (x *Index) Elements(tuple Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if tuple == 0 {
			return
		}
		c := cursor{Index: x}
		if c.moveTo(x.position(tuple) + 1); !c.accept('{') {
			x.Fail(tuple, "this is used as a list, but is none")
		}
		for c.moreNodes() && yield(c.node()) {
		}
	}
}

// NodeAt reads the reference, or the node, that starts at a position of the text.
func (x *Index) NodeAt(pos int32) Node {
	c := cursor{Index: x, at: int(pos)}
	if rest := x.text[pos:]; len(rest) > 1 && rest[0] == '!' && !isDigit(rest[1]) {
		return InPlace(pos)
	}
	return c.node()
}

// Expression gives what is between the parentheses of a DIExpression. Null has none.
func (x *Index) Expression(n Node) string {
	if n == 0 {
		return ""
	}
	var c cursor
	x.openAs(n, &c, "DIExpression")
	start := c.at
	for c.more(')') {
		c.word()
	}
	return x.text[start:c.at]
}

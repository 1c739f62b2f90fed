package llvm

import (
	"path/filepath"
	"slices"
	"strings"

	"pablo/internal/debug/metadata"
)

// Origin is what a line of IR was made from. Only debug information tells the file and the place in it.
type Origin struct {
	Function     string
	File         string
	Line, Column int
}

// Origins traces the lines of IR, laid out as LLVM prints it, to their source. The IR need not be valid.
// It serves one goroutine at a time.
type Origins struct {
	text        string
	nodes       *metadata.Index
	definitions []definition
	paths       map[metadata.Node]string // by scope or file
}

// definition is the lines of a function.
type definition struct {
	name        string
	first, last int32
}

// FindOrigin is for one line. Origins is faster for many.
func FindOrigin(ir []byte, line int) Origin { return NewOrigins(ir).At(line) }

// NewOrigins takes one pass over the text.
func NewOrigins(ir []byte) *Origins {
	text := string(ir)
	o := &Origins{text: text, nodes: metadata.IndexAll("", text), paths: map[metadata.Node]string{}}
	number, inBody := int32(0), false
	for line := range strings.Lines(text) {
		if number++; strings.HasPrefix(line, "define ") {
			o.definitions, inBody = append(o.definitions, definition{name: definedName(line), first: number}), true
		}
		if inBody {
			o.definitions[len(o.definitions)-1].last, inBody = number, line[0] != '}'
		}
	}
	return o
}

func definedName(header string) string {
	_, name, _ := strings.Cut(header, "@")
	end := "("
	if strings.HasPrefix(name, `"`) {
		name, end = name[1:], `"`
	}
	name, _, _ = strings.Cut(name, end)
	return name
}

// At gives the origin of a line. An instruction with no place of its own has that of its function. A function with
// none, as those of immintrin.h are, has that of a call of it.
func (o *Origins) At(line int) Origin {
	const maxCallers = 8
	own := o.Exactly(line)
	for range maxCallers {
		origin, d := o.Exactly(line), o.definitionAt(line)
		if d != nil && origin.File == "" {
			origin = o.Exactly(int(d.first))
		}
		if origin.File != "" {
			return origin
		}
		if d == nil {
			break
		}
		line = o.callOf(d)
	}
	return own
}

// callOf is the first line of another function that calls d, or zero.
func (o *Origins) callOf(d *definition) int {
	number := 1
	for rest, found := o.text, true; found; {
		var before string
		before, rest, found = strings.Cut(rest, "@"+d.name+"(")
		number += strings.Count(before, "\n")
		if caller := o.definitionAt(number); found && caller != nil && caller != d {
			return number
		}
	}
	return 0
}

// Exactly is At, but gives an instruction with no place of its own no File.
func (o *Origins) Exactly(line int) Origin {
	var origin Origin
	if places := o.Places(line); len(places) > 0 {
		origin = places[0]
	}
	if d := o.definitionAt(line); d != nil {
		origin.Function = d.name
	}
	return origin
}

// Places gives the place of a line and then, outwards, those of the calls by which LLVM has inlined it.
// They name no Function, and one that is unknown is zero.
func (o *Origins) Places(line int) (places []Origin) {
	const deepest = 100 // invalid IR may have a cycle
	var ignored error
	defer metadata.Catch(&ignored)
	for n := o.nodes.Attached(int32(line)); n != 0 && len(places) < deepest; {
		var place Origin
		at := o.locationOf(n)
		if at.Line != 0 {
			place = Origin{File: o.pathOf(at.Scope), Line: int(at.Line), Column: int(at.Column)}
		}
		places, n = append(places, place), at.InlinedAt
	}
	return places
}

// locationOf takes a location, a function or a variable.
func (o *Origins) locationOf(n metadata.Node) metadata.Location {
	if o.nodes.IsLocation(n) {
		return o.nodes.Location(n)
	}
	var e metadata.Entity
	if o.nodes.Read(n, &e); e.Target != 0 {
		n = e.Target
		o.nodes.Read(n, &e)
	}
	return metadata.Location{Line: e.Line, Scope: n}
}

func (o *Origins) definitionAt(line int) *definition {
	i, _ := slices.BinarySearchFunc(o.definitions, line, func(d definition, line int) int { return int(d.last) - line })
	if i == len(o.definitions) || int(o.definitions[i].first) > line {
		return nil
	}
	return &o.definitions[i]
}

// pathOf names a scope's file, from the current directory if it was compiled there.
func (o *Origins) pathOf(scope metadata.Node) string {
	if path, ok := o.paths[scope]; ok {
		return path
	}
	var e metadata.Entity
	if o.nodes.Read(scope, &e); e.File != 0 && o.paths[e.File] == "" {
		file := o.nodes.File(e.File)
		if current, _ := filepath.Abs("."); !filepath.IsAbs(file.Name) && file.Directory != current {
			file.Name = filepath.Join(file.Directory, file.Name)
		}
		o.paths[e.File] = file.Name
	}
	o.paths[scope] = o.paths[e.File]
	return o.paths[scope]
}

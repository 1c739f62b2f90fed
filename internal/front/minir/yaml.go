package minir

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"pablo/internal/base/sysmem"
)

// Limits on a file's YAML.
const (
	// MaxBytes is the size of the largest file.
	MaxBytes = 256 << 20
	maxDepth = 64
	// Aliases may stand for this much text, and as much again for each byte of the file.
	freeAliasBytes    = 1 << 20
	aliasBytesPerByte = 8
)

// parseYAML reads a file that holds one YAML document.
func parseYAML(file string, source []byte) (*Value, error) {
	if err := sysmem.Check("reading it", memoryFor(source)); err != nil {
		return nil, errorAt(file, Pos{}, "the file is too large: "+err.Error())
	}
	var root, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	if err := decoder.Decode(&root); err != nil {
		return nil, syntaxError(file, source, err)
	}
	for {
		err := decoder.Decode(&second)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(file, source, err)
		} else if rest := second.Content[0]; rest.Kind != yaml.ScalarNode || rest.Value != "" {
			return nil, errorAt(file, posOf(rest), "a second YAML document starts here, but a file holds only one")
		}
	}
	e := expander{Decoder: Decoder{File: file}, anchored: map[*yaml.Node]expansion{}}
	e.budget = freeAliasBytes + aliasBytesPerByte*int64(len(source))
	value := e.expand(root.Content[0], 0).Value
	return &value, e.Err
}

// memoryFor estimates the library's tree of a file, from the marks that can start a value.
func memoryFor(source []byte) (size int64) {
	const bytesPerMark = 350
	for _, mark := range []byte(",:[{-") {
		size += bytesPerMark * int64(bytes.Count(source, []byte{mark}))
	}
	return size
}

func syntaxError(file string, source []byte, err error) error {
	if errors.Is(err, io.EOF) {
		return errorAt(file, Pos{}, "the file is empty")
	}
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return errorAt(file, Pos{}, "bad YAML: "+err.Error())
	}
	at := Pos{int32(fault.Mark.Line), int32(fault.Mark.Column)}
	if at.Line == 0 { // a fault of the encoding has only an offset
		before := source[:min(fault.Mark.Index, len(source))]
		line := before[bytes.LastIndexByte(before, '\n')+1:]
		at = Pos{int32(bytes.Count(before, []byte("\n")) + 1), int32(utf8.RuneCount(line) + 1)}
	}
	return errorAt(file, at, strings.TrimSpace("bad YAML: "+fault.Message+" "+fault.ContextMsg))
}

func posOf(n *yaml.Node) Pos { return Pos{int32(n.Line), int32(n.Column)} }

// expansion is a value, with about how long and how deep it is when written in full.
type expansion struct {
	Value
	size  int64
	depth int
}

// expander turns the library's nodes into values. An alias shares its anchor's items.
type expander struct {
	Decoder
	anchored map[*yaml.Node]expansion
	budget   int64
}

func (e *expander) expand(n *yaml.Node, depth int) expansion {
	result := expansion{Value: Value{Pos: posOf(n)}, size: int64(len(n.Value)) + 4}
	if n.Style&yaml.TaggedStyle != 0 {
		result.Tag = n.Tag
	}
	switch {
	case e.Err != nil:
	case depth > maxDepth:
		e.tooDeep(n)
	case n.Kind == yaml.AliasNode:
		return e.follow(n, depth)
	case n.Kind == yaml.ScalarNode:
		e.scalar(n, &result.Value)
	default:
		result.Kind, result.Items = List, make([]Value, len(n.Content))
		for i, child := range n.Content {
			item := e.expand(child, depth+1)
			result.Items[i] = item.Value
			result.size, result.depth = result.size+item.size, max(result.depth, item.depth+1)
		}
		n.Content = nil // so that the two trees are not in memory at once
		if n.Kind == yaml.MappingNode {
			result.Kind, result.Items = Map, e.merge(result.Items)
		}
	}
	if n.Anchor != "" {
		e.anchored[n] = result
	}
	return result
}

func (e *expander) tooDeep(n *yaml.Node) {
	e.Failf(posOf(n), "lists and maps nest more than %d deep", maxDepth)
}

func (e *expander) follow(alias *yaml.Node, depth int) expansion {
	found, complete := e.anchored[alias.Alias]
	switch e.budget -= found.size; {
	case !complete:
		e.Failf(posOf(alias), "the YAML alias *%s is inside its own anchor", alias.Value)
	case e.budget < 0:
		e.Failf(posOf(alias), "YAML aliases expand to more than %d times the size of the file", aliasBytesPerByte)
	case depth+found.depth > maxDepth:
		e.tooDeep(alias)
	default:
		return found
	}
	return expansion{}
}

func (e *expander) scalar(n *yaml.Node, v *Value) {
	v.Text = n.Value
	if n.Style&^yaml.TaggedStyle != 0 {
		v.Kind = Quoted
	}
	switch v.Tag {
	case "!!str":
		v.Kind, v.Tag = Quoted, ""
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(n.Value), ""))
		if err != nil {
			e.Failf(v.Pos, "!!binary needs base64 text")
		}
		v.Kind, v.Tag, v.Text = Quoted, "", string(data)
	}
}

// merge refuses a key that is given twice, and carries out YAML's "<<".
func (e *expander) merge(fields Fields) Fields {
	seen := make(map[string]bool, 8)
	var merged *Value
	for key, value := range fields.All() {
		if !key.isScalar() {
			e.Failf(key.Pos, "a key must be text, not a list or a map")
		} else if seen[key.Text] {
			e.Failf(key.Pos, "the key %q is given twice", key.Text)
		}
		if seen[key.Text] = true; key.Kind == Plain && key.Text == "<<" {
			merged = value
		}
	}
	if merged == nil {
		return fields
	}
	sources := []Value{*merged}
	if merged.Kind == List {
		sources = merged.Items
	}
	fields = fields.without("<<")
	for i := range sources {
		for key, value := range e.Fields(&sources[i], "what << merges").All() {
			if !seen[key.Text] {
				seen[key.Text], fields = true, append(fields, *key, *value)
			}
		}
	}
	return fields
}

package llvm

import (
	"strings"
	"sync"

	"pablo/internal/debug/metadata"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// topLevel reads all but the bodies of functions, in two passes: the first finds every
// definition, so that the second can follow references to later ones.
type topLevel struct {
	parser
	module *module.Module

	typeNames    []place
	entities     []entity
	nodes        []int32 // the numbers of the tuples, in source order
	tuples       []int32 // by number: the position of the opening brace
	aliases      []entity
	nextClose    int // the positions of the next braces, as far as skipBody has looked
	nextOpen     int
	lastBodyLine int32
	// defining is the text up to the metadata at its end. No search for words may be swayed by debug information.
	defining string

	libraryNames []string
}

// entity is a function, variable or alias. Its place is just after "define", "declare" or "=".
type entity struct {
	place
	global  *global
	keyword string
	end     int32
}

func readTopLevel(name, source string) *Unit {
	u := &Unit{
		Module: &module.Module{
			Library: map[string]obj.SymbolID{}, Complaints: map[obj.SymbolID]module.Complaint{},
		},
		name:       name,
		source:     source,
		namedTypes: map[string]*namedType{},
		globals:    map[string]*global{},
		groups:     map[string]*functionAttrs{},
		comdats:    map[string]bool{},
		requests:   indexRequests(),
		labels:     map[labelKey]int64{},
	}
	u.debug.nodes = metadata.NewIndex(name, source)
	t := &topLevel{module: u.Module}
	t.parser = parser{lexer: lexer{file: name, source: source}, unit: u, typeTable: newTypeTable()}
	t.scan()
	var search sync.WaitGroup
	defer search.Wait()
	search.Go(func() { u.Module.Verbatim.InFunctions = mayHaveAssembly(t.defining) })
	t.readModuleFlags()
	t.numberLabels()
	t.declareSoftFloats()
	for _, name := range t.typeNames {
		t.seek(name)
		t.resolveType()
	}
	for _, e := range t.entities {
		if t.seek(e.place); e.keyword == "" {
			t.parseGlobal(e)
		} else {
			t.parseFunction(e)
		}
	}
	t.resolveAliases()
	t.declareImpliedIntrinsics()
	t.addIdleCoroutine()
	t.declareLibrary()
	t.noteAssembly()
	t.bind()
	t.readMetadata()
	t.readDebug()
	u.types, u.tuples = t.typeTable, t.tuples
	entities := t.entities
	u.needed = sync.OnceValue(func() map[*global]bool { return u.findNeeded(entities) })
	return u
}

func (t *topLevel) scan() {
	if strings.HasPrefix(t.source, "BC\xc0\xde") || strings.HasPrefix(t.source, "\xde\xc0\x17\x0b") {
		t.failAt(0, "this is LLVM bitcode; make text of it with llvm-dis, or give clang -S -emit-llvm")
	}
	start := len(t.source) - len(strings.TrimPrefix(t.source, "\ufeff"))
	for t.seek(place{int32(start), 1}); t.token != tokenEnd; {
		isMetadata := t.token == tokenMetadata
		switch t.token {
		case tokenWord:
			t.scanKeyword()
		case tokenLocal:
			t.scanType()
		case tokenGlobal:
			g := t.declare(false)
			t.passDefined()
			start := t.here()
			t.skipEntity()
			t.entities = append(t.entities, entity{place: start, global: g, end: t.start})
		case tokenComdat:
			name := t.name()
			t.passDefined()
			t.expectWord("comdat")
			if !t.atRequest(onComdat) {
				t.expected("a kind of comdat")
			}
			t.link.merges = false
			t.parseRequest(onComdat)
			t.unit.comdats[name] = t.link.merges
		case tokenMetadata:
			t.scanMetadata()
		case '^': // a line of a ThinLTO summary
			t.skipLine()
		default:
			t.expected("a definition")
		}
		if !isMetadata {
			t.defining = t.source[:t.start]
		}
	}
}

func (t *topLevel) scanKeyword() {
	pos, keyword := t.start, t.text()
	switch t.next(); keyword {
	case "define", "declare":
		t.scanFunction(keyword)
	case "attributes":
		t.parseGroup()
	case "source_filename":
		t.expect('=')
		t.module.Source = t.parseString()
	case "target":
		t.parseTarget()
	case "module":
		t.parseModuleAssembly()
	case "uselistorder", "uselistorder_bb":
		t.skipLine()
	default:
		t.failAt(pos, "expected a definition, found '%s'", shorten(keyword))
	}
}

func (t *topLevel) parseGroup() {
	t.want(tokenGroup, "the number of an attribute group")
	name := t.name()
	t.passDefined()
	t.expect('{')
	t.attrs = functionAttrs{}
	if old := t.unit.groups[name]; old != nil {
		t.attrs = *old
	}
	for t.parseFunctionAttr() {
	}
	t.expect('}')
	t.unit.groups[name] = new(t.attrs)
}

func (t *topLevel) scanType() {
	name := t.name()
	if t.unit.namedTypes[name] != nil {
		t.fail("the type %s is defined twice", shorten(t.text()))
	}
	t.typeNames = append(t.typeNames, t.here())
	t.passDefined()
	t.expectWord("type")
	t.unit.namedTypes[name] = &namedType{definition: t.here()}
	t.skipEntity()
}

func (t *topLevel) skipEntity() {
	for !t.atEntity() {
		t.skip()
	}
}

// atEntity reports whether the token starts something new at the top level.
func (t *topLevel) atEntity() bool {
	switch t.token {
	case tokenEnd, '^':
		return true
	case tokenLocal, tokenGlobal, tokenComdat, tokenMetadata:
		return t.ahead().token == '='
	}
	switch t.text() {
	case "define", "declare", "attributes", "source_filename", "target", "module", "uselistorder", "uselistorder_bb":
		return true
	}
	return false
}

func (t *topLevel) scanFunction(keyword string) {
	e := entity{place: t.here(), keyword: keyword}
	for t.token != tokenGlobal {
		if t.atEntity() {
			t.expected("the function's name")
		}
		t.skip()
	}
	e.global = t.declare(keyword == "declare")
	if t.next(); keyword == "declare" {
		t.skipEntity()
	} else {
		for t.token != '{' {
			if t.atEntity() {
				t.expected("the function's body")
			}
			t.skip()
		}
		e.end = t.skipBody()
	}
	t.entities = append(t.entities, e)
}

// skipBody passes from an opening brace to its match, and returns where that ends.
// It looks only at the lines that have a brace, and few do.
func (t *topLevel) skipBody() int32 {
	s, open := t.source, t.here()
	for i, depth := int(t.end), 1; ; {
		if t.nextClose < i {
			t.nextClose = find(s, i, '}')
		}
		if t.nextOpen < i {
			t.nextOpen = find(s, i, '{')
		}
		if t.nextClose == len(s) {
			t.failAt(open.pos, "this function's body has no end")
		}
		brace := min(t.nextOpen, t.nextClose)
		for i += strings.LastIndexByte(s[i:brace], '\n') + 1; i <= brace; i++ {
			switch s[i] {
			case ';':
				i = min(lineEnd(s, i), len(s)-1)
			case '"':
				i = min(find(s, i+1, '"'), len(s)-1)
			case '{':
				depth++
			case '}':
				depth--
			}
		}
		if depth == 0 {
			t.lastBodyLine = open.line + int32(strings.Count(s[open.pos:i], "\n"))
			t.seek(place{int32(i), t.lastBodyLine})
			return int32(i)
		}
	}
}

// mentions reports whether a text has start + rest. The search is fastest if the first byte of rest seldom occurs.
func mentions(text, start, rest string) bool {
	for {
		before, after, found := strings.Cut(text, rest)
		if text = after; !found || strings.HasSuffix(before, start) {
			return found
		}
	}
}

// labelKey names a block whose address is taken.
type labelKey struct {
	function *global
	label    string
}

// numberLabels gives each block whose address is taken a small number, which stands for the
// address. It searches the plain text, because data and other functions need the numbers before
// any body is parsed. A match in a comment or a string at worst wastes a number.
func (t *topLevel) numberLabels() {
	const keyword = "blockaddress"
	const rare = len("bloc") // the search is fastest from a byte that seldom occurs
	for i := 0; ; {
		n := strings.Index(t.defining[i:], keyword[rare:])
		if n < 0 {
			return
		}
		i += n + len(keyword) - rare
		if key, ok := t.tryLabelKey(int32(i)); ok && t.unit.labels[key] == 0 {
			t.unit.labels[key] = int64(len(t.unit.labels) + 1)
		}
	}
}

func (t *topLevel) tryLabelKey(pos int32) (key labelKey, ok bool) {
	const longest = 1 << 16
	if rest := t.source[pos:]; !strings.HasPrefix(strings.TrimLeft(rest, " "), "(") {
		return key, false
	}
	var ignored error
	defer catch(&ignored)
	window := t.source[pos:min(int(pos)+longest, len(t.source))]
	p := parser{lexer: lexer{source: window}, unit: t.unit}
	p.next()
	return p.parseLabelKey(), true
}

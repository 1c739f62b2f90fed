package llvm

import (
	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir/module"
)

// excuseIfUnneeded, which must be deferred, turns the refusal of a local function that can never
// run into a body that traps. A debug build of a Rust program holds all of the standard library.
// A borrowed body that is refused is just not inlined.
func (u *Unit) excuseIfUnneeded(f *module.Function, name *global) {
	fault := recover()
	if _, refused := fault.(refusal); refused && (f.Borrowed || !u.needed()[name]) {
		f.Attrs |= graph.NoInline
		f.Graph = f.NewGraph(1)
		entry := graph.Cursor{Graph: f.Graph, Control: graph.EntryControl, Memory: graph.EntryMemory}
		entry.Halt(true)
	} else if fault != nil {
		panic(fault)
	}
}

// findNeeded follows names through the text, from all that the linker can see.
func (u *Unit) findNeeded(entities []entity) map[*global]bool {
	needed, definitions := map[*global]bool{}, map[*global]entity{}
	var work []*global
	need := func(g *global) {
		if g != nil && !needed[g] {
			needed[g], work = true, append(work, g)
		}
	}
	for _, e := range entities {
		if e.keyword != "declare" {
			definitions[e.global] = e
		}
		if s := &u.Module.Symbols[e.global.symbol]; !s.IsLocal() || !s.Discardable || s.Section != "" {
			need(e.global)
		}
	}
	p := parser{lexer: lexer{file: u.name, source: u.source}}
	for len(work) > 0 {
		e := definitions[dense.Pop(&work)]
		for p.end = e.pos; p.end < e.end; {
			if p.next(); p.token == tokenGlobal && p.start < e.end {
				need(u.globals[p.globalName()])
			}
		}
	}
	return needed
}

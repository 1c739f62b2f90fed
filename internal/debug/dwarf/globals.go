package dwarf

import (
	dw "debug/dwarf"

	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// globalPart says how a variable, or a fragment of one, is found from a symbol, or else from nothing.
type globalPart struct {
	symbol     obj.SymbolID
	expression string
}

func (u *unit) findGlobals() {
	u.globals = map[metadata.Node][]globalPart{}
	var e metadata.Entity
	for n := range u.Elements(u.info.Globals) {
		if u.readElement(u.info.Globals, n, &e); e.Kind != metadata.GlobalExpression || e.Target == 0 {
			u.Fail(n, "this is used as a global variable with its expression, but is none")
		}
		u.globals[e.Target] = append(u.globals[e.Target], globalPart{u.Globals[n], u.Expression(e.Expression)})
		u.entryFor(e.Target)
	}
}

func (u *unit) describeGlobal(id, parent entryID, e *metadata.Entity) {
	u.begin(id, parent, dw.TagVariable)
	if e.LinkageName != e.Name {
		u.string(dw.AttrLinkageName, e.LinkageName)
	}
	if u.refer(dw.AttrSpecification, e.Declaration); e.Declaration == 0 {
		u.named(e)
		u.flag(dw.AttrExternal, e.Flags&metadata.LocalToUnit == 0)
		u.flag(dw.AttrDeclaration, e.Flags&metadata.Defined == 0)
	}
	u.refer(dw.AttrType, e.Type) // it may complete that of the declaration
	u.properties(e)
	u.locateGlobal(e.Type, u.globals[u.entry(id).node])
	u.describeTemplate(id, e.TemplateParams)
}

func (u *unit) locateGlobal(typ metadata.Node, parts []globalPart) {
	l := &u.locator
	l.start(typ)
	for _, p := range parts {
		x, value := u.parseExpression(p.expression), obj.Value{Kind: obj.SymbolAddress, Symbol: p.symbol}
		if x == nil {
			continue
		}
		if p.symbol == 0 {
			x, value = x.cutConstant()
		}
		l.add(x, true, 0, 0, []obj.Span{{To: 1, Value: value}})
	}
	if l.compose(); len(l.places) > 0 {
		u.encoded(l.onlyPlace())
	}
}

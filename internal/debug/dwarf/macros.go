package dwarf

import (
	dw "debug/dwarf"

	"pablo/internal/debug/metadata"
)

const (
	macroStartFile = 3
	macroEndFile   = 4
)

// describeMacros must come before the unit's lines are written. Both versions spell a macro alike.
func (u *unit) describeMacros() {
	const hasLineTable = 2
	if u.info.Macros == 0 {
		return
	}
	out := &u.sections[macroSection]
	if u.version < 5 {
		u.attribute(dw.AttrMacroInfo, formOffset).offset(macroSection, out.size())
	} else {
		u.attribute(dw.AttrMacros, formOffset).offset(macroSection, out.size())
		out.half(5)
		out.put(hasLineTable)
		out.offset(lineSection, u.sections[lineSection].size())
	}
	u.writeMacros(out, u.info.Macros, map[metadata.Node]bool{})
	out.put(0)
}

// writeMacros takes each file once, so that the output cannot outgrow the input. One that comes
// again is the same text from the same line, which would define nothing new.
func (u *unit) writeMacros(out *buffer, list metadata.Node, written map[metadata.Node]bool) {
	written[list] = true
	var e metadata.Entity
	for n := range u.Elements(list) {
		switch u.readElement(list, n, &e); e.Kind {
		case metadata.Macro:
			out.put(byte(e.Encoding))
			out.unsigned(uint64(e.Line))
			if value := u.Value(e.Value).Text; value != "" {
				e.Name += " " + value
			}
			out.text(e.Name)
		case metadata.MacroFile:
			out.put(macroStartFile)
			out.unsigned(uint64(e.Line))
			if out.unsigned(uint64(u.fileNumber(e.File))); !written[e.Elements] {
				u.descend(n)
				u.writeMacros(out, e.Elements, written)
				u.depth--
			}
			out.put(macroEndFile)
		default:
			u.Fail(n, "this is used as a macro, but is none")
		}
	}
}

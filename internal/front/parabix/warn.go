package parabix

import (
	"regexp"
	"slices"
	"strings"
)

func (p *parser) warn(at position, format string, args ...any) {
	p.kernel.warnings = append(p.kernel.warnings, errorAt(at, format, args...))
}

// warnOfUnused finds the outputs that a kernel never assigns, and the variables that seem meant for them.
// Other variables that are never read are common in generated programs, and do no harm.
func (p *parser) warnOfUnused() {
	missing := map[string]string{} // by their names in lower case
	for _, port := range p.kernel.outputs {
		var idle []string
		for s := port.first; s < port.end(); s++ {
			if !p.assigned[s] {
				idle = append(idle, p.kernel.slots[s])
			}
		}
		if len(idle) == port.size() {
			idle, missing[strings.ToLower(port.name)] = []string{port.name}, port.name
		}
		for _, name := range idle {
			p.warn(port.at, "the output %s is never assigned, so it is zero", name)
		}
	}
	for _, v := range p.variables {
		if output, ok := missing[strings.ToLower(v.name)]; ok && !v.read {
			p.warn(v.at, "%s is assigned and never read (did you mean the output %s?)", v.name, output)
		}
	}
}

// readsAny tells whether e reads one of some slots that are not inputs.
func (e expression) readsAny(slots map[slot]bool) bool {
	return slices.ContainsFunc(e, func(t term) bool {
		for i := range slot(basisSize) {
			if t.op == opClass && slots[t.slot+i] {
				return true
			}
		}
		return t.op == opRead && slots[t.slot]
	})
}

// bracketedRange matches a class that is written as in a regular expression.
var bracketedRange = regexp.MustCompile(`^"\[.*[^\\]-.*[^\\]\]"$`)

func (p *parser) warnOfBrackets(class token) {
	if bracketedRange.MatchString(class.text) {
		p.warn(class.at, `the brackets are members of this class: leave them out, or write \[ if that is meant`)
	}
}

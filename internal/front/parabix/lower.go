package parabix

import (
	"cmp"
	"slices"

	"pablo/internal/base/diag"
	"pablo/internal/ir/module"
)

// lowering turns one kernel of a chain into code.
type lowering struct {
	*builder
	kernel  *kernel
	given   []stream // by slot: the inputs, as they were outside all bodies
	streams []stream // by slot
	undo    []binding
}

type binding struct {
	slot   slot
	stream stream
}

// lower joins kernels into one program, with all of their outputs.
func lower(chain []*kernel) *code {
	b := newBuilder()
	latest := map[string][]stream{} // by the name of a type
	for _, k := range chain {
		l := lowering{builder: b, kernel: k, streams: make([]stream, len(k.slots))}
		for _, port := range k.inputs {
			l.given = append(l.given, l.connect(port, latest)...)
		}
		copy(l.streams, l.given)
		l.statements(k.statements)
		prefix := ""
		if len(chain) > 1 {
			prefix = k.name + "."
		}
		for _, port := range k.outputs {
			streams := l.streams[port.first:port.end()]
			latest[port.portType.name] = streams
			for i, s := range streams {
				form := module.TextOutput{Delay: s.delay, Number: port.number}
				b.outputs = append(b.outputs, output{form, prefix + k.slots[int(port.first)+i], port.at, s.value})
			}
		}
	}
	return b.code
}

// connect finds the streams of an input.
func (l *lowering) connect(port *symbol, latest map[string][]stream) []stream {
	streams := latest[port.portType.name]
	if l.at = port.at; streams != nil {
		return streams
	}
	if len(port.members) != basisSize {
		const cause = "nothing gives %s its input %s: no earlier kernel has an output of type %s, " +
			"and only a set of eight streams takes the text"
		fail(port.at, cause, l.kernel.name, port.name, diag.Shorten(port.portType.name))
	}
	for member := range basisSize {
		streams = append(streams, l.basis(member))
	}
	return streams
}

func (l *lowering) set(target slot, s stream) {
	l.undo = append(l.undo, binding{target, l.streams[target]})
	l.streams[target] = s
	l.names[s.value] = cmp.Or(l.names[s.value], l.kernel.slots[target])
}

// rollBack undoes all but the first n calls of set.
func (l *lowering) rollBack(n int) {
	for _, old := range slices.Backward(l.undo[n:]) {
		l.streams[old.slot] = old.stream
	}
	l.undo = l.undo[:n]
}

func (l *lowering) statements(list []statement) {
	for _, s := range list {
		switch {
		case s.block == nil:
			l.set(s.target, l.expression(s.value))
		case l.into != &l.steps:
			l.body(s)
		default:
			l.floor = l.latest(s)
			l.body(s)
			l.floor = 0
		}
	}
}

func (l *lowering) expression(e expression) stream {
	var stack []stream
	for _, t := range e {
		var result stream
		rest := len(stack) - operations[t.op].streams
		switch l.at = t.at; t.op {
		case opRead:
			result = l.streams[t.slot]
		case opLookahead:
			result = l.lookahead(l.given[t.slot], int64(t.number))
		case opClass:
			result = l.class(t.class[:], l.streams[t.slot:][:basisSize])
		default:
			result = l.apply(t.op, stack[rest:], t.number)
		}
		stack = append(stack[:rest], result)
	}
	return stack[0]
}

// latest is the greatest delay among the streams that a statement takes from before it.
func (l *lowering) latest(s statement) (delay int64) {
	for _, t := range s.value {
		switch t.op {
		case opRead:
			delay = max(delay, l.streams[t.slot].delay)
		case opLookahead:
			delay = max(delay, l.given[t.slot].delay+int64(t.number))
		case opClass:
			for _, member := range l.streams[t.slot:][:basisSize] {
				delay = max(delay, member.delay)
			}
		}
	}
	if s.block != nil {
		for _, target := range s.block.assigned {
			delay = max(delay, l.streams[target].delay)
		}
		for _, inner := range s.block.statements {
			delay = max(delay, l.latest(inner))
		}
	}
	return delay
}

// body lowers an if or a while.
//
// A condition must not see the bits that stand for no position. They are cleared in the variables
// that it reads, not in its result, so that a zero condition still says of them what the source does.
//
// The promise says nothing of those bits either, and compiled code goes round a loop until no bit
// changes. So a loop also clears them in each variable that might never settle.
func (l *lowering) body(s statement) {
	l.at = s.at
	b, outer, start := &body{loop: s.block.loop, delay: l.floor}, l.into, len(l.undo)
	tested := map[slot]bool{}
	for _, t := range s.value {
		if t.op == opRead {
			tested[t.slot] = true
			l.set(t.slot, l.clean(l.streams[t.slot]))
		}
	}
	merged := make([]stream, len(s.block.assigned))
	for i, target := range s.block.assigned {
		merged[i] = l.align(l.streams[target], 0)
		b.phis = append(b.phis, phi{result: l.newValue(l.kernel.slots[target]), before: merged[i].value})
		if merged[i].value = b.phis[i].result; b.loop {
			merged[i].below, merged[i].above = !tested[target] && b.delay > 0, !tested[target]
			l.set(target, merged[i])
		}
	}

	l.into = &b.test
	b.condition = l.clean(l.expression(s.value)).value
	l.into = &b.steps
	l.statements(s.block.statements)
	l.at = s.at
	mayShrink := map[slot]bool{}
	if b.loop {
		noteShrinking(mayShrink, s)
	}
	for i, target := range s.block.assigned {
		after := l.align(l.streams[target], 0)
		if mayShrink[target] {
			after = l.clean(after)
		}
		b.phis[i].after = after.value
		merged[i].below, merged[i].above = merged[i].below || after.below, merged[i].above || after.above
	}

	l.rollBack(start)
	for i, target := range s.block.assigned {
		l.set(target, merged[i])
	}
	l.into = outer
	*outer = append(*outer, step{at: s.at, body: b})
}

// noteShrinking notes the variables that may lose bits in a statement, by an assignment or for a condition.
func noteShrinking(variables map[slot]bool, s statement) {
	if s.block == nil {
		variables[s.target] = variables[s.target] || !s.grows
		return
	}
	for _, t := range s.value {
		if t.op == opRead {
			variables[t.slot] = true
		}
	}
	for _, inner := range s.block.statements {
		noteShrinking(variables, inner)
	}
}

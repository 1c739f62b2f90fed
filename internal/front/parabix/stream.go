package parabix

import (
	"fmt"

	"pablo/internal/front/pablo"
	"pablo/internal/ir/module"
)

// stream is a stream of the language, as a value holds it: position i is the value's bit i + delay.
//
// Pablo IR moves bits only upward, so to look ahead is to call a value late, and to delay all that
// meets it. A value's other bits, below position 0 and above E, are cleared only when they would matter.
type stream struct {
	value        value
	delay        int64
	below, above bool // some of those bits may be set
}

var (
	zeros = stream{value: zero}
	ones  = stream{value: minusOne, above: true}
)

// builder appends operations on streams to some code.
//
// All streams in a nest of bodies have one delay, and are brought to it before the nest. A body is
// then the same as if nothing looked ahead, and keeps its promise for the same stretches of bits.
type builder struct {
	*code
	at    position
	into  *[]step
	floor int64 // the delay of the nest at hand

	hoisted  map[operator]value
	given    map[module.TextInput]value
	patterns int
	shifted  int64
}

func newBuilder() *builder {
	c := &code{names: make([]string, firstVariable)}
	return &builder{code: c, into: &c.steps, hoisted: map[operator]value{}, given: map[module.TextInput]value{}}
}

func (b *builder) newValue(name string) value {
	if len(b.names) > maxOperations {
		failTooLarge(b.at)
	}
	b.names = append(b.names, name)
	return value(len(b.names) - 1)
}

func (b *builder) emit(into *[]step, o operator) value {
	if b.shifted += o.by; b.shifted > maxShifted {
		fail(b.at, "the distances of the program's shifts add up to more than the limit of %d", maxShifted)
	}
	result := b.newValue("")
	*into = append(*into, step{operator: o, result: result, at: b.at})
	return result
}

// hoist computes something once, outside all bodies. The nest at hand is not yet among those steps.
func (b *builder) hoist(o operator) value {
	if b.hoisted[o] == zero {
		b.hoisted[o] = b.emit(&b.steps, o)
	}
	return b.hoisted[o]
}

func (b *builder) input(in module.TextInput, name string) stream {
	if b.given[in] == zero {
		b.given[in] = b.newValue(name)
		b.inputs = append(b.inputs, input{in, b.given[in], b.at})
		if in.Kind == module.Periodic {
			b.patterns++
		}
	}
	return stream{value: b.given[in], above: in.Kind == module.Periodic}
}

// basis is a member of the text's set, which counts from each byte's low bit.
func (b *builder) basis(member int) stream {
	k := basisSize - 1 - member
	return b.input(module.TextInput{Kind: module.BasisBit, Basis: k}, fmt.Sprint("basis", k))
}

func (b *builder) beforeEnd() stream {
	return b.input(module.TextInput{Kind: module.BeforeEnd}, "before_end")
}
func (b *builder) atEnd() stream { return b.input(module.TextInput{Kind: module.AtEnd}, "at_end") }

func (b *builder) repeat(pattern uint64) stream {
	s := b.input(module.TextInput{Kind: module.Periodic, Pattern: pattern}, fmt.Sprintf("repeat_%x", pattern))
	if b.patterns > maxPatterns {
		fail(b.at, "the program repeats more patterns than the limit of %d", maxPatterns)
	}
	return s
}

// positions has a one for each position up to and including E.
func (b *builder) positions() stream {
	return stream{value: b.hoist(operator{op: pablo.Or, x: b.beforeEnd().value, y: b.atEnd().value})}
}

// align makes a stream as late as delay, or as the nest at hand.
func (b *builder) align(s stream, delay int64) stream {
	delay = max(delay, b.floor)
	switch {
	case delay <= s.delay:
		return s
	case s.value == minusOne:
		s.below = true
	case s.value != zero:
		s.value = b.hoist(operator{op: pablo.Shl, x: s.value, by: delay - s.delay})
	}
	s.delay = delay
	return s
}

// clean clears the bits that stand for no position.
func (b *builder) clean(s stream) stream {
	if s = b.align(s, 0); s.below || s.above {
		return b.align(b.and(s, b.positions()), s.delay)
	}
	return s
}

// cleanBelow readies a stream for an operation that would move those bits into the text.
func (b *builder) cleanBelow(s stream) stream {
	if s = b.align(s, 0); s.below {
		return b.clean(s)
	}
	return s
}

// lookahead takes a stream from outside all bodies.
func (b *builder) lookahead(s stream, n int64) stream {
	if n == 0 || s.value == zero {
		return s
	}
	if s.above {
		floor := b.floor
		b.floor = 0
		s.value = b.hoist(operator{op: pablo.And, x: s.value, y: b.align(b.positions(), s.delay).value})
		b.floor = floor
	}
	if s.delay+n > maxDelay {
		fail(b.at, "the chain of kernels looks further ahead than the limit of %d", maxDelay)
	}
	return stream{value: s.value, delay: s.delay + n, below: true}
}

func (b *builder) advance(s stream, n int64) stream {
	if n == 0 || s.value == zero {
		return s
	}
	s = b.cleanBelow(s)
	return stream{value: b.emit(b.into, operator{op: pablo.Shl, x: s.value, by: n}), delay: s.delay, above: true}
}

// binary folds the constants that classes and unassigned outputs are full of.
func (b *builder) binary(op pablo.Op, x, y stream) stream {
	if x.value < y.value { // so y is the constant, if either is
		x, y = y, x
	}
	switch {
	case y.value == zero && op == pablo.And, y.value == minusOne && op == pablo.Or:
		return y
	case y.value == zero, y.value == minusOne && op == pablo.And:
		return x
	}
	x, y = b.align(x, y.delay), b.align(y, x.delay)
	result := stream{value: b.emit(b.into, operator{op: op, x: x.value, y: y.value}), delay: x.delay}
	if op == pablo.And {
		result.below, result.above = x.below && y.below, x.above && y.above
	} else {
		result.below, result.above = x.below || y.below, x.above || y.above || op == pablo.Add
	}
	return result
}

func (b *builder) and(x, y stream) stream { return b.binary(pablo.And, x, y) }
func (b *builder) or(x, y stream) stream  { return b.binary(pablo.Or, x, y) }
func (b *builder) xor(x, y stream) stream { return b.binary(pablo.Xor, x, y) }
func (b *builder) not(x stream) stream    { return b.xor(x, ones) }

// add needs one operand clear below position 0, so that no carry enters the text. It clears the
// markers, which keeps the sum plainly idle when there are none.
func (b *builder) add(markers, y stream) stream {
	if markers, y = b.align(markers, y.delay), b.align(y, markers.delay); y.below {
		markers = b.cleanBelow(markers)
	}
	return b.binary(pablo.Add, markers, y)
}

// subtract has a carry just where the difference has a borrow.
func (b *builder) subtract(x, y stream) stream { return b.not(b.add(y, b.not(x))) }

func (b *builder) sel(c, x, y stream) stream { return b.or(b.and(c, x), b.and(b.not(c), y)) }

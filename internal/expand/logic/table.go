package logic

import "math/bits"

const basisSize = 8

// A table is a Boolean function of the basis: the set of its 256 arguments at which it is true.
// Unlike an array, a struct of four words can stay in registers.
type table struct{ a, b, c, d uint64 }

var variables = func() (tables [basisSize]table) {
	for v := range 6 {
		low := ^uint64(0) / (1<<(1<<v) + 1)
		tables[v] = table{^low, ^low, ^low, ^low}
	}
	tables[6], tables[7] = table{a: ^uint64(0), c: ^uint64(0)}.not(), table{a: ^uint64(0), b: ^uint64(0)}.not()
	return tables
}()

func (t table) and(u table) table     { return table{t.a & u.a, t.b & u.b, t.c & u.c, t.d & u.d} }
func (t table) or(u table) table      { return table{t.a | u.a, t.b | u.b, t.c | u.c, t.d | u.d} }
func (t table) xor(u table) table     { return table{t.a ^ u.a, t.b ^ u.b, t.c ^ u.c, t.d ^ u.d} }
func (t table) without(u table) table { return table{t.a &^ u.a, t.b &^ u.b, t.c &^ u.c, t.d &^ u.d} }
func (t table) not() table            { return table{^t.a, ^t.b, ^t.c, ^t.d} }
func (t table) isEmpty() bool         { return t.a|t.b|t.c|t.d == 0 }

// seenBy is t, or its complement if s is inverted.
func (t table) seenBy(s Signal) table {
	mask := -uint64(s & 1)
	return table{t.a ^ mask, t.b ^ mask, t.c ^ mask, t.d ^ mask}
}

func (t table) count() int {
	return bits.OnesCount64(t.a) + bits.OnesCount64(t.b) + bits.OnesCount64(t.c) + bits.OnesCount64(t.d)
}

// digest is a hash such that the digest of t xor u is the xor of their digests.
func (t table) digest() uint64 {
	return t.a ^ bits.RotateLeft64(t.b, 13) ^ bits.RotateLeft64(t.c, 29) ^ bits.RotateLeft64(t.d, 47)
}

func (t table) hash() int { return mix(fold(fold(t.a)+t.b)+t.c, t.d) }

// mirror is t with variable v complemented.
func (t table) mirror(v int) table {
	switch v {
	case 6:
		return table{t.b, t.a, t.d, t.c}
	case 7:
		return table{t.c, t.d, t.a, t.b}
	}
	high := variables[v].a
	swap := func(word uint64) uint64 { return word&high>>(1<<v) | word&^high<<(1<<v) }
	return table{swap(t.a), swap(t.b), swap(t.c), swap(t.d)}
}

func combine(k kind, a, b table) table {
	if k == xor {
		return a.xor(b)
	}
	return a.and(b)
}

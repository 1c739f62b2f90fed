package regalloc

import "math/bits"

// MaxUnits is how many indivisible registers a target may have.
const MaxUnits = 256

// units is a set of indivisible registers. It is a struct so that it can stay in CPU registers.
type units struct{ a, b, c, d uint64 }

func unit(n int) units {
	var words [4]uint64
	words[n/64] = 1 << (n % 64)
	return units{words[0], words[1], words[2], words[3]}
}

func (u units) or(v units) units      { return units{u.a | v.a, u.b | v.b, u.c | v.c, u.d | v.d} }
func (u units) and(v units) units     { return units{u.a & v.a, u.b & v.b, u.c & v.c, u.d & v.d} }
func (u units) without(v units) units { return units{u.a &^ v.a, u.b &^ v.b, u.c &^ v.c, u.d &^ v.d} }
func (u units) empty() bool           { return u.a|u.b|u.c|u.d == 0 }
func (u units) overlaps(v units) bool { return u.a&v.a|u.b&v.b|u.c&v.c|u.d&v.d != 0 }
func (u units) within(v units) bool   { return u.without(v).empty() }
func (u *units) add(v units)          { *u = u.or(v) }
func (u *units) remove(v units)       { *u = u.without(v) }

func (u units) count() int32 {
	return int32(bits.OnesCount64(u.a) + bits.OnesCount64(u.b) + bits.OnesCount64(u.c) + bits.OnesCount64(u.d))
}

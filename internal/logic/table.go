package logic

import "math/bits"

const basisSize = 8

// A table is a Boolean function of the basis: the set of its 256 arguments at which it is true.
type table [4]uint64

var variables = func() (tables [basisSize]table) {
	for v := range tables {
		for argument := range 1 << basisSize {
			tables[v][argument/64] |= uint64(argument>>v&1) << (argument % 64)
		}
	}
	return tables
}()

func (t table) and(u table) table { return table{t[0] & u[0], t[1] & u[1], t[2] & u[2], t[3] & u[3]} }
func (t table) or(u table) table  { return table{t[0] | u[0], t[1] | u[1], t[2] | u[2], t[3] | u[3]} }
func (t table) xor(u table) table { return table{t[0] ^ u[0], t[1] ^ u[1], t[2] ^ u[2], t[3] ^ u[3]} }

func (t table) without(u table) table {
	return table{t[0] &^ u[0], t[1] &^ u[1], t[2] &^ u[2], t[3] &^ u[3]}
}

func (t table) flip(on bool) table {
	if on {
		return table{^t[0], ^t[1], ^t[2], ^t[3]}
	}
	return t
}

func (t table) isEmpty() bool { return t[0]|t[1]|t[2]|t[3] == 0 }

func (t table) count() int {
	return bits.OnesCount64(t[0]) + bits.OnesCount64(t[1]) + bits.OnesCount64(t[2]) + bits.OnesCount64(t[3])
}

// digest is a hash such that the digest of t xor u is the xor of their digests.
func (t table) digest() uint64 {
	return t[0] ^ bits.RotateLeft64(t[1], 13) ^ bits.RotateLeft64(t[2], 29) ^ bits.RotateLeft64(t[3], 47)
}

// mirror is t with variable v complemented.
func (t table) mirror(v int) table {
	switch v {
	case 6:
		return table{t[1], t[0], t[3], t[2]}
	case 7:
		return table{t[2], t[3], t[0], t[1]}
	}
	high := variables[v][0]
	for i, word := range t {
		t[i] = word&high>>(1<<v) | word&^high<<(1<<v)
	}
	return t
}

func combine(k kind, a, b table) table {
	if k == xor {
		return a.xor(b)
	}
	return a.and(b)
}

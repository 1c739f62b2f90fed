package emulate

import "strings"

func (in *instruction) findMask(mnemonic string) bool {
	name, ok := strings.CutPrefix(mnemonic, "k")
	if !ok || name == "" {
		return false
	}
	last := len(name) - 1
	in.size = elementSizes[rune(name[last])]
	in.run = maskOps[name[:last]]
	return in.run != nil
}

func maskOp(f func(a, b uint64) uint64) semantics {
	return binaryOp(func(_ *machine, a, b uint64, _ int) uint64 { return f(a, b) })
}

var joinMasks = binaryOp(func(_ *machine, high, low uint64, size int) uint64 {
	return high<<(4*size) | low&ones(4*size)
})

var maskOps = map[string]semantics{
	"mov":    unaryOp(func(_ *machine, a uint64, _ int) uint64 { return a }),
	"not":    unaryOp(func(_ *machine, a uint64, _ int) uint64 { return ^a }),
	"and":    maskOp(func(a, b uint64) uint64 { return a & b }),
	"andn":   maskOp(func(a, b uint64) uint64 { return b &^ a }),
	"or":     maskOp(func(a, b uint64) uint64 { return a | b }),
	"xor":    maskOp(func(a, b uint64) uint64 { return a ^ b }),
	"xnor":   maskOp(func(a, b uint64) uint64 { return ^(a ^ b) }),
	"add":    maskOp(func(a, b uint64) uint64 { return a + b }),
	"shiftl": maskOp(func(a, n uint64) uint64 { return a << uint8(n) }),
	"shiftr": maskOp(func(a, n uint64) uint64 { return a >> uint8(n) }),
	"unpckb": joinMasks, "unpckw": joinMasks, "unpckd": joinMasks,
	"ortest": func(m *machine, in *instruction) {
		x := m.read(&in.args[0], in.size) | m.read(&in.args[1], in.size)
		m.setFlags(zero.when(x == 0)|carry.when(x == ones(8*in.size)), 0)
	},
	"test": func(m *machine, in *instruction) {
		a, b := m.read(&in.args[0], in.size), m.read(&in.args[1], in.size)
		m.setFlags(zero.when(a&b == 0)|carry.when(b&^a == 0), 0)
	},
}

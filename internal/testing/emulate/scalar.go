package emulate

import (
	"math/bits"
	"strings"
)

type semantics = func(*machine, *instruction)

var suffixSizes = map[byte]int{'b': 1, 'w': 2, 'l': 4, 'q': 8}

func (in *instruction) findScalar(mnemonic string) bool {
	if in.run = unsized[mnemonic]; in.run != nil {
		return true
	}
	last := len(mnemonic) - 1
	if holds := conditions[strings.TrimPrefix(mnemonic, "j")]; holds != nil {
		in.run = func(m *machine, in *instruction) {
			if holds(m) {
				m.next = in.args[0].value
			}
		}
	} else if holds := conditions[strings.TrimPrefix(mnemonic, "set")]; holds != nil {
		in.run = func(m *machine, in *instruction) { m.write(&in.args[0], 1, bit(holds(m))) }
	} else if in.size = suffixSizes[mnemonic[last]]; in.size == 0 {
		return false
	} else if holds := conditions[strings.TrimPrefix(mnemonic[:last], "cmov")]; holds != nil {
		in.run = binaryOp(func(m *machine, a, b uint64, _ int) uint64 { return [2]uint64{a, b}[bit(holds(m))] })
	} else {
		in.run = sized[mnemonic[:last]]
	}
	return in.run != nil
}

func nothing(*machine, *instruction) {}

var unsized = map[string]semantics{
	"ud2": trap, "int3": trap,
	"pause": nothing, "mfence": nothing, "lfence": nothing, "sfence": nothing,
	"prefetchnta": nothing, "prefetcht0": nothing, "prefetcht1": nothing, "prefetcht2": nothing,
	"jmp": func(m *machine, in *instruction) { m.next = m.read(&in.args[0], 8) },
	"ret": func(m *machine, _ *instruction) { m.next = m.pop() },
	"call": func(m *machine, in *instruction) {
		if m.general[rsp]%16 != 0 {
			fail("the stack is not aligned")
		}
		target := m.read(&in.args[0], 8)
		m.push(m.next)
		m.next = target
	},
	"stc":  func(m *machine, _ *instruction) { m.changeFlags(carry, carry, 0) },
	"clc":  func(m *machine, _ *instruction) { m.changeFlags(carry, 0, 0) },
	"cqto": spreadSign(8), "cltd": spreadSign(4), "cwtd": spreadSign(2),
	"vzeroupper": func(m *machine, _ *instruction) {
		for i := range 16 {
			clear(m.vectors[i][16:])
		}
	},
}

func spreadSign(size int) semantics {
	return func(m *machine, _ *instruction) { m.setGeneral(rdx, size, uint64(signed(m.general[rax], size)>>63)) }
}

// binaryOp makes an instruction that sets its first argument from its last two.
func binaryOp(f func(m *machine, a, b uint64, size int) uint64) semantics {
	return func(m *machine, in *instruction) {
		n := len(in.args)
		m.write(&in.args[0], in.size, f(m, m.read(&in.args[n-2], in.size), m.read(&in.args[n-1], in.size), in.size))
	}
}

// unaryOp makes an instruction that sets its first argument from its last.
func unaryOp(f func(m *machine, a uint64, size int) uint64) semantics {
	return func(m *machine, in *instruction) {
		m.write(&in.args[0], in.size, f(m, m.read(&in.args[len(in.args)-1], in.size), in.size))
	}
}

func extension(from int, isSigned bool) semantics {
	return func(m *machine, in *instruction) {
		x := m.read(&in.args[1], from)
		if isSigned {
			x = uint64(signed(x, from))
		}
		m.write(&in.args[0], in.size, x)
	}
}

func (m *machine) add(a, b, carryIn uint64, size int) uint64 {
	sum, out := bits.Add64(a, b, carryIn)
	overflows := signed((a^sum)&(b^sum), size) < 0
	m.setFlags(resultFlags(sum, size)|carry.when(out != 0 || sum != truncate(sum, size))|overflow.when(overflows), 0)
	return sum
}

func (m *machine) subtract(a, b, borrow uint64, size int) uint64 {
	difference, out := bits.Sub64(a, b, borrow)
	overflows := signed((a^b)&(a^difference), size) < 0
	m.setFlags(resultFlags(difference, size)|carry.when(out != 0)|overflow.when(overflows), 0)
	return difference
}

func (m *machine) logic(x uint64, size int) uint64 {
	m.setFlags(resultFlags(x, size), 0)
	return x
}

// manipulation sets the flags as the BMI instructions do.
func (m *machine) manipulation(x uint64, size int, carryOut bool) uint64 {
	m.setFlags(resultFlags(x, size)|carry.when(carryOut), parity)
	return x
}

func step(delta int64) semantics {
	return unaryOp(func(m *machine, a uint64, size int) uint64 {
		x := a + uint64(delta)
		overflows := (signed(x, size) > signed(a, size)) != (delta > 0)
		m.changeFlags(allFlags&^carry, resultFlags(x, size)|overflow.when(overflows), 0)
		return x
	})
}

func bitTest(change func(a, mask uint64) uint64) semantics {
	return func(m *machine, in *instruction) {
		a, mask := m.read(&in.args[0], in.size), uint64(1)<<(m.read(&in.args[1], in.size)%uint64(8*in.size))
		m.changeFlags(allFlags&^zero, carry.when(a&mask != 0), parity|sign|overflow)
		if change != nil {
			m.write(&in.args[0], in.size, change(a, mask))
		}
	}
}

func scan(find func(uint64) int) semantics {
	return func(m *machine, in *instruction) {
		a := m.read(&in.args[1], in.size)
		m.setFlags(zero.when(a == 0), allFlags&^zero)
		if a != 0 {
			m.write(&in.args[0], in.size, uint64(find(a)))
		}
	}
}

// scanOrCount leaves only what a bsf and a tzcnt agree on, given a destination that holds the width.
func scanOrCount(m *machine, in *instruction) {
	a := m.read(&in.args[1], in.size)
	m.setFlags(0, allFlags)
	m.write(&in.args[0], in.size, uint64(min(8*in.size, bits.TrailingZeros64(a))))
}

func countZeros(count func(a uint64, size int) int) semantics {
	return unaryOp(func(m *machine, a uint64, size int) uint64 {
		n := count(a, size)
		m.setFlags(carry.when(a == 0)|zero.when(n == 0), parity|sign|overflow)
		return uint64(n)
	})
}

func reverseBytes(_ *machine, a uint64, size int) uint64 {
	return bits.ReverseBytes64(a) >> (64 - 8*size)
}

var sized = map[string]semantics{
	"mov":    unaryOp(func(_ *machine, a uint64, _ int) uint64 { return a }),
	"movabs": unaryOp(func(_ *machine, a uint64, _ int) uint64 { return a }),
	"movzb":  extension(1, false), "movzw": extension(2, false),
	"movsb": extension(1, true), "movsw": extension(2, true), "movsl": extension(4, true),
	"movbe": unaryOp(reverseBytes), "bswap": unaryOp(reverseBytes),
	"lea":  func(m *machine, in *instruction) { m.write(&in.args[0], in.size, m.address(&in.args[1])) },
	"push": func(m *machine, in *instruction) { m.push(m.read(&in.args[0], 8)) },
	"pop":  func(m *machine, in *instruction) { m.write(&in.args[0], 8, m.pop()) },

	"add": binaryOp(func(m *machine, a, b uint64, size int) uint64 { return m.add(a, b, 0, size) }),
	"adc": binaryOp(func(m *machine, a, b uint64, size int) uint64 { return m.add(a, b, m.carry(), size) }),
	"sub": binaryOp(func(m *machine, a, b uint64, size int) uint64 { return m.subtract(a, b, 0, size) }),
	"sbb": binaryOp(func(m *machine, a, b uint64, size int) uint64 { return m.subtract(a, b, m.carry(), size) }),
	"and": binaryOp(func(m *machine, a, b uint64, size int) uint64 { return m.logic(a&b, size) }),
	"or":  binaryOp(func(m *machine, a, b uint64, size int) uint64 { return m.logic(a|b, size) }),
	"xor": binaryOp(func(m *machine, a, b uint64, size int) uint64 { return m.logic(a^b, size) }),
	"not": unaryOp(func(_ *machine, a uint64, _ int) uint64 { return ^a }),
	"neg": unaryOp(func(m *machine, a uint64, size int) uint64 { return m.subtract(0, a, 0, size) }),
	"inc": step(1), "dec": step(-1),
	"cmp": func(m *machine, in *instruction) {
		m.subtract(m.read(&in.args[0], in.size), m.read(&in.args[1], in.size), 0, in.size)
	},
	"test": func(m *machine, in *instruction) {
		m.logic(m.read(&in.args[0], in.size)&m.read(&in.args[1], in.size), in.size)
	},
	"mul": multiply(false), "imul": multiply(true), "mulx": multiplyQuietly, "div": divide(false), "idiv": divide(true),

	"shl": shift(shiftLeft), "shr": shift(shiftRight), "sar": shift(shiftSigned),
	"shld": shift(shiftLeft), "shrd": shift(shiftRight),
	"rol": rotate(1), "ror": rotate(-1),
	"shlx": binaryOp(func(_ *machine, a, n uint64, size int) uint64 { return a << shiftCount(n, size) }),
	"shrx": binaryOp(func(_ *machine, a, n uint64, size int) uint64 { return a >> shiftCount(n, size) }),
	"sarx": binaryOp(func(_ *machine, a, n uint64, size int) uint64 {
		return uint64(signed(a, size) >> shiftCount(n, size))
	}),
	"rorx": binaryOp(func(_ *machine, a, n uint64, size int) uint64 { return rotateLeft(a, -n, size) }),

	"bt":    bitTest(nil),
	"bts":   bitTest(func(a, mask uint64) uint64 { return a | mask }),
	"btr":   bitTest(func(a, mask uint64) uint64 { return a &^ mask }),
	"btc":   bitTest(func(a, mask uint64) uint64 { return a ^ mask }),
	"bsf":   scan(bits.TrailingZeros64),
	"bsr":   scan(func(a uint64) int { return bits.Len64(a) - 1 }),
	"lzcnt": countZeros(func(a uint64, size int) int { return 8*size - bits.Len64(a) }),
	"tzcnt": countZeros(func(a uint64, size int) int { return min(8*size, bits.TrailingZeros64(a)) }),
	"popcnt": unaryOp(func(m *machine, a uint64, _ int) uint64 {
		m.setFlags(zero.when(a == 0), 0)
		return uint64(bits.OnesCount64(a))
	}),
	"andn":   binaryOp(func(m *machine, a, b uint64, size int) uint64 { return m.manipulation(b&^a, size, false) }),
	"blsr":   unaryOp(func(m *machine, a uint64, size int) uint64 { return m.manipulation(a&(a-1), size, a == 0) }),
	"blsmsk": unaryOp(func(m *machine, a uint64, size int) uint64 { return m.manipulation(a^(a-1), size, a == 0) }),
	"blsi":   unaryOp(func(m *machine, a uint64, size int) uint64 { return m.manipulation(a&-a, size, a != 0) }),
	"bzhi": binaryOp(func(m *machine, a, n uint64, size int) uint64 {
		return m.manipulation(a&ones(int(uint8(n))), size, int(uint8(n)) >= 8*size)
	}),
	"bextr": binaryOp(func(m *machine, a, field uint64, _ int) uint64 {
		x := a >> uint8(field) & ones(int(uint8(field>>8)))
		m.setFlags(zero.when(x == 0), parity|sign)
		return x
	}),
	"pdep": binaryOp(func(_ *machine, a, mask uint64, _ int) (x uint64) {
		for ; mask != 0; mask, a = mask&(mask-1), a>>1 {
			x |= mask & -mask * (a & 1)
		}
		return x
	}),
	"pext": binaryOp(func(_ *machine, a, mask uint64, _ int) (x uint64) {
		for i := 0; mask != 0; mask, i = mask&(mask-1), i+1 {
			x |= bit(a&mask&-mask != 0) << i
		}
		return x
	}),
	"rep bsf":  scanOrCount,
	"rep movs": repeat(true), "rep stos": repeat(false),
}

func repeat(copies bool) semantics {
	return func(m *machine, in *instruction) {
		to, from := operand{kind: inMemory, base: rdi, index: noRegister}, operand{kind: general, number: rax}
		if copies {
			from = operand{kind: inMemory, base: rsi, index: noRegister}
		}
		for ; m.general[rcx] != 0; m.general[rcx]-- {
			m.write(&to, in.size, m.read(&from, in.size))
			m.general[rdi] += uint64(in.size)
			m.general[rsi] += uint64(in.size) * bit(copies)
		}
	}
}

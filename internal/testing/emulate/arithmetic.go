package emulate

import (
	"math/big"
	"math/bits"
)

func shiftCount(n uint64, size int) uint64 { return n % uint64(8*max(size, 4)) }

// A shifter gives the result and the last bit shifted out. The bits that come in are from fill.
type shifter func(a, fill, n uint64, size int) (x, out uint64)

func shiftLeft(a, fill, n uint64, size int) (x, out uint64) {
	rest := uint64(8*size) - n
	return a<<n | fill>>rest, a >> rest & 1
}

func shiftRight(a, fill, n uint64, size int) (x, out uint64) {
	return a>>n | fill<<(uint64(8*size)-n), a >> (n - 1) & 1
}

func shiftSigned(a, _, n uint64, size int) (x, out uint64) {
	return uint64(signed(a, size) >> n), uint64(signed(a, size)>>(n-1)) & 1
}

func shift(f shifter) semantics {
	return func(m *machine, in *instruction) {
		size, last := in.size, len(in.args)-1
		a, n := m.read(&in.args[0], size), shiftCount(m.read(&in.args[last], 1), size)
		var fill uint64
		if last == 2 {
			fill = m.read(&in.args[1], size)
			if n > uint64(8*size) {
				panic(fault{ErrUndefined})
			}
		}
		if n == 0 {
			m.write(&in.args[0], size, a)
			return
		}
		x, out := f(a, fill, n, size)
		m.setFlags(resultFlags(x, size)|carry.when(out != 0)|overflow.when(signed(a^x, size) < 0),
			overflow.when(n != 1)|carry.when(n >= uint64(8*size)))
		m.write(&in.args[0], size, x)
	}
}

func rotateLeft(a, n uint64, size int) uint64 {
	n %= uint64(8 * size)
	return truncate(a<<n|a>>(uint64(8*size)-n), size)
}

func rotate(direction int64) semantics {
	return binaryOp(func(m *machine, a, n uint64, size int) uint64 {
		n = shiftCount(n, size)
		x := rotateLeft(a, n*uint64(direction), size)
		wrapped := x&1 != 0
		if direction < 0 {
			wrapped = signed(x, size) < 0
		}
		if n != 0 {
			values := carry.when(wrapped) | overflow.when(signed(a^x, size) < 0)
			m.changeFlags(carry|overflow, values, overflow.when(n != 1))
		}
		return x
	})
}

// product gives both halves of a * b.
func product(a, b uint64, size int, isSigned bool) (high, low uint64) {
	high, low = bits.Mul64(a, b)
	if size < 8 {
		high = low >> (8 * size)
	}
	if isSigned {
		high -= b*bit(signed(a, size) < 0) + a*bit(signed(b, size) < 0)
	}
	return truncate(high, size), truncate(low, size)
}

func multiply(isSigned bool) semantics {
	return func(m *machine, in *instruction) {
		size, n := in.size, len(in.args)
		a := truncate(m.general[rax], size)
		if n > 1 {
			a = m.read(&in.args[n-2], size)
		}
		high, low := product(a, m.read(&in.args[n-1], size), size, isSigned)
		fitting := truncate(-bit(isSigned && signed(low, size) < 0), size)
		m.setFlags((carry | overflow).when(high != fitting), parity|zero|sign)
		if n > 1 {
			m.write(&in.args[0], size, low)
			return
		}
		m.setGeneral(rax, size, low)
		m.setGeneral(rdx, size, high)
	}
}

func multiplyQuietly(m *machine, in *instruction) {
	high, low := product(truncate(m.general[rdx], in.size), m.read(&in.args[2], in.size), in.size, false)
	m.write(&in.args[1], in.size, low)
	m.write(&in.args[0], in.size, high)
}

func divide(isSigned bool) semantics {
	return func(m *machine, in *instruction) {
		size := in.size
		value := func(x uint64, isSigned bool) *big.Int {
			if isSigned {
				return big.NewInt(signed(x, size))
			}
			return new(big.Int).SetUint64(truncate(x, size))
		}
		word := func(x *big.Int) uint64 { return new(big.Int).And(x, value(ones(64), false)).Uint64() }
		dividend, divisor := value(m.general[rdx], isSigned), value(m.read(&in.args[0], size), isSigned)
		dividend.Lsh(dividend, uint(8*size)).Add(dividend, value(m.general[rax], false))
		if divisor.Sign() == 0 {
			fail("divides by zero")
		}
		quotient, remainder := new(big.Int).QuoRem(dividend, divisor, new(big.Int))
		if value(word(quotient), isSigned).Cmp(quotient) != 0 {
			fail("the quotient does not fit")
		}
		m.setGeneral(rax, size, word(quotient))
		m.setGeneral(rdx, size, word(remainder))
		m.setFlags(0, allFlags)
	}
}

package emulate

import "math/bits"

type flags uint8

const (
	carry flags = 1 << iota
	parity
	zero
	sign
	overflow

	allFlags = carry | parity | zero | sign | overflow
)

func (f flags) when(condition bool) flags {
	if condition {
		return f
	}
	return 0
}

// resultFlags are the flags that a result alone decides.
func resultFlags(x uint64, size int) flags {
	even := bits.OnesCount8(uint8(x))%2 == 0
	return zero.when(truncate(x, size) == 0) | sign.when(signed(x, size) < 0) | parity.when(even)
}

// setFlags sets all the flags, and leaves some undefined.
func (m *machine) setFlags(values, undefined flags) { m.flags, m.unknown = values, undefined }

// changeFlags is setFlags for those in changed.
func (m *machine) changeFlags(changed, values, undefined flags) {
	m.flags = m.flags&^changed | values&changed
	m.unknown = m.unknown&^changed | undefined
}

func (m *machine) flag(f flags) bool {
	if m.unknown&f != 0 {
		panic(fault{ErrUndefined})
	}
	return m.flags&f != 0
}

func (m *machine) carry() uint64 { return bit(m.flag(carry)) }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

type condition func(*machine) bool

var conditions = func() map[string]condition {
	all := map[string]condition{}
	add := func(name, opposite string, holds condition) {
		all[name] = holds
		all[opposite] = func(m *machine) bool { return !holds(m) }
	}
	add("o", "no", func(m *machine) bool { return m.flag(overflow) })
	add("b", "ae", func(m *machine) bool { return m.flag(carry) })
	add("e", "ne", func(m *machine) bool { return m.flag(zero) })
	add("be", "a", func(m *machine) bool { return m.flag(carry | zero) })
	add("s", "ns", func(m *machine) bool { return m.flag(sign) })
	add("p", "np", func(m *machine) bool { return m.flag(parity) })
	add("l", "ge", func(m *machine) bool { return m.flag(sign) != m.flag(overflow) })
	add("le", "g", func(m *machine) bool { return m.flag(sign) != m.flag(overflow) || m.flag(zero) })
	return all
}()

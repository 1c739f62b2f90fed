package emulate

// library has the C functions that the compiler calls of its own accord.
var library = []instruction{
	{text: "memcpy", run: libraryFunction(copyBytes)},
	{text: "memmove", run: libraryFunction(copyBytes)},
	{text: "memset", run: libraryFunction(func(m *machine, to []byte) {
		for i := range to {
			to[i] = byte(m.general[rsi])
		}
	})},
}

func copyBytes(m *machine, to []byte) { copy(to, m.memory(m.general[rsi], len(to), false)) }

// libraryFunction fills the rdx bytes at rdi, and returns that address. It spoils all that a callee may.
func libraryFunction(fill func(m *machine, to []byte)) semantics {
	return func(m *machine, _ *instruction) {
		to, size := m.general[rdi], m.general[rdx]
		if size > 0 {
			fill(m, m.memory(to, int(size), true))
		}
		before := m.general
		m.spoilRegisters()
		for _, r := range calleeSaved {
			m.general[r] = before[r]
		}
		m.general[rax] = to
		m.next = m.pop()
	}
}

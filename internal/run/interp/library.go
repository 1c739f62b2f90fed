package interp

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"pablo/internal/obj"
)

// callLibrary stands in for the function at an address that has no body.
func (m *Machine) callLibrary(address uint64, args []value) (value, error) {
	id := slices.Index(m.addresses, address)
	if id <= 0 || m.module.Symbols[id].Kind != obj.Function {
		return value{}, fmt.Errorf("a call of what is not a function: %w", BadAddress(address))
	}
	var arg [3]uint64
	for i := range min(len(args), len(arg)) {
		arg[i] = uint64(args[i].word)
	}
	switch name := m.module.Symbols[id].Name; name {
	case "abort":
		return value{}, errors.New("the program called abort")
	case "exit":
		return value{}, exitStatus(arg[0])
	case "memcpy", "memmove":
		return pointer(arg[0]), m.move(arg[0], arg[1], arg[2])
	case "memset":
		return pointer(arg[0]), m.fill(arg[0], byte(arg[1]), arg[2])
	case "memcmp", "bcmp":
		a, b, err := m.twoRanges(arg[0], arg[1], arg[2])
		return value{word: int64(bytes.Compare(a, b))}, err
	case "malloc":
		return m.malloc(arg[0], 1, junk), nil
	case "calloc":
		return m.malloc(arg[0], arg[1], 0), nil
	case "free":
		return value{}, m.free(arg[0])
	default:
		return value{}, fmt.Errorf("the program calls %s, but %w", name, ErrUnsupported)
	}
}

// malloc gives a null pointer if there is no room, as C's does.
func (m *Machine) malloc(count, size uint64, fill byte) value {
	high, total := bits.Mul64(count, size)
	if high != 0 {
		return value{}
	}
	address, err := m.allocate(int64(total))
	if err != nil {
		return value{}
	}
	fillBytes(m.object(address), fill)
	return pointer(address)
}

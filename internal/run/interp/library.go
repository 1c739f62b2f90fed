package interp

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"runtime/debug"
	"slices"

	"pablo/graph"
	"pablo/internal/obj"
	"pablo/internal/run/outside"
)

// bulkFunctions are those that loaded code has without asking, besides mathematics.
var bulkFunctions = []string{"memcpy", "memmove", "memset", "memcmp", "bcmp"}

// callOutside stands in for the function at an address that has no body.
func (m *Machine) callOutside(address uint64, args []value) ([]value, error) {
	id := slices.Index(m.addresses, address)
	if id <= 0 || m.module.Symbols[id].Kind != obj.Function {
		return nil, fmt.Errorf("a call of what is not a function: %w", BadAddress(address))
	}
	name := m.module.Symbols[id].Name
	if f := m.Imports[name]; f != nil {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(false)) // its faults are its own
		return m.callGo(f, args)
	}
	if f := outside.Math(name); f != nil {
		return m.callGo(f, args)
	}
	result, err := m.callLibrary(name, args)
	return []value{result}, err
}

func (m *Machine) callGo(f *outside.Func, args []value) ([]value, error) {
	if len(args) != len(f.Signature.Params) {
		return nil, fmt.Errorf("a call passes %d arguments to a function of %d", len(args), len(f.Signature.Params))
	}
	c := &m.outside
	c.Context, c.Store, c.Args = m.ctx, m.storeWord, c.Args[:0]
	for _, arg := range args {
		c.Args = append(c.Args, uint64(arg.word))
	}
	err := f.Run(c)
	results := make([]value, len(f.Signature.Results))
	for i := range results {
		results[i].word = int64(c.Results[i])
	}
	return results, err
}

func (m *Machine) storeWord(address, bits uint64, size int64) error {
	return m.store(graph.Int(8*size), address, value{word: int64(bits)})
}

func (m *Machine) callLibrary(name string, args []value) (value, error) {
	var arg [3]uint64
	for i := range min(len(args), len(arg)) {
		arg[i] = uint64(args[i].word)
	}
	switch name {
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

package interp

import (
	"cmp"
	"fmt"
	"math"
	"runtime/debug"
	"unsafe"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// InHost makes a machine whose addresses are this process's own, so that it can go on where native
// code stopped. Its accesses are no better checked than that code's. It is told where each symbol
// has been loaded. Only a function that native code never calls may be missing.
func InHost(module *module.Module, addressOf func(name string) uint64) *Machine {
	m := &Machine{module: module, maxStackBytes: defaultStackBytes}
	m.host, m.addresses = map[uint64][]byte{}, make([]uint64, len(module.Symbols))
	for id := 1; id < len(module.Symbols); id++ {
		m.addresses[id] = cmp.Or(addressOf(module.Symbols[id].Name), uint64(id))
	}
	m.findFunctions()
	return m
}

// localAlign suits any vector.
const localAlign = 64

func (m *memory) allocateInHost(size, align int64) uint64 {
	room := make([]byte, size+align)
	address := uint64(obj.AlignUp(int64(uintptr(unsafe.Pointer(&room[0]))), align))
	m.host[address] = room[address-uint64(uintptr(unsafe.Pointer(&room[0]))):][:size]
	return address
}

func hostBytes(address, size uint64) ([]byte, error) {
	const nullPage = 4096 // Go does not tell the address of a fault there
	if size > math.MaxInt || address < nullPage || address+size < address {
		return nil, BadAddress(address)
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

// BadAddress is the cause when a machine that is InHost touches memory that is not there.
type BadAddress uint64

func (a BadAddress) Error() string { return fmt.Sprintf("bad memory access (address %#x)", uint64(a)) }

// stepInHost is step, but for turning the processor's faults into errors.
func (m *Machine) stepInHost(f *frame, n graph.Node) (err error) {
	if !f.Graph.Op(n).IsEffect() && !ir.IsRead(f.Graph.Op(n)) {
		return m.step(f, n)
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = BadAddress(fault.Addr())
		default:
			panic(fault)
		}
	}()
	return m.step(f, n)
}

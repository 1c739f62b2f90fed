package interp

import (
	"fmt"
	"math"
	"runtime/debug"
	"unsafe"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/obj"
)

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

// BadAddress is the cause when a Program touches memory that is not there.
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

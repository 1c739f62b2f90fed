package interp

import (
	"sync/atomic"
	"unsafe"

	"pablo/graph"
)

// orderedInHost does an access of 32 or 64 bits to memory that other threads may share.
func (m *Machine) orderedInHost(kind graph.Order, t graph.Type, address uint64, in []value) (value, error) {
	data, err := m.bytes(address, uint64(t.Bytes()))
	if err != nil {
		return value{}, err
	}
	if t == graph.I32 {
		return atomically[int32]((*atomic.Int32)(unsafe.Pointer(&data[0])), kind, in), nil
	}
	return atomically[int64]((*atomic.Int64)(unsafe.Pointer(&data[0])), kind, in), nil
}

type atomicWord[T int32 | int64] interface {
	Load() T
	Swap(T) T
	Add(T) T
	CompareAndSwap(old, x T) bool
}

// atomically gives the word's old value.
func atomically[T int32 | int64](word atomicWord[T], kind graph.Order, in []value) value {
	x, old := T(in[0].word), word.Load()
	switch kind {
	case graph.OrderedStore, graph.AtomicSwap:
		old = word.Swap(x)
	case graph.AtomicAdd:
		old = word.Add(x) - x
	case graph.AtomicCompareSwap:
		for old == x && !word.CompareAndSwap(x, T(in[1].word)) {
			old = word.Load()
		}
	}
	return value{word: int64(old)}
}

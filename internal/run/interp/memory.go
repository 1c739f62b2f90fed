package interp

import (
	"fmt"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/base/sysmem"
	"pablo/internal/obj"
)

// An address is an object's number and then an offset, so a stray access finds no neighbour.
// All symbols share one object, since data may hold the distance between two in 32 bits.
const (
	offsetBits    = 32
	maxObjectSize = 1<<(offsetBits-1) - 1
	symbolsObject = 1

	// junk fills new objects, so that a lost store does not pass for a stored zero.
	junk = 0xa5
)

type memory struct {
	objects   [][]byte // nil once freed
	unused    []uint64 // the addresses of freed objects
	addresses []uint64 // by symbol

	host      map[uint64][]byte // in place of objects, for a Program
	constants [2]uint64         // the bounds of what a Program must not write
}

func pointer(address uint64) value { return value{word: int64(address)} }

func checkObjectSize(size int64) error {
	if size < 0 || size > maxObjectSize {
		return fmt.Errorf("an object has %d bytes, but %w", uint64(size), ErrUnsupported)
	}
	return sysmem.Check("an object", size)
}

// layOut gives every symbol an address. That of imported data is known already.
func (m *Machine) layOut(f *obj.File, imported map[string]uintptr) error {
	offsets, size, align := make([]int64, len(f.Symbols)), int64(1), int64(16) // no address is zero in its low half
	var constantBytes int64
	for _, readOnly := range [...]bool{true, false} {
		constantBytes = size
		for id := 1; id < len(f.Symbols); id++ {
			s := &f.Symbols[id]
			isAbsent := !s.Defined && (s.Kind == obj.Data || s.Linkage == obj.Weak && m.Imports[s.Name] == nil)
			if s.Kind != obj.Alias && !isAbsent && readOnly == (s.ReadOnly || s.Kind == obj.Function) {
				align, offsets[id] = max(align, s.Align), obj.AlignUp(size, max(s.Align, 16))
				size = offsets[id] + min(s.Size, maxObjectSize) + 1
			}
		}
	}
	if err := checkObjectSize(size); err != nil {
		return err
	}
	base := uint64(symbolsObject << offsetBits)
	if m.host != nil {
		base = m.allocateInHost(size, align)
		m.constants = [2]uint64{base, base + uint64(constantBytes)}
	} else {
		m.objects = [][]byte{symbolsObject: make([]byte, size)}
	}
	m.addresses = make([]uint64, len(f.Symbols))
	for id := 1; id < len(f.Symbols); id++ {
		switch s := &f.Symbols[id]; {
		case offsets[id] != 0:
			m.addresses[id] = base + uint64(offsets[id])
		case m.host != nil:
			m.addresses[id] = uint64(imported[s.Name])
		case s.Kind == obj.Data && s.Linkage != obj.Weak:
			m.addresses[id] = uint64(id) << 12 // in object 0, which has no bytes
		}
	}
	for id := range f.Symbols {
		target, offset := id, int64(0)
		for hops := 0; f.Symbols[target].Kind == obj.Alias && hops < len(f.Symbols); hops++ {
			target, offset = int(f.Symbols[target].Target), offset+f.Symbols[target].Offset
		}
		m.addresses[id] = m.addresses[target] + uint64(offset)
	}
	for id := range f.Symbols {
		if s := &f.Symbols[id]; s.Kind == obj.Data && s.Defined {
			m.initialize(s, m.addresses[id], m.object(base)[offsets[id]:])
		}
	}
	return nil
}

func (m *memory) initialize(s *obj.Symbol, address uint64, data []byte) {
	for _, c := range s.Chunks {
		copy(data[c.Offset:], c.Bytes)
	}
	for _, r := range s.Relocs {
		t, target := graph.I64, int64(m.addresses[r.Symbol])+r.Addend
		if r.Kind != obj.Abs64 {
			target -= int64(address) + r.Offset
		}
		if r.Kind != obj.Abs64 && r.Kind != obj.PC64 {
			t = graph.I32
		}
		encode(data[r.Offset:], t, value{word: target})
	}
}

func (m *memory) allocate(size int64) (uint64, error) {
	if err := checkObjectSize(size); err != nil {
		return 0, err
	}
	if m.host != nil {
		return m.allocateInHost(size, localAlign), nil
	}
	if len(m.unused) == 0 {
		m.unused = append(m.unused, uint64(len(m.objects))<<offsetBits)
		m.objects = append(m.objects, nil)
	}
	address := dense.Pop(&m.unused)
	m.objects[address>>offsetBits] = make([]byte, size)
	fillBytes(m.object(address), junk)
	return address, nil
}

func (m *memory) free(address uint64) error {
	if address == 0 {
		return nil
	}
	if m.object(address) == nil || uint32(address) != 0 || address>>offsetBits == symbolsObject {
		return fmt.Errorf("freeing %#x, which is not allocated", address)
	}
	m.discard(address)
	return nil
}

func (m *memory) discard(address uint64) {
	if m.host != nil {
		delete(m.host, address)
		return
	}
	m.objects[address>>offsetBits] = nil
	m.unused = append(m.unused, address)
}

// object is all of the object that an address points into, or nil.
func (m *memory) object(address uint64) []byte {
	if m.host != nil {
		return m.host[address]
	}
	if address>>offsetBits >= uint64(len(m.objects)) {
		return nil
	}
	return m.objects[address>>offsetBits]
}

func (m *memory) bytes(address, size uint64) ([]byte, error) {
	object, offset := m.object(address), uint64(uint32(address))
	switch {
	case size == 0:
		return nil, nil
	case m.host != nil:
		return hostBytes(address, size)
	case address>>offsetBits == 0 && address >= 1<<12:
		return nil, fmt.Errorf("the program uses memory that it does not define, but %w", ErrUnsupported)
	case size > uint64(len(object)) || offset > uint64(len(object))-size:
		return nil, fmt.Errorf("an access to %d bytes at %#x, outside any object", size, address)
	}
	return object[offset : offset+size], nil
}

func (m *memory) writable(address, size uint64) ([]byte, error) {
	if size > 0 && m.constants[0] <= address && address < m.constants[1] {
		return nil, BadAddress(address)
	}
	return m.bytes(address, size)
}

func (m *memory) load(t graph.Type, address uint64) (value, error) {
	data, err := m.bytes(address, uint64(t.Bytes()))
	if err != nil {
		return value{}, err
	}
	return decode(data, t), nil
}

func (m *memory) store(t graph.Type, address uint64, v value) error {
	data, err := m.writable(address, uint64(t.Bytes()))
	if err == nil {
		encode(data, t, v)
	}
	return err
}

func (m *memory) twoRanges(first, second, size uint64) (a, b []byte, err error) {
	if a, err = m.bytes(first, size); err == nil {
		b, err = m.bytes(second, size)
	}
	return a, b, err
}

func (m *memory) move(to, from, size uint64) error {
	source, err := m.bytes(from, size)
	if err != nil {
		return err
	}
	data, err := m.writable(to, size)
	copy(data, source)
	return err
}

func (m *memory) fill(to uint64, b byte, size uint64) error {
	data, err := m.writable(to, size)
	fillBytes(data, b)
	return err
}

func fillBytes(data []byte, b byte) {
	for i := range data {
		data[i] = b
	}
}

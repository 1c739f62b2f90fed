package emulate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"
)

const (
	rax = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
)

const (
	pageSize  = 4096
	stackSize = 1 << 20
	stackBase = 1 << 39
	// Argument n's buffer lies near (n + 1) * bufferSpacing.
	bufferSpacing = 1 << 40
	returnAddress = codeBase - 1
)

var (
	// ErrUndefined is the error of a program that depends on what the processor leaves undefined.
	ErrUndefined = errors.New("reads an undefined flag or result")
	// ErrTooLong is the error of a call that exceeds Program.MaxSteps.
	ErrTooLong = errors.New("runs too long")
)

// Arg is an integer argument, or the address of a buffer.
type Arg struct {
	value  uint64
	buffer region
}

// Int is an integer argument.
func Int(x uint64) Arg { return Arg{value: x} }

// Slice is the address of s, which the function may read and write. It keeps its alignment.
func Slice[T byte | uint64](s []T) Arg {
	var element T
	data := unsafe.Pointer(unsafe.SliceData(s))
	bytes := unsafe.Slice((*byte)(data), len(s)*int(unsafe.Sizeof(element)))
	return Arg{buffer: region{start: bufferSpacing + uint64(uintptr(data)%pageSize), bytes: bytes, writable: true}}
}

// ReadOnly is a with writes to its buffer forbidden.
func (a Arg) ReadOnly() Arg {
	a.buffer.writable = false
	return a
}

type region struct {
	start    uint64
	bytes    []byte
	writable bool
}

type machine struct {
	general [16]uint64
	vectors [32]vector
	masks   [8]uint64
	flags   flags
	unknown flags
	next    uint64 // the next instruction's address
	regions []region
	sources sources
	stack   []byte
	// stackUsed is how much of the stack's top may have been written.
	stackUsed int
}

// fault carries an error out of an instruction.
type fault struct{ error }

func fail(format string, args ...any) { panic(fault{fmt.Errorf(format, args...)}) }

func trap(*machine, *instruction) { fail("traps") }

var machines = sync.Pool{New: func() any { return &machine{stack: make([]byte, stackSize), stackUsed: stackSize} }}

var (
	argumentRegisters = []int{rdi, rsi, rdx, rcx, 8, 9}
	calleeSaved       = []int{rbx, rsp, rbp, 12, 13, 14, 15}
)

// Call runs a function with up to six arguments, and returns its rax.
func (p *Program) Call(name string, args ...Arg) (uint64, error) {
	entry, ok := p.functions[name]
	if !ok || len(args) > len(argumentRegisters) {
		return 0, fmt.Errorf("there is no function %s of %d arguments", name, len(args))
	}
	m := machines.Get().(*machine)
	defer machines.Put(m)
	m.reset(p, args)
	before := m.general
	m.push(returnAddress)
	m.next = entry
	if err := m.run(p); err != nil {
		return 0, err
	}
	for _, r := range calleeSaved {
		if m.general[r] != before[r] {
			return 0, fmt.Errorf("%s does not restore general register %d", name, r)
		}
	}
	return m.general[rax], nil
}

func noise(i int) uint64 {
	x := uint64(i+1) * 0x9E3779B97F4A7C15
	return (x ^ x>>29) * 0xBF58476D1CE4E5B9
}

func (m *machine) spoilRegisters() {
	for i := range m.general {
		m.general[i] = noise(i)
	}
	for i := range m.masks {
		m.masks[i] = noise(16 + i)
	}
	for i := range 8 * len(m.vectors) {
		m.vectors[i/8].set(8, i%8, noise(32+i))
	}
	m.unknown = allFlags
}

func (m *machine) reset(p *Program, args []Arg) {
	for i := stackSize - (m.stackUsed+7)&^7; i < stackSize; i += 8 {
		binary.LittleEndian.PutUint64(m.stack[i:], noise(i))
	}
	m.stackUsed = 0
	m.spoilRegisters()
	m.general[rsp] = stackBase + stackSize - 16*3
	m.regions = append(m.regions[:0], region{start: stackBase, bytes: m.stack, writable: true})
	for i, arg := range args {
		if arg.buffer.start != 0 {
			arg.buffer.start += uint64(i) * bufferSpacing
			arg.value = arg.buffer.start
			m.regions = append(m.regions, arg.buffer)
		}
		m.general[argumentRegisters[i]] = arg.value
	}
	m.regions = append(m.regions, p.data...)
}

func (m *machine) run(p *Program) (err error) {
	var in *instruction
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case fault:
			err = fmt.Errorf("%s: %w", in.text, problem.error)
		default:
			panic(problem)
		}
	}()
	for steps := int64(1); m.next != returnAddress; steps++ {
		if m.next-codeBase >= uint64(len(p.code)) {
			fail("jumps to %#x", m.next)
		}
		in = &p.code[m.next-codeBase]
		if steps > p.MaxSteps && p.MaxSteps != 0 {
			panic(fault{ErrTooLong})
		}
		m.next++
		in.run(m, in)
	}
	return nil
}

// memory is the size bytes at address.
func (m *machine) memory(address uint64, size int, write bool) []byte {
	i := slices.IndexFunc(m.regions, func(r region) bool {
		offset, length := address-r.start, uint64(len(r.bytes))
		return address >= r.start && offset < length && offset+uint64(size) <= length
	})
	if i < 0 {
		if argument := (address + bufferSpacing/2) / bufferSpacing; argument > 0 && argument <= 6 {
			fail("touches %d bytes outside the buffer of argument %d, at %#x", size, argument, address)
		}
		fail("touches %d bytes of no buffer, at %#x", size, address)
	}
	r := &m.regions[i]
	offset := int(address - r.start)
	const redZone = 128
	switch {
	case write && !r.writable:
		fail("writes to read-only memory, at %#x", address)
	case i == 0 && address < m.general[rsp]-redZone:
		fail("touches the stack below the red zone")
	case i == 0:
		m.stackUsed = max(m.stackUsed, stackSize-offset)
	}
	return r.bytes[offset : offset+size]
}

func (m *machine) address(o *operand) uint64 {
	address := o.value
	if o.base != noRegister {
		address += m.general[o.base]
	}
	if o.index != noRegister {
		address += m.general[o.index] * o.scale
	}
	return address
}

func ones(bits int) uint64 { return 1<<bits - 1 }

func truncate(x uint64, size int) uint64 { return x & ones(8*size) }

func signed(x uint64, size int) int64 { return int64(x) << (64 - 8*size) >> (64 - 8*size) }

// read gives the low size bytes of any operand.
func (m *machine) read(o *operand, size int) uint64 {
	switch o.kind {
	case general:
		return truncate(m.general[o.number], size)
	case maskRegister:
		return truncate(m.masks[o.number], size)
	case vectorRegister:
		return m.vectors[o.number].get(size, 0)
	case inMemory:
		var word [8]byte
		copy(word[:], m.memory(m.address(o), size, false))
		return binary.LittleEndian.Uint64(word[:])
	}
	return truncate(o.value, size)
}

// write sets a general register, a mask or memory.
func (m *machine) write(o *operand, size int, x uint64) {
	switch o.kind {
	case general:
		m.setGeneral(o.number, o.size, truncate(x, size))
	case maskRegister:
		m.masks[o.number] = truncate(x, size)
	default:
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], x)
		copy(m.memory(m.address(o), size, true), word[:])
	}
}

func (m *machine) setGeneral(number, size int, x uint64) {
	x = truncate(x, size)
	if size < 4 {
		x |= m.general[number] &^ ones(8*size)
	}
	m.general[number] = x
}

func (m *machine) push(x uint64) {
	m.general[rsp] -= 8
	binary.LittleEndian.PutUint64(m.memory(m.general[rsp], 8, true), x)
}

func (m *machine) pop() uint64 {
	x := binary.LittleEndian.Uint64(m.memory(m.general[rsp], 8, false))
	m.general[rsp] += 8
	return x
}

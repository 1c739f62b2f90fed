package emulate

import (
	"encoding/binary"
	"strings"
)

type vector [64]byte

// get is element i, of size bytes.
func (v *vector) get(size, i int) uint64 {
	switch size {
	case 1:
		return uint64(v[i])
	case 2:
		return uint64(binary.LittleEndian.Uint16(v[2*i:]))
	case 4:
		return uint64(binary.LittleEndian.Uint32(v[4*i:]))
	}
	return binary.LittleEndian.Uint64(v[8*i:])
}

func (v *vector) set(size, i int, x uint64) {
	switch size {
	case 1:
		v[i] = uint8(x)
	case 2:
		binary.LittleEndian.PutUint16(v[2*i:], uint16(x))
	case 4:
		binary.LittleEndian.PutUint32(v[4*i:], uint32(x))
	default:
		binary.LittleEndian.PutUint64(v[8*i:], x)
	}
}

// sources is what a vector instruction has read.
type sources struct {
	a, b, c vector
	imm     uint64
	hasImm  bool
	length  int // of the longest register
	size    int // of the result's elements
}

// A vectorOp gives its result one element at a time.
type vectorOp struct {
	size   int // of the result's elements, which a mask selects
	inputs int // if it names fewer sources, its destination is the first
	// element gives element i. For a result in a mask or a general register, that is bit i.
	element func(s *sources, i int) uint64

	read, written func(length int) int // the bytes of memory that it touches, if not the whole length
	broadcast     int                  // the size of a broadcast element, if not size
	inOrder       bool                 // it reads no memory for the elements outside its mask
	unaligned     bool                 // its SSE form takes any address
	aligned       bool                 // all of its forms need an aligned address
	immIsInput    bool                 // an immediate may stand in place of its last source
	blends        bool                 // the elements outside the mask come from a
}

func exactly(bytes int) func(int) int { return func(int) int { return bytes } }

func share(divisor int) func(int) int { return func(length int) int { return length / divisor } }

var vectorOps = map[string]*vectorOp{}

func init() {
	addMoves()
	addArithmetic()
	addShifts()
	addComparisons()
	addShuffles()
}

func (in *instruction) findVector(mnemonic string) bool {
	if in.size == 0 {
		return false
	}
	name, isVEX := strings.CutPrefix(mnemonic, "v")
	in.legacy = !isVEX
	if op := vectorOps[name]; op != nil {
		in.run = op.run
	} else {
		in.run = specialVectorOps[name]
	}
	return in.run != nil
}

func (op *vectorOp) run(m *machine, in *instruction) {
	s := &m.sources
	s.length, s.size = in.size, op.size
	active := ones(64)
	if in.mask != 0 {
		active = m.masks[in.mask]
	}
	args := in.args
	last := &args[len(args)-1]
	if s.imm, s.hasImm = 0, last.kind == immediate; s.hasImm {
		s.imm = last.value & 0xFF
		args = args[:len(args)-1]
	}
	inputs := op.inputs
	if s.hasImm && op.immIsInput {
		inputs--
	}
	for i, to := range [...]*vector{&s.a, &s.b, &s.c} {
		if i < inputs {
			op.load(m, in, to, &args[len(args)-inputs+i], active)
		}
	}
	op.store(m, in, active)
}

func (op *vectorOp) checkAlignment(in *instruction, address uint64, bytes int) {
	if (op.aligned || in.legacy && !op.unaligned && bytes == 16) && address%uint64(bytes) != 0 {
		fail("the address %#x is not aligned", address)
	}
}

func (op *vectorOp) load(m *machine, in *instruction, to *vector, from *operand, active uint64) {
	if from.kind == vectorRegister {
		*to = m.vectors[from.number]
		return
	}
	*to = vector{}
	bytes := in.size
	if op.read != nil {
		bytes = op.read(in.size)
	}
	switch {
	case from.kind != inMemory:
		to.set(8, 0, m.read(from, 8))
	case from.broadcast:
		size := max(op.broadcast, op.size)
		for i, x := 0, m.read(from, size); i < in.size/size; i++ {
			to.set(size, i, x)
		}
	case in.mask != 0 && op.inOrder:
		address, size := m.address(from), bytes/(in.size/op.size)
		op.checkAlignment(in, address, bytes)
		for i := range bytes / size {
			if active>>i&1 != 0 {
				copy(to[i*size:], m.memory(address+uint64(i*size), size, false))
			}
		}
	default:
		op.checkAlignment(in, m.address(from), bytes)
		copy(to[:], m.memory(m.address(from), bytes, false))
	}
}

func (op *vectorOp) store(m *machine, in *instruction, active uint64) {
	s, to := &m.sources, &in.args[0]
	bytes := in.size
	if op.written != nil {
		bytes = op.written(in.size)
	}
	count := bytes / op.size
	if to.kind == maskRegister || to.kind == general {
		var x uint64
		for i := range count {
			x |= op.element(s, i) & 1 << i
		}
		m.write(to, 8, x&active)
		return
	}
	var result vector
	for i := range count {
		switch {
		case active>>i&1 != 0:
			result.set(op.size, i, op.element(s, i))
		case in.zeroing || to.kind == inMemory:
		case op.blends:
			result.set(op.size, i, s.a.get(op.size, i))
		default:
			result.set(op.size, i, m.vectors[to.number].get(op.size, i))
		}
	}
	if to.kind == vectorRegister {
		m.setVector(in, &result)
		return
	}
	address := m.address(to)
	op.checkAlignment(in, address, bytes)
	if in.mask == 0 {
		copy(m.memory(address, bytes, true), result[:])
		return
	}
	for i := range count {
		if active>>i&1 != 0 {
			copy(m.memory(address+uint64(i*op.size), op.size, true), result[i*op.size:])
		}
	}
}

// setVector writes in's destination register.
func (m *machine) setVector(in *instruction, v *vector) {
	to := &m.vectors[in.args[0].number]
	if in.legacy {
		copy(to[:16], v[:])
	} else {
		*to = *v
	}
}

var specialVectorOps = map[string]semantics{
	"movd": moveScalar(4, false), "movq": moveScalar(8, false),
	"movss": moveScalar(4, true), "movsd": moveScalar(8, true),
	"pextrb": extract(1), "pextrw": extract(2), "pextrd": extract(4), "pextrq": extract(8),
	"pmaskmovd": moveSelected(4), "pmaskmovq": moveSelected(8),
	"ptest": func(m *machine, in *instruction) {
		var b vector
		(&vectorOp{}).load(m, in, &b, &in.args[1], 0)
		var both, second byte
		for i, a := range m.vectors[in.args[0].number][:in.size] {
			both |= a & b[i]
			second |= b[i] &^ a
		}
		m.setFlags(zero.when(both == 0)|carry.when(second == 0), 0)
	},
}

func moveScalar(size int, merges bool) semantics {
	return func(m *machine, in *instruction) {
		if in.mask != 0 {
			panic(fault{ErrUnknown})
		}
		n := len(in.args)
		x := m.read(&in.args[n-1], size)
		if in.args[0].kind != vectorRegister {
			m.write(&in.args[0], size, x)
			return
		}
		var result vector
		if merges && in.args[n-1].kind == vectorRegister {
			copy(result[:16], m.vectors[in.args[n-2].number][:])
		}
		result.set(size, 0, x)
		m.setVector(in, &result)
	}
}

func extract(size int) semantics {
	return func(m *machine, in *instruction) {
		m.write(&in.args[0], size, m.vectors[in.args[1].number].get(size, int(uint8(in.args[2].value))%(16/size)))
	}
}

func moveSelected(size int) semantics {
	return func(m *machine, in *instruction) {
		var result vector
		to, selector, from := &in.args[0], &m.vectors[in.args[1].number], &in.args[2]
		for i := range in.size / size {
			switch offset := i * size; {
			case signed(selector.get(size, i), size) >= 0:
			case to.kind == inMemory:
				copy(m.memory(m.address(to)+uint64(offset), size, true), m.vectors[from.number][offset:])
			default:
				copy(result[offset:], m.memory(m.address(from)+uint64(offset), size, false))
			}
		}
		if to.kind != inMemory {
			m.setVector(in, &result)
		}
	}
}

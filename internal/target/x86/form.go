package x86

import (
	"math/bits"
	"strings"

	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// kinds is a set of the things that an argument can be.
type kinds uint8

const (
	kindGPR kinds = 1 << iota
	kindVec
	kindMask
	kindMemory
	kindImm
	kindSymbol

	kindRegister = kindGPR | kindVec | kindMask
)

func (k kinds) String() string {
	var names []string
	for i, name := range []string{"gpr", "vec", "mask", "mem", "imm", "symbol"} {
		if k>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "/")
}

// signature holds the kinds of up to eight arguments.
type signature uint64

// place is where an argument is encoded.
type place uint8

const (
	nowhere  place = iota // implied by the opcode
	inReg                 // ModRM.reg
	inRM                  // ModRM.rm
	inV                   // VEX.vvvv
	inOpcode              // the opcode's low bits
	inImm                 // an immediate, or the register that its high bits name
	asResult              // it is the first result's register
	placeCount
)

// width is an argument's size: a number of bytes, or one of these.
type width int8

const (
	whole   width = 0 // the instruction's size
	half    width = -1
	quarter width = -2
	eighth  width = -3
)

func (w width) bytes(size uint8) uint8 {
	if w > 0 {
		return uint8(w)
	}
	return size >> uint8(-w)
}

// param describes one argument of a form.
type param struct {
	kinds kinds
	place place
	width width
	role  mir.Role
	shown bool // whether assembly names it
	fixed mir.Reg
}

// tied reports whether p must be the first result's register. SSE has no vvvv field.
func (f *form) tied(p *param, e encodings) bool {
	if e == legacy && f.at[inV] >= 0 && p.role == mir.Use {
		return p.place == inV || p.place == inRM && f.params[0].place == inV
	}
	return p.place == asResult
}

// encodings is a set of the ways to encode an instruction.
type encodings uint8

const (
	legacy encodings = 1 << iota
	vex
	evex
)

// quirks are facts about one form.
type quirks uint32

const (
	sse         quirks = 1 << iota // VEX replaces its legacy encoding, and adds a v to its name
	wide                           // W is 1
	wideEVEX                       // W is 1 under EVEX
	longVEX                        // L is 1
	mergesUpper                    // a scalar operation whose vvvv only fills the upper elements
	bothFields                     // its one register fills every field
	broadcasts
	unmasked
	lockable
	sizeInOpcode // no prefix or bit tells its size
	reversible   // opcode^2 is the same with reg and rm exchanged
	wideVEX      // W is 1 under VEX
	namesVEX     // the assembler would take EVEX unless told
	rounds       // it can be given a rounding mode
	silences     // it can be told to raise no exception
	vectorIndex  // its address has a vector for an index; its last result is its mask, which it clears
	firstAVX     // it takes 32 bytes without AVX2
)

// form is one list of arguments that an operation takes, and its encoding.
type form struct {
	op       mir.Op
	params   []param
	accepts  signature
	destroys []mir.Reg
	at       [placeCount]int8 // which param is in each place, or -1

	name     string // see the table's notation
	nameEVEX string

	sizes     uint8 // the sum of the sizes that it has; zero if it has none
	encodable encodings
	needs     cpu.Features // by the legacy encoding
	needsEVEX cpu.Features
	quirks    quirks

	prefix  uint8 // as VEX.pp: none, 66, F3, F2
	escape  uint8 // as VEX.mmmmm: none, 0F, 0F38, 0F3A
	opcode  uint8
	digit   int8  // the ModRM.reg that extends the opcode, or -1
	trailer uint8 // a fixed ModRM byte, or zero
	unit    uint8 // in which EVEX counts a displacement, if not the width of memory
	store   uint8 // for a vector move, the opcode of the other direction
}

// size is what Attrs.Size holds for an instruction asked for at the given size.
func (f *form) size(size int) uint8 {
	if f.sizes == 0 {
		return 0
	}
	return uint8(size)
}

// encodings tells how f can be encoded on a CPU.
func (f *form) encodings(features cpu.Features, size int) encodings {
	if f.sizes == 0 {
		size = 0
	} else if int(f.sizes)&size == 0 || size&(size-1) != 0 {
		return 0
	}
	var usable encodings
	if features.Has(f.needs) {
		avx := features.Has(cpu.AVX)
		if size <= 16 && (!avx || f.quirks&sse == 0) {
			usable |= legacy
		}
		// A form that names no extension, and is not SSE's, came with AVX2.
		isOlder := avx && f.quirks&sse != 0 || f.needs&(cpu.AVX|cpu.BMI|cpu.BMI2) != 0
		takesYMM := features.Has(cpu.AVX2) || avx && f.quirks&firstAVX != 0
		if takesYMM && size <= 32 || isOlder && size <= 16 {
			usable |= vex
		}
	}
	if features.Has(f.needsEVEX) {
		usable |= evex
	}
	return usable & f.encodable
}

// encodingsIn is encodings for an instruction with the given mode bits.
func (f *form) encodingsIn(features cpu.Features, size int, mode uint8) encodings {
	usable := f.encodings(features, size)
	if mode&^modeBase == 0 {
		return usable
	}
	if mode&(modeMasked|modeBroadcast|modeRounded) != 0 {
		usable &= evex
	}
	vectorResult := len(f.params) > 0 && f.params[0].kinds&kindVec != 0
	switch {
	case mode&modeLocked != 0 && f.quirks&lockable == 0,
		mode&modeBroadcast != 0 && f.quirks&broadcasts == 0,
		mode&modeRounded != 0 && (f.quirks&(rounds|silences) == 0 || f.sizes >= 16 && size != 64),
		mode&modeMasked != 0 && f.quirks&unmasked != 0,
		mode&(modeZeroing|modeMerging) != 0 && !vectorResult,
		mode&modeMerging != 0 && f.at[asResult] >= 0:
		return 0
	}
	return usable
}

// fits reports whether f's immediate, if it has one, can be imm.
func (f *form) fits(imm int64, size int) bool {
	if f.at[inImm] < 0 {
		return true
	}
	switch w := f.params[f.at[inImm]].width; {
	case w == 8:
		return true
	case w == 1:
		return imm >= -128 && imm <= 255
	case size == 8:
		return imm == int64(int32(imm))
	}
	return imm >= -1<<31 && imm < 1<<32
}

func log2(size uint8) int { return bits.TrailingZeros8(size) }

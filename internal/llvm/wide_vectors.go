package llvm

import (
	"math/bits"
	"slices"

	"pablo/internal/cpu"
	"pablo/internal/diag"
)

// wideVector is a vector of more than 16 bytes that passes between this object and others.
// Which registers hold it depends on the processor that each was compiled for.
type wideVector struct {
	bits     int
	function entity
}

func (t *topLevel) noteVectors(function entity) {
	widest := int64(0)
	for _, param := range slices.Concat(function.global.signature.Params, function.global.signature.Results) {
		if t := param.Type; t.Lanes() > 1 {
			// Lanes, and their number, are rounded up to what a register has.
			widest = max(widest, max(ceilPowerOfTwo(t.Elem().Bits()), 8)*ceilPowerOfTwo(int64(t.Lanes())))
		}
	}
	if widest > 8*xmmBytes {
		t.unit.wideVectors = append(t.unit.wideVectors, wideVector{int(widest), function})
	}
}

func ceilPowerOfTwo(n int64) int64 { return 1 << bits.Len64(uint64(n-1)) }

// Warnings returns those of the top level, for a processor with the given features.
func (u *Unit) Warnings(features cpu.Features) []*diag.Error {
	return append(u.TakeWarnings(), u.vectorWarnings(features)...)
}

// vectorWarnings names the first function, if any, whose vectors would not pass as its target features
// have other compilers pass them.
func (u *Unit) vectorWarnings(features cpu.Features) []*diag.Error {
	levels := map[int]cpu.Features{128: cpu.V2, 256: cpu.V3, 512: cpu.V4}
	for _, v := range u.wideVectors {
		g := v.function.global
		if theirs, ours := min(v.bits, g.attrs.vectorBits), min(v.bits, features.VectorBits()); theirs != ours {
			l := lexer{file: u.name, source: u.source}
			return []*diag.Error{l.faultAt(v.function.pos,
				"@%s passes a vector in registers of %d bits, where other compilers' code has %d; to match it, use --cpu %v",
				shorten(g.name), ours, theirs, levels[theirs])}
		}
	}
	return nil
}

package llvm

import (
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
		if param.Type.IsVector() {
			widest = max(widest, param.Type.Bits())
		}
	}
	if widest > 8*xmmBytes {
		t.unit.wideVectors = append(t.unit.wideVectors, wideVector{int(widest), function})
	}
}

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

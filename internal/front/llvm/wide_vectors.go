package llvm

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/ir/module"
	"pablo/internal/target/cpu"
)

// wideVector is a vector of more than 16 bytes that passes between functions.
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

// settleFeatures gives each function the features of its attributes. If some fall short of the
// registers that their attributes grant, as with AVX but no AVX2, and wide vectors pass between
// functions, then none may add more than those have: it would expect its vectors elsewhere.
func (t *topLevel) settleFeatures() {
	u, allowed := t.unit, ^cpu.Baseline
	isCalled := func(g *global) bool { return g.attrs.Attrs&graph.AlwaysInline == 0 }
	if slices.ContainsFunc(u.wideVectors, func(v wideVector) bool { return isCalled(v.function.global) }) {
		for _, b := range u.bodies {
			a := &b.function.attrs
			if ours := cpu.Baseline.With(a.features).VectorBits(); ours < a.vectorBits && isCalled(b.function) {
				allowed &= levelsByBits[ours]
			}
		}
	}
	for _, v := range u.wideVectors {
		v.function.global.attrs.features.Added &= allowed
	}
	for i, b := range u.bodies {
		own := b.function.attrs.features
		t.module.Functions[i].Features = module.Features{Added: uint32(own.Added & allowed), Removed: uint32(own.Removed)}
	}
}

// levelsByBits gives the greatest level with vectors of each width.
var levelsByBits = map[int]cpu.Features{128: cpu.V2, 256: cpu.V3, 512: cpu.V4}

// Warnings returns those of the top level, for a processor with the given features.
func (u *Unit) Warnings(features cpu.Features) []*diag.Error {
	return append(u.TakeWarnings(), u.vectorWarnings(features)...)
}

// vectorWarnings names the first function, if any, whose vectors would not pass as its target features
// have other compilers pass them.
func (u *Unit) vectorWarnings(features cpu.Features) []*diag.Error {
	for _, v := range u.wideVectors {
		g := v.function.global
		theirs, ours := min(v.bits, g.attrs.vectorBits), min(v.bits, features.With(g.attrs.features).VectorBits())
		if theirs != ours && !u.Module.Symbols[g.symbol].IsLocal() {
			l := lexer{file: u.name, source: u.source}
			return []*diag.Error{l.faultAt(v.function.pos,
				"@%s passes a vector in registers of %d bits, where other compilers' code has %d; to match it, use --cpu %v",
				shorten(g.name), ours, theirs, levelsByBits[theirs])}
		}
	}
	return nil
}

package llvm

import (
	"strings"

	"pablo/graph"
	"pablo/internal/target/cpu"
)

// Which registers hold a vector of more than 16 bytes at a call depends on each function's features.
// A function with only a part of AVX-512 has no instructions of ours for LLVM's registers. It may still
// pass such vectors to functions of its own kind that nothing else can call.

// featuresOf gives those of a function, and the width in which LLVM would pass its vectors.
func (p *parser) featuresOf(function *global) (own cpu.Features, passedBits int) {
	request := function.attrs.processor
	if p.unit.asksForAVX512() {
		request = request.WithWholeAVX512(p.cpu)
	}
	own, passedBits = request.Resolve(p.cpu)
	if p.unit.OnHost {
		own &= cpu.Host() | cpu.Bars | cpu.OnRequest
	}
	return own, passedBits
}

// usesAVX512 reports whether the file has an intrinsic of AVX-512, or a function that needs its longest vectors.
func (u *Unit) usesAVX512() bool {
	for _, group := range u.groups {
		if group.processor.NeededWidth >= 512 {
			return true
		}
	}
	for name := range u.globals {
		if strings.HasPrefix(name, "llvm.x86.avx512.") {
			return true
		}
	}
	return false
}

// passing gives the widths in which a function passes the vectors of a signature, here and in LLVM.
func (p *parser) passing(function *global, signature *graph.Signature) (ours, theirs int) {
	widest := int64(0)
	for _, params := range [...][]graph.Param{signature.Params, signature.Results} {
		for i := range params {
			if t := params[i].Type; t.Lanes() > 1 {
				// Lanes, and their number, are rounded up to what a register has.
				laneBits := max(powerOfTwoAbove(t.Elem().Bits()), 8)
				widest = max(widest, laneBits*powerOfTwoAbove(int64(t.Lanes())))
			}
		}
	}
	if widest <= 8*xmmBytes {
		return 0, 0
	}
	own, theirs := p.featuresOf(function)
	return min(own.PassedVectorBits(), int(widest)), min(theirs, int(widest))
}

// checkPassing refuses a definition or a call of function whose other side may be LLVM's code.
func (p *parser) checkPassing(pos int32, function *global, signature *graph.Signature) {
	if ours, theirs := p.passing(function, signature); ours != theirs && !p.unit.OnHost {
		p.refusePassing(pos, function, ours, theirs)
	}
}

// checkCallPassing takes a call in the function at hand. The callee is nil if the call is indirect.
func (p *parser) checkCallPassing(pos int32, callee *global, signature *graph.Signature) {
	caller := p.caller
	switch ours, theirs := p.passing(caller, signature); {
	case ours == 0:
	case callee != nil && callee.attrs.Attrs&graph.AlwaysInline != 0:
	case callee == nil || !p.unit.Module.Symbols[callee.symbol].Defined:
		p.checkPassing(pos, caller, signature)
	default:
		switch expected, expectedByLLVM := p.passing(callee, signature); {
		case theirs != expectedByLLVM:
			p.checkPassing(pos, caller, signature)
		case ours < expected:
			p.refusePassing(pos, caller, ours, expected)
		case ours > expected:
			p.refusePassing(pos, callee, expected, ours)
		}
	}
}

// noteAddress takes a use of a global's name as a value. Any code may then call it.
func (p *parser) noteAddress(pos int32, g *global) {
	if p.caller == nil {
		g.inData = true
	} else if g.signature != nil && p.unit.Module.Symbols[g.symbol].Defined {
		p.checkPassing(pos, g, g.signature)
	}
}

func (p *parser) refusePassing(pos int32, function *global, ours, needed int) {
	p.refuseAt(pos, "@%s would pass a vector in registers of %d bits, where other code has %d; "+
		"give both the same extensions, and of AVX-512 all of F, BW, CD, DQ and VL", shorten(function.name), ours, needed)
}

package x86

import (
	"fmt"

	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// The spaces that the emitter alone uses: the arguments of the TLS resolver.
const (
	spaceTLSIndex = spaceTable + 1 + iota
	spaceTLSModule
)

// relocKinds is set for the spaces that have a symbol.
var relocKinds = [...]obj.RelocKind{
	ThreadSymbol: obj.TPOff32, PlusThreadOffset: obj.TPOff32, PlusModuleOffset: obj.DTPOff32,
	Symbol: obj.PC32, GOT: obj.GOTPC32, ThreadOffset: obj.GOTTPOff32,
	spaceTLSIndex: obj.TLSGD32, spaceTLSModule: obj.TLSLD32,
}

// isCall reports whether op calls a function that returns, and so needs an aligned stack.
func isCall(op mir.Op) bool { return op == CALL || op == TLSADDRESS || op == TLSBASE }

// takesSymbol reports whether f's last argument is a Direct.
func (f *form) takesSymbol() bool {
	return len(f.params) > 0 && f.params[len(f.params)-1].kinds == kindSymbol
}

// symbolReloc is how a symbol that is an argument of op is written into it.
func symbolReloc(op mir.Op) (kind obj.RelocKind, addend int64) {
	if op == GOTOFFSET {
		return obj.GOTOff64, 0
	}
	return obj.PLT32, -4
}

// avoidsPLT reports whether a call of the symbol must load its target from the GOT.
func (e *Emitter) avoidsPLT(symbol int32) bool {
	s := &e.options.File.Symbols[symbol]
	return s.NoPLT && !s.IsNear()
}

// putTLSCall writes a TLSADDRESS or TLSBASE. Linkers rewrite these sequences in place when they
// know a cheaper model, so the ABI fixes each byte, and pads the first with idle prefixes.
func (e *Emitter) putTLSCall(in *inst) {
	const data16, rex64 = 0x66, 0x48
	call := inst{form: formOf(CALL, 0), memory: memory{ref: int32(e.options.File.TLSResolver)}}
	if in.form.op == TLSBASE {
		e.putLea(RDI, memory{space: spaceTLSModule, ref: in.ref})
		e.put(&call)
		return
	}
	e.putPrefixes(data16)
	e.putLea(RDI, memory{space: spaceTLSIndex, ref: in.ref})
	if e.avoidsPLT(call.ref) {
		e.putPrefixes(data16, rex64)
	} else {
		e.putPrefixes(data16, data16, rex64)
	}
	e.put(&call)
}

func (e *Emitter) putPrefixes(prefixes ...byte) {
	e.mark()
	e.code.bytes, e.prefixed = append(e.code.bytes, prefixes...), true
	for _, prefix := range prefixes {
		e.directive(fmt.Sprintf(".byte %#x", prefix))
	}
}

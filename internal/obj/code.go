package obj

import "pablo/internal/ir/deopt"

// RelocKind is how an address is written into code or data.
type RelocKind uint8

const (
	// Abs64 is the address itself.
	Abs64 RelocKind = iota
	// PC32 and PC64 are the address less that of the field.
	PC32
	PC64
	// PLT32 is PC32 of a call's target, through the PLT if need be.
	PLT32
	// GOTPC32 is PC32 of the symbol's GOT entry.
	GOTPC32
	// GOTTPOff32 is PC32 of the GOT entry that holds a thread-local symbol's offset.
	GOTTPOff32
	// TPOff32 is that offset itself, from the thread pointer.
	TPOff32
	// DTPOff32 is the symbol's offset among the thread-local data of its own library or program.
	DTPOff32
	// TLSGD32 and TLSLD32 are PC32 of the GOT entries by which the TLS resolver finds the symbol,
	// or the start of that data.
	TLSGD32
	TLSLD32
	// GOTOff64 is the address less that of the GOT.
	GOTOff64
)

// isDirect reports whether k may stand for a distance from code to the symbol itself.
func (k RelocKind) isDirect() bool { return k == PC32 || k == PLT32 || k == GOTOff64 }

// needsName reports whether the linker must be told the symbol, and not just its place.
func (k RelocKind) needsName() bool { return GOTPC32 <= k && k <= TLSLD32 }

var relocSuffixes = [...]string{
	PLT32: "@PLT", GOTPC32: "@GOTPCREL", GOTTPOff32: "@gottpoff", TPOff32: "@tpoff", DTPOff32: "@dtpoff",
	TLSGD32: "@tlsgd", TLSLD32: "@tlsld", GOTOff64: "@GOTOFF",
}

// Reloc asks for Symbol + Addend at Offset, as in ELF's RELA.
type Reloc struct {
	Offset int64
	Addend int64
	Symbol SymbolID
	Kind   RelocKind
}

// BriefFrame bounds the stack of Brief code.
const BriefFrame = 384

// Code is a compiled function, in one or both of its two forms.
type Code struct {
	Align int64

	// Bytes holds the instructions, then the function's own constants and jump tables.
	Bytes    []byte
	TextSize int // where the instructions end
	Relocs   []Reloc
	CFI      []byte // the DWARF call-frame instructions of its FDE
	Exits    []deopt.Exit
	// Brief says that it is short, has no loop and no call, leaves rbp alone, and takes at most BriefFrame
	// bytes of stack.
	Brief bool

	Pool       *Pool           // nil if it has no constants or jump tables
	Exceptions *ExceptionTable // nil if it catches none
	Places     *Places         // nil unless they were asked for

	// Assembly is the same for the GNU assembler: all between the symbol's label and its
	// .size directive, with .cfi directives.
	Assembly []byte
	// Statement is set if it has inline assembly with text, which Bytes then lacks.
	Statement Place
}

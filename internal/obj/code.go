package obj

import "pablo/internal/deopt"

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
)

// Reloc asks for Symbol + Addend at Offset, as in ELF's RELA.
type Reloc struct {
	Offset int64
	Addend int64
	Symbol SymbolID
	Kind   RelocKind
}

// Code is a compiled function, in one or both of its two forms.
type Code struct {
	Align int64

	// Bytes holds the instructions, then the function's own constants and jump tables.
	Bytes    []byte
	TextSize int // where the instructions end
	Relocs   []Reloc
	CFI      []byte // the DWARF call-frame instructions of its FDE
	Exits    []deopt.Exit

	// Assembly is the same for the GNU assembler: all between the symbol's label and its
	// .size directive, with .cfi directives.
	Assembly []byte
}

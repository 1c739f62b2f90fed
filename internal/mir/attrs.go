package mir

import "pablo/internal/obj"

// Attrs is all of an instruction that is not a register. Only the target reads it.
type Attrs struct {
	Imm    int64
	Disp   int32
	Symbol obj.SymbolID
	Size   uint8
	Form   uint8
	Cond   uint8
	Scale  uint8
}

// Frame is what a function needs besides its instructions. Only the target reads it.
type Frame struct {
	Objects []Area
}

package mir

// Attrs is all of an instruction that is not a register. Only the target reads it.
type Attrs struct {
	Imm   int64
	Disp  int32 // of the memory operand
	Ref   int32 // the symbol or frame object that Space speaks of
	Size  uint8 // in bytes
	Form  uint8 // which of the operation's operand lists it has
	Mode  uint8 // bits that vary the form, such as masking
	Cond  uint8
	Space uint8 // what the memory operand is relative to; zero if there is none
	Scale uint8 // of the memory operand's index; zero if there is none
}

// Target is whatever else the maker of a function keeps for it, such as its stack objects and constants.
// Allocation never reads it.
type Target interface {
	// OpName names one of the target's operations, for people.
	OpName(Op) string
}

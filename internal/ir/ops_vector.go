package ir

import "pablo/graph"

// These ops are what the expansion of wide values needs beyond lane-by-lane arithmetic. Each is
// a few instructions, and is made only for a CPU that has them. Their vectors are 2, 4 or
// 8 lanes of I64.
const (
	AndNot  graph.Op = firstVectorOp + iota // a, b: a &^ b; also on I32 and I64 (BMI)
	Ternary                                 // a, b, c: each bit is bit 4a+2b+c of Aux (AVX-512)

	// AlignBytes takes high, low, and gives the lower half of high:low shifted right by Aux bytes,
	// more than none and fewer than all. Aux is 8 before SSE4, and a multiple of 4 for 512 bits.
	AlignBytes

	ShiftLanesLeft  // vector, an I64 count for all lanes; 64 or more gives 0
	ShiftLanesRight // the same, with zeros shifted in from above

	LanesEqual  // a, b: all ones in the lanes where they are equal, else 0 (SSE4; at most 256 bits)
	SignMask    // vector: an I32 whose bit i is the top bit of lane i (at most 256 bits)
	CompareMask // a, b: an I32 whose bit i says if the Cond in Aux holds of lane i (AVX-512)
	MaskedSub   // I32 mask, a, b: a-b in lanes whose bit is set, else a; other bits are ignored (AVX-512)
	AddWhole    // a, b: their sum as two long integers (AVX-512)
	AnySet      // vector: an I1 that says if any bit is set

	// AffineBytes takes x, matrices. Bit i of each byte of its result is the parity of that byte of x
	// and byte 7-i of the matrix in its lane (GFNI).
	AffineBytes

	// These two take and give vectors of I8.
	LookUpBytes   // table, x: by each byte's low nibble, a byte from the same 16 of the table; 0 if negative (SSE4)
	LookUpSeptets // low, high, x: by each byte's low seven bits, a byte of high:low (VBMI; 512 bits)

	// These stand for loops over wide values, and exist only while those are being expanded.
	Accumulate // x: the y that equals x combined with y << Aux/2: by Xor if Aux is odd, else by Or
	Outcome    // the inputs of a loop or a guarded body: one of its results; Aux says which of which
)

func init() {
	graph.Define(AndNot, "AndNot", 2, graph.Pure|graph.Uniform, nil)
	graph.Define(Ternary, "Ternary", 3, graph.Pure|graph.Uniform, nil)
	graph.Define(AlignBytes, "AlignBytes", 2, graph.Pure|graph.Uniform, nil)
	graph.Define(ShiftLanesLeft, "ShiftLanesLeft", 2, graph.Pure, nil)
	graph.Define(ShiftLanesRight, "ShiftLanesRight", 2, graph.Pure, nil)
	graph.Define(LanesEqual, "LanesEqual", 2, graph.Pure|graph.Uniform|graph.Commutes, nil)
	graph.Define(SignMask, "SignMask", 1, graph.Pure, nil)
	graph.Define(CompareMask, "CompareMask", 2, graph.Pure, nil)
	graph.Define(MaskedSub, "MaskedSub", 3, graph.Pure, nil)
	graph.Define(AddWhole, "AddWhole", 2, graph.Pure|graph.Uniform|graph.Commutes, nil)
	graph.Define(AnySet, "AnySet", 1, graph.Pure, nil)
	graph.Define(AffineBytes, "AffineBytes", 2, graph.Pure|graph.Uniform, nil)
	graph.Define(LookUpBytes, "LookUpBytes", 2, graph.Pure|graph.Uniform, nil)
	graph.Define(LookUpSeptets, "LookUpSeptets", 3, graph.Pure|graph.Uniform, nil)
	graph.Define(Accumulate, "Accumulate", 1, graph.Pure|graph.Uniform, nil)
	graph.Define(Outcome, "Outcome", graph.AnyNumber, graph.Pure|graph.Uniform, nil)
}

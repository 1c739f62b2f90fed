package ir

import (
	"fmt"

	"pablo/graph"
)

// These ops work on scalars, and on vectors lane by lane. FusedMulAdd and RoundFloat stand for calls of the
// C library, so they are made only for a machine that supports them on scalars. Legalize expands the others.
const (
	FusedMulAdd graph.Op = firstLaneOp + iota // F32s or F64s: a*b + c, rounded once
	RoundFloat                                // an F32 or F64, made whole; Aux is a Rounding
	SAddSat                                   // a sum that stops at the ends of the signed range
	UAddSat
	SSubSat
	USubSat
	Abs     // of the least value is itself
	Average // of two unsigned values, rounded up

	// These touch only the lanes whose mask is set. They take memory, an address, a vector and its mask, which
	// is a vector of I1, or of integers whose signs count. One that reads is like a Load, and its other lanes are
	// the vector's. One that writes is like a Store. Aux is an Access, with a mode.
	MaskedLoad // the mode is Packed or zero
	MaskedStore
	Gather // then a vector of I32 or I64 indices, which are signed; the mode is the bytes for each
	Scatter

	// An intrinsic is an instruction of the target that only the target understands. Its Aux says which.
	Intrinsic
	IntrinsicEffect // memory first; its results are from ProjValue on

	// Each lane of these is a sum over the lanes of two vectors that lie in its place. They fill whole registers.
	SumDistances // of eight pairs of unsigned bytes; gives I64s
	SumProducts  // of two pairs of signed I16s; gives I32s
)

// Positions of the inputs of a masked access.
const (
	InMask    = graph.InValue + 1
	InIndices = graph.InValue + 2
)

// InAddend is the position of a FusedMulAdd's third operand.
const InAddend = 3

// Packed says that the lanes which a masked access touches lie side by side in memory.
const Packed = 1

// Rounding is the way to a whole number.
type Rounding int64

const (
	NearestEven Rounding = iota
	Floor
	Ceiling
	TowardZero
	CurrentMode        // it may raise the inexact exception
	CurrentModeQuietly // it may not
)

// IsLaneArithmetic reports whether op is one of those from FusedMulAdd to Average.
func IsLaneArithmetic(op graph.Op) bool { return FusedMulAdd <= op && op <= Average }

// IsMaskedAccess reports whether op is one of those from MaskedLoad to Scatter.
func IsMaskedAccess(op graph.Op) bool { return MaskedLoad <= op && op <= Scatter }

// IsMaskedRead reports whether op is a masked access that changes no memory.
func IsMaskedRead(op graph.Op) bool { return op == MaskedLoad || op == Gather }

// modeShift places a masked access's mode in bits that an Access leaves free.
const modeShift = 24

// ModeOf is the mode of a masked access.
func ModeOf(g *graph.Graph, n graph.Node) int64 { return int64(uint8(g.Aux(n) >> modeShift)) }

// AccessMasked appends a masked access, given its inputs after memory. It returns what that reads, or None.
func AccessMasked(c *graph.Cursor, op graph.Op, a graph.Access, mode int64, operands ...graph.Node) graph.Node {
	a |= graph.Access(mode << modeShift)
	if !IsMaskedRead(op) {
		c.Write(op, a, operands...)
		return graph.None
	}
	vector := operands[graph.InValue-graph.InAddress]
	return c.Make(op, c.Type(vector), int64(a), c.Control, append([]graph.Node{c.Memory}, operands...)...)
}

// IntrinsicName is set by the target, and names the intrinsic with an Aux.
var IntrinsicName func(aux int64) string

func init() {
	const arithmetic = graph.Pure | graph.Uniform
	graph.Define(FusedMulAdd, "FusedMulAdd", 3, arithmetic, nil)
	graph.Define(RoundFloat, "RoundFloat", 1, arithmetic, func(g *graph.Graph, n graph.Node) string {
		return [...]string{"roundeven", "floor", "ceil", "trunc", "rint", "nearbyint"}[g.Aux(n)]
	})
	graph.Define(SAddSat, "SAddSat", 2, arithmetic|graph.Commutes, nil)
	graph.Define(UAddSat, "UAddSat", 2, arithmetic|graph.Commutes, nil)
	graph.Define(SSubSat, "SSubSat", 2, arithmetic, nil)
	graph.Define(USubSat, "USubSat", 2, arithmetic, nil)
	graph.Define(Abs, "Abs", 1, arithmetic, nil)
	graph.Define(Average, "Average", 2, arithmetic|graph.Commutes, nil)
	mode := func(g *graph.Graph, n graph.Node) string {
		return fmt.Sprintf("[slice %d, mode %d]", g.Access(n).Slice(), ModeOf(g, n))
	}
	graph.Define(MaskedLoad, "MaskedLoad", 4, graph.Pure|graph.Traps, mode)
	graph.Define(MaskedStore, "MaskedStore", 4, graph.Effect, mode)
	graph.Define(Gather, "Gather", 5, graph.Pure|graph.Traps, mode)
	graph.Define(Scatter, "Scatter", 5, graph.Effect, mode)
	graph.Define(SumDistances, "SumDistances", 2, graph.Pure|graph.Commutes, nil)
	graph.Define(SumProducts, "SumProducts", 2, graph.Pure|graph.Commutes, nil)
	name := func(g *graph.Graph, n graph.Node) string { return IntrinsicName(g.Aux(n)) }
	graph.Define(Intrinsic, "Intrinsic", graph.AnyNumber, graph.Pure, name)
	graph.Define(IntrinsicEffect, "IntrinsicEffect", graph.AnyNumber, graph.Effect, name)
}

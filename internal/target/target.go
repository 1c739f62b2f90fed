// Package target is what the passes may ask of a machine: what is legal, how wide its vectors are,
// how values pass, and what an operation costs. The packages below it answer for x86-64.
package target

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// Machine is a processor with the extensions that one function may use. Equal values are the same machine.
type Machine interface {
	Costs

	// Holds reports whether a value of type t fits one register.
	Holds(t graph.Type) bool
	// HoldsMask reports whether t is a vector of I1 that has registers of its own.
	HoldsMask(t graph.Type) bool
	// HalveIntrinsic takes the Aux of an Intrinsic that is too long, and gives that of one for half its operands.
	HalveIntrinsic(aux int64) int64
	// Supports reports whether instructions can be selected for n as it is.
	Supports(g *graph.Graph, n graph.Node) bool
	// Lacks reports whether n is an instruction of another machine, for which legalize has no stand-in.
	Lacks(g *graph.Graph, n graph.Node) bool
	// HasFloats reports whether there are registers for floats. If not, they can only be copied, as integers.
	HasFloats() bool
	// Includes reports whether code that was written for other may run here.
	Includes(other Machine) bool
	// Inheriting is the machine of a function into which code for callee has been inlined.
	Inheriting(callee Machine) Machine

	// VectorBits is the width of the widest vector that a register holds.
	VectorBits() int
	// VectorRegisters is how many of those there are.
	VectorRegisters() int
	// PreferredVectorBits is the width to use for vectors that the source did not ask for.
	// It is zero if there must be none.
	PreferredVectorBits() int
	// PassedVectorBits is the width of the widest vector that crosses a call in one piece.
	PassedVectorBits() int
	// ReturnsInRegisters reports whether there are registers for results, each of which fits one.
	ReturnsInRegisters(results []graph.Param) bool
}

// Costs is the cost model. The unit of both size and time is one simple instruction, such as an addition.
type Costs interface {
	// Size is how much code n becomes. What mostly folds into its users has none.
	Size(g *graph.Graph, n graph.Node) int
	// Time is how long n takes, up to Unbounded.
	Time(g *graph.Graph, n graph.Node) int
	// SelectTime is the Time that a Select of these inputs would have. It is Unbounded if that needs a branch.
	SelectTime(g *graph.Graph, condition, ifTrue, ifFalse graph.Node) int
	// Delay is how much could be done while the users of n wait for it.
	Delay(g *graph.Graph, n graph.Node) int
	// LaneTime is the time of op on one vector register. It is Unbounded if the lanes would go one by one.
	// For an Insert, it is the time to load or store all the lanes in that way.
	LaneTime(op LaneOp) int
}

// Unbounded is a time that nothing makes up for.
const Unbounded = 1 << 20

// LaneOp is an operation on each lane of a vector.
type LaneOp struct {
	Op       graph.Op
	To, From graph.Type // a lane of the result, and of the last operand
	Last     Spread     // of the last operand, such as a shift's amount
	Sources  int        // for a Shuffle, the registers that it draws on
}

// Spread says how the lanes of an operand differ.
type Spread uint8

const (
	Varying  Spread = iota
	Uniform         // all are the same
	Constant        // and known
)

// SpreadOf is the Spread of a vector.
func SpreadOf(g *graph.Graph, n graph.Node) Spread {
	if _, constant := SplatConstant(g, n); constant {
		return Constant
	}
	if g.Op(n) == graph.Splat {
		return Uniform
	}
	return Varying
}

// SplatConstant returns the value of every lane of n, if n is a constant and they are equal.
func SplatConstant(g *graph.Graph, n graph.Node) (int64, bool) {
	if g.Op(n) == graph.Splat {
		return g.Int(g.Left(n))
	}
	if g.Op(n) != graph.Const {
		return 0, false
	}
	if v, ok := g.Int(n); ok && (v == 0 || v == -1) {
		return v, true
	}
	first := ir.Lane(g, n, 0)
	for i := 1; i < g.Type(n).Lanes(); i++ {
		if ir.Lane(g, n, i) != first {
			return 0, false
		}
	}
	return first, true
}

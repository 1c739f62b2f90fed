package ir

import "pablo/graph"

// These ops are what cutting wide integers into words needs beyond plain arithmetic.
const (
	UDivWide     graph.Op = firstWordOp + iota // I64s: high, low, a divisor above high; the quotient of high:low
	F80Word                                    // an F80; its significand if Aux is 0, else its sign and exponent
	F80FromWords                               // I64s: a significand, and a sign and exponent in the low 16 bits
)

func init() {
	graph.Define(UDivWide, "UDivWide", 3, graph.Pure|graph.Uniform|graph.Traps, nil)
	graph.Define(F80Word, "F80Word", 1, graph.Pure, nil)
	graph.Define(F80FromWords, "F80FromWords", 2, graph.Pure, nil)
}

package graph

// These ops are what cutting wide integers into words needs beyond plain arithmetic.
const (
	UDivWide     Op = firstWordOp + iota // I64s: high, low, a divisor above high; the quotient of high:low
	F80Word                              // an F80; as an I64, its significand if Aux is 0, else its sign and exponent
	F80FromWords                         // I64s: a significand, and a sign and exponent in the low 16 bits

	firstWordOp = firstRuntimeOp - 8
)

func init() {
	copy(ops[firstWordOp:], []opInfo{
		{"UDivWide", 3, pure | uniform | traps},
		{"F80Word", 1, pure},
		{"F80FromWords", 2, pure},
	})
}

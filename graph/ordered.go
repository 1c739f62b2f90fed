package graph

// OrderedKind is what an Ordered node does. Those that read give the old value. The first operand
// has the type of the access, so a load has a zero there, and keeps its width if its value is unused.
type OrderedKind int64

const (
	OrderedLoad       OrderedKind = iota
	OrderedStore                  // operand: the value; a release store
	AtomicSwap                    // operand: the value
	AtomicAdd                     // operand: the addend
	AtomicCompareSwap             // operands: expected, new
	AlignedLoad                   // an atomic load of a vector of 16 bytes
)

func (k OrderedKind) text() string {
	return [...]string{"load", "store", "swap", "add", "cas", "aligned load"}[k]
}

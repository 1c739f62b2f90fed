package graph

// Order is the Aux of an Ordered node or a Fence: what it does, its atomic ordering, and whether it
// is volatile. They combine with |. The target decides which of them need a fence or a lock.
type Order int64

// What an Ordered node does. Those that read give the old value. The first operand has the type of
// the access, so a load has a zero there, and keeps its width if its value is unused.
const (
	OrderedLoad       Order = iota
	OrderedStore            // operand: the value
	AtomicSwap              // operand: the value
	AtomicAdd               // operand: the addend
	AtomicCompareSwap       // operands: expected, new
	AlignedLoad             // an atomic load of a vector of 16 bytes

	kindMask Order = 1<<orderingShift - 1
)

// The atomic orderings, as in LLVM. A Fence that is NotAtomic holds back only the compiler.
const (
	NotAtomic Order = iota << orderingShift
	Unordered
	Relaxed
	Acquire
	Release
	AcquireRelease
	Sequential

	orderingShift       = 4
	orderingMask  Order = 7 << orderingShift
)

const (
	Volatile  Order = 1 << (7 + iota)
	OneThread       // its ordering is only against signal handlers
)

// Kind is what the node does.
func (o Order) Kind() Order { return o & kindMask }

// Ordering is its atomic ordering.
func (o Order) Ordering() Order { return o & orderingMask }

func (o Order) text(op Op) (text string) {
	if op == Ordered {
		text = [...]string{"load", "store", "swap", "add", "cas", "aligned load"}[o.Kind()]
	}
	orderings := [...]string{"", " unordered", " relaxed", " acquire", " release", " acq_rel", " seq_cst"}
	text += orderings[o.Ordering()>>orderingShift]
	if o&Volatile != 0 {
		text += " volatile"
	}
	if o&OneThread != 0 {
		text += " one thread"
	}
	return text
}

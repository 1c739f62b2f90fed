package logic

import "slices"

// Function is a Boolean function in some Diagrams. Equal functions are equal values.
// It is the number of a decision, and in its lowest bit whether that is complemented.
type Function int32

// The constant functions.
const (
	False Function = 0
	True  Function = 1
)

// Diagrams holds ordered binary decision diagrams, which settle questions about logic whatever
// its spelling. Older variables are nearer the root.
type Diagrams struct {
	decisions []decision
	known     []int32 // a hash table of the decisions but the first
	combined  memo
	variables int32
	visited   []int32 // by function: the last count that reached it
	counts    int32
}

// A stored decision's low branch is never complemented.
type decision struct {
	variable  int32
	low, high Function
}

// NewDiagrams starts with no variable.
func NewDiagrams() *Diagrams {
	leaf := decision{variable: 1<<31 - 1}
	return &Diagrams{decisions: append(make([]decision, 0, firstSlots/2), leaf), known: make([]int32, firstSlots)}
}

// Variable is a new one.
func (d *Diagrams) Variable() Function {
	d.variables++
	return d.decide(decision{d.variables, False, True})
}

// And is a & b.
func (d *Diagrams) And(a, b Function) Function {
	d.combined.trim()
	return d.and(a, b)
}

// Xor is a ^ b.
func (d *Diagrams) Xor(a, b Function) Function {
	d.combined.trim()
	return d.xor(a, b)
}

func (d *Diagrams) and(a, b Function) Function {
	switch a, b = min(a, b), max(a, b); {
	case a == False || a^b == True:
		return False
	case a == True || a == b:
		return b
	}
	return d.combine(and, a, b)
}

func (d *Diagrams) xor(a, b Function) Function {
	sign := (a ^ b) & True
	if a, b = min(a, b)&^True, max(a, b)&^True; a == False || a == b {
		return a ^ b ^ sign
	}
	return d.combine(xor, a, b) ^ sign
}

// Without is a &^ b.
func (d *Diagrams) Without(a, b Function) Function { return d.And(a, b^True) }

// Or is a | b.
func (d *Diagrams) Or(a, b Function) Function { return d.And(a^True, b^True) ^ True }

func (d *Diagrams) decide(x decision) Function {
	if x.low == x.high {
		return x.low
	}
	sign := x.low & True
	x.low, x.high = x.low^sign, x.high^sign
	slot := d.slotOf(x)
	if *slot != 0 {
		return Function(2**slot) ^ sign
	}
	*slot, d.decisions = int32(len(d.decisions)), append(d.decisions, x)
	if 2*len(d.decisions) >= len(d.known) {
		d.known, d.decisions = make([]int32, 2*len(d.known)), slices.Grow(d.decisions, len(d.decisions))
		for i, old := range d.decisions[1:] {
			*d.slotOf(old) = int32(1 + i)
		}
	}
	return Function(2*len(d.decisions)-2) ^ sign
}

func (d *Diagrams) slotOf(x decision) *int32 {
	for at := (triple{x.variable, int32(x.low), int32(x.high)}).hash(); ; at++ {
		if slot := &d.known[at&(len(d.known)-1)]; *slot == 0 || d.decisions[*slot] == x {
			return slot
		}
	}
}

func (d *Diagrams) combine(k kind, a, b Function) Function {
	key := triple{int32(k), int32(a), int32(b)}
	if f, ok := d.combined.get(key); ok {
		return Function(f)
	}
	top := min(d.decisions[a>>1].variable, d.decisions[b>>1].variable)
	x, y := d.split(a, top), d.split(b, top)
	var f Function
	if k == and {
		f = d.decide(decision{top, d.and(x.low, y.low), d.and(x.high, y.high)})
	} else {
		f = d.decide(decision{top, d.xor(x.low, y.low), d.xor(x.high, y.high)})
	}
	d.combined.put(key, int32(f))
	return f
}

func (d *Diagrams) top(f Function) decision {
	x := d.decisions[f>>1]
	return decision{x.variable, x.low ^ f&True, x.high ^ f&True}
}

func (d *Diagrams) split(f Function, variable int32) decision {
	if x := d.top(f); x.variable == variable {
		return x
	}
	return decision{variable, f, f}
}

// Size is how many functions have been made so far. Each comes with its complement.
func (d *Diagrams) Size() int { return 2 * len(d.decisions) }

// Exceeds reports whether f takes more than limit decisions.
func (d *Diagrams) Exceeds(f Function, limit int) bool {
	d.counts++
	d.visited = append(d.visited, make([]int32, d.Size()-len(d.visited))...)
	return d.count(f, limit) < 0
}

func (d *Diagrams) count(f Function, left int) int {
	if f <= True || left < 0 || d.visited[f] == d.counts {
		return left
	}
	d.visited[f] = d.counts
	x := d.top(f)
	return d.count(x.high, d.count(x.low, left-1))
}

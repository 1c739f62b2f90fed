package logic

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
	known     memo // the decisions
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
	return &Diagrams{decisions: append(make([]decision, 0, firstSlots), decision{variable: 1<<31 - 1})}
}

// Variable is a new one.
func (d *Diagrams) Variable() Function {
	d.variables++
	return d.decide(decision{d.variables, False, True})
}

// And is a & b.
func (d *Diagrams) And(a, b Function) Function {
	switch a, b = min(a, b), max(a, b); {
	case a == False || a^b == True:
		return False
	case a == True || a == b:
		return b
	}
	return d.combine(and, a, b)
}

// Xor is a ^ b.
func (d *Diagrams) Xor(a, b Function) Function {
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
	key := triple{x.variable, int32(x.low), int32(x.high)}
	f, ok := d.known.get(key)
	if !ok {
		f, d.decisions = int32(2*len(d.decisions)), append(d.decisions, x)
		d.known.put(key, f)
	}
	return Function(f) ^ sign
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
		f = d.decide(decision{top, d.And(x.low, y.low), d.And(x.high, y.high)})
	} else {
		f = d.decide(decision{top, d.Xor(x.low, y.low), d.Xor(x.high, y.high)})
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

package logic

// Function is a Boolean function in some Diagrams. Equal functions are equal values.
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
	known     map[decision]Function
	combined  map[combination]Function
	variables int32
	visited   []int32 // by function: the last count that reached it
	counts    int32
}

type decision struct {
	variable  int32
	low, high Function
}

type combination struct {
	kind kind
	a, b Function
}

// NewDiagrams starts with no variable.
func NewDiagrams() *Diagrams {
	leaf := decision{variable: 1<<31 - 1}
	return &Diagrams{
		decisions: []decision{leaf, leaf}, visited: make([]int32, 2),
		known: map[decision]Function{}, combined: map[combination]Function{},
	}
}

// Variable is a new one.
func (d *Diagrams) Variable() Function {
	d.variables++
	return d.decide(decision{d.variables, False, True})
}

// And is a & b.
func (d *Diagrams) And(a, b Function) Function { return d.combine(and, a, b) }

// Xor is a ^ b.
func (d *Diagrams) Xor(a, b Function) Function { return d.combine(xor, a, b) }

// Without is a &^ b.
func (d *Diagrams) Without(a, b Function) Function { return d.And(a, d.Xor(b, True)) }

// Or is a | b.
func (d *Diagrams) Or(a, b Function) Function { return d.Xor(d.Without(d.Xor(a, True), b), True) }

func (d *Diagrams) decide(x decision) Function {
	if x.low == x.high {
		return x.low
	}
	f, ok := d.known[x]
	if !ok {
		f = Function(len(d.decisions))
		d.known[x], d.decisions, d.visited = f, append(d.decisions, x), append(d.visited, 0)
	}
	return f
}

func (d *Diagrams) combine(k kind, a, b Function) Function {
	switch a, b = min(a, b), max(a, b); {
	case k == and && a == False, k == xor && a == b:
		return False
	case k == and && (a == True || a == b), k == xor && a == False:
		return b
	}
	f, ok := d.combined[combination{k, a, b}]
	if !ok {
		top := min(d.decisions[a].variable, d.decisions[b].variable)
		x, y := d.split(a, top), d.split(b, top)
		f = d.decide(decision{top, d.combine(k, x.low, y.low), d.combine(k, x.high, y.high)})
		d.combined[combination{k, a, b}] = f
	}
	return f
}

func (d *Diagrams) split(f Function, variable int32) decision {
	if x := d.decisions[f]; x.variable == variable {
		return x
	}
	return decision{variable, f, f}
}

// Size is how many decisions have been made so far.
func (d *Diagrams) Size() int { return len(d.decisions) }

// Exceeds reports whether f takes more than limit decisions.
func (d *Diagrams) Exceeds(f Function, limit int) bool {
	d.counts++
	return d.count(f, limit) < 0
}

func (d *Diagrams) count(f Function, left int) int {
	if f <= True || left < 0 || d.visited[f] == d.counts {
		return left
	}
	d.visited[f] = d.counts
	return d.count(d.decisions[f].high, d.count(d.decisions[f].low, left-1))
}

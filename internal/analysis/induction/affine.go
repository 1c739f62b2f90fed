package induction

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/sched"
)

// Conditions on wrapping, and counts of iterations, are for steps and counts below these.
// No product of the two overflows.
const (
	MaxStep  = 1 << 20
	MaxCount = 1 << 40
)

// maxDepth bounds the search from a value back to counters.
const maxDepth = 8

// Value says how a node changes from one iteration to the next.
type Value struct {
	Step   int64
	Affine bool // it goes up by Step, modulo its width
	// Assumed says that it is affine only if the extensions that it is made of keep StaysInRange,
	// and nothing overwrites what its loads read. The client must check both before the loop.
	Assumed bool
	exact   bool // read as signed, it goes up by Step and never wraps
}

// IsFixed reports whether the value is the same in every iteration.
func (v Value) IsFixed() bool { return v.Affine && v.Step == 0 }

var invariant = Value{Affine: true, exact: true}

// Loop analyses one loop at a time. The zero value is ready, and may be reused.
type Loop struct {
	Header    graph.Node // its Region
	Entry     int        // the input of that by which it is entered
	Preheader graph.Node // the control there, when the analysis started

	g     *graph.Graph
	s     *sched.Schedule
	id    cfg.LoopID
	slot  []int32 // by node: one more than its place in known
	known []entry
}

type entry struct {
	Value
	node, first graph.Node
}

// Start turns to a reducible loop with one entry. The schedule has placed the nodes of g.
// Regions that were added since must lie outside the loop.
func (l *Loop) Start(g *graph.Graph, s *sched.Schedule, id cfg.LoopID) {
	for _, e := range l.known {
		l.slot[e.node] = 0
	}
	header := s.Loops[id].Header
	l.g, l.s, l.id, l.known = g, s, id, l.known[:0]
	l.Header, l.Entry = s.Blocks[header].Head, s.Blocks[s.Preds(header)[0]].Way
	l.Preheader = g.In(l.Header, l.Entry)
}

// Restart forgets what was made before the loop, once the way into it has changed.
func (l *Loop) Restart() {
	for i := range l.known {
		l.known[i].first = graph.None
	}
	l.Preheader = l.g.In(l.Header, l.Entry)
}

// IsInvariant reports whether n is known to be computable before a loop.
func IsInvariant(g *graph.Graph, s *sched.Schedule, id cfg.LoopID, n graph.Node) bool {
	if s.BlockOf(n) != cfg.None {
		return !s.InLoop(s.Earliest(n), id)
	}
	return g.Op(n) == graph.Const || g.Op(n) == graph.Phi && s.BlockOf(g.ControlOf(n)) == cfg.None
}

// IsInvariant reports whether n is known to be computable before the loop.
func (l *Loop) IsInvariant(n graph.Node) bool { return IsInvariant(l.g, l.s, l.id, n) }

// Of says how n changes. It makes no node.
func (l *Loop) Of(n graph.Node) Value { return l.find(n, maxDepth) }

func (l *Loop) find(n graph.Node, depth int) Value {
	switch {
	case int(n) < len(l.slot) && l.slot[n] != 0:
		return l.known[l.slot[n]-1].Value
	case l.IsInvariant(n):
		return invariant
	case depth == 0:
		return Value{}
	}
	v := l.derive(n, depth-1)
	if t := l.g.Type(n); !v.Affine || v.Step != 0 && t == graph.I1 {
		v = Value{}
	} else if v.Step != 0 {
		v.Step, v.exact = t.Wrap(v.Step), v.exact && t.Wrap(v.Step) == v.Step
	}
	l.known, l.slot = append(l.known, entry{Value: v, node: n}), dense.Extended(l.slot, l.g.Len())
	l.slot[n] = int32(len(l.known))
	return v
}

func (l *Loop) derive(n graph.Node, depth int) Value {
	g := l.g
	switch op := g.Op(n); {
	case op == graph.Phi:
		c, ok := CounterOf(g, n)
		return Value{Step: c.Step, Affine: ok && g.ControlOf(n) == l.Header, exact: c.NoSignedWrap}
	case op == graph.Load:
		onePlace := l.IsInvariant(g.In(n, graph.InAddress)) && l.firstState(n) != graph.None
		return Value{Affine: onePlace, Assumed: !l.IsInvariant(g.In(n, graph.InMemory)), exact: true}
	case !op.IsPure() || op.Traps() || op == graph.Proj || !g.Type(n).IsValue():
		return Value{}
	}
	v, moves := invariant, false
	for _, in := range g.Operands(n) {
		operand := l.find(in, depth)
		if !operand.Affine {
			return Value{}
		}
		v.Assumed, v.exact, moves = v.Assumed || operand.Assumed, v.exact && operand.exact, moves || operand.Step != 0
	}
	if !moves {
		return Value{Affine: true, Assumed: v.Assumed, exact: true}
	}
	// Other flags prove nothing: a value may be poison in the first iteration, and of use in a later one.
	v.Step, v.Affine = l.combineSteps(n)
	v.exact = v.exact && g.Op(n) == graph.Sext
	if v.Affine && l.mayWrap(n) {
		// A value that is so short or so quick is sure to wrap.
		v.Affine, v.Assumed = g.Type(g.Left(n)).Bits() >= 8 && isSmall(v.Step), true
	}
	return v
}

func isSmall(step int64) bool { return step > -MaxStep && step < MaxStep }

// combineSteps is the step of an operation on affine values.
func (l *Loop) combineSteps(n graph.Node) (step int64, affine bool) {
	g := l.g
	if !g.Type(n).IsWord() {
		return 0, false
	}
	switch x := l.Of(g.Left(n)).Step; g.Op(n) {
	case graph.Trunc, graph.Zext, graph.Sext:
		return x, true
	case graph.Add, graph.AddPtr:
		return x + l.Of(g.Right(n)).Step, true
	case graph.Sub:
		return x - l.Of(g.Right(n)).Step, true
	case graph.Or:
		// Bits below the step are the same in every iteration.
		k, constant := g.Uint(g.Right(n))
		return x, constant && k < uint64(x&-x)
	case graph.Xor:
		return -x, g.Is(g.Right(n), -1)
	case graph.Mul:
		k, constant := g.Int(g.Right(n))
		return x * k, constant
	case graph.Shl:
		k, constant := g.Uint(g.Right(n))
		return x << k, constant
	}
	return 0, false
}

// mayWrap reports whether n extends a moving value that has no promise not to wrap.
func (l *Loop) mayWrap(n graph.Node) bool {
	op := l.g.Op(n)
	if op != graph.Zext && op != graph.Sext {
		return false
	}
	narrow := l.Of(l.g.Left(n))
	return narrow.Step != 0 && (op == graph.Zext || !narrow.exact)
}

// firstState is the state before the loop of a load's slice, or None unless the first iteration
// is sure to reach the load, and only stores come before it.
func (l *Loop) firstState(load graph.Node) graph.Node {
	g, state := l.g, l.g.In(load, graph.InMemory)
	if l.s.BlockOf(load) == cfg.None || !l.isReachedAtOnce(l.s.Earliest(load)) {
		return graph.None
	}
	isJoin := func(n graph.Node) bool { return g.Op(n) == graph.Phi && g.ControlOf(n) != l.Header }
	for (g.Op(state) == graph.Store || isJoin(state)) && !l.IsInvariant(state) {
		state = g.Left(state)
	}
	if g.Op(state) != graph.Phi && !l.IsInvariant(state) {
		return graph.None
	}
	return l.First(state)
}

// isReachedAtOnce reports whether every iteration runs b, with no exit, call or inner loop before its end.
func (l *Loop) isReachedAtOnce(b cfg.Block) bool {
	const maxBefore = 64 // blocks that are looked at
	s := l.s
	header := s.Loops[l.id].Header
	if s.LoopOf(b) != l.id || s.Rank(b)-s.Rank(header) > maxBefore {
		return false
	}
	for _, before := range s.Order[s.Rank(header) : s.Rank(b)+1] {
		strays := func(next cfg.Block) bool {
			return s.LoopOf(next) != l.id || next == header || s.Rank(next) > s.Rank(b)
		}
		calls := s.Blocks[before].Last != s.Blocks[before].Head
		if s.InLoop(before, l.id) && (calls || before != b && slices.ContainsFunc(s.Succs(before), strays)) {
			return false
		}
	}
	return true
}

// First is the value that an affine node, or a phi of the header, has in the first iteration.
// It is made before the loop.
func (l *Loop) First(n graph.Node) graph.Node {
	g := l.g
	switch {
	case l.IsInvariant(n):
		return n
	case g.Op(n) == graph.Phi:
		return g.In(n, l.Entry)
	}
	l.Of(n)
	e := &l.known[l.slot[n]-1]
	switch {
	case e.first != graph.None:
	case g.Op(n) == graph.Load:
		e.first = g.Make(graph.Load, g.Type(n), g.Aux(n), l.Preheader, l.firstState(n), g.In(n, graph.InAddress))
	default:
		var operands []graph.Node
		for _, in := range g.Operands(n) {
			operands = append(operands, l.First(in))
		}
		e.first = g.Make(g.Op(n), g.Type(n), g.Aux(n), graph.None, operands...)
	}
	return e.first
}

// At is the value that the affine node n has in an iteration, given as an I64 from 0.
func (l *Loop) At(n, iteration graph.Node) graph.Node {
	g, step, op := l.g, l.Of(n).Step, graph.Add
	if step == 0 {
		return l.First(n)
	}
	if c, _ := CounterOf(g, n); g.Op(n) == graph.AddPtr || g.Op(c.Next) == graph.AddPtr {
		op = graph.AddPtr
	}
	return g.Binary(op, l.First(n), g.Resize(graph.Zext, g.Type(n), g.BinaryConst(graph.Mul, iteration, step)))
}

// StaysInRange is the condition that n, if it is an affine extension, sees no wrapping up to the
// iteration last, an I64 below MaxCount. It is None if there is nothing to check.
func (l *Loop) StaysInRange(n, last graph.Node) graph.Node {
	g, v := l.g, l.Of(n)
	if v.Step == 0 || !l.mayWrap(n) {
		return graph.None
	}
	extend, narrow := g.Op(n), g.Left(n)
	start := g.Convert(extend, graph.I64, l.First(narrow))
	end := g.Binary(graph.Add, start, g.BinaryConst(graph.Mul, last, v.Step))
	return g.Compare(graph.Eq, end, g.Convert(extend, graph.I64, g.Convert(graph.Trunc, g.Type(narrow), end)))
}

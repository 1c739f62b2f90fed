package graph

import "pablo/internal/obj"

// Unary makes an operation whose result has its operand's type.
func (g *Graph) Unary(op Op, x Node) Node { return g.Make(op, g.Type(x), 0, None, x) }

// Binary makes an operation that cannot trap and whose result has its operands' type.
func (g *Graph) Binary(op Op, x, y Node) Node { return g.Make(op, g.Type(x), 0, None, x, y) }

// BinaryConst is Binary with a constant scalar on the right.
func (g *Graph) BinaryConst(op Op, x Node, y int64) Node {
	return g.Binary(op, x, g.Const(g.Type(x), y))
}

// Not flips every bit of x.
func (g *Graph) Not(x Node) Node { return g.BinaryConst(Xor, x, -1) }

// Neg is 0 - x.
func (g *Graph) Neg(x Node) Node { return g.Binary(Sub, g.Const(g.Type(x), 0), x) }

// Convert makes a conversion of x to t.
func (g *Graph) Convert(op Op, t Type, x Node) Node { return g.Make(op, t, 0, None, x) }

// Resize gives the integer x the type t. If that is wider, extend is Zext or Sext.
func (g *Graph) Resize(extend Op, t Type, x Node) Node {
	switch from := g.Type(x); {
	case from == t:
		return x
	case from.Bits() > t.Bits():
		return g.Convert(Trunc, t, x)
	}
	return g.Convert(extend, t, x)
}

// Compare makes an integer comparison.
func (g *Graph) Compare(c Cond, x, y Node) Node {
	return g.Make(Cmp, Vector(I1, g.Type(x).Lanes()), int64(c), None, x, y)
}

// CompareConst is Compare with a constant on the right.
func (g *Graph) CompareConst(c Cond, x Node, y int64) Node {
	return g.Compare(c, x, g.Const(g.Type(x), y))
}

// Select makes cond ? x : y.
func (g *Graph) Select(cond, x, y Node) Node { return g.Make(Select, g.Type(x), 0, None, cond, x, y) }

// Offset is the address bytes past base.
func (g *Graph) Offset(base Node, bytes int64) Node {
	if bytes == 0 {
		return base
	}
	return g.BinaryConst(AddPtr, base, bytes)
}

// Global is the address of a symbol.
func (g *Graph) Global(s obj.SymbolID) Node { return g.Make(Global, Ptr, int64(s), None) }

// Symbol is the symbol whose address n is, or zero.
func (g *Graph) Symbol(n Node) obj.SymbolID {
	if g.Op(n) != Global {
		return 0
	}
	return obj.SymbolID(g.Aux(n))
}

// NewLocal adds an object to the stack frame and returns its address.
func (g *Graph) NewLocal(size, align int64) Node {
	g.Locals = append(g.Locals, StackObject{Size: size, Align: align})
	return g.Make(Local, Ptr, int64(len(g.Locals)-1), None)
}

// Param is the function's ith parameter. Readers call it once for each.
func (g *Graph) Param(i int, t Type) Node { return g.Add(Proj, t, ProjValue+int64(i), StartNode) }

// Proj returns a result of tuple, and makes its node if there is none.
func (g *Graph) Proj(tuple Node, index int64, t Type) Node {
	if n := g.FindProj(tuple, index); n != None {
		return n
	}
	return g.Add(Proj, t, index, tuple)
}

// FindProj returns a result of tuple, or None. It scans tuple's uses.
func (g *Graph) FindProj(tuple Node, index int64) Node {
	for user := range g.Uses(tuple) {
		if g.Op(user) == Proj && g.Aux(user) == index {
			return user
		}
	}
	return None
}

// Branch ends control in an If and returns its two ways.
func (g *Graph) Branch(control, cond Node, p Probability) (ifTrue, ifFalse Node) {
	branch := g.Add(If, Tuple, int64(p), control, cond)
	return g.Add(Proj, Control, ProjTrue, branch), g.Add(Proj, Control, ProjFalse, branch)
}

// Successor is the step that takes the control value c, or None.
func (g *Graph) Successor(c Node) Node {
	for user := range g.Uses(c) {
		if g.Op(user).IsStep() {
			return user
		}
	}
	return None
}

// IsControl reports whether n is a step of control flow, or a control value.
func (g *Graph) IsControl(n Node) bool { return g.Op(n).IsStep() || g.Type(n) == Control }

// SplitOffset takes the constant part off an address.
func (g *Graph) SplitOffset(address Node) (base Node, offset int64) {
	for g.Op(address) == AddPtr {
		k, ok := g.Int(g.In(address, 2))
		if !ok {
			break
		}
		address, offset = g.In(address, 1), offset+k
	}
	return address, offset
}

// CopyAux returns the Aux that a copy in g of from's node n needs, adding to g's tables.
// The copy of a Local is a new object unless from is g. Constants are copied with BigConst.
func (g *Graph) CopyAux(from *Graph, n Node) int64 {
	aux := from.Aux(n)
	switch op := from.Op(n); {
	case op == Call:
		g.Calls = append(g.Calls, from.Calls[aux])
		return int64(len(g.Calls) - 1)
	case op == Switch:
		g.Switches = append(g.Switches, from.Switches[aux])
		return int64(len(g.Switches) - 1)
	case op.HasScope() && from != g:
		return g.AddScope(from.Scopes[aux])
	case op == Local && from != g:
		g.Locals = append(g.Locals, from.Locals[aux])
		return int64(len(g.Locals) - 1)
	}
	return aux
}

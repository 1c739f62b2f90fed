package graph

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

// NewLocal adds an object to the stack frame and returns its address.
func (g *Graph) NewLocal(size, align int64) Node {
	g.Locals = append(g.Locals, StackObject{Size: size, Align: align})
	return g.Make(Local, Ptr, int64(len(g.Locals)-1), None)
}

// Param is the function's ith parameter. Readers call it once for each.
func (g *Graph) Param(i int, t Type) Node { return g.Add(Proj, t, ProjValue+int64(i), StartNode) }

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

// IsControl reports whether n is a step of control flow, or a control value.
func (g *Graph) IsControl(n Node) bool { return g.Op(n).IsStep() || g.Type(n) == Control }

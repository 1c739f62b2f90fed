package lower

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/obj"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

const (
	// maxDisplacement leaves room for the offset of a frame object or a symbol.
	maxDisplacement = 1 << 28
	// maxSumDepth bounds how far a sum is followed, and maxSharers how many users may each repeat it.
	maxSumDepth = 4
	maxSharers  = 4
)

func isDisplacement(k int64) bool { return k > -maxDisplacement && k < maxDisplacement }

// sum is base + index*scale + disp, in terms of nodes. Matching one commits to nothing.
type sum struct {
	base, index graph.Node
	scale       int64
	disp        int64
}

// address is a memory operand for the address n.
func (s *Selector) address(n graph.Node) x86.Address {
	m := sum{base: n}
	s.widen(&m, true)
	return s.operandFor(m)
}

// widen folds into m as much of its base and index as fits.
func (s *Selector) widen(m *sum, access bool) {
	g := s.g
	for range maxSumDepth {
		if s.peelConstant(&m.base, 1, &m.disp, access) {
			continue
		}
		if m.index != graph.None || !s.isSum(m.base) || !s.foldsSum(m.base, access) {
			break
		}
		m.base, m.index, m.scale = g.Left(m.base), g.Right(m.base), 1
	}
	if m.index == graph.None {
		return
	}
	if s.scaleOf(m.index, access) == 0 && s.scaleOf(m.base, access) != 0 || g.Op(m.index) == graph.Local {
		m.base, m.index = m.index, m.base
	}
	for range maxSumDepth {
		if scale := s.scaleOf(m.index, access); scale != 0 && scale*m.scale <= 8 {
			m.index, m.scale = g.Left(m.index), scale*m.scale
		} else if !s.peelConstant(&m.index, m.scale, &m.disp, access) {
			break
		}
	}
}

func (s *Selector) isSum(n graph.Node) bool {
	return s.g.Op(n) == graph.AddPtr || s.g.Op(n) == graph.Add
}

// peelConstant moves the constant part of the sum *n, times scale, to *disp.
func (s *Selector) peelConstant(n *graph.Node, scale int64, disp *int64, access bool) bool {
	g := s.g
	if !s.isSum(*n) {
		return false
	}
	k, ok := g.Int(g.Right(*n))
	total := *disp + k*scale
	if !ok || !isDisplacement(k) || !isDisplacement(total) {
		return false
	}
	if g.UseCount(*n) > 1 && !access {
		return false
	}
	*n, *disp = g.Left(*n), total
	return true
}

// foldsSum reports whether it is better to keep both terms of n in registers than n itself.
func (s *Selector) foldsSum(n graph.Node, access bool) bool {
	g := s.g
	if g.UseCount(n) == 1 {
		return s.inThisLoop(n)
	}
	if !access || g.UseCount(n) > maxSharers || s.isHoisted(n) {
		return false
	}
	for user, i := range g.Uses(n) {
		switch op := g.Op(user); {
		case (op == graph.Load || op == graph.Store) && i == graph.InAddress,
			(op == ir.MaskedLoad || op == ir.MaskedStore) && i == graph.InAddress:
		case op == graph.AddPtr && g.Op(g.Right(user)) == graph.Const:
		default:
			return false
		}
	}
	return true
}

// scaleOf is 2, 4 or 8 if n is its first operand times that and worth folding, and else 0.
func (s *Selector) scaleOf(n graph.Node, access bool) int64 {
	g := s.g
	if g.Op(n) != graph.Shl && g.Op(n) != graph.Mul || !access && g.UseCount(n) > maxSharers {
		return 0
	}
	k, constant := g.Int(g.Right(n))
	if g.Op(n) == graph.Shl {
		k = 1 << uint64(k)
	}
	if !constant || k != 2 && k != 4 && k != 8 {
		return 0
	}
	return k
}

// operandFor asks for the registers of m.
func (s *Selector) operandFor(m sum) x86.Address {
	var a x86.Address
	s.afterStep(&m.base, 1, &m.disp)
	s.afterStep(&m.index, m.scale, &m.disp)
	base := s.nodes[m.base].root
	switch op := s.g.Op(base); {
	case op == graph.Local:
		a = s.local(base)
	case op == graph.Global && s.symbol(base).ThreadLocal:
		a = s.threadLocal(base)
	case s.isRelative(base, m):
		a = x86.Address{Space: x86.Symbol, Ref: int32(s.symbolID(base))}
	default:
		a.Base = s.reg(base)
	}
	if m.index != graph.None {
		a.Index, a.Scale = s.reg(m.index), uint8(m.scale)
	}
	return a.Plus(int32(m.disp))
}

// lea computes the sum n with one LEA, if that does more than an ADD would.
func (s *Selector) lea(n graph.Node) (mir.Var, bool) {
	g := s.g
	m := sum{base: g.Left(n), index: g.Right(n), scale: 1}
	if k, ok := g.Int(m.index); ok {
		if !isDisplacement(k) {
			return 0, false
		}
		m = sum{base: m.base, disp: k}
	}
	s.widen(&m, false)
	base := s.nodes[m.base].root
	switch {
	case s.isThreadLocal(base) && s.symbol(base).Model >= obj.InitialExec:
		return 0, false
	case g.Op(base) == graph.Local, m.scale > 1, m.index != graph.None && m.disp != 0:
	case s.isRelative(base, m):
	default:
		return 0, false
	}
	return s.gpr(x86.LEA, opSize(g.Type(n)), x86.M(s.operandFor(m))), true
}

// scaled computes base + index*scale.
func (s *Selector) scaled(size int, base, index mir.Var, scale int64) mir.Var {
	return s.gpr(x86.LEA, size, x86.M(x86.Address{Base: base, Index: index, Scale: uint8(scale)}))
}

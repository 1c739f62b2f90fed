package graph

import "math/big"

type constantKey struct {
	typ Type
	aux int64
	big bool
}

// Const returns the one node for a bit pattern of any value type, sign-extended from v.
func (g *Graph) Const(t Type, v int64) Node { return g.constant(constantKey{t, t.Wrap(v), false}) }

// Bool returns an I1 constant.
func (g *Graph) Bool(v bool) Node { return g.Const(I1, boolBits(v)) }

// BigConst is Const for a pattern of any size, taken modulo the width. It may keep v.
func (g *Graph) BigConst(t Type, v *big.Int) Node {
	if v = WrapBig(v, t.Bits()); v.IsInt64() {
		return g.Const(t, v.Int64())
	}
	text := v.Text(16)
	index, ok := g.bigIndex[text]
	if !ok {
		if g.bigIndex == nil {
			g.bigIndex = map[string]int64{}
		}
		index = int64(len(g.bigs))
		g.bigs, g.bigIndex[text] = append(g.bigs, v), index
	}
	return g.constant(constantKey{t, index, true})
}

func (g *Graph) constant(key constantKey) Node {
	n := g.constants[key]
	if g.nodes[n].op != Const {
		n = g.add(Const, key.typ, key.aux, None, nil)
		g.nodes[n].big, g.nodes[n].position = key.big, 0
		g.constants[key] = n
	}
	return n
}

// Int returns n's sign-extended value, if n is a constant that fits.
func (g *Graph) Int(n Node) (int64, bool) {
	p := &g.nodes[n]
	return p.aux, p.op == Const && !p.big
}

// Uint returns n's zero-extended value, if n is a constant that fits.
func (g *Graph) Uint(n Node) (uint64, bool) {
	p := &g.nodes[n]
	switch {
	case p.op != Const:
		return 0, false
	case p.big:
		return g.bigs[p.aux].Uint64(), g.bigs[p.aux].IsUint64()
	case p.typ.Bits() <= 64:
		return uint64(p.aux) & p.typ.Mask(), true
	}
	return uint64(p.aux), p.aux >= 0
}

// Is reports whether n is the constant whose sign-extended value is v. A true I1 is -1.
func (g *Graph) Is(n Node, v int64) bool {
	p := &g.nodes[n]
	return p.op == Const && p.aux == v && !p.big
}

// Big returns a constant's sign-extended value. The caller must not change it.
func (g *Graph) Big(n Node) *big.Int {
	if p := &g.nodes[n]; p.big {
		return g.bigs[p.aux]
	}
	return big.NewInt(g.nodes[n].aux)
}

// WrapBig returns v's low bits, sign-extended. It returns v itself if that fits already.
func WrapBig(v *big.Int, bits int64) *big.Int {
	if int64(v.BitLen()) < bits {
		return v
	}
	low := powerOfTwo(bits)
	low.And(v, low.Sub(low, big.NewInt(1)))
	if low.Bit(int(bits-1)) == 0 {
		return low
	}
	return new(big.Int).Sub(low, powerOfTwo(bits))
}

func powerOfTwo(bits int64) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(bits)) }

func boolBits(v bool) int64 {
	if v {
		return -1
	}
	return 0
}

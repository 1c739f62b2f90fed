package text

import (
	"math/big"

	"pablo/graph"
	"pablo/internal/expand/wide"
	"pablo/internal/front/pablo"
)

// maxDelayBits bounds the sum of a streaming program's shifts, which is the size of its state.
const maxDelayBits = 1 << 27

// ignoresLength reports whether a program's outputs at any N of 64 or more are a prefix of those
// at the largest N, and can be computed with little state.
func ignoresLength(p *pablo.Program) bool { return isStraight(p) || loopsOnlyUpward(p) }

// loopsOnlyUpward reports whether every branch closes a loop that streams. It looks at the graph
// as it was written, since a fold at the largest N may not hold at the text's.
func loopsOnlyUpward(p *pablo.Program) bool {
	m, err := p.Build(pablo.MaxWidth, "text", pablo.Options{})
	if err != nil || !wide.Streams(m) {
		return false
	}
	g, delay := m.Functions[0].Graph, int64(0)
	for _, n := range g.Live() {
		if g.Op(n) != graph.ShlOrZero || g.Op(g.Right(n)) != graph.Const {
			continue
		}
		by, ok := g.Uint(g.Right(n))
		if delay += int64(min(by, maxDelayBits+1)); !ok || delay > maxDelayBits {
			return false
		}
	}
	return true
}

// isStraight reports whether a program has no branch, and its shift amounts are constants that
// no N of 64 or more wraps.
func isStraight(p *pablo.Program) bool {
	known := make([]*big.Int, len(p.Variables))
	read := func(o pablo.Operand) *big.Int {
		if o.Constant != nil {
			return o.Constant
		}
		return known[o.Variable]
	}
	moves, delay := p.Moves(), int64(0)
	block := 0
	for range p.Blocks {
		for _, in := range p.Blocks[block].Code {
			x, y := read(in.Operands[0]), read(in.Operands[len(in.Operands)-1])
			if in.Op == pablo.Shl && (y == nil || !y.IsInt64()) {
				return false
			}
			if in.Op == pablo.Shl && y.Uint64() < pablo.MaxWidth && y.Sign() > 0 {
				delay += y.Int64()
			}
			if delay > maxDelayBits {
				return false
			}
			known[in.Result] = fold(in.Op, x, y)
		}
		next := p.Blocks[block].Exit.Successors()
		if len(next) != 1 {
			return len(next) == 0
		}
		values := make([]*big.Int, len(p.Blocks[next[0].Block].Phis))
		for _, move := range moves[block] {
			values[move.Phi] = read(move.Value)
		}
		block = next[0].Block
		for i, phi := range p.Blocks[block].Phis {
			known[phi.Result] = values[i]
		}
	}
	return false // an endless loop
}

// fold computes with small constants, and gives nil for anything else.
func fold(op pablo.Op, x, y *big.Int) *big.Int {
	if x == nil || y == nil || !x.IsInt64() || !y.IsInt64() {
		return nil
	}
	switch v := new(big.Int); op {
	case pablo.Add:
		return v.Add(x, y)
	case pablo.And:
		return v.And(x, y)
	case pablo.Or:
		return v.Or(x, y)
	case pablo.Xor:
		return v.Xor(x, y)
	case pablo.Shl:
		if y.Sign() < 0 || y.Int64() >= 64 {
			return nil
		}
		return v.Lsh(x, uint(y.Int64()))
	}
	return x
}

package text

import (
	"math/big"

	"pablo/internal/pablo"
)

// maxDelayBits bounds the sum of a streaming program's shifts, which is the size of its state.
const maxDelayBits = 1 << 27

// ignoresLength reports whether a program's outputs at any N of 64 or more are a prefix of those
// at the largest N, and can be computed with little state. That holds if it has no branch and its
// shift amounts are constants that no such N wraps.
func ignoresLength(p *pablo.Program) bool {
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

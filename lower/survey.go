package lower

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// typicalOperands is about how many operands a node needs, its spills included. It only sizes a table.
const typicalOperands = 3

// survey walks forward over the function and finds what the backward walk needs to know.
func (s *Selector) survey() {
	var epoch, order int32
	phiOperands := 0
	steps := make([]graph.Node, 0, maxStepUsers)
	s.nodes[graph.TopNode].root = graph.TopNode
	for _, b := range s.schedule.Order {
		epoch++
		s.blocks[b].firstPhi = int32(len(s.phis))
		for _, n := range s.schedule.Blocks[b].Nodes {
			order++
			info := nodeInfo{root: n, epoch: epoch, order: order, bits: 64}
			op := s.g.Op(n)
			if op.IsEffect() {
				epoch++
				s.frame.startsVarargs = s.frame.startsVarargs || op == graph.VaStart
				s.noteWrites(n)
			} else if t := s.g.Type(n); t.IsValue() {
				if op == graph.Phi {
					s.phis = append(s.phis, n)
				}
				if s.isCopy(n) {
					source := &s.nodes[s.g.Left(n)]
					info.root, info.bits = source.root, source.bits
				} else if t.IsWord() {
					info.bits = uint8(s.resultBits(n))
				}
			}
			s.nodes[n] = info
			if induction.IsStep(s.g, n) {
				s.nodes[s.g.Left(n)].step = n
				steps = append(steps, n)
			}
		}
		for _, n := range steps {
			if info := &s.nodes[n]; s.canWait(n, &s.schedule.Blocks[b]) {
				info.waits, info.epoch, info.order = true, epoch, order
				s.blocks[b].hasWaiting = true
			}
		}
		steps = steps[:0]
		s.blocks[b].endPhi = int32(len(s.phis))
		phiOperands += len(s.phisOf(b)) * (1 + len(s.schedule.Preds(b)))
	}
	s.f.Operands = slices.Grow(s.f.Operands, phiOperands+typicalOperands*int(order))
	for _, b := range s.schedule.Order {
		s.reservePhis(b)
	}
}

func (s *Selector) noteWrites(effect graph.Node) {
	s.frame.written[min(ir.SliceOf(s.g, effect), lastTracked)] = true
	if state := s.g.In(effect, graph.InMemory); s.g.Op(state) == graph.MergeMem {
		for slice := range s.g.Operands(state) {
			s.frame.written[min(slice, lastTracked)] = true
		}
	}
}

// isCopy reports whether n's value is already in the register of its operand.
func (s *Selector) isCopy(n graph.Node) bool {
	g := s.g
	switch g.Op(n) {
	case graph.Freeze, graph.Sigma:
		return true
	case graph.Trunc:
		return g.Type(n).IsWord()
	case graph.Zext:
		return g.Type(n).IsWord() && s.bits(g.Left(n)) <= s.width(g.Left(n))
	case graph.Sext:
		return g.Type(n).IsWord() && s.bits(g.Left(n)) < s.width(g.Left(n))
	case graph.Bitcast:
		from := g.Type(g.Left(n))
		return g.Type(n).IsInt() == from.IsInt() && !x86.IsLaneMask(from)
	}
	return false
}

func (s *Selector) width(n graph.Node) int { return int(s.g.Type(n).Bits()) }

// bits is the bit from which n's register is known to be zero.
func (s *Selector) bits(n graph.Node) int {
	if info := &s.nodes[n]; info.order != 0 {
		return int(info.bits)
	}
	return 64
}

// resultBits is what the selection of n promises of its register. Every way of selecting
// an operation must keep the promise that is made for it here.
func (s *Selector) resultBits(n graph.Node) int {
	g := s.g
	width := s.width(n)
	whole := 8 * opSize(g.Type(n))
	switch g.Op(n) {
	case graph.Const:
		v, _ := g.Uint(n)
		return bits.Len64(v)
	case graph.Load:
		return 8 * int(g.Type(n).Bytes())
	case graph.Cmp, graph.FCmp, graph.Overflows, ir.AnySet:
		return 1
	case ir.SignMask, ir.CompareMask:
		return g.Type(g.Left(n)).Lanes()
	case graph.Proj:
		if s.isCarryOut(n) {
			return 1
		}
	case graph.Popcount, graph.LeadingZeros, graph.TrailingZeros:
		return bits.Len(uint(width))
	case graph.UDiv, graph.URem, graph.UMulHigh, graph.ByteSwap:
		return width
	case graph.Zext:
		return s.width(g.Left(n))
	case graph.LShr:
		amount, _ := g.Uint(g.Right(n))
		return max(min(s.bits(g.Left(n)), width)-int(amount&uint64(whole-1)), 0)
	case graph.And:
		return min(s.bits(g.Left(n)), s.bits(g.Right(n)), whole)
	case graph.Or, graph.Xor:
		return min(max(s.bits(g.Left(n)), s.bits(g.Right(n))), whole)
	case graph.Select:
		return min(max(s.bits(g.In(n, graph.InIfTrue)), s.bits(g.In(n, graph.InIfFalse))), whole)
	case graph.Add, graph.Sub, graph.Mul, graph.Shl, graph.AShr, graph.SDiv, graph.SRem, graph.Sext,
		graph.UMin, graph.UMax, graph.SMin, graph.SMax:
		return whole
	case graph.FunnelL, graph.FunnelR, graph.Bitcast:
		if x := g.Left(n); width == 32 && !s.isCopy(n) || x86.IsLaneMask(g.Type(x)) && s.hasCleanBits(x) {
			return width
		}
	case ir.Intrinsic:
		if width == 1 || width == 32 {
			return width
		}
	case graph.Phi:
		return s.phiBits(n)
	}
	return 64
}

// phiBits looks one step into the inputs that come round a loop, and so are not surveyed yet.
func (s *Selector) phiBits(n graph.Node) int {
	most := 0
	for _, in := range s.g.Operands(n) {
		switch {
		case in == n:
		case s.nodes[in].order != 0 || in == graph.TopNode || s.g.Op(in) == graph.Phi:
			most = max(most, s.bits(in))
		default:
			most = max(most, s.resultBits(in))
		}
	}
	return most
}

// reservePhis makes the operands of b's phis, which its predecessors fill in.
func (s *Selector) reservePhis(b cfg.Block) {
	s.blocks[b].phiOperands = int32(len(s.f.Operands))
	for _, phi := range s.phisOf(b) {
		s.f.Operands = append(s.f.Operands, mir.Operand{Var: s.variable(phi), Role: mir.Def})
		s.f.Operands = append(s.f.Operands, make([]mir.Operand, len(s.schedule.Preds(b)))...)
	}
}

func (s *Selector) phisOf(b cfg.Block) []graph.Node {
	return s.phis[s.blocks[b].firstPhi:s.blocks[b].endPhi]
}

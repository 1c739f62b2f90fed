package lower

import (
	"encoding/binary"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

const xmmBytes = 16

// opSize is the size of the instructions that compute an integer of type t.
func opSize(t graph.Type) int {
	if t.Bits() <= 32 {
		return 4
	}
	return 8
}

// vectorSize is the size of the instructions that compute a vector of type t.
func vectorSize(t graph.Type) int { return max(int(t.Bytes()), xmmBytes) }

func fitsInt32(v int64) bool { return v == int64(int32(v)) }

// variable is where n's own instructions leave it. Asking for it has them emitted.
func (s *Selector) variable(n graph.Node) mir.Var {
	info := &s.nodes[n]
	if info.v == 0 {
		t := s.g.Type(n)
		if x86.IsLaneMask(t) && !s.isInMask(t) {
			t = s.g.Type(s.g.Left(n))
		}
		info.v = s.newValue(t)
	}
	return info.v
}

// reg is a variable that holds n. Whatever it emits leaves the flags alone.
func (s *Selector) reg(n graph.Node) mir.Var {
	n = s.nodes[n].root
	if s.isConstant(n) && (s.isCheap(n) || !s.isShared(n)) {
		return s.materialize(n)
	}
	return s.variable(n)
}

// r is reg as an argument.
func (s *Selector) r(n graph.Node) x86.Arg { return x86.R(s.reg(n)) }

// fresh is reg for a value that is about to be copied, so that no constant is worth keeping.
func (s *Selector) fresh(n graph.Node) mir.Var {
	n = s.nodes[n].root
	if s.isConstant(n) {
		return s.materialize(n)
	}
	return s.variable(n)
}

// isConstant reports whether one instruction with no inputs makes n.
func (s *Selector) isConstant(n graph.Node) bool {
	switch s.g.Op(n) {
	case graph.Const, graph.Local, graph.Top:
		return true
	case graph.Global:
		return !s.symbol(n).ThreadLocal
	}
	return false
}

// isCheap reports whether making the constant n costs no more than copying it.
func (s *Selector) isCheap(n graph.Node) bool {
	if s.g.Op(n) != graph.Const {
		return s.g.Op(n) != graph.Global
	}
	v, _ := s.g.Int(n)
	return s.g.Type(n).IsInt() && fitsInt32(v)
}

// isShared reports whether the place where the constant n was scheduled serves this use well:
// it is outside the loop at hand, or in this block and has other uses.
func (s *Selector) isShared(n graph.Node) bool {
	return s.schedule.BlockOf(n) == s.block && s.g.UseCount(n) > 1 || s.isHoisted(n)
}

// isHoisted reports whether n was scheduled outside the loop at hand, where it runs less often.
func (s *Selector) isHoisted(n graph.Node) bool {
	home := s.schedule.BlockOf(n)
	isRarer := s.schedule.Blocks[home].Freq < s.schedule.Blocks[s.block].Freq
	return isRarer && s.schedule.LoopOf(home) != s.schedule.LoopOf(s.block)
}

func (s *Selector) materialize(n graph.Node) mir.Var {
	switch s.g.Op(n) {
	case graph.Local:
		return s.gpr(x86.LEA, 8, x86.M(s.local(n)))
	case graph.Global:
		return s.globalAddress(n)
	case graph.Top:
		return s.number(0)
	}
	t := s.g.Type(n)
	switch {
	case t.IsInt():
		v, _ := s.g.Uint(n)
		return s.number(int64(v))
	case x86.IsLaneMask(t):
		v, _ := s.g.Uint(n)
		return s.mask(x86.KMOV, maskSize(t), x86.R(s.number(int64(v))))
	case s.g.Is(n, 0):
		return s.zero(t)
	case s.g.Is(n, -1):
		return s.define(s.newVar(t), x86.VONES, vectorSize(t))
	case t.Bytes() <= 8:
		v := s.newVar(t)
		return s.define(v, x86.MOVSS+floatShape(t.Bytes()), 0, x86.M(s.pooled(n, max(int(t.Bytes()), 4))))
	}
	return s.vec(x86.MOVUPS, vectorSize(t), x86.M(s.pooled(n, vectorSize(t))))
}

func (s *Selector) zero(t graph.Type) mir.Var {
	if t.IsInt() {
		return s.number(0)
	}
	if x86.IsLaneMask(t) {
		return s.mask(x86.KMOV, 1, x86.R(s.number(0)))
	}
	return s.define(s.newVar(t), x86.VZERO, xmmBytes)
}

// number puts all 64 bits of v in a register.
func (s *Selector) number(v int64) mir.Var {
	if v>>32 == 0 {
		return s.gpr(x86.MOV, 4, x86.Imm(int64(int32(v))))
	}
	return s.gpr(x86.MOV, 8, x86.Imm(v))
}

// numberArg is v as an immediate of the given size if it fits, and else in a register.
func (s *Selector) numberArg(v int64, size int) x86.Arg {
	switch {
	case size < 8:
		return x86.Imm(graph.Int(int64(8 * size)).Wrap(v))
	case fitsInt32(v):
		return x86.Imm(v)
	}
	return x86.R(s.number(v))
}

// pooled puts the constant n, sign-extended to size bytes, in the pool.
func (s *Selector) pooled(n graph.Node, size int) x86.Address {
	var buffer [64]byte
	return s.builder.Constant(s.constantBytes(n, buffer[:size]))
}

func (s *Selector) constantBytes(n graph.Node, data []byte) []byte {
	if v, ok := s.g.Int(n); ok {
		for i := range data {
			data[i] = byte(v >> (8 * i))
		}
		return data
	}
	ir.UnsignedBig(s.g.Big(n), int64(8*len(data))).FillBytes(data)
	slices.Reverse(data)
	return data
}

// repeated is a vector in the pool, of size bytes, with v in each lane of laneBytes.
func (s *Selector) repeated(v int64, laneBytes, size int) x86.Arg {
	var buffer [64 + 8]byte
	for i := 0; i < size; i += laneBytes {
		binary.LittleEndian.PutUint64(buffer[i:], uint64(v))
	}
	return s.table(buffer[:size])
}

// foldableLoad returns the Load that gives n's low size bytes, if the node at hand may do
// that load itself: nothing else wants it, and no effect lies between them.
func (s *Selector) foldableLoad(n graph.Node, size int) graph.Node {
	g := s.g
	load := s.nodes[n].root
	if g.Op(load) != graph.Load || g.Type(load).Bytes() < int64(size) || !s.isUnchanged(load) {
		return graph.None
	}
	if g.UseCount(load) != 1 || n != load && (g.UseCount(n) != 1 || g.Left(n) != load) {
		return graph.None
	}
	return load
}

// isUnchanged reports whether load is in this block, and would read the same at the node at hand.
func (s *Selector) isUnchanged(load graph.Node) bool {
	neverWritten := !s.frame.written[min(s.g.Access(load).Slice(), lastTracked)]
	return s.nodes[load].epoch == s.nodes[s.node].epoch || neverWritten && s.schedule.BlockOf(load) == s.block
}

func (s *Selector) isMemory(n graph.Node, size int) bool {
	return s.foldableLoad(n, size) != graph.None
}

// foldedLoad is a Load that some instruction of another node does.
type foldedLoad struct {
	load, into graph.Node
	address    x86.Address
}

func (s *Selector) addressOf(access graph.Node) x86.Address {
	a := s.address(s.g.In(access, graph.InAddress))
	// A call keeps its place, by which a debugger knows the caller's frame.
	if s.g.Op(access) == graph.Load && s.g.Op(s.node) != graph.Call {
		s.folded = foldedLoad{access, s.node, a}
	}
	return a
}

// originOf is the node whose line an instruction takes. One that does a load can fault or stall there, so it takes the load's.
func (s *Selector) originOf(args []x86.Arg) graph.Node {
	if s.folded.into == s.node && slices.ContainsFunc(args, func(a x86.Arg) bool { return a.IsNear(s.folded.address) }) {
		return s.folded.load
	}
	return s.node
}

// rm is an integer in a register or memory, for an instruction that reads size bytes.
func (s *Selector) rm(n graph.Node, size int) x86.Arg {
	if load := s.foldableLoad(n, size); load != graph.None {
		return x86.M(s.addressOf(load))
	}
	return s.r(n)
}

// rmi is rm, or an immediate that is sign-extended from n's type.
func (s *Selector) rmi(n graph.Node, size int) x86.Arg {
	if v, ok := s.g.Int(n); ok && fitsInt32(v) {
		return x86.Imm(v)
	}
	return s.rm(n, size)
}

// ri is a register or an immediate that is sign-extended from n's type.
func (s *Selector) ri(n graph.Node) x86.Arg {
	if v, ok := s.g.Int(n); ok && fitsInt32(v) {
		return x86.Imm(v)
	}
	return s.r(n)
}

// vm is a float or vector in a register or memory, for an instruction that reads size bytes.
func (s *Selector) vm(n graph.Node, size int) x86.Arg {
	if load := s.foldableLoad(n, size); load != graph.None {
		if size < xmmBytes || s.has(cpu.AVX) || s.g.Access(load).Align() >= xmmBytes {
			return x86.M(s.addressOf(load))
		}
	}
	if s.g.Op(n) == graph.Const && !s.g.Is(n, 0) && !s.isShared(n) {
		return x86.M(s.pooled(n, max(size, int(s.g.Type(n).Bytes()))))
	}
	return s.r(n)
}

// commuted orders the operands of a commutative operation so that the second is the one to fold.
func (s *Selector) commuted(x, y graph.Node, size int) (graph.Node, graph.Node) {
	if s.g.Op(y) != graph.Const && (s.g.Op(x) == graph.Const || s.isMemory(x, size)) {
		return y, x
	}
	return x, y
}

// absorbs reports whether n is an op that only its user at hand wants, and that costs no more here.
func (s *Selector) absorbs(n graph.Node, op graph.Op) bool {
	return s.g.Op(n) == op && s.g.UseCount(n) == 1 && s.inThisLoop(n)
}

func (s *Selector) inThisLoop(n graph.Node) bool {
	return s.schedule.LoopOf(s.schedule.BlockOf(n)) == s.schedule.LoopOf(s.block)
}

// zext is n in a register, zero-extended to 64 bits. It may change the flags.
func (s *Selector) zext(n graph.Node) mir.Var {
	if s.bits(n) <= s.width(n) {
		return s.reg(n)
	}
	return s.lowBits(n, s.width(n))
}

// zextTo is zext for an instruction that reads only size bytes.
func (s *Selector) zextTo(n graph.Node, size int) mir.Var {
	if s.width(n) == 8*size {
		return s.reg(n)
	}
	return s.zext(n)
}

// lowBits is the low width bits of n, with zeros above.
func (s *Selector) lowBits(n graph.Node, width int) mir.Var {
	if width == 8 || width == 16 || width == 32 {
		return s.keepLow(s.rm(n, width/8), width)
	}
	return s.keepLow(s.r(n), width)
}

func (s *Selector) keepLow(x x86.Arg, width int) mir.Var {
	switch {
	case width == 8:
		return s.gpr(x86.MOVZXB, 4, x)
	case width == 16:
		return s.gpr(x86.MOVZXW, 4, x)
	case width == 32:
		return s.gpr(x86.MOV, 4, x)
	case width < 32:
		return s.gpr(x86.AND, 4, x, x86.Imm(1<<width-1))
	}
	spare := x86.Imm(int64(64 - width))
	return s.gpr(x86.SHR, 8, x86.R(s.gpr(x86.SHL, 8, x, spare)), spare)
}

// sext is n in a register, sign-extended to size bytes. It may change the flags.
func (s *Selector) sext(n graph.Node, size int) mir.Var {
	width := s.width(n)
	if width == 8*size || s.bits(n) < width {
		return s.reg(n)
	}
	if v, ok := s.g.Int(n); ok {
		return s.gpr(x86.MOV, size, x86.Imm(v))
	}
	switch width {
	case 1:
		return s.conditionMask(n, size)
	case 8:
		return s.gpr(x86.MOVSXB, size, s.rm(n, 1))
	case 16:
		return s.gpr(x86.MOVSXW, size, s.rm(n, 2))
	case 32:
		return s.gpr(x86.MOVSXD, size, s.rm(n, 4))
	}
	spare := x86.Imm(int64(8*size - width))
	return s.gpr(x86.SAR, size, x86.R(s.gpr(x86.SHL, size, s.r(n), spare)), spare)
}

// extended is sext or zextTo.
func (s *Selector) extended(n graph.Node, size int, signed bool) mir.Var {
	if signed {
		return s.sext(n, size)
	}
	return s.zextTo(n, size)
}

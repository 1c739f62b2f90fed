package x86

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// allocated builds a function whose variables already have their registers.
type allocated struct {
	Builder
	regs  map[mir.Var]mir.Reg
	block mir.BlockID
}

func newAllocated(features cpu.Features, blocks int) *allocated {
	a := &allocated{regs: map[mir.Var]mir.Reg{}}
	a.Reset(&mir.Func{Name: "f", Blocks: make([]mir.Block, blocks)}, features)
	return a
}

// in makes a variable of so many bytes that lives in r.
func (a *allocated) in(r mir.Reg, bytes int) mir.Var {
	v := a.f.NewVar(map[kinds]mir.Class{kindGPR: GPR, kindVec: Vec, kindMask: Mask}[kindOf(r)], uint8(bytes))
	a.regs[v] = r
	return v
}

func (a *allocated) r(r mir.Reg) Arg { return R(a.in(r, 8)) }

func (a *allocated) append(inst mir.Inst) {
	operands := a.f.OperandsOf(&inst)
	for i := range operands {
		if operands[i].Reg == 0 && operands[i].Slot == 0 {
			operands[i].Reg = a.regs[operands[i].Var]
		}
	}
	a.f.Blocks[a.block].Insts = append(a.f.Blocks[a.block].Insts, inst)
}

func (a *allocated) add(op mir.Op, size int, args ...Arg) { a.append(a.Inst(op, size, args...)) }

func (a *allocated) copy(to, from mir.Reg, bytes int) {
	a.append(a.f.NewInst(mir.Copy, mir.Operand{Var: a.in(to, bytes), Role: mir.Def}, mir.Operand{Var: a.in(from, bytes)}))
}

func (a *allocated) newSlot(bytes int) int32 {
	a.f.Slots = append(a.f.Slots, mir.Area{Size: int64(bytes), Align: int64(bytes)})
	return int32(len(a.f.Slots))
}

func (a *allocated) spill(slot int32, r mir.Reg) {
	v := a.in(r, int(a.f.Slots[slot-1].Size))
	a.append(a.f.NewInst(mir.Spill, mir.Operand{Var: v, Slot: slot, Role: mir.Def}, mir.Operand{Var: v}))
}

func (a *allocated) reload(r mir.Reg, slot int32) {
	v := a.in(r, int(a.f.Slots[slot-1].Size))
	a.append(a.f.NewInst(mir.Reload, mir.Operand{Var: v, Role: mir.Def}, mir.Operand{Var: v, Slot: slot}))
}

func (a *allocated) link(succs ...mir.BlockID) {
	a.f.Blocks[a.block].Succs = succs
	for _, s := range succs {
		a.f.Blocks[s].Preds = append(a.f.Blocks[s].Preds, a.block)
	}
}

func (a *allocated) jump(to mir.BlockID) {
	a.append(a.f.NewInst(mir.Jump))
	a.link(to)
}

// A random function takes a buffer and a word whose bits steer its branches. It computes on
// the buffer, and returns a hash of its path.
const (
	bufferReg  = R14
	steerReg   = R13
	pathReg    = R12
	fuelReg    = R15
	fuel       = 20
	bufferSize = 1024
)

var scratchRegs = []mir.Reg{RAX, RCX, RSI, R8, R9}

type randomFunc struct {
	*allocated
	rand         *rand.Rand
	length       int // of its vectors
	vectors      []mir.Reg
	slots        []int32
	vectorSlots  []int32
	objects      []Address
	callee       obj.SymbolID
	marked       map[mir.BlockID]bool // the blocks that add to the hash
	branches     map[mir.BlockID]Cond // taken on a carry, or on none
	tables       map[mir.BlockID][]int32
	countingDown map[mir.BlockID]bool
}

// newRandomFunc makes a function. Its callee, if it has one, takes a stack argument.
func newRandomFunc(r *rand.Rand, features cpu.Features, callee obj.SymbolID) *randomFunc {
	count := mir.BlockID(2 + r.IntN(pick(r, 4, 12, 40)))
	g := &randomFunc{
		allocated: newAllocated(features, int(count)), rand: r, callee: pick(r, 0, callee),
		length:  pick(r, 16, features.VectorBits()/8),
		vectors: []mir.Reg{XMM0, XMM0 + 1, XMM0 + 9},
		marked:  map[mir.BlockID]bool{}, branches: map[mir.BlockID]Cond{},
		tables: map[mir.BlockID][]int32{}, countingDown: map[mir.BlockID]bool{},
	}
	if features.Has(cpu.AVX512) {
		g.vectors = append(g.vectors, XMM0+20)
	}
	g.enter()
	for g.block = 1; g.block < count-1; g.block++ {
		if r.IntN(4) != 0 {
			g.mark()
			for range r.IntN(pick(r, 3, 12)) {
				g.compute()
			}
		}
		g.terminate(count)
	}
	g.leave()
	for b := range g.f.Blocks {
		g.f.Blocks[b].Freq = pick[float32](r, 0.1, 1, 4, 10, 100)
		g.f.Blocks[b].Label = pick(r, "", "loop", "a b\n#\"")
	}
	g.Finish()
	return g
}

func (g *randomFunc) buffer(offset int) Arg {
	return M(Address{Base: g.in(bufferReg, 8), Disp: int32(offset)})
}

func (g *randomFunc) enter() {
	r := g.rand
	g.add(ENTRY, 0, Out(g.in(RDI, 8), RDI), Out(g.in(RSI, 8), RSI))
	g.copy(bufferReg, RDI, 8)
	g.copy(steerReg, RSI, 8)
	g.add(MOV, 8, g.r(pathReg), Imm(0))
	g.add(MOV, 8, g.r(fuelReg), Imm(fuel))
	g.loadAll()
	for _, size := range []int{8, 4, 8} {
		g.slots = append(g.slots, g.newSlot(size))
		g.spill(g.slots[len(g.slots)-1], g.scratch())
		g.vectorSlots = append(g.vectorSlots, g.newSlot(g.length))
		g.spill(g.vectorSlots[len(g.vectorSlots)-1], pick(r, g.vectors...))
	}
	for range r.IntN(3) {
		size, align := pick[int64](r, 16, 24, 200, 4096, 70000), pick[int64](r, 1, 8, 16, 16, 128)
		object := g.Object(size, align)
		g.add(LEA, 8, g.r(RDX), M(object))
		g.add(AND, 8, g.r(RDX), g.r(RDX), Imm(align-1))
		g.add(ADD, 8, g.r(pathReg), g.r(pathReg), g.r(RDX)) // adds nothing if it is aligned
		g.objects = append(g.objects, object, object.Plus(int32(size-8)))
	}
	for _, object := range g.objects {
		g.add(MOV, 8, M(object), g.r(g.scratch()))
	}
	if r.IntN(4) == 0 {
		size := pick[int32](r, 16, 4096, 10000)
		g.add(MOV, 8, g.r(RDX), Imm(int64(size)))
		g.add(ALLOCA, 8, g.r(RDX), g.r(RDX))
		g.add(MOV, 8, M(Address{Base: g.in(RDX, 8), Disp: size - 8}), Imm(-1))
	}
	g.jump(1)
}

func (g *randomFunc) loadAll() {
	for i, r := range scratchRegs {
		g.add(MOV, 8, g.r(r), g.buffer(8*i))
	}
	for i, r := range g.vectors {
		g.add(MOVDQU, g.length, g.r(r), g.buffer(64+64*i))
	}
}

func (g *randomFunc) leave() {
	for i, r := range scratchRegs[:g.rand.IntN(len(scratchRegs))] {
		g.add(MOV, 8, g.buffer(8*i), g.r(r))
	}
	for i, r := range g.vectors[:2] {
		g.add(MOVDQU, g.length, g.buffer(64+64*i), g.r(r))
	}
	for i, slot := range g.slots {
		g.reload(RDX, slot)
		g.add(XOR, 8, g.buffer(512+8*i), g.r(RDX))
	}
	for i, object := range g.objects {
		g.add(MOV, 8, g.r(RDX), M(object))
		g.add(MOV, 8, g.buffer(600+8*i), g.r(RDX))
	}
	g.copy(RAX, pathReg, 8)
	g.add(RET, 0, In(g.in(RAX, 8), RAX))
}

func (g *randomFunc) scratch() mir.Reg { return pick(g.rand, scratchRegs...) }

func (g *randomFunc) mark() {
	g.marked[g.block] = true
	g.add(LEA, 8, g.r(pathReg), M(Address{Base: g.in(pathReg, 8), Index: g.in(pathReg, 8), Scale: 4, Disp: int32(g.block)}))
}

// compute adds a few instructions, in the patterns that the peepholes look for.
func (g *randomFunc) compute() {
	r := g.rand
	d, size, slot := g.scratch(), pick(r, 4, 8), pick(r, g.slots...)
	source := pick(r, g.r(g.scratch()), Imm(pick[int64](r, 0, 1, 3, 128, -1<<31, 255)))
	op := pick(r, ADD, ADD, SUB, AND, XOR, OR)
	switch r.IntN(9) {
	case 0:
		g.copy(d, g.scratch(), pick(r, 4, 8))
		g.add(op, size, g.r(d), g.r(d), source)
		g.useFlags()
	case 1:
		g.copy(d, g.scratch(), pick(r, 4, 8))
		g.add(SHL, size, g.r(d), g.r(d), Imm(int64(1+r.IntN(4))))
	case 2:
		g.reload(d, slot)
		g.add(op, size, g.r(d), g.r(d), source)
		g.spill(pick(r, slot, slot, g.slots[0]), d)
	case 3:
		loaded := pick(r, RDX, g.scratch())
		g.reload(loaded, slot)
		g.spill(pick(r, g.slots...), g.scratch())
		g.add(op, size, g.r(d), g.r(d), g.r(loaded))
	case 4:
		g.reload(RDX, slot)
		g.add(pick(r, CMP, TEST), size, g.r(pick(r, RDX, d)), pick(r, source, g.r(RDX)))
		g.useFlags()
	case 5:
		g.add(op, size, g.r(d), g.r(d), source)
		g.add(CMP, pick(r, size, size, 1), g.r(d), Imm(0))
		g.useFlags()
	case 6:
		g.call()
	default:
		g.computeVector()
	}
}

func (g *randomFunc) useFlags() {
	for range g.rand.IntN(3) {
		if g.rand.IntN(3) == 0 {
			g.add(MOV, 8, g.r(g.scratch()), Imm(0))
		}
		g.add(SETCC, 1, g.buffer(700+g.rand.IntN(300)), If(Cond(g.rand.IntN(16))))
	}
}

func (g *randomFunc) computeVector() {
	r, n := g.rand, g.length
	d, loaded := pick(r, g.vectors...), pick(r, XMM0+2, XMM0+2, XMM0+1)
	constant := make([]byte, n)
	constant[r.IntN(8)] = byte(r.IntN(4))
	switch r.IntN(5) {
	case 0:
		g.add(MOVDQA, n, g.r(loaded), M(g.Constant(constant)))
	case 1:
		g.add(pick(r, VZERO, VONES), n, g.r(loaded))
	case 2:
		if g.frame.Features.Has(cpu.AVX2) {
			g.add(pick(r, VPBROADCASTD, VPBROADCASTQ), n, g.r(loaded), M(g.Constant(constant[:8])))
			break
		}
		fallthrough
	default:
		g.reload(loaded, pick(r, g.vectorSlots...))
	}
	a, b := pick(r, loaded, d), pick(r, loaded, pick(r, g.vectors...))
	switch {
	case g.frame.Features.Has(cpu.AVX512) && r.IntN(2) == 0:
		g.add(VPTERNLOGQ, n, g.r(d), g.r(d), g.r(a), g.r(b), Imm(int64(r.IntN(256))))
	case !g.frame.Features.Has(cpu.AVX2):
		a = d
		fallthrough
	default:
		g.add(pick(r, PADDB, PADDD, PSUBQ, PXOR, PANDN), n, g.r(d), g.r(a), g.r(b))
	}
	g.spill(pick(r, g.vectorSlots...), d)
}

func (g *randomFunc) call() {
	if g.callee == 0 {
		return
	}
	FrameOf(g.f).Outgoing = 8
	g.add(MOV, 8, M(Address{Space: Outgoing}), g.r(g.scratch()))
	g.add(CALL, 0, Direct(g.callee), Out(g.in(RAX, 8), RAX))
	g.add(ADD, 8, g.buffer(8), g.r(RAX))
	g.loadAll()
}

// terminate ends a block. Only a branch that burns fuel goes backward.
func (g *randomFunc) terminate(count mir.BlockID) {
	r, b := g.rand, g.block
	forward := func() mir.BlockID { return b + 1 + mir.BlockID(r.IntN(pick(r, 1, 2, 99))%int(count-1-b)) }
	switch r.IntN(5) {
	case 0, 1:
		g.jump(forward())
	case 2:
		g.countingDown[b] = true
		g.add(SUB, 8, g.r(fuelReg), g.r(fuelReg), Imm(1))
		g.add(JCC, 0, If(Greater))
		g.link(g.maybeSplit(1+mir.BlockID(r.IntN(int(b)))), g.maybeSplit(forward()))
	case 3:
		g.branches[b] = pick(r, Below, AboveEqual)
		g.add(ROL, 8, g.r(steerReg), g.r(steerReg), Imm(1))
		g.add(JCC, 0, If(g.branches[b]))
		g.link(g.maybeSplit(forward()), g.maybeSplit(forward()))
	default:
		index := pick(r, RDX, R10, R11)
		g.tables[b] = []int32{2, 0, 1, 0}
		g.copy(index, steerReg, 8)
		g.add(AND, 8, g.r(index), g.r(index), Imm(3))
		g.append(g.Switch(g.in(index, 8), g.tables[b]))
		g.link(g.maybeSplit(forward()), g.maybeSplit(forward()), forward())
	}
}

// maybeSplit may put a block with a move on the way to another, as the allocator does.
func (g *randomFunc) maybeSplit(to mir.BlockID) mir.BlockID {
	if g.rand.IntN(2) == 0 {
		return to
	}
	from, edge := g.block, mir.BlockID(len(g.f.Blocks))
	g.f.Blocks = append(g.f.Blocks, mir.Block{})
	g.block = edge
	g.copy(g.scratch(), g.scratch(), 8)
	g.jump(to)
	g.block = from
	return edge
}

// path is what the function should return.
func (g *randomFunc) path(steer uint64) (hash uint64) {
	left := fuel
	for b := mir.BlockID(0); len(g.f.Blocks[b].Succs) > 0; {
		if g.marked[b] {
			hash = 5*hash + uint64(b)
		}
		taken, position := true, 0
		if cond, ok := g.branches[b]; ok {
			steer = bits.RotateLeft64(steer, 1)
			taken = (steer&1 == 1) == (cond == Below)
		} else if g.countingDown[b] {
			left--
			taken = left > 0
		} else if table := g.tables[b]; table != nil {
			position = int(table[steer&3])
		}
		if !taken {
			position = 1
		}
		b = g.f.Blocks[b].Succs[position]
	}
	return hash
}

// stackArgumentFunc returns three times its stack argument.
func stackArgumentFunc(features cpu.Features) *mir.Func {
	a := newAllocated(features, 1)
	a.add(IMUL, 8, a.r(RAX), M(Address{Space: Incoming}), Imm(3))
	a.add(RET, 0, In(a.in(RAX, 8), RAX))
	a.Finish()
	return a.f
}

func randomBuffer(r *rand.Rand) []byte {
	return slices.Concat(randomState(r), randomState(r))[:bufferSize]
}

package lower

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/base/diag"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
	"pablo/sched"
)

// Selector holds scratch memory that is reused from one function to the next.
// The zero value is ready. It serves one goroutine at a time.
type Selector struct {
	// CPU is a name that --cpu takes. Empty means x86-64. A function that pablo read from a file has its own.
	CPU string
	// CalledOnly, if set, says by symbol which functions no indirect branch can reach.
	CalledOnly []bool

	fn       *module.Function
	symbols  map[graph.Symbol]obj.SymbolID // set if fn stands for a function of another Host
	g        *graph.Graph
	schedule *sched.Schedule
	features cpu.Features

	f       mir.Func
	builder x86.Builder
	code    []mir.Inst    // the storage of all blocks' instructions
	edges   []mir.BlockID // and of their predecessors and successors

	nodes  []nodeInfo
	blocks []blockInfo
	phis   []graph.Node // those that have a value, block by block
	frame  frame
	copied []mir.Var   // for debug information
	fault  *diag.Error // a request that cannot be honoured

	moduleBaseOf map[graph.Node]*moduleBase
	resultAreas  map[graph.Node]x86.Address // by call

	block  cfg.Block  // the block at hand
	node   graph.Node // the node at hand, into which all others are folded
	folded foldedLoad // the last

	args       []x86.Arg
	registers  []x86.Arg // a call's or return's fixed registers
	convention x86.Convention
	results    []mir.Var
}

type nodeInfo struct {
	v       mir.Var    // set once a user has asked for it
	root    graph.Node // the node whose register it shares, or itself
	sibling graph.Node // a later node that its instruction computes as well
	step    graph.Node // of a phi: a sum that is its next value
	waits   bool       // it is such a sum, and is selected at the end of its block
	epoch   int32      // equal for nodes of one block with no effect between them
	order   int32      // rises along each block, and from a block to those that it dominates
	bits    uint8      // its register is zero from this bit up
}

type blockInfo struct {
	id               mir.BlockID
	firstPhi, endPhi int32 // its share of Selector.phis
	phiOperands      int32 // where their operands start
	first, end       int32 // its share of Selector.code
	hasWaiting       bool
	tables           []hoistedTable
	flags            int32 // 1 + the index in Selector.code of what set the flags that it leaves
}

// Select returns fn as machine IR, which is valid until the next call. It fails if fn needed Legalize,
// if its graph is invalid or disagrees with its Signature, or if the schedule is not complete.
func (s *Selector) Select(fn *graph.Function, schedule *sched.Schedule) (*mir.Func, error) {
	if err := s.adopt(fn); err != nil {
		return nil, err
	}
	if s.symbols != nil && (schedule == nil || !schedule.IsComplete(fn.Graph)) {
		return nil, s.errorf("call Schedule.Run on its graph, after the last change to it")
	}
	s.reset(schedule)
	if s.symbols != nil {
		if err := s.admit(); err != nil {
			return nil, err
		}
	}
	s.survey()
	s.findKept()
	s.shareModuleBases()
	for _, b := range slices.Backward(schedule.Order) {
		s.selectBlock(b)
	}
	for _, b := range schedule.Order {
		s.reuseFlags(b)
	}
	s.holdStates()
	s.harden()
	s.linkBlocks()
	s.builder.Finish()
	if s.fn.Variables != nil {
		s.noteHomes()
	}
	if s.fault != nil {
		return nil, s.fault
	}
	return &s.f, nil
}

func (s *Selector) reset(schedule *sched.Schedule) {
	s.g, s.schedule, s.features = s.fn.Graph, schedule, s.fn.Machine.(x86.Machine).Features
	s.f = mir.Func{
		Name:     s.fn.Module.Symbols[s.fn.Symbol].Name,
		Blocks:   dense.Zeroed(s.f.Blocks, len(schedule.Layout)),
		Vars:     append(s.f.Vars[:0], mir.VarInfo{}),
		Operands: s.f.Operands[:0],
	}
	s.builder.Reset(&s.f, s.features)
	x86.FrameOf(&s.f).Pointer = s.fn.Attrs&graph.KeepFramePointer != 0
	x86.FrameOf(&s.f).Compact = s.fn.Thrift != module.ForSpeed
	x86.FrameOf(&s.f).Catching = s.fn.Catching
	s.resultAreas = map[graph.Node]x86.Address{}
	s.code, s.phis = slices.Grow(s.code[:0], len(schedule.Live)), s.phis[:0]
	s.nodes, s.fault, s.folded = ir.Table(s.g, s.nodes), nil, foldedLoad{}
	s.blocks = dense.Zeroed(s.blocks, len(schedule.Blocks))
	s.frame = frame{locals: dense.Zeroed(s.frame.locals, len(s.g.Locals))}
	for i, b := range schedule.Layout {
		s.blocks[b].id = mir.BlockID(i)
	}
}

// selectBlock emits each node's instructions in order and reverses them, and then the whole block.
func (s *Selector) selectBlock(b cfg.Block) {
	s.block = b
	block := &s.schedule.Blocks[b]
	first := len(s.code)
	nodes := block.Nodes
	last := nodes[len(nodes)-1]
	s.node = last
	if s.g.Op(block.End) == graph.Region {
		s.loadHoistedTables()
		s.jump()
	} else if call := s.tailCallIn(block); call >= 0 {
		s.node, nodes = nodes[call], nodes[:call]
		s.tailCall(s.node)
	} else {
		nodes = nodes[:len(nodes)-1]
		s.step(last)
	}
	slices.Reverse(s.code[first:])
	if s.blocks[b].hasWaiting {
		s.selectNodes(nodes, true)
	}
	s.selectNodes(nodes, false)
	s.emitPhis(b)
	slices.Reverse(s.code[first:])
	s.blocks[b].first, s.blocks[b].end = int32(first), int32(len(s.code))
}

func (s *Selector) selectNodes(nodes []graph.Node, waiting bool) {
	for _, n := range slices.Backward(nodes) {
		if s.nodes[n].waits == waiting {
			start := len(s.code)
			s.node = n
			s.selectNode(n)
			slices.Reverse(s.code[start:])
		}
	}
}

func (s *Selector) selectNode(n graph.Node) {
	info, op := &s.nodes[n], s.g.Op(n)
	if op == graph.Global {
		s.findModuleBase(n)
	}
	switch {
	case op == graph.Proj && s.g.Op(s.g.ControlOf(n)) == graph.Catch:
		s.startWay(n)
	case op == graph.Proj, op == graph.Phi, op == graph.Landing:
	case op.IsStep():
		s.step(n)
	case op.IsEffect():
		s.effect(n)
	case op == graph.AddWords, op == graph.SubWords:
		s.carryChain(n)
	case info.v != 0:
		start := len(s.f.Operands)
		s.bind(info.v, s.value(n), start)
	case info.sibling != graph.None:
		s.value(n)
	}
}

// value emits n's instructions and returns the variable that they leave it in.
func (s *Selector) value(n graph.Node) mir.Var {
	g := s.g
	switch op, t := g.Op(n), g.Type(n); {
	case op == graph.Const, op == graph.Global, op == graph.Local:
		return s.materialize(n)
	case op == graph.Load:
		return s.load(t, s.address(g.In(n, graph.InAddress)))
	case op == ir.StackEnd:
		return s.stackEnd()
	case op == ir.Poll:
		return s.condition(n)
	case op == graph.Bitcast:
		return s.bitcast(n)
	case t.IsVector():
		return s.vector(n)
	case op == graph.Extract:
		return s.extract(n)
	case t.IsFloat():
		return s.float(n)
	}
	return s.integer(n)
}

// bind makes result the variable want that users know. If the instructions whose operands
// begin at start define it, they are made to define want instead.
func (s *Selector) bind(want, result mir.Var, start int) {
	if result == want {
		return
	}
	renamed := false
	operands := s.f.Operands[start:]
	for i := range operands {
		if o := &operands[i]; o.Var == result && (renamed || o.Role != mir.Use) {
			o.Var, renamed = want, true
		}
	}
	if !renamed {
		s.add(s.f.NewInst(mir.Copy, mir.Operand{Var: want, Role: mir.Def}, mir.Operand{Var: result}))
	} else if int(result) == len(s.f.Vars)-1 {
		s.f.Vars = s.f.Vars[:result]
	}
}

func (s *Selector) add(inst mir.Inst) { s.addFrom(s.node, inst) }

func (s *Selector) addFrom(origin graph.Node, inst mir.Inst) {
	inst.Line, inst.Position, inst.Node = s.g.LineOf(origin), int32(s.g.PositionOf(origin)), int32(s.node)
	s.code = append(s.code, inst)
}

func (s *Selector) emit(op mir.Op, size int, args ...x86.Arg) {
	s.addFrom(s.originOf(args), s.builder.Inst(op, size, args...))
}

// define emits an instruction whose first argument is the result d.
func (s *Selector) define(d mir.Var, op mir.Op, size int, sources ...x86.Arg) mir.Var {
	s.args = append(append(s.args[:0], x86.R(d)), sources...)
	s.emit(op, size, s.args...)
	return d
}

// gpr, vec and mask emit an instruction and return its result, a new variable of their class.
func (s *Selector) gpr(op mir.Op, size int, sources ...x86.Arg) mir.Var {
	return s.define(s.newGPR(), op, size, sources...)
}

func (s *Selector) vec(op mir.Op, size int, sources ...x86.Arg) mir.Var {
	return s.define(s.f.NewVar(x86.Vec, uint8(max(size, xmmBytes))), op, size, sources...)
}

func (s *Selector) mask(op mir.Op, size int, sources ...x86.Arg) mir.Var {
	return s.define(s.f.NewVar(x86.Mask, 8), op, size, sources...)
}

// newGPR makes a variable that is moved whole, since values of several types may share it.
func (s *Selector) newGPR() mir.Var { return s.f.NewVar(x86.GPR, 8) }

func (s *Selector) newVar(t graph.Type) mir.Var {
	if t.IsInt() {
		return s.newGPR()
	}
	if t == graph.F80 {
		return s.f.NewVar(x86.Vec, xmmBytes)
	}
	return s.f.NewVar(x86.Vec, uint8(max(t.Bytes(), 4)))
}

func (s *Selector) has(want cpu.Features) bool { return s.features.Has(want) }

func (s *Selector) unsupported(n graph.Node) string {
	return "lower: cannot select " + s.g.Describe(n)
}

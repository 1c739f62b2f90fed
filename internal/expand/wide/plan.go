package wide

import (
	"math"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/sched"
)

// A role says how a node gets its value.
type role uint8

const (
	unplanned role = iota
	scalar         // ordinary code between passes computes it
	input          // it lies in the caller's memory
	pattern        // a constant, a counter or a single bit: each pass that needs it makes it up
	inverse        // the complement of another, which costs nothing
	merged         // a wide phi, which has a buffer
	computed       // a pass computes it, and stores it if anything else needs it
	test           // an I1 that a pass leaves: whether a stream has any bit set
)

const (
	noSlot   = -1
	noOutput = -1
	atEnd    = math.MaxInt32 // the stage at which a block hands values on
)

type value struct {
	role       role
	inverted   bool // it is the complement of base
	fromInputs bool // it is a Boolean function of the inputs alone
	stored     bool
	base       graph.Node // what it is, or is the complement of
	home       cfg.Block
	stage      int32
	slot       int32 // which buffer holds it
	output     int32 // which output it is
}

// isOutside reports whether user's pass must find v in a buffer.
func (v *value) isOutside(user *value) bool {
	return v.role == merged || v.role == computed && (v.home != user.home || v.stage != user.stage)
}

// A stage is some scalar code and then a pass. A block needs another stage only to use what
// depends on all of a stream: its test, or any word of it at will.
type stage struct {
	scalars  []graph.Node
	members  []graph.Node // of the pass, each after its operands
	reads    []read
	descends bool // the pass runs from the highest vector down
}

// A read is a use of a value in a buffer.
type read struct {
	node    graph.Node
	shifted bool // it reads lower vectors, which an ascending pass must not have overwritten
}

type blockPlan struct {
	stages   []stage
	phis     []graph.Node // wide or not
	handsOn  []graph.Node // for each wide phi of its successor, in order, the value that it gets
	handsOut []graph.Node // the stored values in the state of its Leave
	liveIn   []graph.Node
	swaps    []swap
}

// A plan says which pass computes each wide value, and which buffer holds it between passes.
type plan struct {
	g      *graph.Graph
	s      *sched.Schedule
	values []value
	blocks []blockPlan
	slots  int32
	lags   bool // some pass reads before the start of a buffer

	addressed bool // some buffer is read at an offset that the program computes
}

func makePlan(g *graph.Graph, s *sched.Schedule) *plan {
	p := &plan{g: g, s: s, values: make([]value, g.Len()), blocks: make([]blockPlan, len(s.Blocks))}
	var returns []graph.Node
	for _, n := range s.Live {
		switch {
		case g.Op(n) == graph.Return:
			returns = append(returns, n)
		case g.Op(n) == ir.Leave:
			p.placeState(n)
		case g.Type(n).IsValue():
			p.place(n, s.BlockOf(n))
		}
	}
	for _, n := range returns {
		p.placeOutputs(n, len(returns) == 1)
	}
	for _, b := range s.Order {
		p.placePhiInputs(b)
	}
	p.findLiveness()
	for _, b := range s.Order {
		p.copySharedPhiInputs(b)
	}
	p.assignSlots()
	return p
}

func (p *plan) roleOf(n graph.Node) role {
	g := p.g
	switch op := g.Op(n); {
	case op == graph.Cmp && g.Type(g.Left(n)).IsWide():
		return test
	case !g.Type(n).IsWide():
		return scalar
	case op == graph.Proj:
		return input
	case op == graph.Phi:
		return merged
	case op == graph.Const, op == graph.Sext, p.isVariableShift(n) && g.Is(g.Left(n), 1):
		return pattern
	case op == graph.Xor && g.Is(g.Right(n), -1):
		return inverse
	}
	return computed
}

func (p *plan) isVariableShift(n graph.Node) bool {
	return isShift(p.g.Op(n)) && p.g.Op(p.g.Right(n)) != graph.Const
}

// streams lists the operands that a member reads a vector at a time.
func (p *plan) streams(n graph.Node) []graph.Node {
	if p.isVariableShift(n) {
		return nil
	}
	if op := p.g.Op(n); isShift(op) || op == graph.Cmp {
		return p.g.Operands(n)[:1]
	}
	return p.g.Operands(n)
}

// place gives n a role and a stage. Its operands have theirs, unless it is a phi.
func (p *plan) place(n graph.Node, home cfg.Block) {
	g := p.g
	v := value{role: p.roleOf(n), base: n, home: home, slot: noSlot, output: noOutput}
	switch {
	case g.Op(n) == graph.Phi:
		v.stored = v.role == merged
		p.blocks[home].phis = append(p.blocks[home].phis, n)
	case v.role == inverse:
		of := p.values[g.Left(n)]
		v.base, v.inverted, v.fromInputs = of.base, !of.inverted, of.fromInputs
	case v.role == input || v.role == pattern:
		v.fromInputs = v.role == input || isUniform(g, n)
	case v.role == scalar:
		p.placeScalar(n, &v)
	default:
		p.placeMember(n, &v)
	}
	p.values = dense.Extended(p.values, g.Len())
	p.values[n] = v
}

func (p *plan) placeScalar(n graph.Node, v *value) {
	if p.g.Op(n) == graph.Const {
		return
	}
	for _, in := range p.g.Operands(n) {
		v.stage = max(v.stage, p.readyAt(in, v.home))
	}
	if p.g.Op(n) == graph.Extract {
		p.readWhole(n, v)
	}
	at := p.stage(v.home, v.stage)
	at.scalars = append(at.scalars, n)
}

func (p *plan) placeMember(n graph.Node, v *value) {
	g := p.g
	first := p.values[g.Left(n)]
	switch op := g.Op(n); op {
	case graph.And, graph.Or, graph.Xor:
		// Character classes share much, and the first pass reads the inputs anyway.
		if v.fromInputs = first.fromInputs && p.values[g.Right(n)].fromInputs; v.fromInputs {
			v.home = 0
		}
	case graph.Cmp:
		if source := p.values[first.base]; source.role == computed {
			v.home = source.home
		} else if source.role == input {
			v.home = 0
		}
	}
	for _, in := range g.Operands(n) {
		v.stage = max(v.stage, p.readyAt(in, v.home))
	}
	if p.isVariableShift(n) {
		p.readWhole(n, v)
		p.lags = true
	}
	for _, in := range p.streams(n) {
		p.readAlong(p.values[in].base, v)
	}
	at := p.stage(v.home, v.stage)
	at.members = append(at.members, n)
}

// readyAt is the first stage of block b that can use n: as a stream, or as a scalar if it is one.
func (p *plan) readyAt(n graph.Node, b cfg.Block) int32 {
	n = p.values[n].base
	if p.values[n].role == pattern && p.g.Op(n) != graph.Const {
		operands := p.g.Operands(n)
		n = operands[len(operands)-1]
	}
	switch v := &p.values[n]; {
	case v.home != b:
		return 0
	case v.role == test:
		return v.stage + 1
	default:
		return v.stage
	}
}

func (p *plan) stage(b cfg.Block, index int32) *stage {
	block := &p.blocks[b]
	block.stages = dense.Extended(block.stages, int(index)+1)
	return &block.stages[index]
}

func (p *plan) canStore(n graph.Node) bool {
	return p.values[n].role == computed || p.values[n].role == merged
}

// readAlong notes that user's pass needs n a vector at a time.
func (p *plan) readAlong(n graph.Node, user *value) {
	if v := &p.values[n]; v.isOutside(user) {
		v.stored = true
		at := p.stage(user.home, user.stage)
		at.reads = append(at.reads, read{node: n})
	}
}

// readWhole puts n's first operand in a buffer, and n in a stage after the pass that fills it.
func (p *plan) readWhole(n graph.Node, user *value) {
	p.addressed = true
	source := p.g.Left(n)
	if !p.canStore(source) {
		home := user.home
		if p.values[source].fromInputs {
			home = 0
		}
		source = p.copyOf(source, home)
		p.g.SetInput(n, graph.InLeft, source)
	}
	v := &p.values[source]
	if v.stored = true; v.role == computed && v.home == user.home {
		user.stage = max(user.stage, v.stage+1)
	}
	at := p.stage(user.home, user.stage)
	at.reads = append(at.reads, read{source, p.g.Op(n) != graph.Extract})
}

// copyOf makes a value that equals n and is stored on its own. The pass that computes n makes it,
// if that is in block b.
func (p *plan) copyOf(n graph.Node, b cfg.Block) graph.Node {
	p.g.Position = p.g.PositionOf(n)
	made := p.g.Unary(graph.Freeze, n)
	p.place(made, b)
	p.values[made].stored = true
	return made
}

// placeOutputs has each result written by the pass that computes it, unless that would repeat.
func (p *plan) placeOutputs(ret graph.Node, isOnly bool) {
	for i, result := range p.g.Inputs(ret)[graph.InResults:] {
		home := p.s.BlockOf(ret)
		if v := p.values[p.values[result].base]; isOnly && v.role == computed && p.s.LoopOf(v.home) == 0 {
			home = v.home
		}
		made := p.copyOf(result, home)
		p.values[made].stored, p.values[made].output = false, int32(i)
	}
}

// widePhis lists the wide phis that b leads to.
func (p *plan) widePhis(b cfg.Block) (phis []graph.Node) {
	if p.g.Op(p.s.Blocks[b].End) != graph.Region {
		return nil
	}
	for _, phi := range p.blocks[p.s.Succs(b)[0]].phis {
		if p.values[phi].role == merged {
			phis = append(phis, phi)
		}
	}
	return phis
}

func (p *plan) placePhiInputs(b cfg.Block) {
	for _, phi := range p.widePhis(b) {
		n := p.g.In(phi, p.s.Blocks[b].Way)
		if !p.canStore(n) {
			n = p.copyOf(n, b)
		}
		p.values[n].stored = true
		p.blocks[b].handsOn = append(p.blocks[b].handsOn, n)
	}
}

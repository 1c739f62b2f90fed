package lower

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/ir"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
	"pablo/sched"
)

func (s *Selector) call(n graph.Node) {
	if ir.IsAssembly(s.g, n) {
		s.assembly(n)
		return
	}
	if s.g.Calls[s.g.Aux(n)].Attrs&graph.MustTail != 0 {
		const why = "this musttail call cannot be a jump: its function calls setjmp, has more to do, or has " +
			"too little room for its arguments"
		s.fault = &diag.Error{Line: int(s.g.LineOf(n)), Column: 1, Message: why}
	}
	signature := s.g.Calls[s.g.Aux(n)].Signature
	c := s.conventionOf(signature)
	x86.FrameOf(&s.f).Outgoing = max(x86.FrameOf(&s.f).Outgoing, c.Stack)
	if c.StackAlign > x86.StackAlign {
		// An object of this alignment has the stack pointer aligned as well.
		s.builder.Object(0, c.StackAlign)
	}
	s.passOnStack(n, c, x86.Address{Space: x86.Outgoing})
	s.passInRegisters(n, c)
	if c.ResultsInMemory() {
		s.registers = append(s.registers, x86.In(s.pointerTo(s.resultArea(n, c)), x86.RDI))
	}
	s.registers[0] = s.callee(n, !s.isUntracked(n))
	s.receiveInRegisters(n, s.resultsOf(n, graph.ProjValue, len(signature.Results)), c.Results)
	catch := ir.CatchOf(s.g, n)
	if catch != graph.None {
		s.receiveThrown(n, catch)
	}
	s.emitCall(x86.CALL, n)
	if s.g.Calls[s.g.Aux(n)].Attrs&graph.ReturnsTwice != 0 {
		s.code[len(s.code)-1].Flags |= mir.ReturnsTwice
	}
	if catch == graph.None {
		s.fetchResults(n, c)
	}
}

// resultArea is where a call leaves results that pass in memory.
func (s *Selector) resultArea(call graph.Node, c *x86.Convention) x86.Address {
	area, ok := s.resultAreas[call]
	if !ok {
		area = s.builder.Object(c.ResultArea.Size, c.ResultArea.Align)
		s.resultAreas[call] = area
	}
	return area
}

// fetchResults follows a call, and takes those of its results that have no register of their own.
func (s *Selector) fetchResults(call graph.Node, c *x86.Convention) {
	results := s.g.Calls[s.g.Aux(call)].Signature.Results
	values := s.resultsOf(call, graph.ProjValue, len(results))
	s.takeHalves(call, values, c.Results)
	for i, v := range values {
		switch t := results[i].Type; {
		case c.ResultsInMemory() && v != 0:
			s.loadInto(v, t, s.resultArea(call, c).Plus(c.Results[i].Offset))
		case c.ResultsInMemory() || c.Results[i].Reg != 0:
		case v == 0:
			s.emit(x86.FPOP, 0)
		default:
			start := len(s.f.Operands)
			s.bind(v, s.pop(t), start)
		}
	}
}

func (s *Selector) callee(call graph.Node, mayLoad bool) x86.Arg {
	target := s.g.In(call, graph.InCallee)
	switch {
	case s.g.Op(target) == graph.Global && !s.isThreadLocal(target):
		return x86.Direct(s.symbolID(target))
	case mayLoad:
		return s.rm(target, 8)
	}
	return s.r(target)
}

// isUntracked reports whether call is indirect, and may reach a function that has no landing mark.
func (s *Selector) isUntracked(call graph.Node) bool {
	g := s.g
	return g.Calls[g.Aux(call)].Attrs&graph.NoLandingMark != 0 && g.Op(g.In(call, graph.InCallee)) != graph.Global
}

func (s *Selector) emitCall(op mir.Op, call graph.Node) {
	if s.isUntracked(call) {
		s.registers = append(s.registers, x86.Untracked())
	}
	s.emit(op, 0, s.registers...)
}

// passed is n in a register, extended as p asks.
func (s *Selector) passed(n graph.Node, p *graph.Param) mir.Var {
	if n == graph.TopNode {
		return s.zero(p.Type)
	}
	if p.Type.IsInt() && (p.Extend == graph.Zext || p.Extend == graph.Sext) {
		return s.extended(n, opSize(p.Type), p.Extend == graph.Sext)
	}
	return s.fresh(n)
}

// storeResult writes n to a place that has room for a power of two bytes. Other compilers expect
// zeros in the bits that an integer has to spare.
func (s *Selector) storeResult(a x86.Address, n graph.Node, t graph.Type) {
	if !t.IsInt() || x86.IsMachineInt(t) {
		s.store(t, a, s.passed(n, &graph.Param{Type: t}))
		return
	}
	room := graph.Int(8 << bits.Len64(uint64(t.Bytes()-1)))
	s.store(room, a, s.passed(n, &graph.Param{Type: t, Extend: graph.Zext}))
}

// passOnStack writes call's stack arguments to area.
func (s *Selector) passOnStack(call graph.Node, c *x86.Convention, area x86.Address) {
	if c.Stack == 0 {
		return
	}
	params := s.g.Calls[s.g.Aux(call)].Signature.Params
	for i, arg := range s.g.Inputs(call)[graph.InArgs:] {
		switch p, a := &params[i], area.Plus(c.Params[i].Offset); {
		case c.Params[i].Reg != 0:
		case p.Align != 0:
			s.copyBytes(a, s.address(arg), p.ByValue)
		case p.Type.IsInt() && p.Type != graph.I32 && p.Type != graph.I64:
			s.store(graph.I64, a, s.passed(arg, p))
		default:
			s.storeNode(a, arg)
		}
	}
}

// passInRegisters starts s.registers with room for the callee, and then call's register arguments.
func (s *Selector) passInRegisters(call graph.Node, c *x86.Convention) {
	signature := s.g.Calls[s.g.Aux(call)].Signature
	s.registers = append(s.registers[:0], x86.Arg{})
	for i, place := range c.Params {
		if place.Reg != 0 {
			s.sendInRegister(s.g.Inputs(call)[graph.InArgs:], signature.Params, c.Params, i)
		}
	}
	if signature.Variadic {
		s.registers = append(s.registers, x86.In(s.number(int64(c.Vectors)), x86.RAX))
	}
}

// tailCallIn returns the position in block of a call that can be a jump, or -1.
func (s *Selector) tailCallIn(block *sched.Block) int {
	g := s.g
	if g.Op(block.End) != graph.Return || g.Op(block.Last) != graph.Proj {
		return -1
	}
	call := g.ControlOf(block.Last)
	if g.Op(call) != graph.Call || s.nodes[block.End].epoch != s.nodes[call].epoch+1 ||
		!mayJump(&s.fn.Function, call, g.Inputs(block.End)[graph.InResults:]) {
		return -1
	}
	site := &g.Calls[g.Aux(call)]
	room := s.conventionOf(s.fn.Signature).Stack
	c := s.conventionOf(site.Signature)
	if c.Stack > room || (c.Stack != 0 || c.ResultsInMemory()) && site.Attrs&graph.MustTail == 0 {
		return -1
	}
	return slices.Index(block.Nodes, call)
}

// mayJump reports whether call is marked as a tail call, and leaves just what fn returns.
func mayJump(fn *graph.Function, call graph.Node, returned []graph.Node) bool {
	g := fn.Graph
	site := &g.Calls[g.Aux(call)]
	if site.Attrs&(graph.Tail|graph.MustTail) == 0 || site.Attrs&(graph.NoTail|graph.ReturnsTwice) != 0 ||
		fn.Attrs&(graph.Realigns|graph.NoTailCalls) != 0 && site.Attrs&graph.MustTail == 0 ||
		fn.Attrs&graph.CallsReturnsTwice != 0 {
		return false
	}
	results := site.Signature.Results
	if i := x86.ReturnedParam(fn.Signature); i >= 0 {
		j := x86.ReturnedParam(site.Signature)
		return j >= 0 && isProj(g, g.In(call, graph.InArgs+j), graph.StartNode, i)
	}
	if len(returned) == 0 {
		return !x86.ReturnsOnX87(site.Signature)
	}
	if len(returned) != len(results) {
		return false
	}
	for i, value := range returned {
		extend := fn.Signature.Results[i].Extend
		if !isProj(g, value, call, i) || extend != 0 && extend != results[i].Extend {
			return false
		}
	}
	return true
}

// isProj reports whether n is the ith value that tuple gives.
func isProj(g *graph.Graph, n, tuple graph.Node, i int) bool {
	return g.Op(n) == graph.Proj && g.ControlOf(n) == tuple && g.Aux(n) == int64(graph.ProjValue+i)
}

func (s *Selector) tailCall(n graph.Node) {
	c := s.conventionOf(s.g.Calls[s.g.Aux(n)].Signature)
	s.passInRegisters(n, c)
	if c.ResultsInMemory() {
		s.registers = append(s.registers, x86.In(s.resultAddress(), x86.RDI))
	}
	s.registers[0] = s.callee(n, false)
	if c.Stack != 0 {
		// The new arguments may be read from the old, which they replace.
		staging := s.builder.Object(c.Stack, x86.StackAlign)
		s.passOnStack(n, c, staging)
		s.copyBytes(incoming(0), staging, c.Stack)
	}
	s.returnKept(c.Params)
	s.emitCall(x86.TAILCALL, n)
}

// conventionOf is valid until the next call.
func (s *Selector) conventionOf(signature *graph.Signature) *x86.Convention {
	s.convention.Assign(signature)
	return &s.convention
}

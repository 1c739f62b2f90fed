// Package inline replaces calls by their callees' bodies, and removes what nothing refers to.
//
// Functions are simplified callees first. Each is then summarized, and stays unchanged
// until all are done, so callers on any core may copy it.
package inline

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/alias"
	"pablo/internal/base/dense"
	"pablo/internal/debug/track"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/sched"
)

// Inliner holds scratch memory, and may be reused.
type Inliner struct {
	Schedule *sched.Schedule
	// OnlyForced leaves every call alone but those that must be inlined.
	OnlyForced bool

	f       *module.Function
	g       *graph.Graph
	alias   alias.Analysis
	grown   *growth
	sites   []site
	places  track.Inlining // of the call at hand, if the module keeps places
	copyOf  []graph.Node
	inputs  []graph.Node
	returns []graph.Node
	unwinding
}

type site struct {
	call   graph.Node
	callee *summary
	isOnly bool // the callee goes away once it is inlined here
}

// Run inlines the calls in the plan's ith function that are worth it. It waits for the callees'
// summaries. When it is run again, it takes only the calls that have become direct, and the
// hinted ones that inlining has brought, which may now be in a loop or have better arguments.
func (in *Inliner) Run(plan *Plan, index int) {
	f, grown := plan.module.Functions[index], &plan.growth[index]
	g := f.Graph
	in.f, in.g, in.grown, in.sites = f, g, grown, in.sites[:0]
	calls, size := grown.open, 0
	if grown.inlined && !slices.ContainsFunc(calls, in.isDirect) {
		return
	}
	for n := range graph.Node(g.Len()) {
		switch size += f.Machine.Size(g, n); {
		case grown.inlined:
		case g.Op(n) == graph.Local:
			grown.own += ir.Object(g, n).Size
		case g.Op(n) == graph.Call:
			calls = append(calls, n)
		}
	}
	grown.open = nil
	for _, call := range calls {
		in.consider(plan, index, call)
	}
	grown.inlined = true
	if len(in.sites) == 0 {
		return
	}
	in.Schedule.FindBlocks(g)
	in.Schedule.EstimateFrequencies()
	left := allowance{size: max(maxCallerSize-size, size/2), frame: frameLimit}
	if plan.recursive[index] {
		left.frame = recursiveFrameLimit
	}
	in.sites = slices.DeleteFunc(in.sites, func(s site) bool {
		if !in.isWorthIt(s, left) {
			return true
		}
		f.Personality = cmp.Or(f.Personality, s.callee.function.Personality)
		left.size, grown.added = left.size-s.callee.size, max(grown.added, s.callee.frame)
		if f.Attrs&graph.CallsReturnsTwice != 0 {
			left.frame -= s.callee.frame // its objects share no slots
		}
		if s.callee.size > plainLimit {
			grown.copied += s.callee.copied + s.callee.size
		}
		return false
	})
	for _, s := range in.sites {
		if g.Permit("inline") {
			in.inline(s)
			inherit(f, s.callee.function)
		}
	}
}

// consider lists a call among the sites if it can be inlined.
func (in *Inliner) consider(plan *Plan, index int, call graph.Node) {
	g := in.g
	if !in.isDirect(call) {
		if g.Op(call) == graph.Call {
			in.grown.open = append(in.grown.open, call)
		}
		return
	}
	callee, made := plan.summaryFor(index, ir.SymbolOf(g, g.In(call, graph.InCallee))), &g.Calls[g.Aux(call)]
	if callee == nil || !ir.Matches(made.Signature, callee.function.Signature) {
		return
	}
	if callee.attrs&graph.NoUnwind != 0 {
		g.Touch(ir.CatchOf(g, call))
	}
	made.Attrs, made.Borrowed = made.Attrs|callee.attrs, callee.borrowed
	if callee.order != nil && made.Attrs&(graph.NoInline|graph.MustTail) == 0 {
		in.sites = append(in.sites, site{call, callee, callee.onlyCall && !in.grown.inlined})
	}
}

func (in *Inliner) isDirect(n graph.Node) bool {
	return in.g.Op(n) == graph.Call && in.g.Op(in.g.In(n, graph.InCallee)) == graph.Global
}

// inherit has a caller ask for what the code of a callee needs. One that has opted out of the
// stack protector stays out, since it may be the function that sets the canary's value.
func inherit(caller, callee *module.Function) {
	caller.Attrs |= callee.Attrs & (graph.NoBuiltins | graph.NoJumpTables)
	caller.FastMath = caller.FastMath || callee.FastMath
	caller.Machine = caller.Machine.Inheriting(callee.Machine)
	ours, theirs := &caller.Hardening, callee.Hardening
	if ours.Protector != module.ProtectNone && theirs.Protector != module.ProtectNone {
		ours.Protector, ours.BufferSize = max(ours.Protector, theirs.Protector), min(ours.BufferSize, theirs.BufferSize)
	}
	if theirs.ProbeSize != 0 {
		ours.ProbeSize = min(cmp.Or(ours.ProbeSize, theirs.ProbeSize), theirs.ProbeSize)
	}
}

// confine marks an object of the callee as alive only during a call.
func (in *Inliner) confine(local, call graph.Node, entry *graph.Cursor, hasStart bool) {
	g := in.g
	if g.FindProj(call, graph.ProjMemory) == graph.None {
		return
	}
	if !hasStart {
		entry.Write(graph.LifeStart, 0, local)
	}
	endAt := func(control, memory graph.Node) {
		if memory != graph.None {
			end := g.Add(graph.LifeEnd, graph.Memory, 0, control, graph.None, local)
			g.MoveUses(memory, end)
			g.SetInput(end, graph.InMemory, memory)
		}
	}
	endAt(g.FindProj(call, graph.ProjControl), g.FindProj(call, graph.ProjMemory))
	if in.landing != graph.None {
		endAt(g.ControlOf(in.landing), g.FindProj(in.landing, graph.ProjMemory))
	}
}

func (in *Inliner) inline(s site) {
	g, from := in.g, s.callee.function.Graph
	if g.Position = g.PositionOf(s.call); in.f.Module.Debug.Places {
		in.places.Start(g, from, in.f.Variables, s.callee.function.Variables, g.Position)
	}
	entry := graph.Cursor{Graph: g, Control: g.ControlOf(s.call), Memory: g.In(s.call, graph.InMemory)}
	args := slices.Clone(g.Inputs(s.call)[graph.InArgs:])
	in.detachCatch(s.call)
	in.adopted = dense.Zeroed(in.adopted, len(s.callee.function.Handlers))
	// A call in the callee may be a jump only if nothing of this frame can reach it.
	lost := graph.Tail &^ g.Calls[g.Aux(s.call)].Attrs
	for i, p := range s.callee.function.Signature.Params {
		if p.ByValue > 0 {
			private := g.NewLocal(p.ByValue, p.Align)
			in.confine(private, s.call, &entry, false)
			g.SetFlags(entry.Write(graph.MemCopy, 0, private, args[i], g.Const(graph.I64, p.ByValue)), graph.Disjoint)
			args[i], lost = private, graph.Tail
		}
	}
	caller, atEntry := module.CallerState(g, s.call), graph.None
	in.copyOf, in.returns = ir.Table(from, in.copyOf), in.returns[:0]
	for _, n := range s.callee.order {
		if from.Op(n) == graph.Local {
			hasStart := ir.HasUser(from, n, graph.LifeStart)
			if in.copyOf[n] = in.copyNode(from, n, 0); !hasStart || !ir.HasUser(from, n, graph.LifeEnd) {
				in.confine(in.copyOf[n], s.call, &entry, hasStart)
			}
		}
	}
	in.copyOf[graph.EntryControl], in.copyOf[graph.EntryMemory] = entry.Control, entry.Memory
	for _, n := range s.callee.order {
		switch {
		case n <= graph.EntryMemory, from.Op(n) == graph.Local:
		case from.ControlOf(n) == graph.StartNode:
			in.copyOf[n] = args[from.Aux(n)-graph.ProjValue]
		case from.Op(n) == graph.Return:
			in.returns = append(in.returns, n)
		case from.Op(n) == graph.Catch:
			in.copyOf[n] = in.copyNode(from, n, lost)
			g.SetAux(in.copyOf[n], in.adoptHandler(s.callee.function, from.Aux(n)))
		default:
			in.copyOf[n] = in.copyNode(from, n, lost)
			if caller != graph.None && ir.HasScope(from.Op(n)) && module.Site(from, n).Complete {
				module.AddCaller(g, in.copyOf[n], caller)
			}
			if from.Op(n) == ir.SafePoint && module.Site(from, n).Reason == deopt.Entry {
				atEntry = in.copyOf[n]
			}
		}
	}
	for _, n := range s.callee.order {
		if op := from.Op(n); op == graph.Phi || op == graph.Region {
			for i, input := range from.Inputs(n) {
				g.SetInput(in.copyOf[n], i, in.copyOf[input])
			}
		}
	}
	if in.f.Module.Debug.Places {
		in.places.Finish(in.copyOf, args)
	}
	g.Because("inline")
	if caller != graph.None {
		ir.Bypass(g, caller)
	}
	in.joinReturns(s.call, from)
	if in.landing != graph.None {
		in.joinUnwinding()
	}
	if atEntry != graph.None {
		ir.Bypass(g, atEntry) // the caller's own bounds any recursion
	}
}

func (in *Inliner) copyNode(from *graph.Graph, n graph.Node, lost graph.Attrs) graph.Node {
	g, op, t := in.g, from.Op(n), from.Type(n)
	if op == graph.Const {
		if v, ok := from.Int(n); ok {
			return g.Const(t, v)
		}
		return g.BigConst(t, from.Big(n))
	}
	in.inputs = in.inputs[:0]
	for _, input := range from.Inputs(n) {
		in.inputs = append(in.inputs, in.copyOf[input])
	}
	if g.Position = from.PositionOf(n); in.f.Module.Debug.Places {
		g.Position = in.places.Position(g.Position)
	}
	var clone graph.Node
	if aux := ir.CopyAux(g, from, n); op.IsPure() && t.IsValue() && op != graph.Proj {
		clone = g.MakeFlagged(op, from.Flags(n), t, aux, in.inputs[0], in.inputs[1:]...)
	} else {
		clone = g.Add(op, t, aux, in.inputs[0], in.inputs[1:]...)
		g.SetFlags(clone, from.Flags(n))
	}
	if ir.HasScope(op) {
		g.SetAux(clone, module.AddScope(g, module.Scope(from, n)))
	}
	if op == graph.Call {
		g.Calls[g.Aux(clone)].Attrs &^= lost
		isIndirect := from.Op(from.In(n, graph.InCallee)) != graph.Global
		if isIndirect || from.Calls[from.Aux(n)].Attrs&graph.InlineHint != 0 {
			in.grown.open = append(in.grown.open, clone)
		}
		if in.landing != graph.None && ir.MayUnwind(from.Calls[from.Aux(n)].Attrs) {
			in.throwers = append(in.throwers, clone)
		}
	}
	g.SetName(clone, from.Name(n))
	return clone
}

// joinReturns replaces the call's results by what the callee's Returns were given.
// Result i of a call is input i of a Return.
func (in *Inliner) joinReturns(call graph.Node, from *graph.Graph) {
	g := in.g
	g.Position = g.PositionOf(call)
	returned := func(i int) []graph.Node {
		in.inputs = in.inputs[:0]
		for _, r := range in.returns {
			in.inputs = append(in.inputs, in.copyOf[from.In(r, i)])
		}
		return in.inputs
	}
	region := graph.TopNode
	if len(in.returns) > 1 {
		region = g.Add(graph.Region, graph.Control, 0, graph.None, returned(graph.InControl)...)
	}
	for proj := range g.Uses(call) {
		switch i, t := int(g.Aux(proj)), g.Type(proj); {
		case len(in.returns) == 1:
			g.Replace(proj, returned(i)[0])
		case t == graph.Control:
			g.Replace(proj, region)
		case len(in.returns) > 1:
			g.Replace(proj, g.Add(graph.Phi, t, 0, region, returned(i)...))
		case t == graph.Memory:
			g.Replace(proj, g.In(call, graph.InMemory))
		default:
			g.Replace(proj, g.Const(t, 0))
		}
	}
	g.Remove(call)
}

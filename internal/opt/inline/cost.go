package inline

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// Sizes are those of target.Costs.
const (
	coldLimit     = 5    // for a call that is rarely made
	plainLimit    = 40   // for a callee, after what its arguments save
	hintedLimit   = 65   // the same, if the source says inline
	loopFactor    = 2    // for a call that a loop repeats
	onlyCallLimit = 4000 // for a callee that then goes away
	maxCallerSize = 12000
	forcedExcess  = 100000 // past which even alwaysinline is refused, lest a chain of them explode
	maxSavedSize  = 600    // no constant arguments make a larger callee worth copying

	// Along a chain of calls each body is copied into the next, and so the first again and again.
	// These bound all the copying that went into a callee, as multiples of its size.
	maxRecopies       = 6
	maxForcedRecopies = 16
	forcedSlack       = 4000 // for wrappers that fold to almost nothing, as those of vectors do

	// What inlining may add to a frame. It stays there during other calls, and so through recursion.
	frameLimit          = 1 << 13
	recursiveFrameLimit = 1 << 10

	coldFreq = 1.0 / 64
	loopFreq = 4
)

// summary is what callers need to know of a simplified function.
type summary struct {
	function *module.Function
	attrs    graph.Attrs  // that its body was found to have
	borrowed uint16       // as in graph.CallSite
	order    []graph.Node // its live nodes, inputs first; nil if it is not to be inlined
	size     int
	growth
	frame      int64
	passedBits int // of the longest vector in its calls, whose convention depends on the machine
	onlyCall   bool
	savings    []saving // by parameter
}

// growth is what inlining has done to a function.
type growth struct {
	copied     int   // the size of all large bodies that were copied into it, or into those
	own, added int64 // at least what its own objects need, and those of its callees once they share slots
	inlined    bool
	open       []graph.Node // calls to look at again: the indirect ones, and hinted ones that came with a callee
}

// saving is how much of a function folds away if an argument is a constant, or a stack object.
type saving struct{ constant, local int }

// Summarize publishes the plan's ith function, which is now simplified, to its callers.
func (in *Inliner) Summarize(plan *Plan, index int) {
	f := plan.module.Functions[index]
	if plan.calls[index] == 0 && !plan.addressed[index] {
		return
	}
	g := f.Graph
	in.f, in.g = f, g
	s := &summary{function: f, attrs: graph.NoWrites | graph.NoUnwind, growth: plan.growth[index]}
	for _, p := range f.Signature.Params {
		s.frame, s.own = s.frame+p.ByValue, s.own+p.ByValue
	}
	copyable := f.Attrs&(graph.NoInline|graph.CallsReturnsTwice|graph.ReturnsTwice) == 0
	for n := graph.Node(1); int(n) < g.Len(); n++ {
		s.size += f.Machine.Size(g, n)
		switch g.Op(n) {
		case graph.Local:
			s.frame += ir.Object(g, n).Size
		case graph.StackAlloc, graph.FrameAddress, graph.ReturnAddress, graph.VaStart:
			copyable = false
		case graph.Call:
			site := &g.Calls[g.Aux(n)]
			copyable = copyable && site.Attrs&graph.MustTail == 0
			if !ir.IsAssembly(g, n) {
				passed := max(longestVector(site.Signature.Params), longestVector(site.Signature.Results))
				s.passedBits = max(s.passedBits, passed)
			}
			if in.letsUnwind(n) {
				s.attrs &^= graph.NoUnwind
			}
		}
		if writesShared(f, n) {
			s.attrs &^= graph.NoWrites
		}
	}
	if f.Borrowed {
		s.attrs = 0 // a call that stays reaches another body, which may do more on its way to the same result
	} else if !in.OnlyForced {
		in.alias.Analyze(f, nil)
		s.borrowed = in.alias.BorrowedParams()
	}
	s.frame = min(s.frame, s.own+s.added)
	s.onlyCall = plan.isOnlyCall(index) && s.copied <= maxRecopies*s.size
	limit := maxSavedSize
	if s.onlyCall {
		limit = onlyCallLimit
	}
	if copyable && (s.size <= limit && !in.OnlyForced || f.Attrs&graph.AlwaysInline != 0) {
		in.Schedule.Place(g)
		s.order = slices.Clone(in.Schedule.Live)
		s.savings = findSavings(f)
	}
	plan.summaries[index] = s
}

// longestVector allows for lanes that pass as bytes.
func longestVector(params []graph.Param) (bits int) {
	for _, p := range params {
		if t := p.Type; t.IsVector() {
			bits = max(bits, t.Lanes()*int(max(t.Elem().Bits(), 8)))
		}
	}
	return bits
}

func writesShared(f *module.Function, n graph.Node) bool {
	g := f.Graph
	switch op := g.Op(n); {
	case op == graph.Call:
		return g.Calls[g.Aux(n)].Attrs&graph.NoWrites == 0 && ir.SymbolOf(g, g.In(n, graph.InCallee)) != f.Symbol
	case ir.IsPlainWrite(op):
		base, _ := ir.SplitOffset(g, g.In(n, graph.InAddress))
		return g.Op(base) != graph.Local
	}
	return g.Op(n).IsEffect()
}

func findSavings(f *module.Function) []saving {
	g := f.Graph
	savings := make([]saving, len(f.Signature.Params))
	for param := range g.Uses(graph.StartNode) {
		if i := g.Aux(param) - graph.ProjValue; i >= 0 {
			savings[i] = saving{savedByConstant(g, param, 3), savedByLocal(g, param)}
		}
	}
	return savings
}

// savedByConstant guesses what folds if n is a constant, looking depth operations ahead.
func savedByConstant(g *graph.Graph, n graph.Node, depth int) int {
	const branchSaving, divisionSaving, directCallSaving = 12, 8, 30
	saved := 0
	for user, i := range g.Uses(n) {
		switch op := g.Op(user); {
		case op == graph.If:
			saved += branchSaving
		case op == graph.Switch:
			saved += branchSaving * (g.UseCount(user) - 1)
		case op == graph.Call && i == graph.InCallee:
			saved += directCallSaving
		case op.Traps() && op != graph.Load && i == 2, ir.IsPlainWrite(op) && i == graph.InLength:
			saved += divisionSaving
		case op.IsPure() && !op.Traps() && op != graph.Phi && depth > 0 && othersAreConstant(g, user, i):
			saved += 1 + savedByConstant(g, user, depth-1)
		}
	}
	return saved
}

func othersAreConstant(g *graph.Graph, n graph.Node, except int) bool {
	for i, input := range g.Operands(n) {
		if i+1 != except && g.Op(input) != graph.Const {
			return false
		}
	}
	return true
}

// savedByLocal counts the accesses that become plain values if address is a stack object's.
func savedByLocal(g *graph.Graph, address graph.Node) int {
	saved := 0
	for user, i := range g.Uses(address) {
		switch op := g.Op(user); {
		case (op == graph.Load || op == graph.Store) && i == graph.InAddress:
			saved += 2
		case op == graph.AddPtr && othersAreConstant(g, user, 1):
			saved += 2 * g.UseCount(user)
		case op != graph.MemCopy && op != graph.MemSet:
			return 0
		}
	}
	return saved
}

// allowance is what inlining may still add to a function.
type allowance struct {
	size  int
	frame int64
}

func (in *Inliner) isWorthIt(s site, left allowance) bool {
	g, callee := in.g, s.callee
	attrs := callee.function.Attrs | g.Calls[g.Aux(s.call)].Attrs
	ours, theirs := in.f.Machine, callee.function.Machine
	callSize := ours.Size(g, s.call)
	personality := cmp.Or(callee.function.Personality, in.f.Personality)
	switch {
	case in.f.Personality != 0 && in.f.Personality != personality:
		return false
	case min(callee.passedBits, ours.PassedVectorBits()) != min(callee.passedBits, theirs.PassedVectorBits()):
		return false
	case attrs&graph.AlwaysInline != 0:
		if left.size < -forcedExcess || callee.copied > maxForcedRecopies*callee.size+forcedSlack {
			const why = "an alwaysinline function stays a call here, since inlining has grown it too much"
			in.f.Warn(g.LineOf(s.call), why)
			return false
		}
		return true
	case in.OnlyForced, !ours.Includes(theirs):
		return false
	case callee.size <= callSize && callee.frame == 0:
		return true
	case callee.size > left.size, callee.frame > left.frame:
		return false
	}
	freq := in.Schedule.Blocks[in.Schedule.BlockOf(s.call)].Freq
	if attrs&(graph.Cold|graph.NoReturn) != 0 {
		return false
	}
	if s.isOnly {
		return true
	}
	cost := callee.size - callSize
	for i, arg := range g.Inputs(s.call)[graph.InArgs:] {
		switch base, _ := ir.SplitOffset(g, arg); g.Op(base) {
		case graph.Const, graph.Global:
			cost -= callee.savings[i].constant
		case graph.Local:
			cost -= callee.savings[i].local
		}
	}
	limit := plainLimit
	if attrs&graph.InlineHint != 0 {
		limit = hintedLimit
	}
	switch inLoop := in.Schedule.LoopOf(in.Schedule.BlockOf(s.call)) != 0; {
	case in.f.Thrift == module.Smallest:
		limit = 0
	case freq < coldFreq && !inLoop, in.f.Thrift == module.Small:
		limit = coldLimit
	case freq > loopFreq:
		limit *= loopFactor
	}
	return cost <= limit
}

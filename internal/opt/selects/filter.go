package selects

import (
	"math"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
	"pablo/internal/ir/module"
)

// A filter is a branch on a loop's data that guards a sum of floats. Its order keeps the loop scalar, and
// its latency hides the work of the arms, so even loads are better done always than mispredicted.
const (
	maxFilterCost  = 16
	maxFilterSteps = 8 // from the branch to the loop's header, either way
	maxFilterDepth = 8 // of the condition, and of the sum
)

// RunOnFilters takes the filters whose sums may be regrouped, once the vectorizer has left them scalar.
// It converts no other diamond, whose branch may by then be on poison.
func (c *Converter) RunOnFilters(g *graph.Graph) {
	c.g, c.machine, c.spare, c.isLate = g, module.FunctionOf(g).Machine, graph.None, true
	for n := graph.Node(g.Len() - 1); n > 0; n-- {
		if g.Op(n) == graph.If {
			g.Position = g.PositionOf(n)
			c.convert(n)
		}
	}
	c.isLate = false
	for n := range graph.Node(g.Len()) {
		if g.Op(n) == graph.Select {
			c.shortenSum(n, graph.Reassociates)
		}
	}
}

// isFilter reports whether a diamond that ends in region, with c.phis, is a filter.
func (c *Converter) isFilter(branch, region graph.Node, i, j int) bool {
	g := c.g
	cond := g.In(branch, graph.InCondition)
	for _, phi := range c.phis {
		for _, arms := range [...][2]int{{i, j}, {j, i}} {
			sum, next := g.In(phi, arms[0]), g.In(phi, arms[1])
			if !g.Type(phi).IsFloat() || g.Op(sum) != graph.Phi || sum == next || !c.addsTo(sum, next, maxFilterDepth) {
				continue
			}
			header := g.ControlOf(sum)
			walks := func(n graph.Node) bool { return g.ControlOf(n) == header && g.Type(n).IsWord() }
			carries := func(n graph.Node) bool { return n == sum }
			return c.isWholeLoop(header, branch, region) && c.reachesPhi(cond, walks) && !c.reachesPhi(cond, carries)
		}
	}
	return false
}

// addsTo reports whether n is sum after additions that will stay scalar.
func (c *Converter) addsTo(sum, n graph.Node, depth int) bool {
	g := c.g
	adds := func(in graph.Node) bool { return c.addsTo(sum, in, depth/2) }
	switch op := g.Op(n); {
	case n == sum || depth == 0:
		return n == sum
	case op == graph.Select:
		return adds(g.In(n, graph.InIfTrue)) && adds(g.In(n, graph.InIfFalse))
	case op == graph.FAdd || op == graph.FSub:
		return (c.isLate || g.Flags(n)&graph.Reassociates == 0) && slices.ContainsFunc(g.Operands(n), adds)
	}
	return false
}

// reachesPhi reports whether a short search finds n to be computed from a phi that is wanted.
func (c *Converter) reachesPhi(n graph.Node, wanted func(phi graph.Node) bool) bool {
	g, budget := c.g, maxFilterDepth*maxFilterDepth
	var search func(n graph.Node) bool
	search = func(n graph.Node) bool {
		if budget--; budget < 0 || !g.Type(n).IsValue() {
			return false
		}
		if g.Op(n) == graph.Phi {
			return wanted(n)
		}
		return slices.ContainsFunc(g.Operands(n), search)
	}
	return search(n)
}

// isWholeLoop reports whether only tests and merges lie between a header and a diamond, and on the way back.
func (c *Converter) isWholeLoop(header, branch, region graph.Node) bool {
	g := c.g
	above := g.ControlOf(branch)
	for i := 0; i < maxFilterSteps && g.Op(above) == graph.Proj && g.Op(g.ControlOf(above)) == graph.If; i++ {
		above = g.ControlOf(g.ControlOf(above))
	}
	return above == header && c.leadsTo(header, region, maxFilterSteps)
}

func (c *Converter) leadsTo(header, control graph.Node, steps int) bool {
	if control == header || steps == 0 {
		return control == header
	}
	g, next := c.g, ir.Successor(c.g, control)
	goesOn := func(way int64) bool { return c.leadsTo(header, g.FindProj(next, way), steps/2) }
	switch g.Op(next) {
	case graph.Region:
		return c.leadsTo(header, next, steps-1)
	case ir.SafePoint:
		return c.leadsTo(header, g.FindProj(next, graph.ProjControl), steps-1)
	case graph.If:
		return goesOn(graph.ProjTrue) || goesOn(graph.ProjFalse)
	}
	return false
}

// loadsOn appends the loads of a way that has nothing else, but for the Region that it leads to.
func (c *Converter) loadsOn(loads []graph.Node, way graph.Node) (_ []graph.Node, region graph.Node) {
	g := c.g
	for user := range g.Uses(way) {
		switch op := g.Op(user); {
		case op == graph.Region:
			region = user
		case op == graph.Load && isPlain(g.Type(user)) && len(loads) < maxFilterCost:
			loads = append(loads, user)
		default:
			return loads, graph.None
		}
	}
	return loads, region
}

func isPlain(t graph.Type) bool { return t.IsWord() || t == graph.F32 || t == graph.F64 }

// raiseLoads moves c.loads above their branch. Where they would not have run, they read a zero in the
// frame. Anything else there could be a denormal, on which arithmetic is slow.
func (c *Converter) raiseLoads(branch graph.Node) {
	g := c.g
	if len(c.loads) == 0 {
		return
	}
	if c.spare == graph.None {
		c.spare = g.NewLocal(8, 8)
		store := g.Add(graph.Store, graph.Memory, 0, graph.EntryControl, graph.None, c.spare, g.Const(graph.I64, 0))
		for user, i := range g.Uses(graph.EntryMemory) {
			if ir.SliceTaken(g, user, i) == 0 {
				g.SetInput(user, i, store)
			}
		}
		g.SetInput(store, graph.InMemory, graph.EntryMemory)
	}
	for _, load := range c.loads {
		address := g.Select(c.taken(g.ControlOf(load)), g.In(load, graph.InAddress), c.spare)
		g.SetInput(load, graph.InAddress, address)
		g.SetInput(load, graph.InControl, g.ControlOf(branch))
		g.SetAux(load, int64(graph.NewAccess(1, g.Access(load).Tag()).InSlice(g.Access(load).Slice())))
	}
}

// shortenSum turns cond ? sum + x : sum into sum + (cond ? x : -0), which takes the choice out of a loop's
// chain of dependences. The sum may have no flags but those allowed.
func (c *Converter) shortenSum(n graph.Node, allowed graph.Flags) {
	g, t := c.g, c.g.Type(n)
	if t != graph.F32 && t != graph.F64 {
		return
	}
	for _, arms := range [...][2]int{{graph.InIfTrue, graph.InIfFalse}, {graph.InIfFalse, graph.InIfTrue}} {
		add, sum := g.In(n, arms[0]), g.In(n, arms[1])
		at := slices.Index(g.Operands(add), sum)
		isSum := g.Op(add) == graph.FAdd && g.Flags(add)&^allowed == 0 && at >= 0 && g.UseCount(add) == 1
		if !isSum || g.Op(sum) != graph.Phi || !c.isQuiet(sum, graph.None, maxFilterDepth) ||
			!g.Permit("choose what to add") {
			continue
		}
		var terms [graph.InIfFalse + 1]graph.Node
		terms[arms[0]], terms[arms[1]] = g.Operands(add)[1-at], g.Const(t, eval.FloatPattern(t, math.Copysign(0, -1)))
		g.Position = g.PositionOf(n)
		term := g.Select(g.In(n, graph.InCondition), terms[graph.InIfTrue], terms[graph.InIfFalse])
		g.Replace(n, g.Binary(graph.FAdd, sum, term))
		return
	}
}

// isQuiet reports whether a float is sure not to be a signalling NaN, which adding -0 would change.
// That is assumed of sum.
func (c *Converter) isQuiet(n, sum graph.Node, depth int) bool {
	g := c.g
	choices := g.Operands(n)
	switch op := g.Op(n); {
	case n == sum || op == graph.FAdd:
		return true
	case op == graph.Const:
		return !math.IsNaN(eval.FloatValue(g.Type(n), g.Aux(n)))
	case op == graph.Select:
		choices = choices[1:]
	case op != graph.Phi || len(choices) > maxFilterDepth:
		return false
	case sum == graph.None:
		sum = n
	}
	return depth > 0 && !slices.ContainsFunc(choices, func(in graph.Node) bool { return !c.isQuiet(in, sum, depth/2) })
}

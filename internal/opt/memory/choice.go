package memory

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/alias"
	"pablo/internal/ir"
)

const (
	maxChoiceDepth = 3  // of Selects within each other
	maxChoiceWays  = 8  // of a phi, each of which gets a copy of every load
	maxWrites      = 16 // between a load and an earlier one that shows that its address is good
)

// choice is a load whose address is one of several, as that of C++'s std::max is.
type choice struct {
	load      graph.Node
	offset    int64 // from the address that is chosen
	hasLocal  bool
	needsLoad bool // of memory other than a stack object's
}

// loadBeforeChoosing turns each such load into a choice of values, if that may free a stack object or costs no load.
func (o *Optimizer) loadBeforeChoosing() {
	g := o.g
	var loads []graph.Node
	for n := range graph.Node(g.Len()) {
		if g.Op(n) != graph.Load || g.ControlOf(n) == graph.None || !isPlain(g.Type(n)) {
			continue
		}
		if base, _ := ir.SplitOffset(g, g.In(n, graph.InAddress)); g.Op(base) == graph.Select || g.Op(base) == graph.Phi && o.mergesLocal(base) {
			loads = append(loads, n)
		}
	}
	if len(loads) == 0 {
		return
	}
	o.Schedule.FindBlocks(g)
	for _, n := range loads {
		address := g.In(n, graph.InAddress)
		base, offset := ir.SplitOffset(g, address)
		c, value := &choice{load: n, offset: offset}, graph.None
		g.Position = g.PositionOf(n)
		switch {
		case !o.isOnlyRead(base, maxChoiceDepth):
		case g.Op(base) == graph.Phi && o.isAtMerge(n, base) && g.Permit("load on each way to a merge"):
			value = o.loadOnEachWay(c, base)
		case g.Op(base) == graph.Select && o.canLoadAll(c, base, maxChoiceDepth) && (c.hasLocal || !c.needsLoad) &&
			g.Permit("load before choosing"):
			value = o.loadAll(c, base)
		}
		if value != graph.None {
			g.Replace(n, value)
			o.removeIfUnused(address)
		}
	}
}

func (o *Optimizer) mergesLocal(phi graph.Node) bool {
	ways := o.g.Operands(phi)
	return len(ways) <= maxChoiceWays && slices.ContainsFunc(ways, func(address graph.Node) bool {
		base, _ := ir.SplitOffset(o.g, address)
		return o.g.Op(base) == graph.Local
	})
}

// isOnlyRead reports whether an address will be gone once its loads are.
func (o *Optimizer) isOnlyRead(address graph.Node, depth int) bool {
	g := o.g
	if depth < 0 || g.UseCount(address) > maxUses {
		return false
	}
	for user, i := range g.Uses(address) {
		op := g.Op(user)
		passesOn := op == graph.Select || op == graph.AddPtr && i == graph.InLeft && g.Op(g.Right(user)) == graph.Const
		if isRead := op == graph.Load || passesOn && o.isOnlyRead(user, depth-1); !isRead {
			return false
		}
	}
	return true
}

// canLoadAll reports whether each address that may be chosen can be read, whether it is chosen or not.
func (o *Optimizer) canLoadAll(c *choice, address graph.Node, depth int) bool {
	g := o.g
	if g.Op(address) == graph.Select {
		ways := g.Operands(address)[1:]
		return depth > 0 && o.canLoadAll(c, ways[0], depth-1) && o.canLoadAll(c, ways[1], depth-1)
	}
	base, offset := ir.SplitOffset(g, address)
	if g.Op(base) == graph.Local {
		c.hasLocal = true
		return alias.IsAlwaysReadable(g, alias.Location{Base: base, Offset: offset + c.offset, Size: g.Type(c.load).Bytes()})
	}
	earlier := o.earlierLoad(c, address)
	if earlier == graph.None {
		return false
	}
	c.needsLoad = c.needsLoad || g.In(earlier, graph.InMemory) != g.In(c.load, graph.InMemory)
	return true
}

// earlierLoad is one that is sure to have read the same as c would at an address, with nothing since that could free it. Else it is None.
func (o *Optimizer) earlierLoad(c *choice, address graph.Node) graph.Node {
	g := o.g
	base, offset := ir.SplitOffset(g, address)
	state := g.In(c.load, graph.InMemory)
	for range maxWrites {
		if g.UseCount(state) > maxUses {
			break
		}
		for n := range g.Uses(state) {
			if g.Op(n) != graph.Load || g.Type(n) != g.Type(c.load) {
				continue
			}
			its, at := ir.SplitOffset(g, g.In(n, graph.InAddress))
			if its == base && at == offset+c.offset && o.comesNoLater(g.ControlOf(n), g.ControlOf(c.load)) {
				return n
			}
		}
		if op := g.Op(state); !ir.IsPlainWrite(op) && !ir.IsLifeMarker(op) {
			break
		}
		state = g.In(state, graph.InMemory)
	}
	return graph.None
}

// comesNoLater reports whether control is sure to have reached one value by the time that it reaches another.
func (o *Optimizer) comesNoLater(first, second graph.Node) bool {
	s := o.Schedule
	x, y := s.BlockOf(first), s.BlockOf(second)
	if x == cfg.None || y == cfg.None {
		return false
	}
	return first == second || s.Dominates(x, y) && (x != y || first == s.Blocks[x].Head)
}

func (o *Optimizer) loadAll(c *choice, address graph.Node) graph.Node {
	g := o.g
	if g.Op(address) == graph.Select {
		test, x, y := g.Operands(address)[0], g.Operands(address)[1], g.Operands(address)[2]
		return g.Select(test, o.loadAll(c, x), o.loadAll(c, y))
	}
	at := graph.Cursor{Graph: g, Control: g.ControlOf(c.load), Memory: g.In(c.load, graph.InMemory)}
	if earlier := o.earlierLoad(c, address); earlier != graph.None && g.In(earlier, graph.InMemory) == at.Memory {
		return earlier
	}
	// What c promises of its memory may not be so of one that is not chosen.
	return at.Load(g.Type(c.load), g.Offset(address, c.offset), 0)
}

// isAtMerge reports whether a load may run as soon as control reaches the phi of its address, which heads no loop.
func (o *Optimizer) isAtMerge(load, phi graph.Node) bool {
	g, s := o.g, o.Schedule
	region, state := g.ControlOf(phi), g.In(load, graph.InMemory)
	b := s.BlockOf(region)
	if g.ControlOf(load) != region || b == cfg.None || slices.ContainsFunc(s.Preds(b), func(from cfg.Block) bool { return s.IsBackEdge(from, b) }) {
		return false
	}
	return g.Op(state) == graph.Phi || s.BlockOf(o.producer(state)) != b
}

func (o *Optimizer) loadOnEachWay(c *choice, addresses graph.Node) graph.Node {
	g := o.g
	region, state := g.ControlOf(addresses), g.In(c.load, graph.InMemory)
	values := g.AddPhi(region, g.Type(c.load))
	for way := 1; way < len(g.Inputs(region)); way++ {
		at := graph.Cursor{Graph: g, Control: g.In(region, way), Memory: state}
		if g.Op(state) == graph.Phi && g.ControlOf(state) == region {
			at.Memory = g.In(state, way)
		}
		g.SetInput(values, way, at.Load(g.Type(c.load), g.Offset(g.In(addresses, way), c.offset), g.Access(c.load)))
	}
	return values
}

// removeIfUnused lets the objects that an address was made of be split at once.
func (o *Optimizer) removeIfUnused(address graph.Node) {
	g := o.g
	if op := g.Op(address); g.UseCount(address) > 0 || op != graph.AddPtr && op != graph.Select && op != graph.Phi {
		return
	}
	operands := slices.Clone(g.Operands(address))
	g.Remove(address)
	for _, n := range operands {
		if g.Type(n) == graph.Ptr && g.Op(n) != graph.AddPtr {
			o.removeIfUnused(n)
		}
	}
}

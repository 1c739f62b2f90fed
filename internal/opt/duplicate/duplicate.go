// Package duplicate gives one edge into a Region its own copy of the blocks that follow.
// That is the heart of jump threading, and of loop rotation, peeling and unrolling.
//
// It needs a swept graph. Between Start and Repair the graph is not in SSA form, and nothing
// else may change it. Copies are not folded: value numbering must follow.
package duplicate

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/sched"
)

// Duplicator copies blocks. It needs a Schedule, and may be reused.
type Duplicator struct {
	// Schedule describes the graph as it was at Start, until Repair.
	*sched.Schedule

	g         *graph.Graph
	members   dense.Groups[graph.Node] // by block
	inSet     []bool                   // by block
	copyOf    []graph.Node             // by original node, for the copy being made
	home      []graph.Node             // by node: a control value in its block
	joins     []graph.Node             // by way out of a branch: the Region that joins it with its copies
	rounds    []graph.Node             // the first node of each call of Copy
	originals []graph.Node             // by each node from the first copy on, or None
	phis      []graph.Node
	inputs    []graph.Node
	repairer
}

// Start places g's nodes in blocks.
func (d *Duplicator) Start(g *graph.Graph) {
	d.g = g
	d.Place(g)
	d.members.Reset(len(d.Blocks))
	d.home, d.copyOf, d.joins = ir.Table(g, d.home), ir.Table(g, d.copyOf), ir.Table(g, d.joins)
	d.lastSlice = 0
	for _, n := range d.Live {
		if g.Op(n) == graph.MergeMem {
			d.lastSlice = max(d.lastSlice, graph.Slice(max(len(g.Operands(n)), 1)-1))
		}
		if n > graph.EntryMemory && (g.ControlOf(n) != graph.None || len(g.Operands(n)) > 0) {
			d.members.Add(d.BlockOf(n), n)
			d.home[n] = d.Blocks[d.BlockOf(n)].Head
		}
	}
	d.members.Seal()
	d.inSet = dense.Zeroed(d.inSet, len(d.Blocks))
	d.copies, d.rounds, d.originals = d.copies[:0], d.rounds[:0], d.originals[:0]
}

// Nodes lists what lies in b, constants aside, each node after its inputs unless it is a phi.
func (d *Duplicator) Nodes(b cfg.Block) []graph.Node { return d.members.Of(b) }

// Copy copies blocks for an input of the first one's Region, which loses that input: its last
// takes the place. The blocks are in reverse postorder, and only the first is entered from
// outside them. Where the copy leaves them, or returns to the first, it joins the original.
//
// Sets that are copied before one Repair must be the same or share no block, none may lead
// straight into another's first block, and the first block must stay reachable.
func (d *Duplicator) Copy(blocks []cfg.Block, input int) {
	g := d.g
	first := d.Blocks[blocks[0]].Head
	d.rounds = append(d.rounds, graph.Node(g.Len()))
	for _, b := range blocks {
		d.inSet[b] = true
		module.VariablesOf(d.g).HideBeforeCopy(d.Nodes(b))
	}
	d.copyOf[first] = g.In(first, input)
	d.record(first, d.copyOf[first], blocks[0])
	for _, b := range blocks {
		for _, n := range d.Nodes(b) {
			if g.Op(n) == graph.Phi && b == blocks[0] {
				d.record(n, g.In(n, input), b)
			} else if n != first {
				d.copyNode(n, b)
			}
		}
	}
	d.phis = g.Phis(d.phis[:0], first)
	g.RemoveEdge(first, d.phis, input)
	for _, b := range blocks {
		d.connect(b, blocks[0])
	}
	for _, b := range blocks {
		d.inSet[b] = false
		for _, n := range d.Nodes(b) {
			d.copyOf[n] = graph.None
		}
	}
}

func (d *Duplicator) mapped(n graph.Node) graph.Node {
	if int(n) < len(d.copyOf) && d.copyOf[n] != graph.None {
		return d.copyOf[n]
	}
	return n
}

// copyNode copies n even if no input has a copy here: another set may copy one, and Repair may
// then give n an input that only its own block has. Regions and phis are filled by connect.
func (d *Duplicator) copyNode(n graph.Node, b cfg.Block) {
	g := d.g
	op := g.Op(n)
	d.inputs = d.inputs[:0]
	for _, in := range g.Inputs(n) {
		d.inputs = append(d.inputs, d.mapped(in))
	}
	g.Position = g.PositionOf(n)
	clone := g.Add(op, g.Type(n), ir.CopyAux(g, g, n), d.inputs[0], d.inputs[1:]...)
	g.SetFlags(clone, g.Flags(n))
	g.SetName(clone, g.Name(n))
	d.originals = append(dense.Extended(d.originals, int(clone)-len(d.copyOf)), n)
	d.record(n, clone, b)
	d.setHome(clone, d.copyOf[d.Blocks[b].Head])
}

func (d *Duplicator) record(n, clone graph.Node, b cfg.Block) {
	d.copyOf[n] = clone
	if t := d.g.Type(n); t != graph.Tuple && t != graph.Void {
		d.copies = append(d.copies, copied{n, clone, d.copyOf[d.Blocks[b].Head], len(d.rounds)})
	}
}

func (d *Duplicator) setHome(n, control graph.Node) {
	d.home = dense.Extended(d.home, int(n)+1)
	d.home[n] = control
}

// connect gives the copy of b its successors.
func (d *Duplicator) connect(b, first cfg.Block) {
	g, block := d.g, &d.Blocks[b]
	if g.Op(block.End) != graph.Region {
		for _, next := range d.Succs(b) {
			if !d.inSet[next] {
				d.joinWay(d.Blocks[next].Head)
			}
		}
		return
	}
	region, input := block.End, 0
	for user, i := range g.Uses(block.Last) {
		if user == region {
			input = i
		}
	}
	d.phis = g.Phis(d.phis[:0], region)
	if next := d.Succs(b)[0]; d.inSet[next] && next != first {
		g.SetInput(d.copyOf[region], input, d.copyOf[block.Last])
		for _, phi := range d.phis {
			g.SetInput(d.copyOf[phi], input, d.mapped(g.In(phi, input)))
		}
		return
	}
	g.AppendInputs(region, d.copyOf[block.Last])
	for _, phi := range d.phis {
		g.AppendInputs(phi, d.mapped(g.In(phi, input)))
	}
}

// joinWay joins a way out of a branch with the same way out of its copy.
func (d *Duplicator) joinWay(way graph.Node) {
	g := d.g
	g.Position = g.PositionOf(way)
	if d.joins[way] == graph.None {
		d.joins[way] = g.Add(graph.Region, graph.Control, 0, graph.None)
		g.SetName(d.joins[way], g.Name(way))
		g.MoveUses(way, d.joins[way])
		g.AppendInputs(d.joins[way], way)
	}
	g.AppendInputs(d.joins[way], g.Add(graph.Proj, graph.Control, g.Aux(way), d.copyOf[g.ControlOf(way)]))
}

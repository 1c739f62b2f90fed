package duplicate

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
)

// copied says that value stands for original from control's block on.
type copied struct {
	original, value, control graph.Node
	round                    int // which call of Copy made it, from 1
}

type use struct {
	user     graph.Node
	input    int
	variable ssa.Variable
}

type definition struct {
	variable ssa.Variable
	value    graph.Node
	isCopy   bool
}

type repairer struct {
	copies     []copied
	renamer    ssa.Renamer
	variableOf []ssa.Variable // by original node: 1 + its first variable, or -1 if it needs none
	slices     []graph.Slice  // by variable
	lastSlice  graph.Slice    // of those that meet at barriers
	uses       dense.Groups[use]
	edgeUses   dense.Groups[use]
	defs       dense.Groups[definition]
	versions   versions
}

// Repair restores SSA form: each use of a copied value gets the version that reaches it.
func (d *Duplicator) Repair() {
	if len(d.copies) == 0 {
		return
	}
	g, r := d.g, &d.renamer
	variables := module.VariablesOf(d.g)
	if variables.HasBindings() {
		d.confine(variables)
	}
	d.FindBlocks(g)
	r.Reset(g, &d.Flow)
	d.variableOf = ir.Table(g, d.variableOf)
	d.slices = d.slices[:0]
	d.uses.Reset(len(d.Blocks))
	d.edgeUses.Reset(len(d.Blocks))
	d.defs.Reset(len(d.Blocks))
	// A copy of a phi is the value on its edge, which may itself have been copied.
	for _, c := range d.copies {
		if int(c.value) < len(d.copyOf) {
			d.variableOf[c.value] = neededByCopy
		}
	}
	for _, c := range d.copies {
		if g.Type(c.original) == graph.Control {
			d.repin(c.original)
			continue
		}
		if v := d.variableOf[c.original]; v == 0 || v == neededByCopy {
			d.declare(c.original, v == neededByCopy)
		}
		if d.variableOf[c.original] > 0 {
			d.define(c.original, c.value, d.blockAt(c.control), true)
		}
	}
	d.uses.Seal()
	d.edgeUses.Seal()
	d.defs.Seal()
	for _, b := range d.Order {
		d.declareMentions(b)
	}
	for b := range ssa.Rename(d.Schedule, r) {
		d.repairBlock(b)
	}
	for phi, v := range r.Phis() {
		if d.slices[v] != 0 {
			g.SetAux(phi, int64(d.slices[v]))
		}
	}
	if variables.HasBindings() {
		d.repairVariables(variables)
	}
}

const (
	noVariable   ssa.Variable = -1
	neededByCopy ssa.Variable = -2
)

// joined is the control value that now holds what hung on the given one at Start.
func (d *Duplicator) joined(control graph.Node) graph.Node {
	if int(control) < len(d.joins) && d.joins[control] != graph.None {
		return d.joins[control]
	}
	return control
}

func (d *Duplicator) blockAt(control graph.Node) cfg.Block { return d.BlockOf(d.joined(control)) }

// repin moves the guard of each load or division that sank below control, which may no
// longer dominate it, down to where it lies.
func (d *Duplicator) repin(control graph.Node) {
	for user := range d.g.Uses(control) {
		if !d.g.Op(user).Traps() {
			continue
		}
		if home := d.joined(d.home[user]); home != graph.None && d.BlockOf(home) != d.BlockOf(control) {
			d.g.SetInput(user, graph.InControl, home)
		}
	}
}

// declare lists the uses of n that lie outside its block, and makes n a variable if there are any.
func (d *Duplicator) declare(n graph.Node, needed bool) {
	g, home := d.g, d.blockAt(d.home[n])
	d.variableOf[n] = noVariable
	useBy := func(user graph.Node, i int) use {
		d.newVariables(n, home)
		return use{user, i, d.variable(n, ir.SliceTaken(g, user, i))}
	}
	if needed {
		d.newVariables(n, home)
	}
	for user, i := range g.Uses(n) {
		if g.Op(user) == graph.Phi {
			d.edgeUses.Add(d.UseBlock(user, i), useBy(user, i))
		} else if b := d.blockAt(d.home[user]); b != home && b != cfg.None {
			d.uses.Add(b, useBy(user, i))
		}
	}
}

// slicesOf gives the slices of which n is a state: all that meet at barriers if it follows one.
func (d *Duplicator) slicesOf(n graph.Node) (first, last graph.Slice) {
	if d.g.Op(n) == graph.Proj && d.g.Type(n) == graph.Memory {
		return 0, d.lastSlice
	}
	if d.g.Type(n) == graph.Memory {
		first = ir.SliceOf(d.g, n)
	}
	return first, first
}

// newVariables gives n a variable for each of its slices, unless it has them.
func (d *Duplicator) newVariables(n graph.Node, home cfg.Block) {
	if d.variableOf[n] != noVariable {
		return
	}
	d.variableOf[n] = 1 + ssa.Variable(len(d.slices))
	for slice, last := d.slicesOf(n); slice <= last; slice++ {
		d.renamer.NewVariable(d.g.Type(n), d.g.Name(n))
		d.slices = append(d.slices, slice)
	}
	d.define(n, n, home, false)
}

func (d *Duplicator) variable(n graph.Node, slice graph.Slice) ssa.Variable {
	if first, last := d.slicesOf(n); first != last {
		return d.variableOf[n] - 1 + ssa.Variable(slice)
	}
	return d.variableOf[n] - 1
}

func (d *Duplicator) define(original, value graph.Node, b cfg.Block, isCopy bool) {
	for slice, last := d.slicesOf(original); slice <= last; slice++ {
		d.defs.Add(b, definition{d.variable(original, slice), value, isCopy})
	}
}

// declareMentions tells the renamer what repairBlock will do.
func (d *Duplicator) declareMentions(b cfg.Block) {
	r, defs := &d.renamer, d.defs.Of(b)
	for _, def := range defs {
		if !def.isCopy {
			r.Assigns(def.variable, b)
		}
	}
	for _, u := range d.uses.Of(b) {
		r.Reads(u.variable, b)
	}
	for _, def := range defs {
		if def.isCopy && d.variableOf[def.value] > 0 {
			r.Reads(d.variable(def.value, d.slices[def.variable]), b)
		}
	}
	for _, def := range defs {
		r.Assigns(def.variable, b)
	}
	for _, u := range d.edgeUses.Of(b) {
		r.Reads(u.variable, b)
	}
}

// repairBlock relies on copies standing at the end of a block, after all that it held before.
func (d *Duplicator) repairBlock(b cfg.Block) {
	g, r, defs := d.g, &d.renamer, d.defs.Of(b)
	for _, def := range defs {
		if !def.isCopy {
			r.Set(def.variable, def.value)
		}
	}
	for _, u := range d.uses.Of(b) {
		g.SetInput(u.user, u.input, r.Get(u.variable))
	}
	// Phis all read before any writes.
	for i, def := range defs {
		if def.isCopy && d.variableOf[def.value] > 0 {
			defs[i].value = r.Get(d.variable(def.value, d.slices[def.variable]))
		}
	}
	for _, def := range defs {
		if def.isCopy {
			r.Set(def.variable, def.value)
		}
	}
	for _, u := range d.edgeUses.Of(b) {
		g.SetInput(u.user, u.input, r.Get(u.variable))
	}
}

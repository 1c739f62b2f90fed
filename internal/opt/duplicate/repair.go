package duplicate

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/ssa"
)

// copied says that value stands for original from control's block on.
type copied struct{ original, value, control graph.Node }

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
	variableOf []ssa.Variable // by original node: 1 + its variable, or -1 if it needs none
	uses       dense.Groups[use]
	edgeUses   dense.Groups[use]
	defs       dense.Groups[definition]
}

// Repair restores SSA form: each use of a copied value gets the version that reaches it.
func (d *Duplicator) Repair() {
	if len(d.copies) == 0 {
		return
	}
	g, r := d.g, &d.renamer
	d.FindBlocks(g)
	r.Reset(g, &d.Flow)
	d.variableOf = ir.Table(g, d.variableOf)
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
		if v := d.variableOf[c.original]; v > 0 {
			d.defs.Add(d.blockAt(c.control), definition{v - 1, c.value, true})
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
	variable := func() ssa.Variable {
		if d.variableOf[n] == noVariable {
			v := d.renamer.NewVariable(g.Type(n), g.Name(n))
			d.variableOf[n] = v + 1
			d.defs.Add(home, definition{v, n, false})
		}
		return d.variableOf[n] - 1
	}
	if needed {
		variable()
	}
	for user, i := range g.Uses(n) {
		if g.Op(user) == graph.Phi {
			d.edgeUses.Add(d.UseBlock(user, i), use{user, i, variable()})
		} else if b := d.blockAt(d.home[user]); b != home && b != cfg.None {
			d.uses.Add(b, use{user, i, variable()})
		}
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
		if v := d.variableOf[def.value]; def.isCopy && v > 0 {
			r.Reads(v-1, b)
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
		if v := d.variableOf[def.value]; def.isCopy && v > 0 {
			defs[i].value = r.Get(v - 1)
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

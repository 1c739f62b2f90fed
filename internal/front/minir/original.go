package minir

import (
	"errors"
	"slices"

	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// translateOriginal finds what fn was before allocation.
func (d *Document) translateOriginal(fn *Function, m Machine, a *regalloc.Allocator) (*translation, error) {
	if d.originals == nil {
		d.originals = map[string]*Function{}
		for _, original := range d.Original.Functions {
			d.originals[original.Label] = original
		}
	}
	if d.originals[fn.Label] == nil {
		return nil, d.Errorf(fn.Pos, "%s has no function %s", d.Original.File, fn.Label)
	}
	t, err := d.Original.translate(d.originals[fn.Label], m)
	if err != nil {
		return nil, err
	}
	a.Names = t.names()
	return t, t.locate(a.CheckSSA(t.ssa))
}

// compare proves t's allocation against its true original, whose operations come first in t.ops.
// Blocks and variables are matched by name.
func (t *translation) compare(original *translation, allocated *mir.Func) error {
	before, after := original.ssa, new(mir.Func)
	allocated.CopyTo(after)
	names := t.matchVars(original, after)
	sources, err := t.matchBlocks(original, after)
	if err != nil {
		return err
	}
	checker := regalloc.Checker{Names: mir.Names{Op: t.names().Op, Var: func(v mir.Var) string { return names[v] }}}
	err = checker.Check(before, after)
	if fault, ok := errors.AsType[*regalloc.Error](err); ok {
		if fault.Block = sources[fault.Block]; int(fault.Inst.Node) <= len(original.ops) {
			fault.Inst.Node = 0 // its place is in the other file
		}
	}
	return t.locate(err)
}

// matchVars gives after the original's variables, and both of them those that the allocator added.
func (t *translation) matchVars(original *translation, after *mir.Func) (names []string) {
	before, byName := original.ssa, map[string]mir.Var{}
	for v, info := range original.fn.Vars {
		byName[info.Name], names = mir.Var(v), append(names, info.Name)
	}
	own, number := after.Vars, make([]mir.Var, len(after.Vars))
	after.Vars = slices.Clone(before.Vars)
	for v := 1; v < len(own); v++ {
		name := t.fn.Vars[v].Name
		if number[v] = byName[name]; number[v] == 0 {
			number[v], names = before.NewVar(own[v].Class, own[v].Bytes), append(names, name)
			after.Vars = append(after.Vars, own[v])
		}
		after.Vars[number[v]].Bytes = own[v].Bytes
	}
	for i := range after.Operands {
		after.Operands[i].Var = number[after.Operands[i].Var]
	}
	return names
}

// matchBlocks puts after's blocks in the original's order, and returns where each one came from.
func (t *translation) matchBlocks(original *translation, after *mir.Func) (sources []mir.BlockID, err error) {
	if first := original.fn.Blocks[0].Label; t.fn.Blocks[0].Label != first || (t.first == 0) != (original.first == 0) {
		return nil, t.doc.Errorf(t.fn.Blocks[0].Pos, "function %s must start as the original does, at block %s",
			t.fn.Label, first)
	}
	byLabel := map[string]mir.BlockID{}
	for b, block := range original.fn.Blocks {
		byLabel[block.Label] = original.blockID(mir.BlockID(b))
	}
	own, number := after.Blocks, make([]mir.BlockID, len(after.Blocks))
	sources = make([]mir.BlockID, len(original.ssa.Blocks))
	for b, block := range t.fn.Blocks {
		id, known := byLabel[block.Label]
		if !known {
			id, sources = mir.BlockID(len(sources)), append(sources, 0)
		}
		sources[id] = t.blockID(mir.BlockID(b))
		number[sources[id]] = id
	}
	after.Blocks = make([]mir.Block, len(sources))
	for b, block := range own {
		for i, s := range block.Succs {
			block.Succs[i] = number[s]
		}
		after.Blocks[number[b]] = mir.Block{Insts: block.Insts, Succs: block.Succs}
	}
	return sources, nil
}

package minir

import (
	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// Stats is what an allocation of one function costs.
type Stats struct {
	Function                string
	Spills, Reloads, Copies Count
	Pressure                []Pressure // of the classes that have any
	Proved                  bool       // the allocation is another's, so only the pressure before it is known
}

// Count is a number of operations, and the sum of their blocks' frequencies.
type Count struct {
	Plain    int
	Weighted float64
}

// Add adds other to c.
func (c *Count) Add(other Count) {
	c.Plain, c.Weighted = c.Plain+other.Plain, c.Weighted+other.Weighted
}

// Pressure is the most registers of a class that live values fill at once, counted with aliasing.
type Pressure struct {
	Class         string
	Registers     int // that the class has
	Before, After int // spilling
}

// stats leaves out the copies that move nothing, and all of them unless registers are assigned.
func (t *translation) stats(a *regalloc.Allocator, f *mir.Func, proved, assigned bool) (stats Stats, err error) {
	stats = Stats{Function: t.fn.Label, Proved: proved}
	if stats.Pressure, err = t.pressure(a, f, proved); err != nil {
		return stats, err
	}
	frequencies, err := a.Frequencies(f)
	if err != nil {
		return stats, err
	}
	names := t.names()
	for b := range f.Blocks {
		once := Count{1, float64(frequencies[b])}
		for i := range f.Blocks[b].Insts {
			inst := &f.Blocks[b].Insts[i]
			switch name, operands := names.OfOp(inst), f.OperandsOf(inst); {
			case name == OpSpill:
				stats.Spills.Add(once)
			case name == OpReload:
				stats.Reloads.Add(once)
			case name == OpCopy && assigned && len(operands) == 2 && operands[0].Reg != operands[1].Reg:
				stats.Copies.Add(once)
			}
		}
	}
	return stats, nil
}

func (t *translation) pressure(a *regalloc.Allocator, f *mir.Func, proved bool) (list []Pressure, err error) {
	a.Names = mir.Names{}
	before, err := a.Pressure(t.ssa)
	after := make([]int, len(before))
	if err == nil && !proved {
		spilled, _ := regalloc.Unassign(t.ssa, f)
		after, err = a.Pressure(spilled)
	}
	if err != nil {
		return nil, err
	}
	for c, class := range f.File.Classes {
		if before[c] > 0 {
			list = append(list, Pressure{class.Name, len(class.Registers), before[c], after[c]})
		}
	}
	return list, nil
}

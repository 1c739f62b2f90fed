package minir

import (
	"pablo/internal/mir"
	"pablo/internal/regalloc"
)

// Stats is what an allocation of one function costs.
type Stats struct {
	Function                string
	Spills, Reloads, Copies Count
	Pressure                []Pressure // of the classes that have any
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
func (t *translation) stats(a *regalloc.Allocator, f *mir.Func, assigned bool) (Stats, error) {
	stats := Stats{Function: t.fn.Label}
	before, err := a.Measure(t.ssa)
	if err != nil {
		return stats, err
	}
	spilled, _ := regalloc.Unassign(t.ssa, f)
	a.Names.Var = nil
	after, err := a.Measure(spilled)
	if err != nil {
		return stats, err
	}
	for c, class := range f.File.Classes {
		if before.Pressure[c] > 0 {
			stats.Pressure = append(stats.Pressure, Pressure{class.Name, len(class.Registers), before.Pressure[c], after.Pressure[c]})
		}
	}
	names := t.names()
	for b := range f.Blocks {
		once := Count{1, float64(after.Frequencies[b])}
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

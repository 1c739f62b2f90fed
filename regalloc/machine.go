package regalloc

import (
	"errors"
	"fmt"
	"slices"

	"pablo/regalloc/mir"
)

// machine is a register file with its aliasing worked out.
type machine struct {
	units       []units // by register
	clobbers    []units // by mir.Inst.Clobbers
	volatile    units   // all that some clobber set destroys
	allocatable units
	classes     []class
	pools       []pool
}

type class struct {
	registers []mir.Reg
	has       []bool // by register
	units     units
	size      int32   // units in its smallest register
	pools     []int32 // those that its values draw on
}

// A pool is a set of units that several classes compete for. Pressure fits if no pool is
// overdrawn. It counts the classes that lie within it and whose registers are large enough.
type pool struct {
	units     units
	minSize   int32
	registers []mir.Reg // of its classes, if any has more than one unit
}

func newMachine(file *mir.RegisterFile) (*machine, error) {
	if err := validateFile(file); err != nil {
		return nil, err
	}
	m := &machine{clobbers: make([]units, 1, len(file.Clobbers)+1)}
	if err := m.findUnits(file.Registers); err != nil {
		return nil, err
	}
	for _, set := range file.Clobbers {
		m.clobbers = append(m.clobbers, m.unitsOf(set))
		m.volatile.add(m.unitsOf(set))
	}
	for _, c := range file.Classes {
		has := make([]bool, len(m.units))
		info := class{registers: c.Registers, has: has, units: m.unitsOf(c.Registers), size: MaxUnits}
		for _, r := range c.Registers {
			info.has[r] = true
			info.size = min(info.size, m.units[r].count())
		}
		m.allocatable.add(info.units)
		m.classes = append(m.classes, info)
	}
	for i := range m.classes {
		if own := m.classes[i].units; !own.empty() {
			m.addPools(own)
			m.addPools(m.bank(own))
		}
	}
	return m, nil
}

func (m *machine) findUnits(registers []mir.Register) error {
	m.units = make([]units, len(registers))
	open := make([]bool, len(registers))
	leaves := 0
	var visit func(r mir.Reg) error
	visit = func(r mir.Reg) error {
		switch {
		case open[r]:
			return errors.New("register " + registers[r].Name + " contains itself")
		case !m.units[r].empty():
			return nil
		case len(registers[r].Parts) > 0:
			open[r] = true
			for _, part := range registers[r].Parts {
				if err := visit(part); err != nil {
					return err
				}
			}
			open[r], m.units[r] = false, m.unitsOf(registers[r].Parts)
		case leaves == MaxUnits:
			return fmt.Errorf("the target has more than %d indivisible registers", MaxUnits)
		default:
			m.units[r] = unit(leaves)
			leaves++
		}
		return nil
	}
	for r := 1; r < len(registers); r++ {
		if err := visit(mir.Reg(r)); err != nil {
			return err
		}
	}
	return nil
}

func (m *machine) unitsOf(registers []mir.Reg) (all units) {
	for _, r := range registers {
		all.add(m.units[r])
	}
	return all
}

// bank grows set by every class that overlaps it, directly or not.
func (m *machine) bank(set units) units {
	for before := (units{}); before != set; {
		before = set
		for i := range m.classes {
			if m.classes[i].units.overlaps(set) {
				set.add(m.classes[i].units)
			}
		}
	}
	return set
}

// addPools makes a pool over set for each size of register in it.
func (m *machine) addPools(set units) {
	for i := range m.classes {
		smallest := &m.classes[i]
		known := func(p pool) bool { return p.units == set && p.minSize == smallest.size }
		if smallest.units.empty() || !smallest.units.within(set) || slices.ContainsFunc(m.pools, known) {
			continue
		}
		p := pool{units: set, minSize: smallest.size}
		for j := range m.classes {
			if c := &m.classes[j]; !c.units.empty() && c.units.within(set) && c.size >= p.minSize {
				c.pools = append(c.pools, int32(len(m.pools)))
				p.registers = append(p.registers, c.registers...)
			}
		}
		slices.Sort(p.registers)
		p.registers = slices.Compact(p.registers)
		if p.minSize == 1 && m.unitsOf(p.registers) == set {
			p.registers = nil
		}
		m.pools = append(m.pools, p)
	}
}

// capacity is how many units of p are usable while blocked is not.
func (m *machine) capacity(p *pool, blocked units) int32 {
	if p.registers == nil {
		return p.units.without(blocked).count()
	}
	var usable units
	for _, r := range p.registers {
		if !m.units[r].overlaps(blocked) {
			usable.add(m.units[r])
		}
	}
	return usable.count()
}

// firstFree is the first register of c outside busy, or zero.
func (m *machine) firstFree(c mir.Class, busy units) mir.Reg {
	for _, r := range m.classes[c].registers {
		if !m.units[r].overlaps(busy) {
			return r
		}
	}
	return 0
}

// isFree reports whether r is a register of c outside busy.
func (m *machine) isFree(r mir.Reg, c mir.Class, busy units) bool {
	return m.classes[c].has[r] && !m.units[r].overlaps(busy)
}

package x86

import (
	"pablo/graph"
	"pablo/internal/target"
	"pablo/internal/target/cpu"
)

// Machine is the target.Machine of a set of features.
type Machine struct{ cpu.Features }

func (m Machine) HasFloats() bool { return !m.Has(cpu.NoSSE) }

// Includes allows for bars: code that may use the vector registers may not go where they are barred.
func (m Machine) Includes(other target.Machine) bool {
	theirs := other.(Machine).Features
	return m.Has(theirs&^cpu.Bars) && theirs.Has(m.Features&(cpu.NoSSE|cpu.NoX87|cpu.NoImplicitVectors))
}

func (m Machine) Inheriting(callee target.Machine) target.Machine {
	return Machine{m.Features | callee.(Machine).Features&cpu.NoImplicitVectors}
}

// PreferredVectorBits leaves the widest registers out, since loops are often short.
func (m Machine) PreferredVectorBits() int {
	if !m.OffersVectors() {
		return 0
	}
	return min(m.VectorBits(), 256)
}

func (Machine) ReturnsInRegisters(results []graph.Param) bool {
	c := Convention{Results: make([]Place, len(results))}
	return c.placeResults(results)
}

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

// PreferredVectorBits leaves the widest registers out on the first processors to have them, which slow down for them.
func (m Machine) PreferredVectorBits() int {
	switch {
	case !m.OffersVectors():
		return 0
	case m.Has(cpu.PrefersXMM):
		return 128
	case m.Has(cpu.PrefersYMM) || !m.Has(cpu.VBMI):
		return min(m.VectorBits(), 256)
	}
	return m.VectorBits()
}

func (m Machine) VectorRegisters() int {
	if m.Has(cpu.AVX512) {
		return 32
	}
	return 16
}

func (Machine) ReturnsInRegisters(results []graph.Param) bool {
	c := Convention{Results: make([]Place, len(results))}
	return c.placeResults(results)
}

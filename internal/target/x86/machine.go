package x86

import (
	"pablo/graph"
	"pablo/internal/target"
	"pablo/internal/target/cpu"
)

// Machine is the target.Machine of a set of features.
type Machine struct{ cpu.Features }

// Includes allows for bars: code that may use the vector registers may not go where they are barred.
func (m Machine) Includes(other target.Machine) bool {
	theirs := other.(Machine).Features
	return m.Has(theirs&^cpu.Bars) && theirs.Has(m.Features&cpu.Bars)
}

// PreferredVectorBits leaves the widest registers out, since loops are often short.
func (m Machine) PreferredVectorBits() int {
	if !m.OffersVectors() {
		return 0
	}
	return min(m.VectorBits(), 256)
}

func (m Machine) PassedVectorBits() int { return m.VectorBits() }

func (Machine) ReturnsInRegisters(results []graph.Param) bool {
	c := Convention{Results: make([]Place, len(results))}
	return c.placeResults(results)
}

package lower

import (
	"slices"

	"pablo/graph"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// The vectors that selection itself needs, such as a shuffle's control, are no nodes that the scheduler
// could hoist. A small loop gets them in registers here. The allocator loads one again if it needs the room.

// maxTableBlock is the most nodes that a block may have for its tables to be hoisted.
const maxTableBlock = 256

// hoistedTable is a vector that is loaded at the end of a block before a loop.
type hoistedTable struct {
	address x86.Address
	v       mir.Var
}

// table is an operand with the given bytes.
func (s *Selector) table(data []byte) x86.Arg {
	address := s.builder.Constant(data)
	if v := s.hoistTable(address, len(data)); v != 0 {
		return x86.R(v)
	}
	return x86.M(address)
}

// loadTable is table in a register.
func (s *Selector) loadTable(data []byte) mir.Var {
	address := s.builder.Constant(data)
	if v := s.hoistTable(address, len(data)); v != 0 {
		return v
	}
	return s.vec(x86.MOVUPS, len(data), x86.M(address))
}

// hoistTable gives zero if the table had better stay in memory.
func (s *Selector) hoistTable(address x86.Address, size int) mir.Var {
	schedule := s.schedule
	loop := &schedule.Loops[schedule.LoopOf(s.block)]
	if !loop.Innermost || loop.Irreducible || size < xmmBytes || len(schedule.Blocks[s.block].Nodes) > maxTableBlock {
		return 0
	}
	before := schedule.Idom(loop.Header)
	isColder := schedule.Blocks[before].Freq < schedule.Blocks[s.block].Freq
	if !isColder || s.g.Op(schedule.Blocks[before].End) != graph.Region {
		return 0
	}
	tables := s.blocks[before].tables
	if i := slices.IndexFunc(tables, func(t hoistedTable) bool { return t.address == address }); i >= 0 {
		return tables[i].v
	}
	if len(tables) >= s.fn.Machine.VectorRegisters()/2 {
		return 0
	}
	v := s.f.NewVar(x86.Vec, uint8(size))
	s.blocks[before].tables = append(tables, hoistedTable{address, v})
	return v
}

// loadHoistedTables comes before the jump that ends the block at hand. Its loop has been selected.
func (s *Selector) loadHoistedTables() {
	for _, t := range s.blocks[s.block].tables {
		s.define(t.v, x86.MOVUPS, int(s.f.Vars[t.v].Bytes), x86.M(t.address))
	}
}

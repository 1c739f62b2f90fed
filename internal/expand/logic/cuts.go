package logic

import (
	"cmp"
	"slices"
)

// A cut is a way to compute a gate with one instruction.
type cut struct {
	support
	table uint8   // bit 4a+2b+c is the gate's value when its leaves are a, b and c
	flow  float32 // the instructions that it takes, with shared ones shared out
}

// leafTables are the tables of a cut's three leaves.
var leafTables = [3]uint8{0xf0, 0xcc, 0xaa}

const (
	cutsPerGate   = 6
	mappingRounds = 3
)

// compose is the function f of three others.
func compose(f uint8, operands [3]uint8) (result uint8) {
	a, b, c := operands[0], operands[1], operands[2]
	for row := range 8 {
		minterm := flipTable(a, row&4 == 0) & flipTable(b, row&2 == 0) & flipTable(c, row&1 == 0)
		result |= minterm & -(f & 1)
		f >>= 1
	}
	return result
}

func flipTable(table uint8, on bool) uint8 {
	if on {
		return ^table
	}
	return table
}

func leafCut(s Signal) cut { return cut{support: single(s.index()), table: leafTables[0]} }

// over is c's table in terms of a larger support.
func (c cut) over(s support) uint8 {
	var operands [3]uint8
	for i, leaf := range c.leaves[:c.size] {
		operands[i] = leafTables[slices.Index(s.leaves[:], leaf)]
	}
	return compose(c.table, operands)
}

// join makes a cut of a gate from cuts of its operands.
func join(gate operation, a, b cut) (cut, bool) {
	s, ok := a.merged(b.support)
	if !ok {
		return cut{}, false
	}
	slices.Sort(s.leaves[:s.size])
	x, y := flipTable(a.over(s), gate.a.inverted()), flipTable(b.over(s), gate.b.inverted())
	if gate.kind == xor {
		return cut{support: s, table: x ^ y}, true
	}
	return cut{support: s, table: x & y}, true
}

// chooseCuts picks a cut for each gate, by area flow. It leaves the uses of the nodes that remain.
func (m *mapper) chooseCuts(ternary bool) {
	nodes := m.nodes
	options := make([][]cut, len(nodes))
	storage := make([]cut, 0, 3*len(nodes))
	shares, flows := make([]float32, len(nodes)), make([]float32, len(nodes))
	rank := func(i int) {
		for k := range options[i] {
			c := &options[i][k]
			c.flow = 1
			for _, leaf := range c.leaves[:c.size] {
				c.flow += flows[leaf]
			}
		}
		cheaper := func(a, b cut) int { return cmp.Or(cmp.Compare(a.flow, b.flow), a.size-b.size) }
		slices.SortStableFunc(options[i], cheaper)
		m.cuts[i], flows[i] = options[i][0], options[i][0].flow/shares[i]
	}
	var left, right []cut
	for i := range nodes {
		gate := nodes[i].operation
		if m.uses[i] == 0 || !gate.isGate() {
			continue
		}
		left, right = append(left[:0], leafCut(gate.a)), append(right[:0], leafCut(gate.b))
		if ternary {
			left, right = append(left, options[gate.a.index()]...), append(right, options[gate.b.index()]...)
		}
		first := len(storage)
		for _, a := range left {
			for _, b := range right {
				c, ok := join(gate, a, b)
				if ok && !slices.ContainsFunc(storage[first:], func(old cut) bool { return old.support == c.support }) {
					storage = append(storage, c)
				}
			}
		}
		options[i], shares[i] = storage[first:], float32(m.uses[i])
		rank(i)
		storage = storage[:min(len(storage), first+cutsPerGate)]
		options[i] = storage[first:]
	}
	if !ternary {
		return
	}
	for range mappingRounds {
		m.countMappedUses()
		for i := range nodes {
			if options[i] != nil {
				shares[i] = (shares[i] + 2*float32(max(m.uses[i], 1))) / 3
				rank(i)
			}
		}
	}
	m.countMappedUses()
}

func (m *mapper) countMappedUses() {
	clear(m.uses)
	for _, root := range m.roots {
		m.uses[root.index()]++
	}
	for i := len(m.nodes) - 1; i > 0; i-- {
		switch x := &m.nodes[i]; {
		case m.uses[i] == 0:
		case x.isGate():
			for _, leaf := range m.cuts[i].leaves[:m.cuts[i].size] {
				m.uses[leaf]++
			}
		default:
			m.uses[x.a.index()]++
			m.uses[x.b.index()]++
		}
	}
}

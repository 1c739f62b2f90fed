package inline

import (
	"cmp"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// Plan is the order in which a module's functions are simplified, and what they tell their callers.
type Plan struct {
	// Order lists function indices, callees first. They must be started in this order.
	Order []int

	module    *module.Module
	indexOf   []int // by symbol: 1 + its function's index
	rank      []int // by function: its place in Order
	calls     []int // by function: how many direct calls it has
	addressed []bool
	recursive []bool
	growth    []growth
	summaries []*summary
	done      []chan struct{}
}

// NewPlan orders a module's functions, given what each refers to.
func NewPlan(m *module.Module, refs []References) *Plan {
	n := len(m.Functions)
	p := &Plan{
		module: m, indexOf: make([]int, len(m.Symbols)), rank: make([]int, n), calls: make([]int, n),
		addressed: make([]bool, n), recursive: make([]bool, n), growth: make([]growth, n),
		summaries: make([]*summary, n), done: make([]chan struct{}, n),
	}
	for i, f := range m.Functions {
		p.indexOf[f.Symbol], p.done[i] = i+1, make(chan struct{})
		p.Order = append(p.Order, i)
	}
	for s := range dataReferences(m) {
		if i := p.indexOf[s] - 1; i >= 0 {
			p.addressed[i] = true
		}
	}
	callees := make([][]int, n)
	for caller := range m.Functions {
		for _, r := range refs[caller] {
			if i := p.indexOf[r.symbol] - 1; i >= 0 {
				callees[caller] = append(callees[caller], i)
				p.calls[i] += r.calls
				p.addressed[i] = p.addressed[i] || r.escapes
			}
			callees[caller] = p.appendMethods(callees[caller], &m.Symbols[r.symbol])
		}
	}
	// Functions of one height do not wait for each other.
	heights := p.findHeights(callees)
	slices.SortStableFunc(p.Order, func(a, b int) int { return cmp.Compare(heights[a], heights[b]) })
	for rank, i := range p.Order {
		p.rank[i] = rank
	}
	return p
}

// appendMethods adds the functions in a small private table, such as Rust makes for a dyn value.
// A call through it may become direct.
func (p *Plan) appendMethods(callees []int, table *obj.Symbol) []int {
	const maxMethods = 8
	if table.IsLocal() && table.ReadOnly && len(table.Relocs) <= maxMethods {
		for _, r := range table.Relocs {
			if i := p.indexOf[r.Symbol] - 1; i >= 0 {
				callees = append(callees, i)
			}
		}
	}
	return callees
}

// findHeights gives each function the length of its longest chain of callees, with cycles
// cut where a depth-first search closes them. It marks the functions that lie on cycles.
func (p *Plan) findHeights(callees [][]int) []int {
	type frame struct{ function, next int }
	n := len(callees)
	heights, number, low := make([]int, n), make([]int, n), make([]int, n)
	var stack []frame
	var open []int // Tarjan's stack
	count := 0
	enter := func(f int) {
		count++
		number[f], low[f] = count, count
		stack, open = append(stack, frame{function: f}), append(open, f)
	}
	for root := range n {
		if number[root] == 0 {
			enter(root)
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if top.next < len(callees[top.function]) {
				callee := callees[top.function][top.next]
				if top.next++; number[callee] == 0 {
					enter(callee)
				}
				continue
			}
			f, height := dense.Pop(&stack).function, 1
			for _, callee := range callees[f] {
				height, low[f] = max(height, heights[callee]+1), min(low[f], low[callee])
				p.recursive[f] = p.recursive[f] || low[callee] <= n
			}
			heights[f] = height
			for low[f] == number[f] {
				low[dense.Pop(&open)] = n + 1
			}
		}
	}
	return heights
}

// Finish lets the callers of the ith function go on, whether or not it was summarized.
func (p *Plan) Finish(index int) { close(p.done[index]) }

// summaryFor waits for a callee's summary. It is nil if the callee comes later in the order,
// or if the linker may put another function in its place.
func (p *Plan) summaryFor(caller int, callee obj.SymbolID) *summary {
	i := p.indexOf[callee] - 1
	if i < 0 || p.rank[i] >= p.rank[caller] || !p.module.Symbols[callee].IsExact() && !p.module.Functions[i].Borrowed {
		return nil
	}
	<-p.done[i]
	return p.summaries[i]
}

func (p *Plan) isOnlyCall(index int) bool {
	return p.calls[index] == 1 && !p.addressed[index] && mayGo(&p.module.Symbols[p.module.Functions[index].Symbol])
}

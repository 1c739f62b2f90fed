package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"sync/atomic"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/diag"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
)

// run steps the innermost call until the outermost returns.
func (m *Machine) run(ctx context.Context) ([]*big.Int, error) {
	var stop atomic.Bool
	stop.Store(ctx.Err() != nil)
	defer context.AfterFunc(ctx, func() { stop.Store(true) })()
	m.ctx, m.stopping = ctx, &stop
	anywhere := !m.standsIn && (!m.module.Safepoints || m.module.Runtime == 0)
	step := m.step
	if m.host != nil {
		step = m.stepInHost
	}
	for len(m.stack) > 0 {
		f := m.stack[len(m.stack)-1]
		n := f.current()
		if anywhere && stop.Load() {
			return nil, m.errorAt(f, n, context.Cause(ctx))
		}
		if err := step(f, n); err != nil {
			if stop, ok := errors.AsType[*deopt.Stop](err); ok {
				return nil, stop
			}
			return nil, m.errorAt(f, n, err)
		}
	}
	results := make([]*big.Int, len(m.results))
	for i, v := range m.results {
		results[i] = new(big.Int).Set(v.big())
	}
	m.results = nil
	clear(m.scratch[:cap(m.scratch)])
	return results, nil
}

func (m *Machine) step(f *frame, n graph.Node) error {
	g := f.Graph
	op := g.Op(n)
	if op == graph.Region {
		m.jump(f)
		return nil
	}
	in := m.scratch[:0]
	for _, operand := range g.Operands(n) {
		in = append(in, f.values[operand])
	}
	m.scratch = in
	for _, operand := range g.Operands(n) {
		if f.lastUser[operand] == n {
			f.values[operand] = value{}
		}
	}
	switch op {
	case graph.If:
		f.branch(graph.ProjFalse + int(in[0].word)) // true is -1
	case graph.Switch:
		return f.chooseCase(&g.Switches[g.Aux(n)], in[0].word)
	case graph.Call:
		return m.call(f, n, in[1], in[2:])
	case graph.Catch:
		f.branch(graph.ProjReturned) // nothing that it can call throws
	case graph.Return:
		m.leave(in[1:])
	case ir.SafePoint, ir.Allocate, ir.Lock, ir.Unlock, ir.Leave:
		return m.runtimeStep(f, n, in)
	case graph.Halt:
		if g.Aux(n) == graph.ZeroDivisor {
			return ErrDivision
		}
		if g.Aux(n) != 0 {
			return ErrTrap
		}
		return errors.New("the program reached code that is marked unreachable")
	default:
		f.next++
		return m.compute(f, n, in)
	}
	return nil
}

func (f *frame) branch(way int) { f.block, f.next = f.schedule.Succs(f.block)[way], 0 }

func (f *frame) chooseCase(table *graph.SwitchTable, v int64) error {
	byValue := func(c graph.Case, v int64) int { return cmp.Compare(c.Value, v) }
	i, found := slices.BinarySearchFunc(table.Cases, v, byValue)
	switch {
	case found:
		f.branch(int(table.Cases[i].Way))
	case table.Dense:
		return fmt.Errorf("a jump table has no entry %d", v)
	default:
		f.branch(0)
	}
	return nil
}

// jump enters a Region, whose phis all read before any writes.
func (m *Machine) jump(f *frame) {
	way := f.schedule.Blocks[f.block].Way
	f.branch(0)
	phis := f.blocks[f.block].phis
	m.scratch = m.scratch[:0]
	for _, phi := range phis {
		m.scratch = append(m.scratch, f.values[f.Graph.In(phi, way)])
	}
	for i, phi := range phis {
		f.values[phi] = m.scratch[i]
	}
}

// compute runs a node that leaves control where it is. Its operands are in.
func (m *Machine) compute(f *frame, n graph.Node, in []value) (err error) {
	g := f.Graph
	switch g.Op(n) {
	case graph.Const:
		if word, ok := g.Int(n); ok {
			f.values[n] = value{word: word}
		} else {
			f.values[n] = value{wide: g.Big(n)}
		}
	case graph.Global:
		f.values[n] = pointer(m.addresses[g.Aux(n)])
	case graph.Local:
		f.values[n], err = m.local(f, g.Aux(n))
	case graph.Load:
		f.values[n], err = m.load(g.Type(n), uint64(in[1].word))
	case graph.Store:
		err = m.store(g.Type(g.In(n, graph.InValue)), uint64(in[1].word), in[2])
	case graph.MemCopy:
		err = m.move(uint64(in[1].word), uint64(in[2].word), uint64(in[3].word))
	case graph.MemSet:
		err = m.fill(uint64(in[1].word), byte(in[2].word), uint64(in[3].word))
	case graph.Ordered:
		err = m.ordered(f, n, uint64(in[1].word), in[2:])
	case graph.Fence, graph.Prefetch, graph.LifeStart, graph.LifeEnd, ir.Waypoint:
	case ir.MaskedLoad, ir.MaskedStore, ir.Gather, ir.Scatter:
		err = m.masked(f, n, in)
	case ir.Intrinsic, ir.IntrinsicEffect:
		err = fmt.Errorf("the program uses the intrinsic %s, but %w", ir.IntrinsicName(g.Aux(n)), ErrUnsupported)
	case graph.StackAlloc:
		var address uint64
		address, err = m.push(f, in[1].word)
		f.project(n, graph.ProjValue, pointer(address))
	case graph.StackSave:
		f.project(n, graph.ProjValue, value{word: int64(len(f.pushed))})
	case graph.StackRestore:
		m.popTo(f, int(in[1].word))
	case graph.VaStart:
		err = m.startVariadic(f, uint64(in[1].word))
	case graph.AddWords, graph.SubWords:
		f.project(n, 0, carryChain(g.Op(n), in)...)
	default:
		f.values[n], err = evaluate(g, n, in)
	}
	return err
}

func (m *Machine) ordered(f *frame, n graph.Node, address uint64, in []value) error {
	g := f.Graph
	t, paired := g.Type(g.In(n, graph.InValue)), ir.SwapsPair(g, n)
	if paired {
		join := func(low, high value) value { return decode(append(low.bytes(t), high.bytes(t)...), graph.I128) }
		in = []value{join(in[0], in[1]), join(in[2], in[3])}
		t = graph.I128
	}
	if m.host != nil && (t == graph.I32 || t == graph.I64) && address%uint64(t.Bytes()) == 0 {
		old, err := m.orderedInHost(ir.OrderOf(g, n).Kind(), t, address, in)
		f.project(n, graph.ProjValue, old)
		return err
	}
	old, err := m.load(t, address)
	if err != nil {
		return err
	}
	if paired {
		data := old.bytes(t)
		f.project(n, graph.ProjValue, decode(data[:8], graph.I64), decode(data[8:], graph.I64))
	} else {
		f.project(n, graph.ProjValue, old)
	}
	switch ir.OrderOf(g, n).Kind() {
	case graph.OrderedStore, graph.AtomicSwap:
		return m.store(t, address, in[0])
	case graph.AtomicAdd:
		return m.store(t, address, fromBig(new(big.Int).Add(old.big(), in[0].big())).wrap(t))
	case graph.AtomicCompareSwap:
		if old.big().Cmp(in[0].big()) == 0 {
			return m.store(t, address, in[1])
		}
	}
	return nil
}

func (m *Machine) errorAt(f *frame, n graph.Node, cause error) *Error {
	g := f.Graph
	e := &Error{Cause: cause, Place: diag.Place{Function: f.name, Line: int(g.LineOf(n))}}
	if m.locate != nil && e.Line != 0 {
		e.Place = m.locate(g.LineOf(n))
	}
	// Blocks that the optimizer or the scheduler made take the label of the nearest above.
	for b := f.block; b != cfg.None && e.Block == ""; b = f.schedule.Idom(b) {
		head := f.schedule.Blocks[b].Head
		if head == graph.StartNode {
			head = graph.EntryControl
		}
		e.Block = g.Name(head)
	}
	return e
}

package interp

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"sync/atomic"
	"unsafe"

	"pablo/graph"
	"pablo/internal/base/park"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
)

// runtimeStep runs a macro or a Leave. Its operands are in. A stop is a *deopt.Stop.
func (m *Machine) runtimeStep(f *frame, n graph.Node, in []value) error {
	g := f.Graph
	stops := false
	switch g.Op(n) {
	case ir.Leave:
		stops = true
	case ir.SafePoint:
		if m.AtSafePoint != nil {
			m.AtSafePoint(framesOf(g, n, in[1:]))
		}
		stops = module.Site(g, n).Reason != deopt.InCall && m.stopping.Load()
	case ir.Allocate:
		object, fits, err := m.allocateIn(uint64(in[1].word), uint64(in[2].word))
		if err != nil {
			return err
		}
		f.project(n, graph.ProjValue, pointer(object))
		stops = !fits
	default:
		lock, err := m.lockAt(uint64(in[1].word))
		if err != nil {
			return err
		}
		if g.Op(n) == ir.Lock {
			stops = !park.Lock(m.ctx, lock)
		} else {
			park.Unlock(lock)
		}
	}
	if stops {
		return m.stop(framesOf(g, n, in[ir.FirstState(g.Op(n))-1:]))
	}
	f.next++
	return nil
}

func (m *Machine) allocateIn(arena, size uint64) (object uint64, fits bool, err error) {
	header, err := m.bytes(arena, 16)
	if err != nil {
		return 0, false, err
	}
	object = uint64(decode(header[:8], graph.Ptr).word)
	if size > uint64(decode(header[8:], graph.Ptr).word)-object {
		return 0, false, nil
	}
	size = (size + 7) &^ 7
	encode(header, graph.Ptr, pointer(object+size))
	return object, true, m.fill(object, 0, size)
}

func (m *Machine) lockAt(address uint64) (*atomic.Uint32, error) {
	word, err := m.bytes(address, 4)
	if err != nil {
		return nil, err
	}
	if address%4 != 0 {
		return nil, fmt.Errorf("the lock at %#x is not aligned to 4 bytes", address)
	}
	return (*atomic.Uint32)(unsafe.Pointer(&word[0])), nil
}

func framesOf(g *graph.Graph, n graph.Node, state []value) (frames []deopt.Frame) {
	for _, site := range module.Scope(g, n).Sites {
		frame := deopt.Frame{Site: site}
		for i, v := range site.Variables {
			frame.Values = append(frame.Values, deopt.Unsigned(new(big.Int).Set(state[i].big()), v.Bits))
		}
		frames, state = append(frames, frame), state[len(site.Variables):]
	}
	return frames
}

// stop adds the callers' states to the innermost frames, as far as native code would.
func (m *Machine) stop(frames []deopt.Frame) *deopt.Stop {
	stop := deopt.NewStop(frames, context.Cause(m.ctx))
	stop.Kept = m.outside.Kept
	complete := stop.Resumable()
	for i := len(m.stack) - 2; i >= 0 && complete; i-- {
		f := m.stack[i]
		n := module.CallerState(f.Graph, f.current())
		if n == graph.None {
			continue
		}
		var state []value
		for _, in := range ir.State(f.Graph, n) {
			state = append(state, f.values[in])
		}
		callers := deopt.Stop{Frames: framesOf(f.Graph, n, state)}
		stop.Frames, complete = append(stop.Frames, callers.Frames...), callers.Resumable()
	}
	return stop
}

// joinCallerStates reorders a block so that each safepoint in a call directly follows it. What
// stood between them goes before the call or, if it needs the call, after the safepoint.
func joinCallerStates(g *graph.Graph, nodes []graph.Node) {
	for i, call := range nodes {
		if g.Op(call) != graph.Call || module.CallerState(g, call) == graph.None {
			continue
		}
		safepoint := module.CallerState(g, call)
		span := nodes[i : i+slices.Index(nodes[i:], safepoint)+2]
		const before, within, after = 0, 1, 2
		rank := map[graph.Node]int{call: within, safepoint: within}
		for _, n := range span {
			for _, in := range g.Inputs(n) {
				if g.Op(n) == graph.Proj {
					rank[n] = rank[in]
				} else if rank[in] != before && rank[n] == before {
					rank[n] = after
				}
			}
		}
		slices.SortStableFunc(span, func(a, b graph.Node) int { return rank[a] - rank[b] })
	}
}

package interp

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// ResumeStop runs a call that has stopped, natively or here, to its end. The module must be the
// one that stopped, as its reader makes it: with safepoints, and neither folded nor optimized.
func (m *Machine) ResumeStop(ctx context.Context, stop *deopt.Stop) ([]*big.Int, error) {
	if !stop.Resumable() {
		return nil, errors.New("the state of this stop is not all that the rest of the run needs")
	}
	m.unwind()
	m.outside.Kept = maps.Clone(stop.Kept)
	for _, stopped := range slices.Backward(stop.Frames) {
		fn, n := m.findSite(stopped.Site)
		if n == graph.None {
			return nil, fmt.Errorf("the module has no safepoint in %s", stopped.Where())
		}
		f, err := m.restore(fn, n, stopped.Values)
		if err != nil {
			return nil, err
		}
		switch stopped.Reason {
		case deopt.InCall:
			f.next-- // back into the call
		case deopt.BackEdge, deopt.Entry:
			f.next++ // so that every resumption makes progress
		}
	}
	return m.run(ctx)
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

func (m *Machine) findSite(site *deopt.Site) (*function, graph.Node) {
	if m.sites == nil {
		m.sites = map[siteKey]sitePlace{}
		for _, fn := range m.functions {
			for n := range graph.Node(fn.Graph.Len()) {
				if ir.HasScope(fn.Graph.Op(n)) {
					m.sites[siteKey{fn.name, module.Site(fn.Graph, n).ID}] = sitePlace{fn, n}
				}
			}
		}
	}
	place := m.sites[siteKey{site.Function, site.ID}]
	return place.function, place.node
}

type siteKey struct {
	function string
	id       int
}

type sitePlace struct {
	function *function
	node     graph.Node
}

// ResumeKernel is ResumeStop for a Pablo program. Its outputs are unsigned.
func ResumeKernel(ctx context.Context, module *module.Module, stop *deopt.Stop) ([]*big.Int, error) {
	m, err := New(module)
	if err != nil {
		return nil, err
	}
	outputs, err := m.ResumeStop(ctx, stop)
	return unsigned(outputs, module.Kernel.Width), err
}

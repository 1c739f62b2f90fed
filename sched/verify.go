package sched

import (
	"fmt"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
)

// Verify checks a finished schedule: every input comes before its use on every path,
// and every access takes the one state of its slice that is live at that point.
func (s *Schedule) Verify() error {
	g := s.g
	position := make([]int, g.Len())
	count, lastSlice := 0, graph.Slice(0)
	for _, block := range s.Blocks {
		if g.Op(block.End) == graph.Catch {
			call := ir.CaughtCall(g, block.End)
			for _, n := range block.Nodes[slices.Index(block.Nodes, call)+1:] {
				if n != block.End && g.ControlOf(n) != call {
					return fmt.Errorf("%s: comes between a call and its Catch", g.Describe(n))
				}
			}
		}
		for _, n := range block.Nodes {
			count++
			position[n] = count
			if ir.HasSlice(g.Op(n)) {
				lastSlice = max(lastSlice, g.Access(n).Slice())
			}
		}
	}
	for _, n := range s.Live {
		if position[n] == 0 {
			return fmt.Errorf("%s: is in no block's order", g.Describe(n))
		}
		if g.Op(n) == graph.Region {
			continue
		}
		for i, in := range g.Inputs(n) {
			at := s.UseBlock(n, i)
			if in == graph.None || at == cfg.None {
				continue
			}
			tooLate := s.blockOf[in] == at && g.Op(n) != graph.Phi && position[in] >= position[n]
			if s.blockOf[in] == cfg.None || !s.Dominates(s.blockOf[in], at) || tooLate {
				return fmt.Errorf("%s: its input %s does not come before it", g.Describe(n), g.Describe(in))
			}
		}
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(s.Layout))))
	if distinct != len(s.Blocks) || distinct != len(s.Layout) {
		return fmt.Errorf("the layout %v does not hold each of %d blocks once", s.Layout, len(s.Blocks))
	}
	for slice := range lastSlice + 1 {
		if err := s.verifySlice(slice); err != nil {
			return err
		}
	}
	return nil
}

// mixedStates stands where paths with different states meet and no phi joins them.
const mixedStates = graph.TopNode

func (s *Schedule) verifySlice(slice graph.Slice) error {
	atEnd := make([]graph.Node, len(s.Blocks))
	for {
		var fault error
		changed := false
		for _, b := range s.Order {
			state, err := s.followSlice(b, slice, atEnd)
			if fault == nil {
				fault = err
			}
			changed = changed || state != atEnd[b]
			atEnd[b] = state
		}
		// States only get worse, so a fault is final.
		if fault != nil || !changed {
			return fault
		}
	}
}

// followSlice returns the node that made the slice's state at the end of b.
func (s *Schedule) followSlice(b cfg.Block, slice graph.Slice, atEnd []graph.Node) (graph.Node, error) {
	g := s.g
	state := graph.None
	if b == 0 {
		state = graph.StartNode
	}
	for _, p := range s.Preds(b) {
		if state == graph.None {
			state = atEnd[p]
		} else if atEnd[p] != graph.None && atEnd[p] != state {
			state = mixedStates
		}
	}
	stale := func(taken, live graph.Node) bool {
		if g.Op(taken) == graph.Proj {
			taken = g.ControlOf(taken)
		}
		return taken != graph.None && live != graph.None && taken != live
	}
	for _, n := range s.Blocks[b].Nodes {
		ok := true
		switch op := g.Op(n); {
		case op == graph.Phi && g.Type(n) == graph.Memory && g.Access(n).Slice() == slice:
			for _, p := range s.Preds(b) {
				ok = ok && !stale(g.In(n, s.Blocks[p].Way), atEnd[p])
			}
			state = n
		case ir.IsRead(op) || ir.MayEnd(op) || op.IsEffect():
			taken := ir.StateTaken(g, n, slice)
			ok = !stale(taken, state)
			if taken != graph.None && op.IsEffect() {
				state = n
			}
		}
		if !ok {
			return state, fmt.Errorf("%s: takes a state of slice %d that is not the live one", g.Describe(n), slice)
		}
	}
	return state, nil
}

// Check verifies that g can be scheduled. It does not change g.
func Check(g *graph.Graph) error {
	var s Schedule
	s.Place(g)
	s.orderBlocks()
	s.layOut()
	return s.Verify()
}

package sched

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// A block is ordered by demand: each effect in turn pulls in what it needs, deepest operand
// first, so values are made close to their uses. Against that, a node that is ready and is
// the last user of an operand goes at once, since it cannot raise register pressure.
type ordering struct {
	members dense.Groups[graph.Node] // by block
	ordered []graph.Node
	state   []orderState
	eager   []graph.Node
	block   cfg.Block
}

type orderState struct {
	unread   int32      // uses that have not been ordered yet
	waiting  int32      // inputs in the same block that have not been ordered yet
	height   int32      // the longest chain of such inputs
	readers  graph.Node // of a memory state: the first load of it in the current block
	nextLoad graph.Node // of a load: the next of the same state
	open     bool
	done     bool
}

func (s *Schedule) orderBlocks() {
	g := s.g
	s.state = ir.Table(g, s.state)
	s.members.Reset(len(s.Blocks))
	for _, n := range s.Live {
		b, state := s.blockOf[n], &s.state[n]
		s.members.Add(b, n)
		for _, in := range g.Inputs(n) {
			s.state[in].unread++
			if g.Op(n) != graph.Phi && in != graph.None && s.blockOf[in] == b && !s.isLeaf(in) {
				state.waiting++
				state.height = max(state.height, s.state[in].height+1)
			}
		}
	}
	s.members.Seal()
	s.ordered = slices.Grow(s.ordered[:0], len(s.Live))
	for _, b := range s.Order {
		first := len(s.ordered)
		s.orderBlock(b)
		s.Blocks[b].Nodes = s.ordered[first:len(s.ordered):len(s.ordered)]
	}
}

// isLeaf reports whether n is a constant of some kind, made only when a user needs it.
func (s *Schedule) isLeaf(n graph.Node) bool {
	op := s.g.Op(n)
	return op == graph.Const || op == graph.Global || op == graph.Local
}

func (s *Schedule) orderBlock(b cfg.Block) {
	g, block, members := s.g, &s.Blocks[b], s.members.Of(b)
	s.block = b
	s.emit(block.Head)
	for _, n := range members {
		switch op := g.Op(n); {
		case op == graph.Phi:
			s.emit(n)
		case ir.IsRead(op):
			state := &s.state[g.In(n, graph.InMemory)]
			s.state[n].nextLoad, state.readers = state.readers, n
		}
	}
	s.flushEager()
	// The branch's condition comes last, so that it can stay in the flags. A call that is caught must.
	last := graph.None
	switch g.Op(block.End) {
	case graph.If:
		last = g.In(block.End, graph.InCondition)
	case graph.Catch:
		last = ir.CaughtCall(g, block.End)
	}
	for _, n := range members {
		if op := g.Op(n); op.IsEffect() && n != last || op == ir.SafePoint {
			s.demand(n)
		}
	}
	for _, n := range members {
		comesLast := n == block.End || n == last || g.Op(last) == graph.Call && g.ControlOf(n) == last
		if !comesLast && s.isLiveOut(n) {
			s.demand(n)
		}
	}
	if g.Op(block.End) != graph.Region {
		s.demand(block.End)
	}
	for _, n := range members {
		if ir.IsRead(g.Op(n)) {
			s.state[g.In(n, graph.InMemory)].readers = graph.None
		}
	}
}

func (s *Schedule) isLiveOut(n graph.Node) bool {
	if s.state[n].done {
		return false
	}
	for user := range s.g.Uses(n) {
		if b := s.blockOf[user]; b != cfg.None && (b != s.block || s.g.Op(user) == graph.Phi) {
			return true
		}
	}
	return false
}

// demand orders all that root needs, and then root.
func (s *Schedule) demand(root graph.Node) {
	for s.push(root); len(s.stack) > 0; {
		n := dense.Pop(&s.stack)
		if n < 0 {
			s.emit(-n)
			s.flushEager()
		} else if state := &s.state[n]; !state.done && !state.open {
			state.open = true
			s.stack = append(s.stack, -n)
			s.pushNeeds(n)
		}
	}
}

func (s *Schedule) push(n graph.Node) {
	if n != graph.None && !s.state[n].done && s.blockOf[n] == s.block {
		s.stack = append(s.stack, n)
	}
}

func (s *Schedule) pushNeeds(n graph.Node) {
	g := s.g
	if g.Op(n).IsEffect() {
		s.pushReaders(n)
	}
	first := len(s.stack)
	for _, in := range slices.Backward(g.Inputs(n)) {
		s.push(in)
	}
	switch needs := s.stack[first:]; {
	case len(needs) < 2:
	case s.Stress != nil:
		s.Stress.Shuffle(len(needs), func(i, j int) { needs[i], needs[j] = needs[j], needs[i] })
	default:
		slices.SortStableFunc(needs, func(a, b graph.Node) int { return int(s.urgency(a) - s.urgency(b)) })
	}
}

func (s *Schedule) urgency(n graph.Node) int32 {
	switch {
	case s.isLeaf(n):
		return -2
	case s.g.Type(n) == graph.I1 && s.state[n].waiting == 0:
		return -1
	}
	return s.state[n].height
}

// pushReaders adds the anti-dependences: the loads of a state come before its writer.
func (s *Schedule) pushReaders(writer graph.Node) {
	g := s.g
	states := g.Inputs(writer)[graph.InMemory:][:1]
	if g.Op(states[0]) == graph.MergeMem {
		states = g.Operands(states[0])
	}
	for _, state := range states {
		for load := s.state[state].readers; load != graph.None; load = s.state[load].nextLoad {
			if ir.StateTaken(g, writer, g.Access(load).Slice()) == state {
				s.push(load)
			}
		}
	}
}

func (s *Schedule) emit(n graph.Node) {
	g := s.g
	if s.state[n].done {
		return
	}
	s.state[n].done = true
	s.ordered = append(s.ordered, n)
	if op := g.Op(n); op != graph.Phi && op != graph.Region {
		for _, in := range g.Operands(n) {
			s.read(in)
		}
	}
	if s.isLeaf(n) {
		return
	}
	for user := range g.Uses(n) {
		if s.blockOf[user] != s.block || g.Op(user) == graph.Phi {
			continue
		}
		if s.state[user].waiting--; g.Op(user) == graph.Proj {
			s.emit(user)
		} else if s.state[user].waiting == 0 {
			s.eager = append(s.eager, user)
		}
	}
}

// read counts a use of n. If one is left, its user may now free a register.
func (s *Schedule) read(n graph.Node) {
	if s.state[n].unread--; s.state[n].unread != 1 || !s.g.Type(n).IsValue() || s.isLeaf(n) {
		return
	}
	for user := range s.g.Uses(n) {
		if state := &s.state[user]; s.blockOf[user] == s.block && !state.done && state.waiting == 0 {
			s.eager = append(s.eager, user)
		}
	}
}

func (s *Schedule) flushEager() {
	for len(s.eager) > 0 {
		if n := dense.Pop(&s.eager); !s.state[n].done && s.freesRegister(n) {
			for _, in := range s.g.Operands(n) {
				if s.blockOf[in] == s.block {
					s.emit(in)
				}
			}
			s.emit(n)
		}
	}
}

func (s *Schedule) freesRegister(n graph.Node) bool {
	g := s.g
	// Loads and conditions wait for their users, which may absorb them.
	op := g.Op(n)
	arithmetic := op.IsPure() && !ir.IsRead(op) && op != graph.MergeMem
	if !arithmetic || g.Type(n) == graph.I1 || s.Stress != nil {
		return false
	}
	for _, in := range g.Operands(n) {
		if s.state[in].unread == 1 && !s.isLeaf(in) {
			return true
		}
	}
	return false
}

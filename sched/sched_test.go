package sched

import (
	"slices"
	"strings"
	"testing"

	"pablo/graph"
)

func start() (c *graph.Cursor, x graph.Node) {
	c = &graph.Cursor{Graph: graph.New(nil, 0), Control: graph.EntryControl, Memory: graph.EntryMemory}
	return c, c.Param(0, graph.I64)
}

func run(t *testing.T, g *graph.Graph) *Schedule {
	t.Helper()
	s := new(Schedule)
	s.Run(g)
	if err := s.Verify(); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEndlessLoopKeepsItsStoreAndHoistsOnlyWhatCannotTrap(t *testing.T) {
	c, x := start()
	loop := c.Add(graph.Region, graph.Control, 0, graph.None, c.Control, graph.None)
	memory := c.Add(graph.Phi, graph.Memory, 0, loop, c.Memory, graph.None)
	c.Control, c.Memory = loop, memory
	square := c.Binary(graph.Mul, x, x)
	quotient := c.Make(graph.UDiv, graph.I64, 0, loop, square, x)
	store := c.Store(x, quotient, 0)
	const backEdge = 2
	c.SetInput(loop, backEdge, loop)
	c.SetInput(memory, backEdge, store)
	s := run(t, c.Graph)
	for n, depth := range map[graph.Node]int32{square: 0, quotient: 1, store: 1} {
		if got := s.LoopDepth(s.BlockOf(n)); got != depth {
			t.Errorf("%v lies %d loops deep, want %d", c.Op(n), got, depth)
		}
	}
}

func TestLoadSinksButNotPastAStore(t *testing.T) {
	for _, stores := range []bool{false, true} {
		c, x := start()
		load := c.Load(graph.I64, x, 0)
		if stores {
			c.Store(x, x, 0)
		}
		ifTrue, ifFalse := c.Branch(c.Control, c.CompareConst(graph.Eq, x, 8), 0)
		c.Control = ifTrue
		c.Return(load)
		c.Control = ifFalse
		c.Return(x)
		s := run(t, c.Graph)
		if sank := s.BlockOf(load) == s.BlockOf(ifTrue); sank == stores {
			t.Errorf("with a store %v, the load sank %v", stores, sank)
		}
	}
}

func TestSharedWorkOfColdPathsIsCloned(t *testing.T) {
	c, x := start()
	square := c.Binary(graph.Mul, x, x)
	for k := range int64(2) {
		rare, usual := c.Branch(c.Control, c.CompareConst(graph.Eq, x, k), graph.Unlikely)
		c.Control = rare
		c.Return(square)
		c.Control = usual
	}
	hot := c.Return(x)
	s := run(t, c.Graph)
	for position, b := range s.Layout {
		multiplies := slices.ContainsFunc(s.Blocks[b].Nodes, func(n graph.Node) bool { return c.Op(n) == graph.Mul })
		if cold := position > slices.Index(s.Layout, s.BlockOf(hot)); multiplies != cold {
			t.Errorf("block %d of the layout multiplies: %v", position, multiplies)
		}
	}
}

func TestVerifyRejectsTwoLiveStates(t *testing.T) {
	c, x := start()
	c.Store(x, x, 0)
	c.Memory = graph.EntryMemory
	c.Store(x, c.Const(graph.I64, 1), 0)
	c.Return()
	if err := Check(c.Graph); err == nil || !strings.Contains(err.Error(), "not the live one") {
		t.Errorf("got %v", err)
	}
}

func TestVerifyRejectsAUseThatIsNotDominated(t *testing.T) {
	c, x := start()
	ifTrue, ifFalse := c.Branch(c.Control, c.CompareConst(graph.Eq, x, 8), 0)
	c.Control = ifTrue
	load := c.Load(graph.I64, x, 0)
	c.Return(x)
	c.Control = ifFalse
	c.Return(load)
	if err := Check(c.Graph); err == nil || !strings.Contains(err.Error(), "does not come before it") {
		t.Errorf("got %v", err)
	}
}

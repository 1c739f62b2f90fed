package graph_test

import (
	"slices"
	"strings"
	"testing"

	"pablo/graph"
)

func TestInlinedPositionsKeepTheirCalls(t *testing.T) {
	leaf, middle, top := graph.New(nil, 0), graph.New(nil, 0), graph.New(nil, 0)
	within := middle.Inlined(leaf, 3, 12)
	var lines []int32
	for p := top.Inlined(middle, within, 25); p != 0; {
		var line int32
		line, p = top.Explain(p)
		lines = append(lines, line)
	}
	if want := []int32{3, 12, 25}; !slices.Equal(lines, want) {
		t.Errorf("the lines are %v, not %v", lines, want)
	}
	if top.Inlined(middle, within, 25) == top.Inlined(middle, within, 26) {
		t.Error("two copies have one position")
	}
}

func TestVerifyFindsALostPosition(t *testing.T) {
	at := graph.Cursor{Graph: graph.New(nil, 0), Control: graph.EntryControl, Memory: graph.EntryMemory}
	at.SetPosition(graph.StartNode, 1)
	sum := at.BinaryConst(graph.Add, at.Param(0, graph.I64), 1)
	at.Position = 2
	at.Return(sum)
	if err := at.Verify(); err == nil || !strings.Contains(err.Error(), "no position") {
		t.Errorf("got %v", err)
	}
}

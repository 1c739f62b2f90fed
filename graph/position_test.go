package graph_test

import (
	"slices"
	"strings"
	"testing"

	"pablo/graph"
)

func TestInlinedPositionsKeepTheirCalls(t *testing.T) {
	g := graph.New(nil, 0)
	var lines []int32
	for p := g.NewPosition(3, g.NewPosition(12, 25)); p != 0; {
		var line int32
		line, p = g.LineAndCall(p)
		lines = append(lines, line)
	}
	if want := []int32{3, 12, 25}; !slices.Equal(lines, want) {
		t.Errorf("the lines are %v, not %v", lines, want)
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

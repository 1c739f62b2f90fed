package locate

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/debug/track"
	"pablo/internal/obj"
)

// inlinedCalls numbers the calls that have code.
type inlinedCalls struct {
	g       *graph.Graph
	tracker *track.Tracker
	list    []obj.InlinedCall
	ids     []obj.CallID // by the complement of an instance
}

// Places gives the result for the graph whose code was traced. The tracker may be nil.
func (t *Trace) Places(g *graph.Graph, tracker *track.Tracker) *obj.Places {
	calls := &t.calls
	*calls = inlinedCalls{g: g, tracker: tracker, list: calls.list[:0], ids: calls.ids[:0]}
	for i, p := range t.positions {
		_, call := g.LineAndCall(p)
		t.Marks[i].Call = calls.idOf(call)
	}
	places := &obj.Places{Marks: slices.Clone(t.Marks), Calls: slices.Clone(calls.list)}
	if tracker != nil {
		places.Variables = t.locator.findVariables(t)
	}
	return places
}

func (c *inlinedCalls) idOf(call graph.Position) obj.CallID {
	instance := c.tracker.Instance(call)
	if id, isKnown := c.known(instance); isKnown {
		return id
	}
	line, within := c.g.LineAndCall(call)
	outer := c.idOf(within)
	c.list, c.ids = append(c.list, obj.InlinedCall{Line: line, Within: outer}), dense.Extended(c.ids, 1+int(^instance))
	c.ids[^instance] = obj.CallID(len(c.list))
	return c.ids[^instance]
}

// known gives the number of an instance that has one, or zero for the function itself.
func (c *inlinedCalls) known(instance graph.Position) (id obj.CallID, isKnown bool) {
	if instance < 0 && int(^instance) < len(c.ids) {
		id = c.ids[^instance]
	}
	return id, id != 0 || instance == 0
}

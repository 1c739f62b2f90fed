// Package memory optimizes loads and stores. On one chain of memory it splits stack objects into
// values and lets the others share slots. It then cuts memory into slices. With or without those, it
// forwards and hoists loads, removes dead stores and combines bytes into words.
package memory

import (
	"pablo/graph"
	"pablo/internal/analysis/alias"
	"pablo/internal/ir"
	"pablo/internal/ir/ssa"
	"pablo/sched"
)

// Optimizer holds scratch memory, and may be reused.
type Optimizer struct {
	Schedule *sched.Schedule
	// Hidden says by symbol which globals escape from no function of the module.
	Hidden []bool

	g       *graph.Graph
	alias   alias.Analysis
	renamer ssa.Renamer

	splitter
	forwarder
	staleness
	visits
}

// visits marks the nodes that one bounded walk has seen, at no cost to start the next.
type visits struct {
	visited []int32
	walk    int32
}

func (v *visits) resetVisits(g *graph.Graph) { v.visited, v.walk = ir.Table(g, v.visited), 0 }

// visit reports whether this walk sees n for the first time.
func (v *visits) visit(n graph.Node) bool {
	first := v.visited[n] != v.walk
	v.visited[n] = v.walk
	return first
}

// producer is the effect, phi or Start that made a state of memory.
func (o *Optimizer) producer(state graph.Node) graph.Node {
	if o.g.Op(state) == graph.Proj {
		return o.g.ControlOf(state)
	}
	return state
}

// isPlain reports whether t is a scalar that fits a register and fills its bytes,
// so that it can be taken apart and put together as an integer.
func isPlain(t graph.Type) bool {
	return t.IsWord() && t.Bits()%8 == 0 || t == graph.F32 || t == graph.F64
}

func (o *Optimizer) cast(t graph.Type, value graph.Node) graph.Node {
	if o.g.Type(value) == t {
		return value
	}
	return o.g.Convert(graph.Bitcast, t, value)
}

func (o *Optimizer) asInt(value graph.Node) graph.Node {
	return o.cast(graph.Int(o.g.Type(value).Bits()), value)
}

// part is the value of type t that lies offset bytes into a plain value.
func (o *Optimizer) part(t graph.Type, whole graph.Node, offset int64) graph.Node {
	if t.Bits() == o.g.Type(whole).Bits() {
		return o.cast(t, whole)
	}
	shifted := o.g.BinaryConst(graph.LShr, o.asInt(whole), 8*offset)
	return o.cast(t, o.g.Convert(graph.Trunc, graph.Int(t.Bits()), shifted))
}

// repeated is the plain value of type t whose every byte is the I8 b.
func (o *Optimizer) repeated(t graph.Type, b graph.Node) graph.Node {
	wide := o.g.Resize(graph.Zext, graph.Int(t.Bits()), b)
	return o.cast(t, o.g.BinaryConst(graph.Mul, wide, 0x0101010101010101))
}

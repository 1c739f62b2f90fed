package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/expand/stream"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// minGuardedWidth is the least width at which a body is worth skipping: a few stretches.
const minGuardedWidth = 4 * 8 * minTileBytes

// Streaming is a kernel as it streams.
type Streaming = stream.Program

// FindStreaming needs a kernel that the optimizer has not yet reshaped. If it does not stream, the
// error says where and why. At a fixed width, to stream is an optimization that would lose the
// safepoints of the kernel's loops, so both results may be nil.
func FindStreaming(m *module.Module, o Options) (*Streaming, *diag.Error) {
	width := m.Kernel.Width
	if o.Piece == 0 && (!o.Optimize || width < stream.MinWidth || m.Runtime != 0) {
		return nil, nil
	}
	guards := o.Optimize && width >= minGuardedWidth
	return stream.Analyze(m, stream.Options{AnyWidth: o.Piece != 0, Guards: guards, Vectors: o.Optimize})
}

// variableBits are the low bits of an Outcome's Aux, which say which variable it is.
// The others are the stream.Value of the call.
const variableBits = 24

// shouldStraighten reports whether the streaming form of a kernel should replace its graph.
// A fixed scratch size has no room for lists of rounds.
func (o *Options) shouldStraighten(g *graph.Graph) bool {
	needsPasses := slices.ContainsFunc(g.Live(), func(n graph.Node) bool {
		return g.Op(n) == graph.If || isShift(g.Op(n)) && g.Op(g.Right(n)) != graph.Const
	})
	return o.Program != nil && needsPasses && (o.Piece != 0 || !o.Program.Has(stream.Rounds) && g.Permit("stream"))
}

// A straightener makes wide nodes for a streaming program, all of which fall in one pass.
type straightener struct {
	graph.Cursor
	Options
	wide graph.Type
	made map[stream.Value]graph.Node
	ends map[*stream.Part][]graph.Node // of the loops that are made as loops
}

func newStraightener(f *module.Function, o Options, size int) *straightener {
	at := graph.Cursor{Graph: f.NewGraph(size), Control: graph.EntryControl, Memory: graph.EntryMemory}
	s := &straightener{Cursor: at, Options: o, wide: graph.Int(f.Module.Kernel.Width)}
	s.SetPosition(graph.StartNode, f.Graph.PositionOf(graph.StartNode))
	s.made = map[stream.Value]graph.Node{stream.Zero: s.Const(s.wide, 0), stream.Ones: s.Const(s.wide, -1)}
	s.ends = map[*stream.Part][]graph.Node{}
	return s
}

func straighten(f *module.Function, o Options) *graph.Graph {
	s := newStraightener(f, o, 2*len(o.Program.Body))
	if o.Folder != nil {
		s.Graph.Folder = o.Folder(s.Graph)
	}
	s.Because("stream")
	s.add(o.Program.Body)
	return s.finish()
}

func (s *straightener) finish() *graph.Graph {
	s.Position = graph.Position(s.Program.ReturnLine)
	s.Return(s.all(s.Program.Outputs)...)
	s.Graph.Folder, s.Position = nil, 0
	return s.Graph
}

// isNarrow reports whether values may stay in registers, where a loop is best left as one.
func (s *straightener) isNarrow() bool { return s.wide.Bits() <= 64*maxWords }

func (s *straightener) all(values []stream.Value) []graph.Node {
	nodes := make([]graph.Node, len(values))
	for i, v := range values {
		nodes[i] = s.made[v]
	}
	return nodes
}

func (s *straightener) add(body []stream.Value) {
	for _, v := range body {
		n := &s.Program.Nodes[v]
		switch s.Position = graph.Position(n.Line); {
		case n.Op == stream.Call && s.isNarrow():
			s.loop(n.Part)
		case n.Op != stream.Call && n.Op != stream.Phi:
			s.made[v] = s.value(v)
			s.SetName(s.made[v], n.Name)
		}
	}
}

var streamOps = [...]graph.Op{
	stream.And: graph.And, stream.Or: graph.Or, stream.Xor: graph.Xor, stream.Add: graph.Add,
	stream.OrScan: graph.Or, stream.XorScan: graph.Xor,
}

func (s *straightener) value(v stream.Value) graph.Node {
	switch n := &s.Program.Nodes[v]; n.Op {
	case stream.Constant:
		return s.BigConst(s.wide, s.Program.Constant(v))
	case stream.Input:
		return s.Param(int(n.Aux), s.wide)
	case stream.Shift:
		return s.BinaryConst(graph.Shl, s.made[n.A], n.Aux)
	case stream.OrScan, stream.XorScan:
		return s.scan(n)
	case stream.Outcome:
		part := s.Program.Nodes[n.A].Part
		if s.isNarrow() {
			return s.ends[part][n.Aux]
		}
		inputs := append(s.all(part.Inputs), s.made[stream.Zero]) // a member of a pass has an operand
		return s.Make(ir.Outcome, s.wide, int64(n.A)<<variableBits|n.Aux, graph.None, inputs...)
	default:
		return s.Binary(streamOps[n.Op], s.made[n.A], s.made[n.B])
	}
}

// scan leaves an Accumulate whose stride is a vector, or else the Xor of all bits so far.
func (s *straightener) scan(n *stream.Node) graph.Node {
	x, op, stride := s.made[n.A], streamOps[n.Op], n.Aux
	switch {
	case s.isNarrow():
		return doubled(s.Graph, op, x, stride, s.wide.Bits())
	case stride > 1: // together, the longer steps combine each vector with the finished one below it
		stride = int64(s.CPU.VectorBits())
		x = doubled(s.Graph, op, x, n.Aux, stride)
	case op == graph.Or: // x | -x
		return s.Binary(graph.Or, x, s.Not(s.BinaryConst(graph.Add, x, -1)))
	}
	aux := 2 * stride
	if op == graph.Xor {
		aux++
	}
	return s.Make(ir.Accumulate, s.wide, aux, graph.None, x)
}

// doubled makes the steps of a scan that are shorter than reach.
func doubled(g *graph.Graph, op graph.Op, x graph.Node, stride, reach int64) graph.Node {
	for ; stride < reach; stride *= 2 {
		x = g.Binary(op, x, g.BinaryConst(graph.Shl, x, stride))
	}
	return x
}

func (s *straightener) loop(l *stream.Part) {
	c := openCycle(&s.Cursor)
	for i, phi := range l.Phis {
		s.made[phi] = c.phi(s.made[l.First[i]])
		s.SetPosition(s.made[phi], graph.Position(s.Program.Nodes[phi].Line))
	}
	s.add(l.Body)
	s.Position = graph.Position(l.Line)
	changed := s.made[stream.Zero]
	for i, phi := range l.Phis {
		changed = s.Binary(graph.Or, changed, s.Binary(graph.Xor, s.made[phi], s.made[l.Next[i]]))
	}
	c.repeatIf(&s.Cursor, s.CompareConst(graph.Ne, changed, 0), usualRounds)
	s.ends[l] = s.all(l.Next)
	for i, phi := range l.Phis {
		s.AppendInputs(s.made[phi], s.ends[l][i])
	}
}

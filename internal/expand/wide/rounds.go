package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/expand/logic"
	"pablo/internal/expand/stream"
)

// A nest runs a loop, and those within it, on one word after another. A round on a word takes a few
// cycles, so even a loop that goes round for every byte costs about what a scalar lexer does.
type nest struct {
	*sweep
	call   *call
	values map[stream.Value]graph.Node
	ends   map[*stream.Part][]graph.Node
	fields map[stream.Value][]field
	shapes map[*stream.Part]shape

	afterWord []func() // what follows the last round of an outermost Fixpoint

	// These are for a loop of Rounds. See lists.go.
	valid, limit, blank graph.Node
}

// usualRounds is a guess at how often a loop goes round on one word.
const usualRounds = 3

// A field is where an operation's carry lies in the words that a round hands on. Each operation in turn takes its
// carry from the top of one register and pushes its new one in at the bottom of another, so the first lies highest.
type field struct{ word, above, bits int64 }

// A shape is what a round hands to the next word.
type shape struct {
	used  []int64 // by word of carries: how many of its bits
	lists int64   // one for each loop of Rounds within it, and for each long shift
}

func (s shape) words() int64 { return int64(len(s.used)) }

// A handover is the carries of one round.
type handover struct {
	in, out     []graph.Node
	read, write graph.Node // the lists of the next loop of Rounds
}

func (p *sweep) runInWords(c *call) {
	n := &nest{sweep: p, call: c, values: map[stream.Value]graph.Node{}, ends: map[*stream.Part][]graph.Node{}}
	n.fields, n.shapes = map[stream.Value][]field{}, map[*stream.Part]shape{}
	n.Position = graph.Position(c.Line)
	n.shapes[c.Part] = n.layOut(c.Part, shape{})
	var b backlog
	run := func() { n.runFixpoint(b.words) }
	if c.Kind == stream.Rounds {
		l := n.newList()
		b, run = n.backlogOf(l), func() { n.runRounds(l) }
	} else {
		for range n.shapes[c.Part].words() {
			b.words = append(b.words, n.reserveZero(graph.I64))
		}
		b.read = func() (first, more graph.Node) {
			words := n.loadAll(b.words)
			return words[0], n.anyOf(words[1:])
		}
	}
	for _, address := range b.words {
		n.carries = append(n.carries, carry{next: n.word(0), address: address})
	}
	if c.Rests {
		n.eachBusyWord(b, run)
	} else {
		n.eachWord(run)
	}
}

func (n *nest) eachWord(body func()) {
	c := openCycle(&n.Cursor)
	n.offset = c.phi(n.start)
	body()
	next := n.BinaryConst(graph.Add, n.offset, 8)
	c.repeatIf(&n.Cursor, n.Compare(graph.Ult, next, n.stop), n.tileBytes/8)
	n.AppendInputs(n.offset, next)
}

func (l *loop) isSet(x graph.Node) graph.Node { return l.CompareConst(graph.Ne, x, 0) }

func (l *loop) union(x graph.Node, values []stream.Value, read func(stream.Value) graph.Node) graph.Node {
	for _, v := range values {
		x = l.Binary(graph.Or, x, read(v))
	}
	return x
}

func (n *nest) anyOf(words []graph.Node) graph.Node {
	x := n.word(0)
	for _, w := range words {
		x = n.Binary(graph.Or, x, w)
	}
	return x
}

func (n *nest) loadAll(addresses []graph.Node) (words []graph.Node) {
	for _, address := range addresses {
		words = append(words, n.Load(graph.I64, address, wordAccess))
	}
	return words
}

// layOut packs the carries of a loop's round after those of s. A Fixpoint within it adds its own.
func (n *nest) layOut(l *stream.Part, s shape) shape {
	for _, v := range l.Body {
		bits := int64(0)
		switch x := &n.Program.Nodes[v]; {
		case x.Op == stream.Add:
			bits = 1
		case n.Program.IsLongShift(v):
			if bits = x.Aux % 64; l.Kind == stream.Rounds {
				s.lists++
			}
		case x.Op == stream.Shift, x.Op == stream.OrScan, x.Op == stream.XorScan:
			bits = x.Aux
		case x.Op == stream.Call && x.Part.Kind == stream.Fixpoint:
			s = n.layOut(x.Part, s)
		case x.Op == stream.Call:
			n.shapes[x.Part] = n.layOut(x.Part, shape{})
			s.lists++
		}
		for ; bits > 0; bits -= 64 {
			size := min(bits, 64)
			if s.words() == 0 || s.used[s.words()-1]+size > 64 {
				s.used = append(s.used, 0)
			}
			word := s.words() - 1
			n.fields[v] = append(n.fields[v], field{word, s.used[word], size})
			s.used[word] += size
		}
	}
	return s
}

func (n *nest) newHandover(l *stream.Part, in []graph.Node) *handover {
	for i, used := range n.shapes[l].used {
		in[i] = n.BinaryConst(graph.Shl, in[i], 64-used)
	}
	return &handover{in: in, out: slices.Repeat([]graph.Node{n.word(0)}, len(in))}
}

func (n *nest) carryIn(h *handover, f field) graph.Node {
	in := h.in[f.word]
	h.in[f.word] = n.BinaryConst(graph.ShlOrZero, in, f.bits)
	return n.BinaryConst(graph.LShr, in, 64-f.bits)
}

// carryOut hands on the top bits of x.
func (n *nest) carryOut(h *handover, f field, x graph.Node) {
	earlier := n.BinaryConst(graph.ShlOrZero, h.out[f.word], f.bits)
	h.out[f.word] = n.Binary(graph.Or, earlier, n.BinaryConst(graph.LShr, x, 64-f.bits))
}

// addCarrying is one chain of three additions, so that both carries go through the processor's flag.
func (n *nest) addCarrying(h *handover, f field, a, b graph.Node) graph.Node {
	in, out := h.in[f.word], h.out[f.word]
	sums := n.Make(graph.AddWords, graph.Tuple, 0, graph.None, n.word(0), in, in, a, b, out, out)
	h.in[f.word], h.out[f.word] = n.Make(graph.Proj, graph.I64, 0, sums), n.Make(graph.Proj, graph.I64, 2, sums)
	return n.Make(graph.Proj, graph.I64, 1, sums)
}

// value is the current word of v. What comes from outside is read where it is used.
func (n *nest) value(v stream.Value) graph.Node {
	step, isInput := n.call.inputs[v]
	switch {
	case v <= stream.Ones:
		return n.word(-int64(v))
	case !isInput:
		return n.values[v]
	case n.program.Steps[step].Op == logic.Constant:
		return n.word(n.program.Steps[step].Aux)
	}
	return n.Load(graph.I64, n.inTile(n.tileOf[step]), wordAccess)
}

// round computes a loop's body.
func (n *nest) round(l *stream.Part, h *handover) {
	for _, v := range l.Body {
		x := &n.Program.Nodes[v]
		switch n.Position = graph.Position(x.Line); {
		case x.Op == stream.Phi:
		case x.Op == stream.Call && x.Part.Kind == stream.Fixpoint:
			n.fixpoint(x.Part, h)
		case x.Op == stream.Call:
			n.rounds(x.Part, h)
		case x.Op == stream.Outcome:
			n.values[v] = n.ends[n.Program.Nodes[x.A].Part][x.Aux]
		default:
			n.values[v] = n.operate(v, h)
			n.SetName(n.values[v], x.Name)
		}
	}
	n.Position = graph.Position(l.Line)
}

func (n *nest) operate(v stream.Value, h *handover) graph.Node {
	x, fields := &n.Program.Nodes[v], n.fields[v]
	a := n.value(x.A)
	if isLong := n.Program.IsLongShift(v); isLong && x.Scope.Kind == stream.Rounds {
		a = n.throughQueue(h, a, x.Aux/64)
	} else if isLong {
		a = n.throughWordRing(a, x.Aux/64)
	}
	switch {
	case x.Op == stream.Add:
		return n.addCarrying(h, fields[0], a, n.value(x.B))
	case x.Op == stream.Shift && x.Aux == 1:
		return n.addCarrying(h, fields[0], a, a)
	case x.Op == stream.Shift:
		for _, f := range fields {
			in := n.carryIn(h, f)
			n.carryOut(h, f, a)
			a = n.Binary(graph.Or, in, n.BinaryConst(graph.ShlOrZero, a, f.bits))
		}
		return a
	case x.Op == stream.OrScan, x.Op == stream.XorScan:
		a = doubled(n.Graph, streamOps[x.Op], n.Binary(streamOps[x.Op], a, n.carryIn(h, fields[0])), x.Aux, 64)
		n.carryOut(h, fields[0], a)
		return a
	}
	return n.Binary(streamOps[x.Op], a, n.value(x.B))
}

// enter opens a loop's cycle, with a phi for each of its variables.
func (n *nest) enter(l *stream.Part) cycle {
	firsts := n.valuesOf(l.First)
	c := openCycle(&n.Cursor)
	for i, phi := range l.Phis {
		n.values[phi] = c.phi(firsts[i])
		n.SetPosition(n.values[phi], graph.Position(n.Program.Nodes[phi].Line))
	}
	return c
}

func (n *nest) valuesOf(values []stream.Value) (words []graph.Node) {
	for _, v := range values {
		words = append(words, n.value(v))
	}
	return words
}

// changes has a bit wherever a round has changed a variable.
func (n *nest) changes(l *stream.Part, next []graph.Node) graph.Node {
	differences := make([]graph.Node, len(next))
	for i, phi := range l.Phis {
		differences[i] = n.Binary(graph.Xor, n.values[phi], next[i])
	}
	return n.anyOf(differences)
}

// feedBack gives a loop's variables their values for its back edge.
func (n *nest) feedBack(l *stream.Part, next []graph.Node) {
	for i, phi := range l.Phis {
		n.AppendInputs(n.values[phi], next[i])
	}
}

func (n *nest) fixpoint(l *stream.Part, h *handover) {
	c := n.enter(l)
	n.round(l, h)
	n.ends[l] = n.valuesOf(l.Next)
	c.repeatIf(&n.Cursor, n.isSet(n.changes(l, n.ends[l])), usualRounds)
	n.feedBack(l, n.ends[l])
}

// runFixpoint is the whole nest for one word.
func (n *nest) runFixpoint(carried []graph.Node) {
	h := n.newHandover(n.call.Part, n.loadAll(carried))
	n.fixpoint(n.call.Part, h)
	for _, emit := range n.afterWord {
		emit()
	}
	for i, address := range carried {
		n.Store(address, h.out[i], wordAccess)
	}
	n.storeResults()
}

func (n *nest) storeResults() {
	for _, step := range n.call.results {
		n.Store(n.inTile(n.tileOf[step]), n.ends[n.call.Part][n.program.Steps[step].Aux], wordAccess)
	}
}

package legalize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// No ABI covers most vectors, so they cross a call as LLVM's type legalization has it: whole, widened
// or split if that ends in registers, with promoted lanes if that fills one, and else lane by lane.

const (
	xmmBits        = 128
	maxResultAlign = 64 // no instruction needs more
)

// carrier is the form in which a value crosses a call.
type carrier struct {
	typ    graph.Type
	lanes  int // if set, there is one value of the type for each lane
	pieces int // if set, a vector that a register could hold is cut into this many of the type

	inHalves bool // each register that carries it holds two of the parts into which it will be split
}

func (c carrier) count() int { return max(c.lanes, c.pieces, 1) }

// registerCarrier is the form of an argument, or of a result that is not in memory.
func (l *Legalizer) registerCarrier(t graph.Type) carrier {
	c, held := l.plainCarrier(t), l.machine.VectorBits()
	c.inHalves = c.typ.IsVector() && int(c.typ.Bits()) > held && l.machine.PassedVectorBits() > held
	return c
}

func (l *Legalizer) plainCarrier(t graph.Type) carrier {
	if !t.IsVector() {
		return carrier{typ: t}
	}
	elem, lanes := t.Elem(), t.Lanes()
	room := ceilPowerOfTwo(lanes)
	fillsRegister := func(laneBits int64) bool {
		size := laneBits * int64(room)
		return size >= xmmBits && size <= int64(l.machine.PassedVectorBits())
	}
	switch {
	case elem.IsWide():
		elem = graph.Int(int64(ceilPowerOfTwo(int(elem.Bits()))))
	case lanes == 1:
	case l.hasMachineLanes(t):
		if passed := int64(l.machine.PassedVectorBits()); lanes == room && l.passesShort(t) {
			return carrier{typ: graph.Vector(elem, int(passed/elem.Bits())), pieces: int(t.Bits() / passed)}
		}
		if lanes == room || fillsRegister(elem.Bits()) {
			return carrier{typ: t}
		}
	case elem.IsInt() && lanes == room:
		for _, promoted := range []graph.Type{graph.I8, graph.I16, graph.I32, graph.I64} {
			if promoted > elem && fillsRegister(promoted.Bits()) {
				return carrier{typ: graph.Vector(promoted, lanes)}
			}
		}
	}
	return carrier{typ: elem, lanes: lanes}
}

// memoryCarrier is the form of a result in memory, whose parts are its bytes as a store leaves them.
func (l *Legalizer) memoryCarrier(t graph.Type) carrier {
	if t.IsWide() || t.IsVector() && !l.hasMachineLanes(t) {
		t = graph.Int(8 * t.Bytes())
	}
	return carrier{typ: t}
}

// passesShort reports whether t crosses a call in shorter registers than hold it elsewhere.
func (l *Legalizer) passesShort(t graph.Type) bool {
	return t.IsVector() && int(t.Bits()) > l.machine.PassedVectorBits() &&
		l.machine.PassedVectorBits() < l.machine.VectorBits()
}

func (l *Legalizer) hasMachineLanes(t graph.Type) bool {
	return l.machine.Holds(graph.Vector(t.Elem(), 2))
}

// passing is how the parameters or the results of one signature cross.
type passing struct {
	params   []graph.Param
	carriers []carrier
}

func passingOf(params []graph.Param, carrierOf func(graph.Type) carrier) passing {
	p := passing{params: params}
	for _, param := range params {
		p.carriers = append(p.carriers, carrierOf(param.Type))
	}
	return p
}

// carried lists the values that cross.
func (p passing) carried() []graph.Param {
	var list []graph.Param
	for i, param := range p.params {
		param.Type, param.Pair = p.carriers[i].typ, param.Pair || p.carriers[i].inHalves
		list = append(list, slices.Repeat([]graph.Param{param}, p.carriers[i].count())...)
	}
	return list
}

// convention gives the signature that takes the place of old, and how its values cross.
func (l *Legalizer) convention(old *graph.Signature) (signature *graph.Signature, params, results passing) {
	signature = new(*old)
	params, results = passingOf(old.Params, l.registerCarrier), passingOf(old.Results, l.registerCarrier)
	if !l.machine.ReturnsInRegisters(splitParams(words{l}, splitParams(vectors{l}, results.carried()))) {
		results, signature.ResultAlign = passingOf(old.Results, l.memoryCarrier), 1
		for _, p := range old.Results {
			align := min(int64(ceilPowerOfTwo(int(p.Type.Bytes()))), maxResultAlign)
			signature.ResultAlign = max(signature.ResultAlign, align)
		}
	}
	signature.Params, signature.Results = params.carried(), results.carried()
	return signature, params, results
}

// crossing puts the values at a function's boundaries into their carriers.
type crossing struct {
	*graph.Graph

	// arrived holds the Projs that each value was put together from. To hand those on keeps a tail call one.
	arrived map[graph.Node][]graph.Node
}

// passInCarriers rewrites each signature that has a type which fits no register.
func (l *Legalizer) passInCarriers(f *module.Function) {
	g := l.g
	c := crossing{g, map[graph.Node][]graph.Node{}}
	isOdd := func(p graph.Param) bool { return !l.machine.Holds(p.Type) || l.passesShort(p.Type) }
	type departure struct {
		node  graph.Node
		first int
		passing
	}
	var departures []departure
	var returned passing
	for n, end := graph.StartNode, graph.Node(g.Len()); n < end; n++ {
		if g.Op(n) == graph.Return {
			departures = append(departures, departure{n, graph.InResults, returned})
		}
		old := signatureOf(f, n)
		if old == nil || ir.IsAssembly(g, n) {
			continue
		}
		if !slices.ContainsFunc(old.Params, isOdd) && !slices.ContainsFunc(old.Results, isOdd) {
			continue
		}
		g.Position = g.PositionOf(n)
		signature, params, results := l.convention(old)
		if n == graph.StartNode {
			f.Signature, returned = signature, results
			c.receive(n, params)
		} else {
			g.Calls[g.Aux(n)].Signature = signature
			c.receive(n, results)
			departures = append(departures, departure{n, graph.InArgs, params})
		}
	}
	for _, d := range departures {
		g.Position = g.PositionOf(d.node)
		c.send(d.node, d.first, d.passing)
	}
}

// receive rewrites the values that Start or a Call gives.
func (c crossing) receive(tuple graph.Node, p passing) {
	first := []int64{graph.ProjValue}
	for i, form := range p.carriers {
		first = append(first, first[i]+int64(form.count()))
	}
	for _, proj := range valueProjs(c.Graph, tuple) {
		i := c.Aux(proj) - graph.ProjValue
		t, form := c.Type(proj), p.carriers[i]
		if form.typ == t {
			c.SetAux(proj, first[i])
			continue
		}
		parts := generate(form.count(), func(k int) graph.Node {
			return c.Add(graph.Proj, form.typ, first[i]+int64(k), tuple)
		})
		value := c.unpack(t, form, parts)
		c.arrived[value] = parts
		c.Replace(proj, value)
	}
}

// send rewrites the inputs of a Call or a Return, from first on.
func (c crossing) send(n graph.Node, first int, p passing) {
	var values []graph.Node
	for i, form := range p.carriers {
		values = append(values, c.pack(c.In(n, first+i), form)...)
	}
	for i, value := range values[:len(p.carriers)] {
		c.SetInput(n, first+i, value)
	}
	c.AppendInputs(n, values[len(p.carriers):]...)
}

func (c crossing) pack(x graph.Node, form carrier) []graph.Node {
	t := c.Type(x)
	switch parts := c.arrived[x]; {
	case len(parts) == form.count() && c.Type(parts[0]) == form.typ:
		return parts
	case x == graph.TopNode:
		return padded(nil, form.count(), c.Const(form.typ, 0))
	case form.pieces > 0:
		each := form.typ.Lanes()
		return generate(form.pieces, func(i int) graph.Node { return pick(c.Graph, x, x, sequence(i*each, each)) })
	case form.lanes > 0:
		return generate(form.lanes, func(i int) graph.Node {
			lane := c.Make(graph.Extract, t.Elem(), 0, graph.None, x, c.Const(graph.I64, int64(i)))
			return c.Resize(graph.Zext, form.typ, lane)
		})
	case t.IsVector() && !form.typ.IsVector():
		x = c.Convert(graph.Bitcast, graph.Int(t.Bits()), x)
	case isMask(t):
		return []graph.Node{c.Convert(graph.Sext, form.typ, x)}
	}
	return []graph.Node{c.Resize(graph.Zext, form.typ, x)}
}

// unpack trusts no bit that a carrier has to spare.
func (c crossing) unpack(t graph.Type, form carrier, parts []graph.Node) graph.Node {
	switch {
	case form.pieces > 0:
		for len(parts) > 1 {
			both := sequence(0, 2*c.Type(parts[0]).Lanes())
			joined := func(i int) graph.Node { return pick(c.Graph, parts[2*i], parts[2*i+1], both) }
			parts = generate(len(parts)/2, joined)
		}
		return parts[0]
	case form.lanes > 0:
		value := c.Const(t, 0)
		for i, part := range parts {
			lane := c.Resize(graph.Zext, t.Elem(), part)
			value = c.Make(graph.Insert, t, 0, graph.None, value, lane, c.Const(graph.I64, int64(i)))
		}
		return value
	case t.IsVector() && !form.typ.IsVector():
		return c.Convert(graph.Bitcast, t, c.Resize(graph.Zext, graph.Int(t.Bits()), parts[0]))
	case isMask(t):
		one := c.Convert(graph.Splat, form.typ, c.Const(form.typ.Elem(), 1))
		return c.Make(graph.Cmp, t, int64(graph.Eq), graph.None, c.Binary(graph.And, parts[0], one), one)
	}
	return c.Resize(graph.Zext, t, parts[0])
}

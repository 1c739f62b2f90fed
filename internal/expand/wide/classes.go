package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/byteset"
	"pablo/internal/expand/stream"
	"pablo/internal/ir/module"
)

// Classes is the part of a text program that looks at one byte at a time.
type Classes struct {
	// Inputs are what the rest of the program reads. Of a class and its complement, they have the smaller.
	Inputs []module.TextInput
	// Gates is how many operations of the source it takes to make the classes from a byte's bits.
	Gates int
	// Rest is about how many instructions all else takes for a vector.
	Rest int

	program *Streaming
	sets    map[stream.Value]byteset.Set
	reads   map[stream.Value]int // which of the inputs, for each value that the rest reads
}

const carryCost, callCost = 6, 100

// FindClasses needs a program whose inputs the text describes.
func FindClasses(p *Streaming, text *module.Text) *Classes {
	c := &Classes{program: p, reads: map[stream.Value]int{}}
	c.sets = map[stream.Value]byteset.Set{stream.Zero: {}, stream.Ones: byteset.All}
	read := func(values ...stream.Value) {
		for _, v := range values {
			if set, isClass := c.sets[v]; isClass && v > stream.Ones {
				c.read(v, module.TextInput{Kind: module.InClass, Class: smaller(set)})
			}
		}
	}
	for _, v := range p.Body {
		n := &p.Nodes[v]
		a, isClassA := c.sets[n.A]
		b, isClassB := c.sets[n.B]
		switch isGate := n.Op == stream.And || n.Op == stream.Or || n.Op == stream.Xor; {
		case n.Op == stream.Input && text.Inputs[n.Aux].Kind == module.BasisBit:
			c.sets[v] = text.Inputs[n.Aux].Bytes()
		case n.Op == stream.Input:
			c.read(v, text.Inputs[n.Aux])
		case n.Op == stream.Call:
			read(n.Part.Inputs...)
			c.Rest += callCost + 2*len(n.Part.Body)
		case isGate && isClassA && isClassB:
			c.sets[v] = combine(n.Op, a, b)
			c.Gates++
		case isGate:
			read(n.A, n.B)
			c.Rest++
		default:
			read(n.A, n.B)
			c.Rest += carryCost
		}
	}
	read(p.Outputs...)
	return c
}

func combine(op stream.Op, a, b byteset.Set) byteset.Set {
	switch op {
	case stream.And:
		return a.And(b)
	case stream.Or:
		return a.Or(b)
	}
	return a.Or(b).Without(a.And(b))
}

func smaller(set byteset.Set) byteset.Set {
	if n := set.Len(); n > 128 || n == 128 && set.Has(0) {
		return set.Not()
	}
	return set
}

func (c *Classes) read(v stream.Value, input module.TextInput) {
	if _, ok := c.reads[v]; ok {
		return
	}
	if c.reads[v] = slices.Index(c.Inputs, input); c.reads[v] < 0 {
		c.reads[v], c.Inputs = len(c.Inputs), append(c.Inputs, input)
	}
}

// Take makes the classes the inputs of the module's kernel, whose graph becomes that of its streaming form.
func (c *Classes) Take(m *module.Module, o Options) {
	f := m.Functions[0]
	m.Kernel.Inputs = nil
	for _, input := range c.Inputs {
		m.Kernel.Inputs = append(m.Kernel.Inputs, input.String())
	}
	params := slices.Repeat([]graph.Param{{Type: graph.Int(m.Kernel.Width)}}, len(c.Inputs))
	f.Signature, o.Program = &graph.Signature{Params: params, Results: f.Signature.Results}, c.program
	s := newStraightener(f, o, 2*(len(c.program.Body)-c.Gates))
	s.Because("take classes as inputs")
	for i, v := range c.program.Body {
		index, isRead := c.reads[v]
		set, isClass := c.sets[v]
		switch {
		case isRead:
			s.Position, s.made[v] = graph.Position(c.program.Nodes[v].Line), s.Param(index, s.wide)
			if s.SetName(s.made[v], m.Kernel.Inputs[index]); isClass && set != c.Inputs[index].Class {
				s.made[v] = s.Not(s.made[v])
			}
		case !isClass:
			s.add(c.program.Body[i : i+1])
		}
	}
	f.Graph = s.finish()
}

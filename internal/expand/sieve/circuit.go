package sieve

import (
	"pablo/internal/base/dense"
	"pablo/internal/expand/logic"
	"pablo/internal/expand/stream"
	"pablo/internal/ir/module"
)

const (
	byteBits = 8
	// maxNodes keeps the analysis within a small part of the time to compile.
	maxNodes = 30_000
	// maxConstantBits bounds how much of a text's start must be seen for a constant's sake.
	maxConstantBits = 1 << 16
)

// A circuit is a program as it acts before the end of a text. Its inputs are the bits of a byte, the
// variables of loops, streams that repeat in each word, and the heads of constants.
type circuit struct {
	*logic.Network
	outputs   []logic.Signal
	variables map[logic.Signal]variable

	// A head is the bits in which a constant differs from its sign. It must not be folded to zero, as
	// a marker that starts there may be carried any distance.
	heads map[logic.Signal]bool
	from  int64 // where every head has ended
}

// A variable is first, or next of the round before. Its input stands for it in any round, and after the last.
type variable struct{ first, next logic.Signal }

type converter struct {
	circuit
	program *stream.Program
	text    *module.Text
	made    []logic.Signal // by value
	inputs  int
	phis    []stream.Value
	failed  bool
}

const unmade logic.Signal = -1

func newCircuit(p *stream.Program, text *module.Text) (*circuit, bool) {
	inputs := byteBits + len(text.Inputs)
	for i := range p.Nodes {
		if op := p.Nodes[i].Op; op == stream.Phi || op == stream.Constant {
			inputs++
		}
	}
	if len(p.Nodes) > maxNodes {
		return nil, false
	}
	c := &converter{program: p, text: text, inputs: byteBits, made: dense.Filled(nil, len(p.Nodes), unmade)}
	c.Network, c.variables = logic.New(inputs, byteBits, len(p.Nodes)/4), map[logic.Signal]variable{}
	c.heads = map[logic.Signal]bool{}
	for _, v := range p.Outputs {
		c.outputs = append(c.outputs, c.signal(v))
	}
	for len(c.phis) > 0 {
		phi := dense.Pop(&c.phis)
		loop, i := p.Nodes[phi].Part, p.Nodes[phi].Aux
		c.variables[c.made[phi]] = variable{c.signal(loop.First[i]), c.signal(loop.Next[i])}
	}
	return &c.circuit, !c.failed
}

func (c *converter) signal(v stream.Value) logic.Signal {
	if c.made[v] == unmade {
		c.made[v] = c.convert(c.program.Unsolved(v))
	}
	return c.made[v]
}

func (c *converter) convert(v stream.Value) logic.Signal {
	switch n := &c.program.Nodes[v]; n.Op {
	case stream.Constant:
		value, head := c.program.Constant(v), logic.Zero
		if v > stream.Ones {
			head = c.newInput()
			c.heads[head] = true
			c.from = max(c.from, int64(value.BitLen()))
			c.failed = c.failed || c.from > maxConstantBits
		}
		return head.Flip(value.Sign() < 0)
	case stream.Input:
		return c.input(c.text.Inputs[n.Aux])
	case stream.And:
		return c.And(c.signal(n.A), c.signal(n.B))
	case stream.Or:
		return c.Or(c.signal(n.A), c.signal(n.B))
	case stream.Xor:
		return c.Xor(c.signal(n.A), c.signal(n.B))
	case stream.Add:
		return c.Add(c.signal(n.A), c.signal(n.B))
	case stream.Shift:
		return c.Shift(c.signal(n.A), n.Aux)
	case stream.Phi:
		c.phis = append(c.phis, v)
		return c.newInput()
	case stream.Outcome:
		part := c.program.Nodes[n.A].Part
		if part.Kind == stream.Guard { // to skip a body changes nothing
			return c.signal(part.Next[n.Aux])
		}
		return c.signal(part.Phis[n.Aux])
	}
	c.failed = true // a scan forgets nothing
	return logic.Zero
}

func (c *converter) input(in module.TextInput) logic.Signal {
	switch in.Kind {
	case module.BasisBit:
		return c.Input(byteBits - 1 - in.Basis)
	case module.BeforeEnd:
		return logic.Ones
	case module.AtEnd:
		return logic.Zero
	}
	return c.newInput()
}

func (c *converter) newInput() logic.Signal {
	c.inputs++
	return c.Input(c.inputs - 1)
}

func plain(s logic.Signal) logic.Signal { return s.Flip(s.IsInverted()) }

// definition gives a class no operands, as if it were an input.
func (c *circuit) definition(s logic.Signal) logic.Definition {
	if _, isClass := c.Class(s); isClass {
		return logic.Definition{Op: logic.Constant}
	}
	return c.Definition(s)
}

func isSum(op logic.Op) bool { return op == logic.Add || op == logic.AddSubset }

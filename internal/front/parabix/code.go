package parabix

import (
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/front/pablo"
	"pablo/internal/ir/module"
)

// code is a chain of kernels in the operations of Pablo IR. It is in SSA form, and its bodies still nest.
type code struct {
	names   []string // by value; empty for one that the source does not name
	inputs  []input
	steps   []step
	outputs []output
	unused  []position // of the steps that were pruned
}

// value is an integer as wide as the kernel.
type value int32

// These are the constants. The others are inputs, or results of steps and phis.
const (
	zero value = iota
	minusOne
	firstVariable
)

type input struct {
	module.TextInput
	value value
	at    position // where it is first asked for
}

type output struct {
	module.TextOutput
	name  string
	at    position
	value value
}

// step is an operation or, if it has one, a body.
type step struct {
	operator
	result value
	at     position
	body   *body
}

type operator struct {
	op   pablo.Op
	x, y value
	by   int64 // the amount of a Shl, which has no y
}

// body runs its test, and then its steps if the condition is not zero. A loop does so over and over.
type body struct {
	loop        bool
	delay       int64 // of every stream in it
	phis        []phi
	test, steps []step
	condition   value
}

// phi is a variable that a body assigns: at the top of a loop, or at the end of an if.
type phi struct{ result, before, after value }

// prune drops all that no output needs, whole bodies too.
func (c *code) prune() {
	needs := make([][]value, len(c.names))
	noteNeeds(needs, c.steps)
	live, todo := make([]bool, len(c.names)), []value(nil)
	for _, out := range c.outputs {
		todo = append(todo, out.value)
	}
	for len(todo) > 0 {
		if v := dense.Pop(&todo); !live[v] {
			live[v], todo = true, append(todo, needs[v]...)
		}
	}
	c.steps = c.keepLive(c.steps, live)
	c.inputs = slices.DeleteFunc(c.inputs, func(in input) bool { return !live[in.value] })
}

func noteNeeds(needs [][]value, steps []step) {
	for _, s := range steps {
		if s.body == nil {
			needs[s.result] = []value{s.x, s.y}
			continue
		}
		for _, phi := range s.body.phis {
			needs[phi.result] = []value{phi.before, phi.after, s.body.condition}
		}
		noteNeeds(needs, s.body.test)
		noteNeeds(needs, s.body.steps)
	}
}

func (c *code) keepLive(steps []step, live []bool) []step {
	return slices.DeleteFunc(steps, func(s step) bool {
		isDead := !live[s.result]
		if b := s.body; b != nil {
			b.phis = slices.DeleteFunc(b.phis, func(p phi) bool { return !live[p.result] })
			b.test, b.steps = c.keepLive(b.test, live), c.keepLive(b.steps, live)
			isDead = len(b.phis) == 0
		}
		if isDead {
			c.unused = append(c.unused, s.at)
		}
		return isDead
	})
}

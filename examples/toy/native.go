package main

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"math/big"
	"slices"

	"pablo"
)

// nativeLoop is a loop compiled for 64-bit integers. It takes an array of its variables, and always
// leaves by a guard, which names the step to go on with and then those variables.
type nativeLoop struct {
	head  int
	names []string
	code  *pablo.Code
	entry *pablo.Func
}

func (l *nativeLoop) run(ctx context.Context, m *machine) (next int, err error) {
	words := make([]int64, len(l.names))
	for i, name := range l.names {
		if !m.get(name).IsInt64() {
			return l.head, context.Cause(ctx)
		}
		words[i] = m.get(name).Int64()
	}
	_, err = l.entry.Call(ctx, pablo.Slice(words))
	stop, ok := errors.AsType[*pablo.Stop](err)
	if !ok {
		return l.head, err
	}
	state := stop.Frames[0].Variables
	if !errors.Is(stop, pablo.ErrGuard) {
		return l.head, fmt.Errorf("%w, with %v", stop, state)
	}
	for _, v := range state[1:] {
		m.values[v.Name] = big.NewInt(v.Value.Int())
	}
	return int(state[0].Value.Int()), nil
}

type compiler struct {
	*pablo.Builder
	names []string
	state []pablo.Var // the step under way, and then a variable for each name
	at    int
}

func compileLoop(steps []step, head int) (*nativeLoop, error) {
	var m pablo.Module
	c, end := compiler{Builder: m.Func("loop", pablo.Void, pablo.Ptr)}, steps[head].to
	c.state = append(c.state, c.Var("step", c.number(0)))
	blocks := map[int]pablo.Block{end: c.Block("end")}
	for at := head; at < end; at++ {
		blocks[at] = c.Block(fmt.Sprint("line ", steps[at].place.Line))
		c.declare(&expression{name: steps[at].name, x: steps[at].value})
	}
	for c.at = head; c.at < end; c.at++ {
		c.Label(blocks[c.at])
		switch s := steps[c.at]; s.action {
		case assign:
			c.Set(c.variable(s.name), c.value(s.value))
		case output:
			c.assume(c.Bool(false), "only Go can print")
		case test, loop:
			c.Branch(c.Ne(c.value(s.value), c.number(0)), blocks[c.at+1], blocks[s.to])
		case jump:
			c.Jump(blocks[s.to])
		}
	}
	c.Label(blocks[end])
	c.assume(c.Bool(false), "the loop is over")
	c.Return()

	code, err := pablo.Compile(&m, &pablo.Options{Safepoints: true})
	if err != nil {
		return nil, err
	}
	entry, err := code.Func("loop")
	return &nativeLoop{head, c.names, code, entry}, err
}

// declare loads the variables of e that are new.
func (c *compiler) declare(e *expression) {
	if e == nil {
		return
	}
	if e.name != "" && !slices.Contains(c.names, e.name) {
		c.state = append(c.state, c.Var(e.name, c.Load(pablo.I64, c.Offset(c.Param(0), 8*len(c.names)))))
		c.names = append(c.names, e.name)
	}
	c.declare(e.x)
	c.declare(e.y)
}

func (c *compiler) variable(name string) pablo.Var { return c.state[1+slices.Index(c.names, name)] }

func (c *compiler) number(n int64) pablo.Value { return c.Int(pablo.I64, n) }

// assume leaves the step under way to the interpreter unless cond holds. A step changes nothing
// before its end, so it can be started again.
func (c *compiler) assume(cond pablo.Value, label string) {
	c.Set(c.state[0], c.number(int64(c.at)))
	c.Guard(cond, label, c.state...)
}

type operation = func(b *pablo.Builder, x, y pablo.Value) pablo.Value

var operations = map[token.Token]struct{ result, overflows operation }{
	token.ADD: {(*pablo.Builder).Add, (*pablo.Builder).AddOverflows},
	token.SUB: {(*pablo.Builder).Sub, (*pablo.Builder).SubOverflows},
	token.MUL: {(*pablo.Builder).Mul, (*pablo.Builder).MulOverflows},
	token.QUO: {result: (*pablo.Builder).Div}, token.REM: {result: (*pablo.Builder).Rem},
	token.EQL: {result: (*pablo.Builder).Eq}, token.NEQ: {result: (*pablo.Builder).Ne},
	token.LSS: {result: (*pablo.Builder).Lt}, token.LEQ: {result: (*pablo.Builder).Le},
	token.GTR: {result: (*pablo.Builder).Gt}, token.GEQ: {result: (*pablo.Builder).Ge},
}

func (c *compiler) value(e *expression) pablo.Value {
	switch e.op {
	case token.IDENT:
		return c.Get(c.variable(e.name))
	case token.INT:
		c.assume(c.Bool(e.number.IsInt64()), "a long number")
		return c.number(e.number.Int64())
	}
	x, y, op := c.value(e.x), c.value(e.y), operations[e.op]
	if op.overflows != nil {
		c.assume(c.Not(op.overflows(c.Builder, x, y)), "overflow")
	} else if e.op == token.QUO || e.op == token.REM {
		c.assume(c.Gt(y, c.number(0)), "a divisor that is not positive")
	}
	return c.Convert(pablo.I64, op.result(c.Builder, x, y))
}

package main

import (
	"fmt"

	"pablo"
)

// The labels of guards, which become errors.
const (
	overflow       = "an integer overflows 64 bits"
	divisionByZero = "an integer is divided by zero"
)

type (
	unary  = func(b *pablo.Builder, x pablo.Value) pablo.Value
	binary = func(b *pablo.Builder, x, y pablo.Value) pablo.Value
)

var (
	floatOperations = map[string]unary{
		"floor": (*pablo.Builder).Floor, "ceil": (*pablo.Builder).Ceil, "round": (*pablo.Builder).Round,
		"sqrt": (*pablo.Builder).Sqrt,
	}
	binaryOperations = map[string]binary{
		"+": (*pablo.Builder).Add, "-": (*pablo.Builder).Sub, "*": (*pablo.Builder).Mul, "/": (*pablo.Builder).Div,
		"%": (*pablo.Builder).Rem, "min": (*pablo.Builder).Min, "max": (*pablo.Builder).Max,
		"==": (*pablo.Builder).Eq, "!=": (*pablo.Builder).Ne, "<": (*pablo.Builder).Lt, "<=": (*pablo.Builder).Le,
		">": (*pablo.Builder).Gt, ">=": (*pablo.Builder).Ge, "&&": (*pablo.Builder).And, "||": (*pablo.Builder).Or,
	}
	overflowTests = map[string]binary{
		"+": (*pablo.Builder).AddOverflows, "-": (*pablo.Builder).SubOverflows, "*": (*pablo.Builder).MulOverflows,
	}

	typesOfKinds = [...]pablo.Type{truth: pablo.I1, integer: pablo.I64, float: pablo.F64}
)

// value computes anything but a string, for the row at hand. It makes no branch that depends on the data.
func (c *compiler) value(e *expr) pablo.Value {
	switch {
	case e.op == "constant":
		return c.constant(e)
	case e.op == "column":
		return c.columns[e.integer].Next(c.row).Load()
	case e.callsGo():
		return c.Load(typesOfKinds[e.kind], c.Element(pablo.I64, c.results[e], c.place))
	case e.op == "len":
		return c.text(e.args[0], c.row).length
	case e.args[0].kind == text:
		return c.compareTexts(e.op, c.text(e.args[0], c.row), c.text(e.args[1], c.row))
	case len(e.args) == 2:
		return c.binary(e.op, c.value(e.args[0]), c.value(e.args[1]))
	}
	x := c.value(e.args[0])
	switch e.op {
	case "!":
		return c.Not(x)
	case "float":
		return c.Convert(pablo.F64, x)
	case "abs":
		if x = c.Abs(x); e.kind == integer {
			c.Guard(c.Ge(x, c.int(0)), overflow)
		}
		return x
	}
	return floatOperations[e.op](c.Builder, x)
}

func (c *compiler) constant(e *expr) pablo.Value {
	switch e.kind {
	case truth:
		return c.Bool(e.integer != 0)
	case integer:
		return c.int(e.integer)
	}
	return c.Float(pablo.F64, e.float)
}

func (c *compiler) int(n int64) pablo.Value { return c.Int(pablo.I64, n) }

func (c *compiler) binary(op string, x, y pablo.Value) pablo.Value {
	if overflows := overflowTests[op]; overflows != nil && x.Type() == pablo.I64 {
		c.Guard(c.Not(overflows(c.Builder, x, y)), overflow)
	} else if op == "%" {
		c.Guard(c.Ne(y, c.int(0)), divisionByZero)
	}
	return binaryOperations[op](c.Builder, x, y)
}

// bytes is a string in compiled code.
type bytes struct{ address, length pablo.Value }

func (c *compiler) text(e *expr, row pablo.Value) bytes {
	if e.op == "column" {
		s := c.columns[e.integer].Next(row)
		return bytes{s.Elem().Address(), s.Len()}
	}
	name := c.newName("text")
	c.module.Data(name, []byte(e.text))
	return bytes{c.Address(name), c.int(int64(len(e.text)))}
}

func (c *compiler) newName(prefix string) string {
	c.names++
	return fmt.Sprint(prefix, ".", c.names)
}

func (c *compiler) compareTexts(op string, x, y bytes) pablo.Value {
	if op == "==" || op == "!=" {
		return c.binary(op, c.EqualBytes(x.address, x.length, y.address, y.length), c.Bool(true))
	}
	return c.binary(op, c.CompareBytes(x.address, x.length, y.address, y.length), c.int(0))
}

package main

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"pablo"
)

// build makes a function that takes each column and then the number of rows.
func (t *table) build(sum, where string) (*pablo.Module, error) {
	// The result has the type of the sum, which a first try in a module of its own finds out.
	var try, m pablo.Module
	params := append(slices.Repeat([]pablo.Type{pablo.Ptr}, len(t.columns)), pablo.I64)
	c := compiler{Builder: try.Func("try", pablo.Void, params...), table: t}
	c.row = c.Int(pablo.I64, 0)
	result := c.number(c.parse(sum)).Type()

	c.Builder = m.Func("query", result, params...)
	total := c.Var("total", c.Convert(result, c.Int(pablo.I64, 0)))
	c.For(c.Param(len(t.columns)), func(row pablo.Value) {
		c.row = row
		c.If(c.condition(c.parse(where)), func() {
			c.Set(total, c.arithmetic(token.ADD, c.Get(total), c.number(c.parse(sum))))
		}, nil)
	})
	c.Return(c.Get(total))
	return &m, c.err
}

// query adds up sum over the rows where a condition holds.
func (t *table) query(ctx context.Context, sum, where string) (none pablo.Scalar, err error) {
	m, err := t.build(sum, where)
	if err != nil {
		return none, err
	}
	code, err := pablo.Compile(m, nil)
	if err != nil {
		return none, err
	}
	defer code.Close()
	query, err := code.Func("query")
	if err != nil {
		return none, err
	}
	var args []pablo.Scalar
	for _, column := range t.columns {
		_, address := column.array()
		args = append(args, address)
	}
	answer, err := query.Call(ctx, append(args, pablo.Int(t.rows))...)
	if fault, ok := errors.AsType[*pablo.Fault](err); ok && fault.Kind == pablo.Trapped {
		return none, errors.New("an integer overflows 64 bits")
	}
	return answer, err
}

// compiler builds the code of expressions for one row. Like a Builder, it keeps its first error.
type compiler struct {
	*pablo.Builder
	table *table
	row   pablo.Value
	err   error
}

func (c *compiler) fail(err error) pablo.Value {
	if c.err == nil {
		c.err = err
	}
	return pablo.Value{}
}

func (c *compiler) parse(text string) ast.Expr {
	e, err := parser.ParseExpr(text)
	if err != nil {
		c.fail(fmt.Errorf("%q: %w", text, err))
		return &ast.BadExpr{}
	}
	return e
}

var comparisons = map[token.Token]func(*pablo.Builder, pablo.Value, pablo.Value) pablo.Value{
	token.EQL: (*pablo.Builder).Eq, token.NEQ: (*pablo.Builder).Ne,
	token.LSS: (*pablo.Builder).Lt, token.LEQ: (*pablo.Builder).Le,
	token.GTR: (*pablo.Builder).Gt, token.GEQ: (*pablo.Builder).Ge,
}

// condition evaluates both sides of && and ||, so a filter costs one branch.
func (c *compiler) condition(e ast.Expr) pablo.Value {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if e.Name == "true" || e.Name == "false" {
			return c.Bool(e.Name == "true")
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return c.Not(c.condition(e.X))
		}
	case *ast.BinaryExpr:
		switch {
		case e.Op == token.LAND:
			return c.And(c.condition(e.X), c.condition(e.Y))
		case e.Op == token.LOR:
			return c.Or(c.condition(e.X), c.condition(e.Y))
		case comparisons[e.Op] != nil:
			x, y := c.number(e.X), c.number(e.Y)
			if x.Type() != y.Type() {
				x, y = c.Convert(pablo.F64, x), c.Convert(pablo.F64, y)
			}
			return comparisons[e.Op](c.Builder, x, y)
		}
	}
	return c.fail(fmt.Errorf("%s is not a condition", types.ExprString(e)))
}

func (c *compiler) number(e ast.Expr) pablo.Value {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.cell(e.Name)
	case *ast.BasicLit:
		if n, err := strconv.ParseInt(e.Value, 0, 64); err == nil {
			return c.Int(pablo.I64, n)
		}
		if x, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return c.Float(pablo.F64, x)
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return c.arithmetic(token.SUB, c.Int(pablo.I64, 0), c.number(e.X))
		}
	case *ast.BinaryExpr:
		if e.Op == token.QUO {
			return c.Div(c.Convert(pablo.F64, c.number(e.X)), c.Convert(pablo.F64, c.number(e.Y)))
		}
		if operations[e.Op].result != nil {
			return c.arithmetic(e.Op, c.number(e.X), c.number(e.Y))
		}
	}
	return c.fail(fmt.Errorf("%s is not a number", types.ExprString(e)))
}

func (c *compiler) cell(name string) pablo.Value {
	i := c.table.find(name)
	if i < 0 {
		return c.fail(fmt.Errorf("no column is named %s", name))
	}
	if err := c.table.columns[i].err; err != nil {
		return c.fail(err)
	}
	typ, _ := c.table.columns[i].array()
	return c.Load(typ, c.Element(typ, c.Param(i), c.row))
}

var operations = map[token.Token]struct {
	result, overflows func(*pablo.Builder, pablo.Value, pablo.Value) pablo.Value
}{
	token.ADD: {(*pablo.Builder).Add, (*pablo.Builder).AddOverflows},
	token.SUB: {(*pablo.Builder).Sub, (*pablo.Builder).SubOverflows},
	token.MUL: {(*pablo.Builder).Mul, (*pablo.Builder).MulOverflows},
}

func (c *compiler) arithmetic(op token.Token, x, y pablo.Value) pablo.Value {
	if x.Type() == pablo.I64 && y.Type() == pablo.I64 {
		c.If(operations[op].overflows(c.Builder, x, y), c.Trap, nil)
	} else {
		x, y = c.Convert(pablo.F64, x), c.Convert(pablo.F64, y)
	}
	return operations[op].result(c.Builder, x, y)
}

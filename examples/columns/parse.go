package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// kind is the type of an expression.
type kind int

const (
	truth kind = iota
	integer
	float
	text
)

// expr is an expression whose operands have the kinds that its operation needs.
type expr struct {
	op   string // "constant", "column", "float", an operator, or the name of a function
	kind kind
	args []*expr

	integer int64 // the value of a constant, in which true is 1, or the index of a column
	float   float64
	text    string
}

func (e *expr) callsGo() bool { return numberFunctions[e.op] != nil || textFunctions[e.op] != nil }

// isHarmless reports whether e may as well be computed for rows that do not count: it is cheap, and cannot fail.
func (e *expr) isHarmless() bool {
	mayOverflow := e.kind == integer && slices.Contains([]string{"+", "-", "*", "abs"}, e.op)
	mayDivideByZero := e.op == "%" && (e.args[1].op != "constant" || e.args[1].integer == 0)
	return !e.callsGo() && !mayOverflow && !mayDivideByZero &&
		!slices.ContainsFunc(e.args, func(arg *expr) bool { return !arg.isHarmless() })
}

// question is a query as it was asked. By may be empty.
type question struct{ sum, where, by string }

// query is a question that makes sense for a table.
type query struct {
	table          *table
	sum, where, by *expr
}

func (t *table) parse(asked question) (*query, error) {
	c := checker{table: t}
	q := &query{table: t, sum: c.number(c.parse(asked.sum)), where: c.condition(c.parse(asked.where))}
	if asked.by != "" {
		q.by = c.check(c.parse(asked.by))
	}
	return q, c.err
}

// checker finds the kinds of expressions. It keeps its first error.
type checker struct {
	table *table
	err   error
}

func (c *checker) fail(format string, args ...any) *expr {
	c.err = cmp.Or(c.err, fmt.Errorf(format, args...))
	return &expr{op: "constant", kind: integer}
}

func (c *checker) parse(source string) ast.Expr {
	e, err := parser.ParseExpr(source)
	if err != nil {
		c.fail("%q: %w", source, err)
		return &ast.BadExpr{}
	}
	return e
}

// want checks an expression that must have one of some kinds.
func (c *checker) want(e ast.Expr, noun string, kinds ...kind) *expr {
	checked := c.check(e)
	switch {
	case slices.Contains(kinds, checked.kind):
		return checked
	case checked.op == "column" && checked.kind == text && slices.Contains(kinds, integer):
		return c.fail("%w", c.table.columns[checked.integer].whyText)
	case checked.op == "column" && c.table.rows == 0: // nothing says what it holds
		return &expr{op: "constant", kind: kinds[0]}
	}
	return c.fail("%s is not %s", types.ExprString(e), noun)
}

func (c *checker) condition(e ast.Expr) *expr { return c.want(e, "a condition", truth) }
func (c *checker) integer(e ast.Expr) *expr   { return c.want(e, "an integer", integer) }
func (c *checker) number(e ast.Expr) *expr    { return c.want(e, "a number", integer, float) }
func (c *checker) float(e ast.Expr) *expr     { return asFloat(c.number(e)) }
func (c *checker) text(e ast.Expr) *expr      { return c.want(e, "a string", text) }

func (c *checker) check(e ast.Expr) *expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.name(e.Name)
	case *ast.BasicLit:
		if n, err := strconv.ParseInt(e.Value, 0, 64); err == nil {
			return &expr{op: "constant", kind: integer, integer: n}
		}
		if x, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return &expr{op: "constant", kind: float, float: x}
		}
		if s, err := strconv.Unquote(e.Value); err == nil {
			return &expr{op: "constant", kind: text, text: s}
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return apply("!", truth, c.condition(e.X))
		}
		if e.Op == token.SUB {
			return negated(c.number(e.X))
		}
	case *ast.BinaryExpr:
		if checked := c.binary(e.Op, e.X, e.Y); checked != nil {
			return checked
		}
	case *ast.CallExpr:
		return c.call(types.ExprString(e.Fun), e.Args)
	}
	return c.fail("%s has no meaning in a query", types.ExprString(e))
}

func (c *checker) name(name string) *expr {
	switch i := c.table.find(name); {
	case name == "true":
		return &expr{op: "constant", kind: truth, integer: 1}
	case name == "false":
		return &expr{op: "constant", kind: truth}
	case i >= 0:
		return &expr{op: "column", kind: c.table.columns[i].kind, integer: int64(i)}
	}
	return c.fail("no column is named %s", name)
}

func (c *checker) binary(operator token.Token, x, y ast.Expr) *expr {
	switch op := operator.String(); op {
	case "&&", "||":
		return apply(op, truth, c.condition(x), c.condition(y))
	case "+", "-", "*":
		return arithmetic(op, c.number(x), c.number(y))
	case "/":
		return apply(op, float, c.float(x), c.float(y))
	case "%":
		return apply(op, integer, c.integer(x), c.integer(y))
	case "==", "!=", "<", "<=", ">", ">=":
		if c.isText(x) && c.isText(y) {
			return apply(op, truth, c.text(x), c.text(y))
		}
		return apply(op, truth, arithmetic(op, c.number(x), c.number(y)).args...)
	}
	return nil
}

// isText reports whether e can be a string. Only literals and columns can.
func (c *checker) isText(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return c.check(e).kind == text
	case *ast.Ident:
		return c.check(e).kind == text || c.table.rows == 0
	}
	return false
}

func (c *checker) call(name string, args []ast.Expr) *expr {
	switch {
	case len(args) == 2 && (name == "min" || name == "max"):
		return arithmetic(name, c.number(args[0]), c.number(args[1]))
	case len(args) != 1:
	case name == "abs":
		x := c.number(args[0])
		return apply(name, x.kind, x)
	case name == "len" || textFunctions[name] != nil:
		return apply(name, integer, c.text(args[0]))
	case floatOperations[name] != nil || numberFunctions[name] != nil:
		return apply(name, float, c.float(args[0]))
	}
	return c.fail("no function named %s takes that number of arguments", name)
}

func apply(op string, result kind, args ...*expr) *expr {
	return &expr{op: op, kind: result, args: args}
}

func arithmetic(op string, x, y *expr) *expr {
	if x.kind != y.kind {
		x, y = asFloat(x), asFloat(y)
	}
	return apply(op, x.kind, x, y)
}

func negated(x *expr) *expr {
	if x.op == "constant" {
		return &expr{op: x.op, kind: x.kind, integer: -x.integer, float: -x.float}
	}
	return arithmetic("-", &expr{op: "constant", kind: integer}, x)
}

func asFloat(x *expr) *expr {
	switch {
	case x.kind == float:
		return x
	case x.op == "constant":
		return &expr{op: x.op, kind: float, float: float64(x.integer)}
	}
	return apply("float", float, x)
}

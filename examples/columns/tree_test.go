package main

import (
	"cmp"
	"fmt"
	"math"
)

// tree evaluates a query as Go programs do without a compiler: by a closure for each operation, which
// calls those of its operands. It checks for no overflow.
type tree struct{ *query }

// result has a total for each key, as that is printed. Without groups the one key is empty.
type result map[string]float64

// prepare gives a function that runs the query, and leaves its result to be spelled later.
func (t tree) prepare() func() func() result {
	if t.sum.kind == integer {
		return totalsOf(t, t.integer(t.sum))
	}
	return totalsOf(t, t.float(t.sum))
}

func totalsOf[T int64 | float64](t tree, term func(int) T) func() func() result {
	passes := t.truth(t.where)
	switch {
	case t.by == nil:
		return func() func() result {
			var total T
			for row := range t.table.rows {
				if passes(row) {
					total += term(row)
				}
			}
			return single(total)
		}
	case t.by.kind == truth:
		return groupsOf(t.table.rows, passes, t.truth(t.by), term)
	case t.by.kind == integer:
		return groupsOf(t.table.rows, passes, t.integer(t.by), term)
	case t.by.kind == float:
		key := t.float(t.by)
		return groupsOf(t.table.rows, passes, func(row int) float64 { return key(row) + 0 }, term)
	}
	return groupsOf(t.table.rows, passes, t.text(t.by), term)
}

func groupsOf[K comparable, T int64 | float64](rows int, passes func(int) bool, key func(int) K, term func(int) T,
) func() func() result {
	return func() func() result {
		groups := map[K]T{}
		for row := range rows {
			if passes(row) {
				groups[key(row)] += term(row)
			}
		}
		return grouped(groups)
	}
}

func single[T int64 | float64](total T) func() result {
	return func() result { return result{"": float64(total)} }
}

func grouped[K comparable, T int64 | float64](groups map[K]T) func() result {
	return func() result {
		spelled := result{}
		for key, total := range groups {
			name := fmt.Sprint(key)
			if x, ok := any(key).(float64); ok {
				name = new(query).spell(&expr{kind: float}, math.Float64bits(x))
			}
			spelled[name] += float64(total)
		}
		return spelled
	}
}

func constant[T any](x T) func(int) T   { return func(int) T { return x } }
func cell[T any](cells []T) func(int) T { return func(row int) T { return cells[row] } }

func (t tree) truth(e *expr) func(int) bool {
	switch {
	case e.op == "constant":
		return constant(e.integer != 0)
	case e.args[0].kind == integer:
		return comparison(e.op, t.integer(e.args[0]), t.integer(e.args[1]))
	case e.args[0].kind == float:
		return comparison(e.op, t.float(e.args[0]), t.float(e.args[1]))
	case e.args[0].kind == text:
		return comparison(e.op, t.text(e.args[0]), t.text(e.args[1]))
	}
	x := t.truth(e.args[0])
	if e.op == "!" {
		return func(row int) bool { return !x(row) }
	}
	y := t.truth(e.args[1])
	if e.op == "&&" {
		return func(row int) bool { return x(row) && y(row) }
	}
	return func(row int) bool { return x(row) || y(row) }
}

func comparison[T cmp.Ordered](op string, x, y func(int) T) func(int) bool {
	return map[string]func(int) bool{
		"==": func(row int) bool { return x(row) == y(row) }, "!=": func(row int) bool { return x(row) != y(row) },
		"<": func(row int) bool { return x(row) < y(row) }, "<=": func(row int) bool { return x(row) <= y(row) },
		">": func(row int) bool { return x(row) > y(row) }, ">=": func(row int) bool { return x(row) >= y(row) },
	}[op]
}

func operation[T int64 | float64](op string, x, y func(int) T) func(int) T {
	return map[string]func(int) T{
		"+": func(row int) T { return x(row) + y(row) }, "-": func(row int) T { return x(row) - y(row) },
		"*": func(row int) T { return x(row) * y(row) }, "/": func(row int) T { return x(row) / y(row) },
		"min": func(row int) T { return min(x(row), y(row)) }, "max": func(row int) T { return max(x(row), y(row)) },
	}[op]
}

func (t tree) integer(e *expr) func(int) int64 {
	switch {
	case e.op == "constant":
		return constant(e.integer)
	case e.op == "column":
		return cell(t.table.columns[e.integer].ints)
	case e.op == "len":
		s := t.text(e.args[0])
		return func(row int) int64 { return int64(len(s(row))) }
	case e.callsGo():
		f, s := textFunctions[e.op], t.text(e.args[0])
		return func(row int) int64 { return int64(f(s(row))) }
	}
	x := t.integer(e.args[0])
	if e.op == "abs" {
		return func(row int) int64 { n := x(row); return max(n, -n) }
	}
	y := t.integer(e.args[1])
	if e.op == "%" {
		return func(row int) int64 { return x(row) % y(row) }
	}
	return operation(e.op, x, y)
}

func (t tree) float(e *expr) func(int) float64 {
	switch {
	case e.op == "constant":
		return constant(e.float)
	case e.op == "column":
		return cell(t.table.columns[e.integer].floats)
	case e.op == "float":
		n := t.integer(e.args[0])
		return func(row int) float64 { return float64(n(row)) }
	case len(e.args) == 2:
		return operation(e.op, t.float(e.args[0]), t.float(e.args[1]))
	}
	f, x := map[string]func(float64) float64{
		"abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "sqrt": math.Sqrt,
		"exp": math.Exp, "log": math.Log, "tax": tax,
	}[e.op], t.float(e.args[0])
	return func(row int) float64 { return f(x(row)) }
}

func (t tree) text(e *expr) func(int) string {
	if e.op == "constant" {
		return constant(e.text)
	}
	return cell(t.table.columns[e.integer].strings)
}

package main

import (
	"context"
	"errors"
	"reflect"

	"pablo"
)

// program is a compiled query.
type program struct {
	table    *table
	code     *pablo.Code
	function func(context.Context, *table, *totals) error
}

func (q *query) compile(options *pablo.Options) (*program, error) {
	code, err := pablo.Compile(q.build(), options)
	if err != nil {
		return nil, err
	}
	p := &program{table: q.table, code: code}
	f, err := code.Func("query")
	if err == nil {
		p.function, err = pablo.Bind[func(context.Context, *table, *totals) error](f)
	}
	if err != nil {
		return nil, errors.Join(err, code.Close())
	}
	return p, nil
}

func (p *program) run(ctx context.Context) (*totals, error) {
	found := new(totals)
	err := p.function(ctx, p.table, found)
	if stop, ok := errors.AsType[*pablo.Stop](err); ok && stop.Guard != "" {
		return nil, errors.New(stop.Guard)
	} else if ok {
		return nil, stop.Cause
	}
	return found, err
}

// compiler builds the function of one query.
type compiler struct {
	*pablo.Builder
	*query
	module *pablo.Module
	names  int

	columns []pablo.Ref // the first cell of each
	totals  pablo.Ref
	results map[*expr]pablo.Value // for a call of Go, an array with its result for each row of the batch

	row, place pablo.Value // of the row at hand: in the table, and among what is left of its batch
}

var arraysOfKinds = [...]string{integer: "ints", float: "floats", text: "strings"}

func (q *query) build() *pablo.Module {
	m := new(pablo.Module)
	c := compiler{Builder: m.Func("query", pablo.Void, pablo.Ptr, pablo.Ptr), query: q, module: m}
	t := c.Ref(reflect.TypeFor[table](), c.Param(0))
	for i, it := range q.table.columns {
		c.columns = append(c.columns, t.Field("columns").Elem().Next(c.int(int64(i))).Field(arraysOfKinds[it.kind]).Elem())
	}
	c.totals, c.results = c.Ref(reflect.TypeFor[totals](), c.Param(1)), map[*expr]pablo.Value{}
	rows := t.Field("rows").Load()

	switch {
	case q.by != nil:
		c.prepareGroups()
		c.forPassingRows(rows, func() { c.addToGroup(c.value(q.sum)) })
	case q.where.isHarmless() && q.sum.isHarmless():
		total := c.newSum()
		c.addInPlace(rows, total)
		total.store()
	default:
		total := c.newSum()
		c.forPassingRows(rows, func() { total.add(c.value(q.sum)) })
		total.store()
	}
	c.Return()
	return m
}

// sum is a total over all rows. One of integers may wrap around, so that its loop needs no check.
// The total of their upper halves, which cannot within 2^32 rows, tells at the end whether it did.
type sum struct {
	*compiler
	total, upper pablo.Var
}

func (c *compiler) newSum() sum {
	return sum{c, c.Var("total", c.constant(&expr{kind: c.sum.kind})), c.Var("upper", c.int(0))}
}

func (s sum) add(x pablo.Value) {
	if s.Set(s.total, s.AddInAnyOrder(s.Get(s.total), x)); x.Type() == pablo.I64 {
		s.Set(s.upper, s.Add(s.Get(s.upper), s.Shr(x, s.int(32))))
	}
}

func (s sum) store() {
	total, upper, half := s.Get(s.total), s.Get(s.upper), s.int(32)
	if total.Type() == pablo.I64 {
		lower := s.Convert(pablo.U64, s.Sub(total, s.Shl(upper, half)))
		s.Guard(s.Eq(s.Add(upper, s.Convert(pablo.I64, s.Shr(lower, half))), s.Shr(total, half)), overflow)
	}
	s.totals.Field("all").Store(s.Bitcast(pablo.U64, total))
}

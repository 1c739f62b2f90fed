package main

import "pablo"

// batchSize is enough rows to share the cost of a call to Go, and few enough to stay in the cache.
const batchSize = 1024

// batch is what is left of some rows.
type batch struct {
	count pablo.Value
	first pablo.Value // while they are all left
	list  pablo.Value // or else an array of their numbers
}

func (c *compiler) forBatches(rows pablo.Value, body func(all batch)) {
	size := c.int(batchSize)
	c.For(c.Div(c.Add(rows, c.int(batchSize-1)), size), func(i pablo.Value) {
		first := c.Mul(i, size)
		body(batch{count: c.Min(c.Sub(rows, first), size), first: first})
	})
}

// addInPlace adds a term for every row, in loops that become vector code unless they read strings.
// While batches add nothing, it tries the filter alone first, and so spares memory the other columns.
func (c *compiler) addInPlace(rows pablo.Value, total sum) {
	idle := c.Var("idle", c.Bool(false))
	c.forBatches(rows, func(all batch) {
		passed := c.Var("passed", c.Convert(pablo.I64, c.Not(c.Get(idle))))
		c.If(c.Get(idle), func() {
			c.forRows(all, func() { c.Set(passed, c.Add(c.Get(passed), c.Convert(pablo.I64, c.value(c.where)))) })
		}, nil)
		c.If(c.Ne(c.Get(passed), c.int(0)), func() {
			before, zero := c.Get(total.total), c.constant(&expr{kind: c.sum.kind})
			c.forRows(all, func() { total.add(c.Select(c.value(c.where), c.value(c.sum), zero)) })
			c.Set(idle, c.Eq(c.Get(total.total), before))
		}, nil)
	})
}

// forPassingRows builds body for each row that passes the filter. Each stage of that lists the rows of a
// batch that it keeps, which takes no branch.
func (c *compiler) forPassingRows(rows pablo.Value, body func()) {
	list := c.Local(8 * batchSize)
	c.forBatches(rows, func(left batch) {
		for _, stage := range stagesOf(c.where) {
			c.callGo(left, stage)
			kept := c.Var("kept", c.int(0))
			c.forRows(left, func() {
				passes := c.value(stage)
				c.Store(c.Element(pablo.I64, list, c.Get(kept)), c.row)
				c.Set(kept, c.Add(c.Get(kept), c.Convert(pablo.I64, passes)))
			})
			left = batch{count: c.Get(kept), list: list}
		}
		if c.callGo(left, c.sum); c.by != nil {
			c.callGo(left, c.by)
		}
		c.forRows(left, body)
	})
}

// stagesOf splits a filter where a part should not see the rows that those before it refuse.
func stagesOf(filter *expr) []*expr {
	switch {
	case filter.op == "constant" && filter.integer != 0:
		return nil
	case filter.op == "&&" && !filter.isHarmless():
		return append(stagesOf(filter.args[0]), stagesOf(filter.args[1])...)
	}
	return []*expr{filter}
}

func (c *compiler) forRows(left batch, body func()) {
	c.For(left.count, func(place pablo.Value) {
		if c.place = place; left.list.Type() == pablo.Void {
			c.row = c.Add(left.first, place)
		} else {
			c.row = c.Load(pablo.I64, c.Element(pablo.I64, left.list, place))
		}
		body()
	})
}

// callGo fills c.results for the Go functions in e, with one call of each for the whole batch. That
// overwrites an array of numbers, or of the rows of strings, with its results.
func (c *compiler) callGo(left batch, e *expr) {
	for _, arg := range e.args {
		c.callGo(left, arg)
	}
	if !e.callsGo() {
		return
	}
	name, array, arg := c.newName(e.op), c.Local(8*batchSize), e.args[0]
	c.forRows(left, func() {
		x := c.row
		if arg.kind != text {
			x = c.value(arg)
		}
		c.Store(c.Element(x.Type(), array, c.place), x)
	})
	if arg.kind == text {
		c.module.Import(name, c.table.overRows(textFunctions[e.op], arg))
	} else {
		c.module.Import(name, numberFunctions[e.op])
	}
	c.Call(name, array, left.count)
	c.results[e] = array
}

func (t *table) overRows(f func(string) int, arg *expr) func([]int) {
	return func(rows []int) {
		for i, row := range rows {
			rows[i] = f(t.text(arg, row))
		}
	}
}

// text is the value of a literal or a column of strings.
func (t *table) text(e *expr, row int) string {
	if e.op == "column" {
		return t.columns[e.integer].strings[row]
	}
	return e.text
}

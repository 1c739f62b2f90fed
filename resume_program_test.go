//go:build amd64 && (linux || darwin || windows)

package pablo_test

import (
	"fmt"
	"math/rand/v2"

	"pablo"
)

// world is the memory of a random program. Each function has a lock of its own.
type world struct {
	cells [64]uint32
	_     [randomFunctions]pablo.Mutex
	_     uint64 // an object that has escaped
}

const (
	randomFunctions = 3
	locksOffset     = 4 * len(world{}.cells)
	keptOffset      = locksOffset + 16
)

// Each function takes the world, an arena, a depth of recursion and a number.
const (
	worldParam = iota
	arenaParam
	depthParam
	numberParam
)

var variableTypes = []pablo.Type{pablo.I64, pablo.I64, pablo.U64, pablo.I32, pablo.U32, pablo.I16, pablo.U8, pablo.F64, pablo.F32, pablo.I1}

// randomModule makes functions f0, f1, ... that call those after them, and themselves. They end,
// and between them give every pass something to do.
func randomModule(r *rand.Rand) *pablo.Module {
	var m pablo.Module
	var writers [randomFunctions]functionWriter
	for i := range writers {
		result := []pablo.Type{pablo.I64, pablo.I64, pablo.F64, pablo.I16}[r.IntN(4)]
		b := m.Func(fmt.Sprint("f", i), result, pablo.Ptr, pablo.Ptr, pablo.I64, pablo.I64)
		writers[i] = functionWriter{Builder: b, r: r, index: i, result: result}
	}
	table := make([]byte, 16)
	for i := range table {
		table[i] = byte(r.Uint32())
	}
	m.Data("table", table)
	for i := range writers {
		writers[i].write()
	}
	return &m
}

type functionWriter struct {
	*pablo.Builder
	r      *rand.Rand
	index  int
	result pablo.Type

	variables []pablo.Var
	values    []pablo.Value // I64s that have been computed on every path to here
	objects   []pablo.Value // of 16 bytes
	nesting   int
	locked    bool
}

func (w *functionWriter) write() {
	w.values = []pablo.Value{w.Param(numberParam), w.Param(depthParam)}
	for i := range 1 + w.r.IntN(1+w.r.IntN(20)) { // at times more than there are registers
		w.variables = append(w.variables, w.Var(fmt.Sprint("v", i), w.narrow(variableTypes[w.r.IntN(len(variableTypes))], w.expression(1))))
	}
	for range 1 + w.r.IntN(5) {
		w.statement()
	}
	w.leave()
}

func (w *functionWriter) leave() {
	hash := w.expression(1)
	for _, v := range w.variables {
		hash = w.Add(w.Mul(hash, w.number(31)), w.widen(w.Get(v)))
	}
	w.Return(w.narrow(w.result, hash))
}

func (w *functionWriter) number(x int) pablo.Value { return w.Int(pablo.I64, int64(x)) }

func (w *functionWriter) below(limit int) pablo.Value {
	return w.And(w.expression(1), w.number(limit-1))
}

func (w *functionWriter) widen(x pablo.Value) pablo.Value { return w.Convert(pablo.I64, x) }

func (w *functionWriter) narrow(t pablo.Type, x pablo.Value) pablo.Value {
	switch t {
	case pablo.I1:
		return w.Lt(w.Convert(pablo.I8, x), w.Int(pablo.I8, 9))
	case pablo.F32, pablo.F64:
		return w.Mul(w.Convert(t, w.Convert(pablo.I16, x)), w.Float(t, 1.5))
	}
	return w.Convert(t, x)
}

func (w *functionWriter) variable() pablo.Var { return w.variables[w.r.IntN(len(w.variables))] }

func (w *functionWriter) assign(x pablo.Value) {
	v := w.variable()
	old := w.Get(v)
	w.Set(v, w.narrow(old.Type(), w.Add(w.widen(old), x)))
}

// place is the address of a U32.
func (w *functionWriter) place() pablo.Value {
	switch {
	case len(w.objects) > 0 && w.r.IntN(2) == 0:
		return w.Offset(w.objects[w.r.IntN(len(w.objects))], 4*w.r.IntN(3))
	case w.r.IntN(2) == 0:
		return w.Offset(w.Param(worldParam), 4*w.r.IntN(3))
	}
	return w.Element(pablo.U32, w.Param(worldParam), w.below(64))
}

func (w *functionWriter) expression(depth int) pablo.Value {
	switch choice := w.r.IntN(4 + 5*min(depth, 1)); {
	case choice == 0:
		return w.number(w.r.IntN(100) - 20)
	case choice < 3 && len(w.variables) > 0:
		return w.widen(w.Get(w.variable()))
	case choice < 4:
		return w.values[w.r.IntN(len(w.values))]
	case choice == 4:
		return w.widen(w.Load(pablo.U32, w.place()))
	case choice == 5:
		return w.widen(w.Load(pablo.U8, w.Element(pablo.U8, w.Address("table"), w.And(w.expression(0), w.number(15)))))
	}
	x, y := w.expression(depth-1), w.expression(depth-1)
	if w.r.IntN(8) == 0 {
		return w.Div(x, w.Or(y, w.number(1)))
	}
	return []func(x, y pablo.Value) pablo.Value{w.Add, w.Sub, w.Mul, w.Xor, w.Min}[w.r.IntN(5)](x, y)
}

func (w *functionWriter) condition() pablo.Value { return w.Lt(w.below(8), w.number(4)) }

// block writes statements whose values, and the extra ones, are forgotten at its end.
func (w *functionWriter) block(extra ...pablo.Value) {
	values, objects := len(w.values), len(w.objects)
	w.values = append(w.values, extra...)
	w.nesting++
	for range 1 + w.r.IntN(3) {
		w.statement()
	}
	w.nesting--
	w.values, w.objects = w.values[:values], w.objects[:objects]
}

func (w *functionWriter) statement() {
	simple := []func(){
		func() { w.assign(w.expression(2)) },
		func() { w.values = append(w.values, w.expression(2)) },
		func() { w.Store(w.place(), w.Convert(pablo.U32, w.expression(1))) },
		w.call, w.guard, w.allocate,
	}
	nested := []func(){
		func() { w.If(w.condition(), func() { w.block() }, func() { w.block() }) },
		func() { w.For(w.number(1+w.r.IntN(4)), func(i pablo.Value) { w.block(i) }) },
		func() { w.For(w.below(8), func(i pablo.Value) { w.block(i) }) },
		w.earlyReturn, w.twoEntryLoop, w.arrayLoop, w.stateMachine, w.lock, w.reloads,
	}
	if w.r.IntN(3) >= w.nesting+w.index/2 && w.nesting < 2 {
		simple = append(simple, nested...)
	}
	simple[w.r.IntN(len(simple))]()
}

// reloads reads one place on both sides of safepoints, which leave memory as it is.
func (w *functionWriter) reloads() {
	place := w.place()
	read := func(pablo.Value) { w.assign(w.widen(w.Load(pablo.U32, place))) }
	w.For(w.number(2+w.r.IntN(3)), func(i pablo.Value) {
		if w.r.IntN(2) == 0 {
			read(i)
		}
		w.For([]pablo.Value{w.below(8), w.number(2), w.number(40)}[w.r.IntN(3)], read)
	})
}

func (w *functionWriter) earlyReturn() {
	if !w.locked {
		w.If(w.Eq(w.below(16), w.number(5)), w.leave, nil)
	}
}

func (w *functionWriter) call() {
	callee := w.index + w.r.IntN(randomFunctions-w.index)
	with := func(depth pablo.Value) {
		before := w.expression(1)
		result := w.Call(fmt.Sprint("f", callee), w.Param(worldParam), w.Param(arenaParam), depth, w.expression(1))
		w.assign(w.Xor(before, w.widen(result)))
	}
	if depth := w.Param(depthParam); callee > w.index {
		with(depth)
	} else if !w.locked && w.nesting == 0 {
		w.If(w.Gt(depth, w.number(0)), func() { with(w.Sub(depth, w.number(1))) }, nil)
	}
}

// guard seldom fails. A test that it implies follows it.
func (w *functionWriter) guard() {
	x := w.Convert(pablo.U8, w.Mul(w.expression(1), w.number(77)))
	w.Guard(w.Lt(x, w.Int(pablo.U8, 250)), fmt.Sprint("guard", w.r.IntN(100)), w.variable(), w.Var("x", x))
	w.If(w.Lt(x, w.Int(pablo.U8, int64(248+w.r.IntN(4)))), func() { w.assign(w.number(1)) }, nil)
}

func (w *functionWriter) allocate() {
	size := w.number(16)
	if w.r.IntN(4) == 0 {
		size = w.Add(size, w.below(32))
	}
	object := w.Allocate(w.Param(arenaParam), size)
	if w.r.IntN(4) == 0 {
		w.Store(w.Offset(w.Param(worldParam), keptOffset), object)
	}
	w.objects = append(w.objects, object)
	w.Store(w.Offset(object, 4), w.Convert(pablo.U32, w.expression(1)))
}

// lock takes the function's own lock, or that in the last word of a new object.
func (w *functionWriter) lock() {
	mutex, wasLocked := w.Offset(w.Param(worldParam), locksOffset+4*w.index), w.locked
	if wasLocked || w.r.IntN(2) == 0 {
		w.allocate()
		mutex = w.Offset(w.objects[len(w.objects)-1], 12)
	}
	w.Lock(mutex)
	w.locked = true
	w.block()
	w.locked = wasLocked
	w.Unlock(mutex)
}

func (w *functionWriter) twoEntryLoop() {
	left, right, done := w.Block("left"), w.Block("right"), w.Block("done")
	fuel := w.Var("fuel", w.below(8))
	w.Branch(w.condition(), left, right)
	for _, side := range [][2]pablo.Block{{left, right}, {right, left}} {
		w.Label(side[0])
		w.block()
		w.Set(fuel, w.Sub(w.Get(fuel), w.number(1)))
		w.Branch(w.Gt(w.Get(fuel), w.number(0)), side[1], done)
	}
	w.Label(done)
}

// arrayLoop is of the kinds that are done with vectors.
func (w *functionWriter) arrayLoop() {
	to, from := w.Offset(w.Param(worldParam), 4*w.r.IntN(2)*32), w.Offset(w.Param(worldParam), 4*w.r.IntN(33))
	factor, total, stores := w.Convert(pablo.U32, w.expression(1)), w.Var("total", w.Int(pablo.U32, 0)), w.r.IntN(2) == 0
	w.For(w.below(32), func(i pablo.Value) {
		if x := w.Xor(w.Load(pablo.U32, w.Element(pablo.U32, from, i)), factor); stores {
			w.Store(w.Element(pablo.U32, to, i), x)
		} else {
			w.Set(total, w.Add(w.Get(total), x))
		}
	})
	w.assign(w.widen(w.Get(total)))
}

// stateMachine jumps on a value that each way into its Switch knows, which threading makes use of.
func (w *functionWriter) stateMachine() {
	state, dispatch, done := w.Var("state", w.below(2)), w.Block("dispatch"), w.Block("done")
	var cases []pablo.Case
	for i := range int64(4) {
		cases = append(cases, pablo.Case{Value: i, To: w.Block("case")})
	}
	w.Label(dispatch)
	w.Switch(w.Get(state), done, cases...)
	for i, c := range cases {
		w.Label(c.To)
		w.block()
		w.Set(state, w.number(i+1+w.r.IntN(2)))
		w.Jump(dispatch)
	}
	w.Label(done)
}

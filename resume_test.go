package pablo_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pablo"
	"pablo/internal/run/jit"
)

const defaultModules = 30

var (
	resumedModules = flag.Int("modules", defaultModules, "how many random modules to stop and resume")
	firstModule    = flag.Uint64("module-seed", 1, "the seed of the first")
)

func endedContext() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// trial is one call of a random module, on memory of its own.
type trial struct {
	f      *pablo.Func
	world  world
	result pablo.Scalar
	err    error
}

func startTrial(ctx context.Context, f *pablo.Func, arena *pablo.Arena, seed uint64) *trial {
	run := &trial{f: f}
	for i := range run.world.cells {
		run.world.cells[i] = uint32((seed + uint64(i)) * 0x9e3779b97f4a7c15 >> 32)
	}
	arena.Reset()
	run.result, run.err = f.Call(ctx, pablo.Pointer(&run.world), pablo.Pointer(arena), pablo.Int(2),
		pablo.Int(int64(seed*7919)))
	return run
}

// cancelled is the Stop from which the trial can go on, if any.
func (run *trial) cancelled() *pablo.Stop {
	if stop, ok := errors.AsType[*pablo.Stop](run.err); ok && errors.Is(stop, context.Canceled) {
		return stop
	}
	return nil
}

func (run *trial) resume(ctx context.Context) {
	run.result, run.err = run.f.Resume(ctx, run.cancelled())
}

// String is all that a caller can see.
func (run *trial) String() string {
	var frames []pablo.Frame
	if stop, ok := errors.AsType[*pablo.Stop](run.err); ok {
		frames = stop.Frames
	}
	return fmt.Sprintf("%v %v %v %x", run.result, run.err, frames, run.world.cells)
}

// Whatever the optimizer has done, a stop must show variables and memory that the source has
// together at that place, and the rest of the call must go on from there to the uninterrupted result.
func TestRandomModulesStopAndResume(t *testing.T) {
	needNative(t)
	const longest = 400 // safepoints; a longer run is too slow to step through
	arena := pablo.NewArena(1 << 20)
	var stops, nested, guards int
	for seed := *firstModule; seed < *firstModule+uint64(*resumedModules) && !t.Failed(); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 11))
			m := randomModule(r)
			counted := func(o pablo.Options, stress uint64) *pablo.Func {
				o.Safepoints, o.Verify = true, true
				code, err := pablo.CompileCounted(m, &o, stress)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { _ = code.Close() })
				return find(t, code, "f0")
			}
			whole := startTrial(t.Context(), find(t, load(t, m, &pablo.Options{Effort: pablo.Least}), "f0"), arena,
				seed)
			if errors.Is(whole.err, pablo.ErrGuard) {
				guards++
			} else if whole.err != nil {
				t.Skip(whole.err)
			}
			want := whole.String()
			check := func(what string, run *trial) {
				if got := run.String(); got != want {
					t.Fatalf("%s:\n got %s\nwant %s", what, got, want)
				}
			}
			for _, safepoints := range []bool{false, true} {
				code := load(t, m, &pablo.Options{Safepoints: safepoints, Verify: true})
				check("optimized", startTrial(t.Context(), find(t, code, "f0"), arena, seed))
			}

			states := map[string]bool{}
			stepped := startTrial(jit.StopAt(t.Context(), 1), counted(pablo.Options{Effort: pablo.Least}, 0), arena,
				seed)
			for steps := 0; stepped.cancelled() != nil; steps++ {
				if steps == longest {
					t.Skip("the run is too long")
				}
				states[stepped.String()] = true
				stepped.resume(jit.StopAt(t.Context(), 1))
			}
			check("stopped at every safepoint", stepped)

			o := pablo.Options{
				Effort: pablo.Effort(max(r.IntN(6)-3, 0)), CPU: []pablo.CPU{pablo.Baseline, pablo.Native}[r.IntN(2)],
			}
			f := counted(o, r.Uint64N(2)*seed)
			for range min(len(states), 8) {
				run := startTrial(jit.StopAt(t.Context(), 1+r.Uint64N(1+r.Uint64N(uint64(len(states))))), f, arena,
					seed)
				if stop := run.cancelled(); stop != nil {
					if !states[run.String()] {
						t.Fatalf("with %+v, the source never has the state %s", o, run)
					}
					stops, nested = stops+1, nested+min(len(stop.Frames)-1, 1)
					run.resume(t.Context())
				}
				check("stopped and resumed", run)
			}
		})
	}
	t.Logf("%d stops, %d of them in a callee; %d runs end at a guard", stops, nested, guards)
	if n := *resumedModules; n >= defaultModules && !t.Failed() && (stops < n || nested < n/4 || guards == 0) {
		t.Error("the modules are too tame")
	}
}

// keeper holds all sorts of values across the calls of a function with a loop, which it makes through a pointer.
func keeper() *pablo.Module {
	var m pablo.Module
	m.Data("table", []byte{5})
	m.Import("box", func(x int64) *int64 { runtime.GC(); return &x })
	quad := pablo.Vector(pablo.I32, 4)
	b := m.Func("boxedSum", pablo.Ptr, pablo.I64)
	sum := b.Var("sum", b.Int(pablo.I64, 0))
	b.For(b.Param(0), func(i pablo.Value) { b.Set(sum, b.Xor(b.Mul(b.Get(sum), b.Int(pablo.I64, 3)), i)) })
	b.Return(b.Call("box", b.Get(sum)))

	b = m.Func("keeper", pablo.I64, pablo.I64, pablo.Ptr)
	b.Store(b.Param(1), b.Address("boxedSum"))
	b.Store(b.Offset(b.Param(1), 8), b.Address("table"))
	lanes, total := b.Var("lanes", b.Int(quad, 1)), b.Var("total", b.Int(pablo.I64, 0))
	b.For(b.Param(0), func(i pablo.Value) {
		isEarly, areSmall := b.Lt(i, b.Int(pablo.I64, 2)), b.Lt(b.Get(lanes), b.Int(quad, 4))
		first := b.CallIndirect(pablo.Ptr, b.Load(pablo.Ptr, b.Param(1)), i)
		second := b.Call("boxedSum", b.Add(i, i))
		b.Set(lanes, b.Add(b.Get(lanes), b.Select(areSmall, b.Int(quad, 2), b.Int(quad, 100))))
		b.Set(total, b.Add(b.Get(total), b.Load(pablo.I64, b.Select(isEarly, second, first))))
	})
	same := b.And(b.Eq(b.Load(pablo.Ptr, b.Param(1)), b.Address("boxedSum")),
		b.Eq(b.Load(pablo.Ptr, b.Offset(b.Param(1), 8)), b.Address("table")))
	b.Return(b.Select(same, b.Add(b.Get(total), b.Convert(pablo.I64, b.Lane(b.Get(lanes), 3))), b.Int(pablo.I64, -1)))
	return &m
}

func TestResumeKeepsAddressesAndValuesOfAllSorts(t *testing.T) {
	var memory [2]uint64
	args := []pablo.Scalar{pablo.Int(4), pablo.Pointer(&memory)}
	want, err := find(t, load(t, keeper(), nil), "keeper").Call(t.Context(), args...)
	if err != nil || want.Int() < 200 {
		t.Fatal(want, err)
	}
	for _, o := range []pablo.Options{{Effort: pablo.Least}, {}, {Execution: pablo.Interpret}} {
		o.Safepoints, o.Verify = true, true
		m := keeper()
		code, err := pablo.CompileCounted(m, &o, 0)
		if err != nil {
			t.Fatal(err)
		}
		m.Func("later", pablo.Void) // unfinished
		f, stops := find(t, code, "keeper"), 0
		step := jit.StopAt(t.Context(), 1)
		if !code.IsNative() {
			step = endsOnceAsked{endedContext(), new(atomic.Bool)}
		}
		got, err := f.Call(step, args...)
		for ; err != nil; stops++ {
			got, err = f.Resume(step, stopOf(t, err, context.Canceled))
		}
		if err := code.Close(); err != nil || got != want || stops < 4 {
			t.Errorf("with %+v: got %v after %d stops, want %v; %v", o, got, stops, want, err)
		}
	}
}

// endsOnceAsked lets a call begin, and has ended from then on.
type endsOnceAsked struct {
	context.Context
	asked *atomic.Bool
}

func (c endsOnceAsked) Err() error {
	if !c.asked.Swap(true) {
		return nil
	}
	return c.Context.Err()
}

// BenchmarkResume finishes a sum of 4 million numbers that stopped at its first safepoint.
func BenchmarkResume(b *testing.B) {
	var m pablo.Module
	f := m.Func("sum", pablo.I64, pablo.Ptr, pablo.I64)
	sum := f.Var("sum", f.Int(pablo.I64, 0))
	f.For(f.Param(1), func(i pablo.Value) {
		f.Set(sum, f.Add(f.Get(sum), f.Load(pablo.I64, f.Element(pablo.I64, f.Param(0), i))))
	})
	f.Return(f.Get(sum))
	numbers := slices.Repeat([]int64{3}, 4<<20)
	args := []pablo.Scalar{pablo.Slice(numbers), pablo.Int(len(numbers))}
	var whole, first, again time.Duration
	timed := func(total *time.Duration, run func() (pablo.Scalar, error)) {
		started := time.Now()
		if got, err := run(); err != nil || got.Int() != 3*int64(len(numbers)) {
			b.Fatal(got, err)
		}
		*total += time.Since(started)
	}
	for b.Loop() {
		compiled := find(b, load(b, &m, &pablo.Options{Safepoints: true}), "sum")
		_, err := compiled.Call(endsOnceAsked{endedContext(), new(atomic.Bool)}, args...)
		stop := stopOf(b, err, context.Canceled)
		timed(&whole, func() (pablo.Scalar, error) { return compiled.Call(b.Context(), args...) })
		timed(&first, func() (pablo.Scalar, error) { return compiled.Resume(b.Context(), stop) })
		timed(&again, func() (pablo.Scalar, error) { return compiled.Resume(b.Context(), stop) })
	}
	b.ReportMetric(float64(whole)/float64(b.N), "ns/op")
	b.ReportMetric(float64(first-again)/float64(b.N), "compile-ns/op")
	b.ReportMetric(float64(again)/float64(whole), "of-the-call's-time")
}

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

var variableTypes = []pablo.Type{
	pablo.I64, pablo.I64, pablo.U64, pablo.I32, pablo.U32, pablo.I16, pablo.U8, pablo.F64, pablo.F32, pablo.I1,
}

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
		w.variables = append(w.variables,
			w.Var(fmt.Sprint("v", i), w.narrow(variableTypes[w.r.IntN(len(variableTypes))], w.expression(1))))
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
	factor, total, stores := w.Convert(pablo.U32, w.expression(1)), w.Var("total",
		w.Int(pablo.U32, 0)), w.r.IntN(2) == 0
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

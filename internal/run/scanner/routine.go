package scanner

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// A routine builds one function from structured statements. Its variables live in memory, and the
// optimizer finds their phis. Parameters and results are I64, unless a signature says otherwise.
type routine struct {
	graph.Cursor // its Control is None after a jump or a return
	module       *module.Module
	params       []graph.Node
}

// A callee is a function that a routine can call.
type callee struct {
	symbol    obj.SymbolID
	signature *graph.Signature
}

// signature takes a result of Void for none.
func signature(result graph.Type, params ...graph.Type) *graph.Signature {
	s := new(graph.Signature)
	for _, t := range params {
		s.Params = append(s.Params, graph.Param{Type: t})
	}
	if result != graph.Void {
		s.Results = []graph.Param{{Type: result}}
	}
	return s
}

func words(count int) []graph.Type { return slices.Repeat([]graph.Type{graph.I64}, count) }

// define adds a function to a module. If its body runs to the end, it returns nothing.
func define(m *module.Module, name string, linkage obj.Linkage, s *graph.Signature, body func(*routine)) callee {
	f := m.NewFunction(m.Add(obj.Symbol{Name: name, Kind: obj.Function, Linkage: linkage, Defined: true}), s)
	f.Graph, f.Attrs, m.Functions = f.NewGraph(256), graph.NoInline, append(m.Functions, f)
	entry := graph.Cursor{Graph: f.Graph, Control: graph.EntryControl, Memory: graph.EntryMemory}
	r := &routine{Cursor: entry, module: m}
	for i, param := range s.Params {
		r.params = append(r.params, r.Param(i, param.Type))
	}
	if body(r); r.Control != graph.None {
		r.leave()
	}
	return callee{f.Symbol, s}
}

func (r *routine) leave(results ...graph.Node) {
	r.Return(results...)
	r.Control = graph.None
}

func (r *routine) call(f callee, args ...graph.Node) graph.Node {
	return r.callAddress(ir.Global(r.Graph, f.symbol), f.signature, args...)
}

func (r *routine) callAddress(address graph.Node, s *graph.Signature, args ...graph.Node) graph.Node {
	call := r.Call(graph.CallSite{Signature: s}, address, args...)
	if len(s.Results) == 0 {
		return graph.None
	}
	return r.Add(graph.Proj, s.Results[0].Type, graph.ProjValue, call)
}

// library calls a function of the C library.
func (r *routine) library(name string, result graph.Type, args ...graph.Node) graph.Node {
	r.module.DeclareLibrary(name)
	return r.call(callee{r.module.Library[name], signature(result, words(len(args))...)}, args...)
}

// A label is a place where control merges.
type label struct{ region, memory graph.Node }

func (r *routine) newLabel() label {
	region := r.Add(graph.Region, graph.Control, 0, graph.None)
	return label{region, r.AddPhi(region, graph.Memory)}
}

func (r *routine) jump(to label) {
	if r.Control != graph.None {
		r.AppendInputs(to.region, r.Control)
		r.AppendInputs(to.memory, r.Memory)
		r.Control = graph.None
	}
}

// place runs on into a label, which something must reach.
func (r *routine) place(l label) {
	r.jump(l)
	r.Control, r.Memory = l.region, l.memory
}

func (r *routine) when(condition graph.Node, body func()) { r.either(condition, body, func() {}) }

func (r *routine) either(condition graph.Node, ifTrue, ifFalse func()) {
	end, memory := r.newLabel(), r.Memory
	yes, no := r.Branch(r.Control, condition, 0)
	r.Control = yes
	ifTrue()
	r.jump(end)
	r.Control, r.Memory = no, memory
	ifFalse()
	r.place(end)
}

// repeat runs a body until the condition that it gives is false.
func (r *routine) repeat(body func() graph.Node) {
	top := r.newLabel()
	r.place(top)
	condition := body()
	again, done := r.Branch(r.Control, condition, graph.Likely)
	r.Control = again
	r.jump(top)
	r.Control = done
}

func (r *routine) while(condition func() graph.Node, body func()) {
	top := r.newLabel()
	r.place(top)
	r.when(condition(), func() {
		body()
		r.jump(top)
	})
}

// count runs a body for 0, step, 2*step and so on, below end.
func (r *routine) count(end graph.Node, step int64, body func(i graph.Node)) {
	r.when(r.CompareConst(graph.Sgt, end, 0), func() {
		i := r.local(r.word(0))
		r.repeat(func() graph.Node {
			body(i.get())
			return r.Compare(graph.Slt, i.add(r.word(step)), end)
		})
	})
}

// A cell is a word of memory.
type cell struct {
	r       *routine
	address graph.Node
}

var wordAccess = graph.NewAccess(8, 0)

func (r *routine) local(value graph.Node) cell {
	c := cell{r, r.NewLocal(8, 8)}
	c.set(value)
	return c
}

// at is the word so many bytes past base.
func (r *routine) at(base, offset graph.Node) cell { return cell{r, r.past(base, offset)} }

func (r *routine) field(record graph.Node, offset uintptr) cell {
	return cell{r, r.Offset(record, int64(offset))}
}

func (c cell) get() graph.Node      { return c.r.Load(graph.I64, c.address, wordAccess) }
func (c cell) set(value graph.Node) { c.r.Store(c.address, value, wordAccess) }

// add gives the new value.
func (c cell) add(more graph.Node) graph.Node {
	sum := c.r.sum(c.get(), more)
	c.set(sum)
	return sum
}

func (r *routine) word(v int64) graph.Node { return r.Const(graph.I64, v) }

func (r *routine) sum(x, y graph.Node) graph.Node   { return r.Binary(graph.Add, x, y) }
func (r *routine) minus(x, y graph.Node) graph.Node { return r.Binary(graph.Sub, x, y) }
func (r *routine) least(x, y graph.Node) graph.Node { return r.Binary(graph.SMin, x, y) }
func (r *routine) most(x, y graph.Node) graph.Node  { return r.Binary(graph.SMax, x, y) }
func (r *routine) both(x, y graph.Node) graph.Node  { return r.Binary(graph.And, x, y) }

func (r *routine) isZero(x graph.Node) graph.Node { return r.CompareConst(graph.Eq, x, 0) }
func (r *routine) isSet(x graph.Node) graph.Node  { return r.CompareConst(graph.Ne, x, 0) }

func (r *routine) oneIf(condition graph.Node) graph.Node {
	return r.Convert(graph.Zext, graph.I64, condition)
}

func (r *routine) times(x graph.Node, k int64) graph.Node { return r.BinaryConst(graph.Mul, x, k) }

// These four need k to be a power of two.
func (r *routine) over(x graph.Node, k int64) graph.Node {
	return r.BinaryConst(graph.AShr, x, int64(bits.TrailingZeros64(uint64(k))))
}
func (r *routine) overUp(x graph.Node, k int64) graph.Node  { return r.over(r.sum(x, r.word(k-1)), k) }
func (r *routine) roundUp(x graph.Node, k int64) graph.Node { return r.times(r.overUp(x, k), k) }
func (r *routine) modulo(x graph.Node, k int64) graph.Node  { return r.BinaryConst(graph.And, x, k-1) }

func (r *routine) funnel(op graph.Op, high, low, by graph.Node) graph.Node {
	return r.Make(op, graph.I64, 0, graph.None, high, low, by)
}

func (r *routine) past(base, offset graph.Node) graph.Node {
	return r.Binary(graph.AddPtr, base, offset)
}

func (r *routine) copyBytes(to, from, length graph.Node) { r.Write(graph.MemCopy, 0, to, from, length) }

func (r *routine) clearBytes(to, length graph.Node) {
	r.Write(graph.MemSet, 0, to, r.Const(graph.I8, 0), length)
}

// wordBytes is the size of the words that hold so many bits, and lastWord the offset of the last.
func (r *routine) wordBytes(bits graph.Node) graph.Node { return r.times(r.overUp(bits, 64), 8) }
func (r *routine) lastWord(bits graph.Node) graph.Node  { return r.sum(r.wordBytes(bits), r.word(-8)) }

// clearAbove clears the rest of the word in which so many bits end.
func (r *routine) clearAbove(words, bits graph.Node) {
	last, spare := r.at(words, r.lastWord(bits)), r.modulo(r.minus(r.word(0), bits), 64)
	last.set(r.Binary(graph.And, last.get(), r.Binary(graph.LShr, r.word(-1), spare)))
}

func addTable(m *module.Module, name string, data []byte) obj.SymbolID {
	return m.Add(obj.Symbol{
		Name: name, Linkage: obj.Private, Defined: true, ReadOnly: true,
		Align: 8, Size: int64(len(data)), Chunks: []obj.Chunk{{Bytes: data}},
	})
}

// lookUp reads a table of constants.
func (r *routine) lookUp(name string, table []int64, index graph.Node) graph.Node {
	if len(table) == 0 || slices.Min(table) == slices.Max(table) {
		return r.word(cmp.Or(table...))
	}
	data, _ := binary.Append(nil, binary.LittleEndian, table) // it fails only for other types
	return r.at(ir.Global(r.Graph, addTable(r.module, name, data)), r.times(index, 8)).get()
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

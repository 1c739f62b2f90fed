package scanner

import (
	"fmt"
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/internal/front/pablo"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
)

// arithmetic is Pablo's operations at a width that is known only at run time. A value is words in
// memory, in whole vectors, and its bits above the width are clear. Each routine takes the width
// and then addresses, the result's first. That may be an operand's too.
type arithmetic struct {
	module *module.Module
	name   string
	vector graph.Type

	binary    [pablo.Xor + 1]callee // width, result, x, y
	shift     callee                // width, result, x, a number of bits
	amount    callee                // width, x: x if it is less than the width, else the width
	extend    callee                // width, result, words, their count: a signed constant
	constants map[string]obj.SymbolID
}

func defineArithmetic(m *module.Module, name string, features cpu.Features) *arithmetic {
	a := &arithmetic{module: m, name: name, vector: vectorOf(features), constants: map[string]obj.SymbolID{}}
	writer := func(what string, body func(r *routine, width, result, x, y graph.Node)) callee {
		return define(m, name+"."+what, obj.Internal, signature(graph.Void, words(4)...), func(r *routine) {
			width, result := r.params[0], r.params[1]
			body(r, width, result, r.params[2], r.params[3])
			r.clearAbove(result, width)
		})
	}
	a.binary[pablo.Add] = writer("add", add)
	a.binary[pablo.And] = writer("and", a.bitwise(graph.And))
	a.binary[pablo.Or] = writer("or", a.bitwise(graph.Or))
	a.binary[pablo.Xor] = writer("xor", a.bitwise(graph.Xor))
	a.shift, a.extend = writer("shl", shift), writer("extend", extend)
	a.amount = define(m, name+".amount", obj.Internal, signature(graph.I64, words(2)...), amount)
	return a
}

func (a *arithmetic) bitwise(op graph.Op) func(r *routine, width, result, x, y graph.Node) {
	return func(r *routine, width, result, x, y graph.Node) {
		r.count(r.wordBytes(width), a.vector.Bytes(), func(at graph.Node) {
			left, right := r.Load(a.vector, r.past(x, at), wordAccess), r.Load(a.vector, r.past(y, at), wordAccess)
			r.Store(r.past(result, at), r.Binary(op, left, right), wordAccess)
		})
	}
}

func add(r *routine, width, result, x, y graph.Node) {
	carry := r.local(r.word(0))
	r.count(r.wordBytes(width), 8, func(at graph.Node) {
		left := r.at(x, at).get()
		partial := r.sum(left, r.at(y, at).get())
		sum := r.sum(partial, carry.get())
		wrapped := r.Binary(graph.Or, r.Compare(graph.Ult, partial, left), r.Compare(graph.Ult, sum, partial))
		carry.set(r.Convert(graph.Zext, graph.I64, wrapped))
		r.at(result, at).set(sum)
	})
}

// shift works from the top down, so that it reads each word before it writes over it.
func shift(r *routine, width, result, x, by graph.Node) {
	size := r.wordBytes(width)
	gap := r.least(r.times(r.over(by, 64), 8), size)
	top, above := r.minus(r.lastWord(width), gap), r.past(result, gap)
	r.count(top, 8, func(down graph.Node) {
		at := r.minus(top, down)
		r.at(above, at).set(r.funnel(graph.FunnelL, r.at(x, at).get(), r.at(r.Offset(x, -8), at).get(), by))
	})
	r.when(r.Compare(graph.Slt, gap, size), func() {
		cell{r, above}.set(r.Binary(graph.Shl, cell{r, x}.get(), r.modulo(by, 64)))
	})
	r.clearBytes(result, gap)
}

func amount(r *routine) {
	width, x := r.params[0], r.params[1]
	r.count(r.lastWord(width), 8, func(at graph.Node) {
		r.when(r.isSet(r.at(r.Offset(x, 8), at).get()), func() { r.leave(width) })
	})
	r.leave(r.Binary(graph.UMin, cell{r, x}.get(), width))
}

// extend repeats the constant's last word, which is all sign.
func extend(r *routine, width, result, constant, count graph.Node) {
	last := r.sum(r.times(count, 8), r.word(-8))
	r.count(r.wordBytes(width), 8, func(at graph.Node) {
		r.at(result, at).set(r.at(constant, r.least(at, last)).get())
	})
}

// load makes a value of a constant.
func (a *arithmetic) load(r *routine, width, result graph.Node, v *big.Int) {
	count := (v.BitLen()+63)/64 + 1
	data := ir.UnsignedBig(v, 64*int64(count)).FillBytes(make([]byte, 8*count))
	slices.Reverse(data)
	if a.constants[string(data)] == 0 {
		a.constants[string(data)] = addTable(a.module, fmt.Sprintf("%s.constant%d", a.name, len(a.constants)), data)
	}
	r.call(a.extend, width, result, ir.Global(r.Graph, a.constants[string(data)]), r.word(int64(count)))
}

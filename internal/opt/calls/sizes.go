package calls

import (
	"cmp"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// maxOrigins bounds the addresses that are followed in answering one ObjectSize.
const maxOrigins = 64

// AnswerSizes replaces each ObjectSize whose object can be seen. If final is set, no more will be
// seen, so the others are unknown.
func AnswerSizes(f *module.Function, final bool) {
	g := f.Graph
	for n := range graph.Node(g.Len()) {
		if g.Op(n) != ir.ObjectSize {
			continue
		}
		g.Position = g.PositionOf(n)
		if size := objectSize(f, n, final); size != graph.None {
			g.Because("size of an object")
			g.Replace(n, size)
		}
	}
}

// DenyConstants makes each IsConstant false, and reports whether there was any. Value numbering
// has taken those that are true. Unless final is set, it leaves those whose operands are choices
// that the others may settle.
func DenyConstants(g *graph.Graph, final bool) (found bool) {
	g.Because("value that is not constant")
	for n := range graph.Node(g.Len()) {
		if g.Op(n) != ir.IsConstant {
			continue
		}
		if found = true; final || !mayBeSettled(g, g.Left(n), 4) {
			g.Replace(n, g.Bool(false))
		}
	}
	return found
}

func mayBeSettled(g *graph.Graph, n graph.Node, depth int) bool {
	if op := g.Op(n); op == graph.Phi || op == graph.Select || op == ir.IsConstant || depth == 0 || !op.IsPure() {
		return op.IsPure()
	}
	return slices.ContainsFunc(g.Operands(n), func(in graph.Node) bool { return mayBeSettled(g, in, depth-1) })
}

// HasQueries reports whether g has an ObjectSize or an IsConstant.
func HasQueries(g *graph.Graph) bool {
	for n := range graph.Node(g.Len()) {
		if op := g.Op(n); op == ir.ObjectSize || op == ir.IsConstant {
			return true
		}
	}
	return false
}

// sizer answers one ObjectSize.
type sizer struct {
	*graph.Graph
	f       *module.Function
	query   ir.SizeQuery
	steps   int
	extents map[graph.Node]extent // by address
}

// extent is the size of the object that an address points into, and its offset there.
type extent struct{ size, offset graph.Node }

func objectSize(f *module.Function, n graph.Node, final bool) graph.Node {
	g, address := f.Graph, f.Graph.Left(n)
	s := sizer{Graph: g, f: f, query: ir.SizeQuery(g.Aux(n))}
	if s.query&ir.DynamicSize != 0 && s.seesAllOrigins(address) {
		s.extents = map[graph.Node]extent{}
		e := s.extentOf(address)
		outside := g.Compare(graph.Ugt, e.offset, e.size)
		return g.Select(outside, g.Const(graph.I64, 0), g.Binary(graph.Sub, e.size, e.offset))
	}
	switch room, known := s.room(address, 0); {
	case known:
		return g.Const(graph.I64, room)
	case !final:
		return graph.None
	case s.query&ir.LeastSize != 0:
		return g.Const(graph.I64, 0)
	}
	return g.Const(graph.I64, -1)
}

// choices lists the addresses that a phi or a select may be.
func (s *sizer) choices(n graph.Node) []graph.Node {
	switch s.Op(n) {
	case graph.Phi:
		return s.Operands(n)
	case graph.Select:
		return s.Operands(n)[1:]
	}
	return nil
}

// room is the most, or the least, bytes that follow address + offset in its object.
func (s *sizer) room(address graph.Node, offset int64) (bytes int64, known bool) {
	if s.steps++; s.steps > maxOrigins {
		return 0, false
	}
	base, more := ir.SplitOffset(s.Graph, address)
	offset += more
	for i, choice := range s.choices(base) {
		room, known := s.room(choice, offset)
		if !known {
			return 0, false
		}
		if wantsLeast := s.query&ir.LeastSize != 0; i == 0 || (room < bytes) == wantsLeast {
			bytes = room
		}
	}
	if s.choices(base) != nil {
		return bytes, true
	}
	size, known := s.Int(s.sizeOf(base))
	if offset < 0 || offset > size {
		return 0, known && size >= 0
	}
	return size - offset, known
}

// sizeOf is the size of the object that starts at n, or None.
func (s *sizer) sizeOf(n graph.Node) graph.Node {
	number := func(size int64) graph.Node { return s.Const(graph.I64, size) }
	switch op, source := s.Op(n), s.ControlOf(n); {
	case op == graph.Local:
		return number(ir.Object(s.Graph, n).Size)
	case op == graph.Global:
		if size, known := s.sizeOfSymbol(ir.SymbolOf(s.Graph, n)); known {
			return number(size)
		}
	case s.Is(n, 0) && s.query&ir.NullIsUnknown == 0:
		return number(0)
	case op != graph.Proj:
	case source == graph.StartNode:
		if param := s.f.Signature.Params[s.Aux(n)-graph.ProjValue]; param.Align != 0 || param.ResultSize != 0 {
			return number(max(param.ByValue, param.ResultSize))
		}
	case s.Op(source) == graph.StackAlloc:
		return s.In(source, graph.InSize)
	case s.Op(source) == graph.Call:
		return cmp.Or(s.allocatedSize(source), s.duplicatedSize(source))
	}
	return graph.None
}

// sizeOfSymbol trusts another object's definition only to be no smaller than it is declared.
func (s *sizer) sizeOfSymbol(id obj.SymbolID) (size int64, known bool) {
	symbol, offset := &module.Of(s.Graph).Symbols[id], int64(0)
	if symbol.Kind == obj.Alias && symbol.IsExact() {
		symbol, offset = &module.Of(s.Graph).Symbols[symbol.Target], symbol.Offset
	}
	isSure := symbol.IsExact() && symbol.Linkage != obj.Common
	mayBeNull := !symbol.Defined && symbol.Linkage == obj.Weak
	return symbol.Size - offset, symbol.Kind == obj.Data && (isSure || s.query&ir.LeastSize != 0 && !mayBeNull)
}

func (s *sizer) allocatedSize(call graph.Node) graph.Node {
	size, args := graph.None, s.Inputs(call)[graph.InArgs:]
	for _, position := range s.Calls[s.Aux(call)].SizeArguments {
		if position == 0 {
			break
		}
		if int(position) > len(args) || !s.Type(args[position-1]).IsWord() {
			return graph.None
		}
		factor := s.Resize(graph.Zext, graph.I64, args[position-1])
		if size == graph.None {
			size = factor
			continue
		}
		x, _ := s.Uint(size)
		y, _ := s.Uint(factor)
		if high, _ := bits.Mul64(x, y); high != 0 {
			return graph.None
		}
		size = s.Binary(graph.Mul, size, factor)
	}
	return size
}

// duplicatedSize is the size of what strdup or strndup makes of a constant string.
func (s *sizer) duplicatedSize(call graph.Node) graph.Node {
	callee, args := &s.f.Module.Symbols[ir.SymbolOf(s.Graph, s.In(call, graph.InCallee))], s.Inputs(call)[graph.InArgs:]
	wantsArgs := map[string]int{"strdup": 1, "strndup": 2}[callee.Name]
	if wantsArgs == 0 || len(args) != wantsArgs || callee.Defined {
		return graph.None
	}
	length, known := constantLength(s.Graph, args[0])
	for _, limit := range args[1:] {
		most, isConstant := s.Uint(limit)
		length, known = int64(min(uint64(length), most)), known && isConstant
	}
	if !known {
		return graph.None
	}
	return s.Const(graph.I64, length+1)
}

// seesAllOrigins reports whether every object that address may point into has a size.
func (s *sizer) seesAllOrigins(address graph.Node) bool {
	seen := map[graph.Node]bool{}
	for work := []graph.Node{address}; len(work) > 0 && len(seen) < maxOrigins; {
		switch n := dense.Pop(&work); {
		case seen[n]:
		case s.Op(n) == graph.AddPtr:
			seen[n], work = true, append(work, s.Left(n))
		case s.choices(n) != nil:
			seen[n], work = true, append(work, s.choices(n)...)
		case s.sizeOf(n) == graph.None:
			return false
		}
	}
	return len(seen) < maxOrigins
}

// extentOf mirrors the computation of an address, once seesAllOrigins holds of it.
func (s *sizer) extentOf(n graph.Node) extent {
	e, made := s.extents[n]
	switch op := s.Op(n); {
	case made:
	case op == graph.AddPtr:
		e = s.extentOf(s.Left(n))
		e.offset = s.Binary(graph.Add, e.offset, s.Right(n))
	case op == graph.Select:
		cond := s.In(n, graph.InCondition)
		x, y := s.extentOf(s.In(n, graph.InIfTrue)), s.extentOf(s.In(n, graph.InIfFalse))
		e = extent{s.Select(cond, x.size, y.size), s.Select(cond, x.offset, y.offset)}
	case op == graph.Phi:
		e = extent{s.AddPhi(s.ControlOf(n), graph.I64), s.AddPhi(s.ControlOf(n), graph.I64)}
		s.extents[n] = e
		for i := range s.Operands(n) {
			way := s.extentOf(s.In(n, 1+i))
			s.SetInput(e.size, 1+i, way.size)
			s.SetInput(e.offset, 1+i, way.offset)
		}
	default:
		e = extent{s.sizeOf(n), s.Const(graph.I64, 0)}
	}
	s.extents[n] = e
	return e
}

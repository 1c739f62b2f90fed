// Package alias says which memory operations may touch the same bytes.
//
// It knows distinct objects, objects whose address never escapes or is only lent to calls, offsets
// from one base, noalias parameters and type tags.
// It needs a swept graph and does not change it.
package alias

import (
	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// Kind is the sort of thing that an address points into.
type Kind uint8

const (
	Unknown    Kind = iota
	Parameter       // whatever the caller had, so nothing made in this call
	Restricted      // a noalias parameter, or a by-value one
	Global
	Local
	Fresh // the result of malloc or its like
)

// Object is something that addresses point into.
type Object struct {
	Root     graph.Node // its address
	Kind     Kind
	Escapes  bool // it is Captured, or a parameter's, or a call borrows it
	Captured bool // an address that is not seen to come from Root may point into it
	Read     bool
	Written  bool
}

// Analysis holds the objects of one function. The zero value is ready, and may be reused.
type Analysis struct {
	// Objects starts with the unknown object.
	Objects []Object

	g         *graph.Graph
	module    *module.Module
	owner     []int32 // by node: its object, or mixed
	merges    []graph.Node
	stack     []graph.Node
	partition partition
}

const mixed = -1

// Analyze finds what each address in f points into. Hidden says by symbol
// which globals escape from no function of the module, and may be nil.
func (a *Analysis) Analyze(f *module.Function, hidden []bool) {
	g := f.Graph
	a.g, a.module = g, f.Module
	a.owner = ir.Table(g, a.owner)
	a.Objects = append(a.Objects[:0], Object{Escapes: true, Captured: true})
	a.merges = a.merges[:0]
	for n := graph.Node(1); int(n) < g.Len(); n++ {
		if kind := kindOf(f, n); kind != Unknown {
			symbol := ir.SymbolOf(g, n)
			isHidden := int(symbol) < len(hidden) && hidden[symbol]
			captured := kind == Global && !isHidden
			object := Object{Root: n, Kind: kind, Escapes: captured || kind == Parameter, Captured: captured}
			a.Objects = append(a.Objects, object)
			a.follow(n, int32(len(a.Objects)-1))
		}
	}
	// A phi or select belongs to an object only if all its inputs do.
	for _, n := range a.merges {
		for _, in := range mergedValues(g, n) {
			if a.owner[n] != mixed && a.owner[in] != a.owner[n] {
				a.disown(n)
			}
		}
	}
}

func kindOf(f *module.Function, n graph.Node) Kind {
	switch g := f.Graph; g.Op(n) {
	case graph.Local:
		return Local
	case graph.Global:
		if module.Of(g).Symbols[ir.SymbolOf(g, n)].Kind == obj.Data {
			return Global
		}
	case graph.Proj:
		switch tuple := g.ControlOf(n); {
		case g.Type(n) != graph.Ptr:
		case tuple == graph.StartNode:
			if p := f.Signature.Params[g.Aux(n)-graph.ProjValue]; p.NoAlias || p.ByValue > 0 {
				return Restricted
			}
			return Parameter
		case g.Op(tuple) == graph.Call && g.Calls[g.Aux(tuple)].Attrs&graph.FreshResult != 0:
			return Fresh
		}
	}
	return Unknown
}

func mergedValues(g *graph.Graph, n graph.Node) []graph.Node {
	if g.Op(n) == graph.Select {
		return g.Inputs(n)[2:]
	}
	return g.Operands(n)
}

// derives reports whether user is an address in the same object as its ith input.
func derives(op graph.Op, i int) bool {
	copies := op == graph.Phi || op == graph.Select || op == graph.Sigma || op == graph.Freeze
	return copies || op == graph.AddPtr && i == graph.InLeft
}

// follow claims the addresses that derive from root, and sees what is done with them.
func (a *Analysis) follow(root graph.Node, id int32) {
	g, object := a.g, &a.Objects[id]
	a.owner[root] = id
	for a.stack = append(a.stack, root); len(a.stack) > 0; {
		for user, i := range g.Uses(dense.Pop(&a.stack)) {
			switch op := g.Op(user); {
			case derives(op, i) && a.owner[user] == 0:
				a.owner[user] = id
				a.stack = append(a.stack, user)
				if op == graph.Phi || op == graph.Select {
					a.merges = append(a.merges, user)
				}
			case derives(op, i):
				if a.owner[user] != id {
					object.capture()
				}
			case op == graph.Load, op == graph.MemCopy && i == graph.InValue:
				object.Read = true
			case ir.IsPlainWrite(op) && i == graph.InAddress:
				object.Written = true
			case op == graph.Call && i >= graph.InArgs && g.Calls[g.Aux(user)].Borrowed>>(i-graph.InArgs)&1 != 0:
				object.Escapes = true
			case op != graph.Cmp:
				object.capture()
			}
		}
	}
}

func (o *Object) capture() { o.Escapes, o.Captured = true, true }

// BorrowedParams gives what graph.CallSite.Borrowed may say of a call of the function.
func (a *Analysis) BorrowedParams() (borrowed uint16) {
	for _, o := range a.Objects {
		if (o.Kind == Parameter || o.Kind == Restricted) && !o.Captured {
			borrowed |= 1 << (a.g.Aux(o.Root) - graph.ProjValue)
		}
	}
	return borrowed
}

// disown gives up on n and all that derives from it.
func (a *Analysis) disown(n graph.Node) {
	for a.stack = append(a.stack, n); len(a.stack) > 0; {
		n := dense.Pop(&a.stack)
		if a.owner[n] <= 0 {
			continue
		}
		a.Objects[a.owner[n]].capture()
		a.owner[n] = mixed
		for user, i := range a.g.Uses(n) {
			if derives(a.g.Op(user), i) {
				a.stack = append(a.stack, user)
			}
		}
	}
}

// ObjectOf is the index of the object that an address points into. The address may be
// newer than the analysis, so long as it is an offset from an older one or from an unknown one.
func (a *Analysis) ObjectOf(address graph.Node) int32 {
	for int(address) >= len(a.owner) {
		if a.g.Op(address) != graph.AddPtr {
			return 0
		}
		address = a.g.Left(address)
	}
	return max(a.owner[address], 0)
}

// MayRemake reports whether the analysis stays true if a new node that equals n takes its place.
// A new choice between an object's addresses would seem to point into none.
func (a *Analysis) MayRemake(n graph.Node) bool {
	return a.g.Op(n) == graph.AddPtr || a.ObjectOf(n) == 0
}

// Symbol is a Global object's symbol, and nil for any other.
func (a *Analysis) Symbol(o *Object) *obj.Symbol {
	if o.Kind != Global {
		return nil
	}
	return &a.module.Symbols[ir.SymbolOf(a.g, o.Root)]
}

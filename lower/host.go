package lower

import (
	"cmp"
	"fmt"

	"pablo/graph"
	"pablo/gvn"
	"pablo/internal/expand/legalize"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
)

// Legalize rewrites what the CPU has no instructions for: wide integers, long vectors, sparse switches and
// the like. It gives fn a new Signature if a parameter or a result is cut up. Scheduling comes after it.
func (s *Selector) Legalize(fn *graph.Function) error {
	if err := s.adopt(fn); err != nil {
		return err
	}
	if err := new(legalize.Legalizer).Run(s.fn); err != nil {
		return err
	}
	fn.Signature = s.fn.Signature
	new(gvn.Optimizer).Sweep(fn.Graph)
	return nil
}

// adopt makes fn the function at hand. One that is in no module of pablo's gets a module of its own.
func (s *Selector) adopt(fn *graph.Function) error {
	if own, ok := fn.Graph.Host.(*module.Function); ok {
		s.fn, s.symbols = own, nil
		return nil
	}
	features, err := cpu.Parse(cmp.Or(s.CPU, cpu.Baseline.String()))
	s.fn = &module.Function{Function: *fn, Machine: x86.Machine{Features: features}, Module: new(module.Module)}
	s.symbols = map[graph.Symbol]obj.SymbolID{}
	s.fn.Symbol = s.declare(fn.Symbol)
	s.fn.Module.Symbols[s.fn.Symbol].Defined = true
	return err
}

// admit checks the nodes of an adopted function, and declares the symbols that they need.
func (s *Selector) admit() error {
	m := s.fn.Module
	for _, n := range s.schedule.Live {
		switch op := s.g.Op(n); {
		case op == graph.Global:
			s.declare(graph.Symbol(s.g.Aux(n)))
		case op == graph.MemCopy:
			m.DeclareLibrary("memcpy")
			m.DeclareLibrary("memmove")
		case op == graph.MemSet:
			m.DeclareLibrary("memset")
		case op >= graph.FirstPrivate, op != graph.Const && !s.fn.Machine.Supports(s.g, n):
			return fmt.Errorf("lower: %v has no instruction for %s; call Legalize first", s.features, s.g.Describe(n))
		}
	}
	m.DeclareImplied()
	x86.FrameOf(&s.f).File = &m.File
	return nil
}

// declare gives a symbol of the Host one in the module. One with no name is called after its number.
func (s *Selector) declare(symbol graph.Symbol) obj.SymbolID {
	var info graph.SymbolInfo
	if host := s.fn.Graph.Host; host != nil && symbol != 0 {
		info = host.Lookup(symbol)
	}
	m, name := s.fn.Module, cmp.Or(info.Name, fmt.Sprint("symbol", symbol))
	m.DeclareLibrary(name)
	id := m.Library[name]
	m.Symbols[id].DSOLocal, m.Symbols[id].ThreadLocal = info.Defined, info.ThreadLocal
	s.symbols[symbol] = id
	return id
}

// symbolID is the module's symbol for a Global.
func (s *Selector) symbolID(global graph.Node) obj.SymbolID {
	if s.symbols != nil {
		return s.symbols[graph.Symbol(s.g.Aux(global))]
	}
	return ir.SymbolOf(s.g, global)
}

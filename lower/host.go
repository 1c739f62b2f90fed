package lower

import (
	"cmp"
	"errors"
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
	if fn.Graph == nil {
		return errors.New("lower: the function has no Graph")
	}
	if own, ok := fn.Graph.Host.(*module.Function); ok {
		s.fn, s.symbols = own, nil
		return nil
	}
	features, err := cpu.Parse(cmp.Or(s.CPU, cpu.Baseline.String()))
	if err != nil {
		return err
	}
	s.fn = &module.Function{Function: *fn, Machine: x86.Machine{Features: features}, Module: new(module.Module)}
	s.symbols = map[graph.Symbol]obj.SymbolID{}
	s.fn.Symbol = s.declare(fn.Symbol)
	s.fn.Module.Symbols[s.fn.Symbol].Defined = true
	if err := verify(fn); err != nil {
		return s.errorf("%w", err)
	}
	return nil
}

func (s *Selector) errorf(format string, args ...any) error {
	return fmt.Errorf("lower: function %s: %w", s.fn.Module.Symbols[s.fn.Symbol].Name, fmt.Errorf(format, args...))
}

// verify checks fn's graph, and that its parameters and all results are as their signatures say.
func verify(fn *graph.Function) error {
	g := fn.Graph
	if fn.Signature == nil {
		return errors.New("has no Signature")
	}
	if err := g.Verify(); err != nil {
		return err
	}
	for _, n := range g.Live() {
		var err error
		switch op, tuple := g.Op(n), g.ControlOf(n); {
		case op == graph.Return:
			results := g.Inputs(n)[graph.InResults:]
			if want := len(fn.Signature.Results); len(results) != want {
				err = fmt.Errorf("returns %d results, but the Signature has %d", len(results), want)
			}
			for i, result := range results {
				err = cmp.Or(err, agrees(g, result, "result", i, fn.Signature.Results))
			}
		case op != graph.Proj || g.Aux(n) < graph.ProjValue:
		case tuple == graph.StartNode:
			err = agrees(g, n, "parameter", int(g.Aux(n)-graph.ProjValue), fn.Signature.Params)
		case g.Op(tuple) == graph.Call:
			err = agrees(g, n, "call result", int(g.Aux(n)-graph.ProjValue), g.Calls[g.Aux(tuple)].Signature.Results)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", g.Describe(n), err)
		}
	}
	return nil
}

// agrees checks that n can be the ith of a signature's parameters or results.
func agrees(g *graph.Graph, n graph.Node, kind string, i int, declared []graph.Param) error {
	switch {
	case i >= len(declared):
		return fmt.Errorf("the Signature has no %s %d", kind, i)
	case n != graph.TopNode && g.Type(n) != declared[i].Type:
		return fmt.Errorf("%s %d is %v, but the Signature says %v", kind, i, g.Type(n), declared[i].Type)
	}
	return nil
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
		case op == graph.Catch:
			return s.errorf("only a function that pablo read from a file has handlers for %s", s.g.Describe(n))
		case op >= graph.FirstPrivate, op != graph.Const && !s.fn.Machine.Supports(s.g, n):
			return s.errorf("%v has no instruction for %s; call Legalize first", s.features, s.g.Describe(n))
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

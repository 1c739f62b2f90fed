package pablo

import (
	"maps"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/front/record"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
)

// rest is the code that goes on from a place where a Module's function can stop.
type rest struct {
	loaded      *jit.Module
	entry       jit.Func
	interpreted *module.Module // in place of those
	resultWords int
}

func (r *rest) Close() error {
	if r.loaded == nil {
		return nil
	}
	return r.loaded.Close()
}

// frozen is a Module as it was when it was compiled, with all that it takes to compile more of it.
type frozen struct {
	options   pipeline.Options
	symbols   []obj.Symbol
	functions map[obj.SymbolID]frozenFunction
	byName    map[string]obj.SymbolID
}

type frozenFunction struct {
	code      record.Function
	signature *graph.Signature
}

// freeze is given the symbols of the module that m was read into, before any pass.
func (m *Module) freeze(symbols []obj.Symbol, options pipeline.Options) *frozen {
	options.Interrupt = nil
	symbols = slices.Clone(symbols[:1+len(m.members)])
	f := &frozen{options, symbols, map[obj.SymbolID]frozenFunction{}, maps.Clone(m.byName)}
	for i, it := range m.members {
		if it.body != nil {
			code := it.body.code // what a builder adds later lies past the ends of its lists
			code.Blocks = slices.Clone(code.Blocks)
			f.functions[obj.SymbolID(i+1)] = frozenFunction{code, it.signature.inGraph()}
		}
	}
	return f
}

// restSuffix ends the name of the function in a rest, as profiles and faults show it.
const restSuffix = " (resumed)"

func (c *Code) compileRest(site *deopt.Site) (*rest, error) {
	unit, signature := c.source.readRest(site, c.IsNative())
	r := &rest{interpreted: unit.Module}
	for _, result := range signature.Results {
		r.resultWords += record.Words(result.Type.Bits())
	}
	err := unit.Compile()
	if err != nil || !c.IsNative() {
		return r, err
	}
	environment := c.linkage.native
	environment.Extends, r.interpreted = c.loaded, nil
	if r.loaded, err = jit.Link(&unit.Module.File, environment); err == nil {
		r.entry, err = r.loaded.Func(site.Function + restSuffix)
	}
	return r, err
}

// readRest also gives the signature of the function that stopped. In native code each member stays where it is,
// so that addresses from before the stop mean the same, and only lends its body for inlining.
func (f *frozen) readRest(site *deopt.Site, native bool) (*pipeline.Unit, *graph.Signature) {
	file := obj.File{Source: "module", Symbols: slices.Clone(f.symbols)}
	out := &module.Module{File: file, Safepoints: true, Debug: f.options.Debug}
	unit := pipeline.FromModule(out.Source, out, f.options)
	for id := 1; id < len(out.Symbols) && native; id++ {
		if s := &out.Symbols[id]; s.Defined {
			*s = obj.Symbol{Name: s.Name, Kind: s.Kind, NoPLT: true}
		}
	}
	define := func(function *module.Function, code *record.Function, translate func(*graph.Graph, *cfg.Flow)) {
		for _, name := range code.Library {
			out.Import(name)
		}
		flow := record.FlowOf(new(cfg.Flow), code.Blocks)
		unit.Define(function, len(code.Code)+2*len(code.Blocks), func(g *graph.Graph) { translate(g, flow) })
	}
	stopped, bodies := f.functions[f.byName[site.Function]], slices.Sorted(maps.Keys(f.functions))
	if native {
		bodies = f.namedBy(&stopped.code)
	}
	for _, id := range bodies {
		it := f.functions[id]
		function := out.NewFunction(id, it.signature)
		function.Borrowed = native
		define(function, &it.code, func(g *graph.Graph, flow *cfg.Flow) { it.code.Translate(g, flow, f.options.CPU) })
	}
	own := out.Add(obj.Symbol{Name: site.Function + restSuffix, Kind: obj.Function, Defined: true})
	define(out.NewFunction(own, record.RestSignature), &stopped.code, func(g *graph.Graph, flow *cfg.Flow) {
		stopped.code.TranslateRest(g, flow, f.options.CPU, site)
	})
	return unit, stopped.signature
}

// namedBy lists the functions that some code names, at any remove.
func (f *frozen) namedBy(code *record.Function) (found []obj.SymbolID) {
	isFound := map[obj.SymbolID]bool{}
	for named := code.Symbols(); len(named) > 0; named = named[1:] {
		if it, hasBody := f.functions[named[0]]; hasBody && !isFound[named[0]] {
			isFound[named[0]], found, named = true, append(found, named[0]), append(named, it.code.Symbols()...)
		}
	}
	return found
}

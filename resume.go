package pablo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"runtime"
	"slices"
	"sync"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/front/record"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/run/outside"
)

// Resume finishes a call of f that has stopped. It works on the same memory, and gives what the call would
// have. The first stop at each place compiles the code that goes on from there. If the context ends it
// stops again, but never without having made progress, unless it waits for a lock.
func (f *Func) Resume(ctx context.Context, stop *Stop) (Scalar, error) {
	if f.several != nil {
		return Scalar{}, fmt.Errorf("%s has %d results: use ResumeMulti", f.name, len(f.several))
	}
	if err := stop.checkResumer(f); err != nil {
		return Scalar{}, err
	}
	var results []uint64
	err := f.code.hold(func() error {
		return f.code.rests.use(func() (err error) {
			results, err = f.code.resume(ctx, stop.state)
			return err
		})
	})
	runtime.KeepAlive(stop)
	if err = owned(err, f, stop.args); err != nil || f.result == Void {
		return Scalar{}, err
	}
	return scalarOf(f.result, results[0]), nil
}

// resume finishes each frame in turn, and hands its results to the next.
func (c *Code) resume(ctx context.Context, stop *deopt.Stop) (results []uint64, err error) {
	kept := deopt.Kept{}
	maps.Copy(kept, stop.Kept)
	for frames := stop.Frames; len(frames) > 0; {
		results, err = c.finish(ctx, frames[0], results, kept)
		again, isStop := errors.AsType[*deopt.Stop](err)
		_, isImports := errors.AsType[outside.Failure](err)
		switch frames = frames[1:]; {
		case err == nil:
		case !isStop || isImports || !again.Resumable():
			return nil, err
		case again.Frames[0].Reason == deopt.Outward:
			frames = slices.Concat(again.Frames, frames)
		default:
			again.Frames = append(again.Frames, frames...)
			return nil, again
		}
	}
	return results, nil
}

// place tells the sites of a Module apart, whichever compilation has made them.
type place struct {
	function string
	reason   deopt.Reason
	index    int32
}

func (c *Code) finish(ctx context.Context, frame deopt.Frame, given []uint64, kept deopt.Kept) ([]uint64, error) {
	at := place{frame.Function, frame.Reason, frame.Place}
	if at.reason == deopt.Outward {
		at.reason = deopt.BackEdge
	}
	r, err := c.rests.get(at, func() (*rest, error) { return c.compileRest(frame.Site) })
	if err != nil {
		return nil, err
	}
	var words []uint64
	for i, v := range frame.Variables {
		for word := range record.Words(v.Bits) {
			words = append(words, deopt.Unsigned(new(big.Int).Rsh(frame.Values[i], uint(64*word)), 64).Uint64())
		}
	}
	state, results := jit.Slice(append(words, given...)), make([]uint64, r.resultWords)
	if c.IsNative() {
		_, err = r.entry.CallKeeping(ctx, kept, state, jit.Slice(results))
		return results, err
	}
	address := func(a jit.Arg) *big.Int { return big.NewInt(int64(a.Bits())) }
	err = c.interpreted.Finish(ctx, r.interpreted, kept, address(state), address(jit.Slice(results)))
	runtime.KeepAlive(state)
	return results, err
}

// rests holds the code that has been compiled for resuming, until its owner is closed and no Resume is under way.
type rests[Place comparable, Rest io.Closer] struct {
	mu       sync.Mutex
	compiled map[Place]func() (Rest, error)
	users    int
	closed   bool
}

func (r *rests[Place, Rest]) use(resume func() error) (err error) {
	r.mu.Lock()
	closed := r.closed
	r.users++
	r.mu.Unlock()
	defer func() { err = cmp.Or(err, r.release(1, false)) }()
	if closed {
		return ErrClosed
	}
	return resume()
}

func (r *rests[Place, Rest]) get(at Place, compile func() (Rest, error)) (Rest, error) {
	r.mu.Lock()
	if r.compiled == nil {
		r.compiled = map[Place]func() (Rest, error){}
	}
	if r.compiled[at] == nil {
		r.compiled[at] = sync.OnceValues(compile)
	}
	result := r.compiled[at]
	r.mu.Unlock()
	return result()
}

func (r *rests[Place, Rest]) Close() error { return r.release(0, true) }

func (r *rests[Place, Rest]) release(users int, closing bool) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.users, r.closed = r.users-users, r.closed || closing; !r.closed || r.users > 0 {
		return nil
	}
	for _, result := range r.compiled {
		if rest, failure := result(); failure == nil {
			err = errors.Join(err, rest.Close())
		}
	}
	r.compiled = nil
	return err
}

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
		s := &out.Symbols[id]
		*s = obj.Symbol{Name: s.Name, Kind: s.Kind, NoPLT: true}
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

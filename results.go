package pablo

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"pablo/internal/front/record"
	"pablo/internal/ir/deopt"
)

// FuncMulti is [Module.Func] for a function with any number of results. [Builder.Return] takes them
// all, and [Builder.CallMulti] and [Func.CallMulti] give them. With more than one, the function follows
// LLVM's convention for a struct, which C may lack, and it also takes up the name that ends in ".results".
func (m *Module) FuncMulti(name string, results []Type, params ...Type) *Builder {
	if len(results) < 2 {
		return m.Func(name, append(slices.Clip(results), Void)[0], params...)
	}
	if slices.ContainsFunc(results, func(t Type) bool { return !t.is(values) }) {
		m.fail("%v cannot be the types of results", results)
	}
	b := m.Func(name, Void, params...)
	if b.several = slices.Clone(results); !b.failed() && !b.hasVectors() {
		m.adapt(name, &b.signature)
	}
	return b
}

const adapterSuffix = ".results"

// adapt adds the function by which Go calls one with several results. It stores a word for each.
func (m *Module) adapt(name string, s *signature) {
	b := m.Func(name+adapterSuffix, Void, append(slices.Clip(s.params), Ptr)...)
	b.isAdapter = true
	args := make([]Value, len(s.params))
	for i := range args {
		args[i] = b.Param(i)
	}
	for i, result := range b.CallMulti(name, args...) {
		b.Store(b.Offset(b.Param(len(args)), 8*i), result)
	}
	b.Return()
}

// adapters holds the names of what adapt has added.
func (m *Module) adapters() map[string]bool {
	names := map[string]bool{}
	for _, it := range m.members {
		names[it.name] = it.body != nil && it.body.isAdapter
	}
	return names
}

// CallMulti is [Builder.Call] for a function with any number of results. There is a Value for each,
// even after a misuse, so long as the module has the function.
func (b *Builder) CallMulti(name string, args ...Value) []Value {
	callee := b.callee(name)
	if callee == nil {
		return nil
	}
	results := make([]Value, len(callee.results()))
	if only := b.callNamed(name, callee, args); callee.result != Void {
		results[0] = only
	}
	for i, t := range callee.several {
		results[i] = b.add(instruction{kind: record.Result, typ: t, aux: int64(i)})
	}
	return results
}

// CallMulti is [Func.Call] for a function with any number of results.
func (f *Func) CallMulti(ctx context.Context, args ...Scalar) ([]Scalar, error) {
	return f.callMulti(ctx, nil, args)
}

func (f *Func) callMulti(ctx context.Context, kept deopt.Kept, args []Scalar) ([]Scalar, error) {
	if f.adapter == nil {
		return listed(f.call(ctx, kept, args))
	}
	if err := f.checkCount(args); err != nil {
		return nil, err
	}
	words := make([]uint64, len(f.several))
	_, err := f.adapter.call(ctx, kept, append(slices.Clip(args), Slice(words)))
	return f.collect(words, err)
}

// ResumeMulti is [Func.Resume] for a call that [Func.CallMulti] began.
func (f *Func) ResumeMulti(ctx context.Context, stop *Stop) ([]Scalar, error) {
	if f.adapter == nil {
		return listed(f.Resume(ctx, stop))
	}
	if err := stop.checkResumer(f.adapter); err != nil {
		return nil, err
	}
	words := make([]uint64, len(f.several))
	_, err := f.adapter.Resume(ctx, stop.storingIn(words))
	return f.collect(words, err)
}

// storingIn is a copy of an adapter's stop that leaves the results in other words, since many goroutines may
// resume one Stop. Their address is the adapter's last argument, and so the last value of its state.
func (s *Stop) storingIn(words []uint64) *Stop {
	stop, state, address := *s, *s.state, Slice(words)
	stop.state, stop.args = &state, append(slices.Clone(s.args[:len(s.args)-1]), address)
	state.Frames = slices.Clone(state.Frames)
	adapter := &state.Frames[len(state.Frames)-1]
	adapter.Values = append(slices.Clone(adapter.Values[:len(adapter.Values)-1]), new(big.Int).SetUint64(address.bits))
	return &stop
}

func listed(result Scalar, err error) ([]Scalar, error) {
	if result.typ == Void {
		return nil, err
	}
	return []Scalar{result}, err
}

// collect reads the words that the adapter has stored, or hides the adapter from a Stop.
func (f *Func) collect(words []uint64, err error) ([]Scalar, error) {
	if stop, ok := errors.AsType[*Stop](err); ok && stop.owner == resumer(f.adapter) {
		stop.Frames = slices.DeleteFunc(stop.Frames, func(it Frame) bool { return it.Function == f.name+adapterSuffix })
	}
	if err != nil {
		return nil, err
	}
	results := make([]Scalar, len(words))
	for i, t := range f.several {
		results[i] = scalarOf(t, words[i])
	}
	return results, nil
}

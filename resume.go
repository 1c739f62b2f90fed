package pablo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math/big"
	"runtime"
	"slices"
	"sync"

	"pablo/internal/front/record"
	"pablo/internal/ir/deopt"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
	"pablo/internal/run/outside"
)

// Resume finishes a call of f that has stopped. It works on the same memory, and gives what the call would
// have, as fast: the first stop at each place compiles the code that goes on from there. If the context ends it
// stops again, but never without having made progress, unless it waits for a lock.
func (f *Func) Resume(ctx context.Context, stop *Stop) (Scalar, error) {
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

// Resume finishes a run of k that has stopped, as [Func.Resume] does, and returns the outputs.
func (k *Kernel) Resume(ctx context.Context, stop *Stop) (outputs []*big.Int, err error) {
	if err := stop.checkResumer(k); err != nil {
		return nil, err
	}
	frame := stop.state.Frames[0]
	err = k.rests.use(func() error {
		rest, err := k.rests.get(frame.Block, func() (*kernel.Kernel, error) { return k.compileRest(frame.Site) })
		if err == nil {
			outputs, err = rest.Run(ctx, frame.Values)
		}
		return err
	})
	return outputs, owned(err, k, nil)
}

func (k *Kernel) compileRest(site *deopt.Site) (*kernel.Kernel, error) {
	program, err := k.source.parse()
	if err != nil {
		return nil, err
	}
	options := k.options
	options.Name, options.Width, options.Interrupt = k.loaded.Name, k.Width(), nil
	unit, err := pipeline.FromPablo(program.Rest(site), options)
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		return nil, err
	}
	return k.linkage.loadKernel(unit, !k.IsNative())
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

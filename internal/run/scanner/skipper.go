package scanner

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
)

// A skipper compiles the code that skips once there is enough text to pay for that.
type skipper struct {
	program   *Program
	worthFrom int64 // bytes
	fed       atomic.Int64
	once      sync.Once
	code      atomic.Pointer[skipCode] // nil before that, and if the program cannot skip
}

type skipCode struct {
	module        *jit.Module
	sift, scatter jit.Func
	trayBytes     int64
}

// skipsFrom is the text on which skipping can save as many instructions as it takes to compile it.
// Those on shorter vectors take less time.
func (p *Program) skipsFrom() int64 {
	const searching = 16
	vectors := float64(vectorsPerWord(p.options.CPU))
	return int64(12e6 * (1 + vectors) / max(p.wordCost-searching*vectors, 1) * wordBytes)
}

// Expect says that a text of this length is about to be fed.
func (l *Loaded) Expect(length int64) {
	if length >= l.skipper.worthFrom {
		l.skipper.load(l.layout)
	}
}

// forFeed gives nil if the feed is not to be sifted.
func (k *skipper) forFeed(l layout, length int64) *skipCode {
	if length < minSiftBytes {
		return nil
	}
	if k.code.Load() == nil && k.fed.Add(length) >= k.worthFrom {
		k.load(l)
	}
	return k.code.Load()
}

// load leaves no code if anything fails, as the results are the same without it.
func (k *skipper) load(l layout) {
	k.once.Do(func() {
		if skipping := k.program.findSkipping(); skipping != nil {
			code, _ := skipping.compile(l)
			k.code.Store(code)
		}
	})
}

func (k *skipping) compile(l layout) (*skipCode, error) {
	m, c := new(module.Module), &skipCode{trayBytes: k.trayBytes()}
	sift, scatter := k.defineSift(m, obj.External), k.defineScatter(m, l, obj.External)
	file, err := k.program.compile(m)
	if err != nil {
		return nil, err
	}
	if c.module, err = jit.Load(file); err != nil {
		return nil, err
	}
	if c.sift, err = c.module.Func(m.Symbols[sift.symbol].Name); err == nil {
		c.scatter, err = c.module.Func(m.Symbols[scatter.symbol].Name)
	}
	if err != nil {
		return nil, errors.Join(err, c.module.Close())
	}
	return c, nil
}

func (k *skipper) close() error {
	k.once.Do(func() {})
	if code := k.code.Load(); code != nil {
		return code.module.Close()
	}
	return nil
}

// skip is like a step, but takes nothing if it does not pay.
func (s *Scan) skip(ctx context.Context, code *skipCode, bytes []byte) (took int64, found []stretch, err error) {
	if code == nil {
		return 0, nil, nil
	}
	if s.tray == nil {
		s.tray = kernel.Aligned[uint64](code.trayBytes / 8)
	}
	block, tray := jit.Slice(s.block), jit.Slice(s.tray)
	span, err := code.sift.CallContext(ctx, block, tray, jit.Slice(bytes), jit.Int(uint64(len(bytes))))
	if err != nil || span.Int() == 0 {
		return 0, nil, err
	}
	gathered := unsafe.Slice((*byte)(unsafe.Pointer(&s.tray[trayText/8])), s.tray[trayLength/8])
	if took, err := s.step(ctx, gathered, false); err != nil || took == noRoom {
		return took, nil, err
	}
	count, err := code.scatter.CallContext(ctx, block, tray, jit.Int(span.Int()))
	return int64(span.Int()), stretchesAt(&s.tray[trayStretches/8], int(count.Int())), err
}

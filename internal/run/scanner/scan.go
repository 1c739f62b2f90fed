package scanner

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"pablo/internal/base/diag"
	"pablo/internal/base/sysmem"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
)

// A Sink takes the next part of an output. Bit 0 stands for the text's byte at offset. Bits
// that are not known yet are clear, and parts with no bit may be left out. A number comes once, at the
// end, as one word. The words are valid only during the call.
type Sink func(output int, offset int64, words []uint64) error

// Loaded is a streaming program in this process's memory. Many goroutines may scan at once.
type Loaded struct {
	layout
	outputs int
	file    string
	lists   []module.RoundList
	note    func(*diag.Error)
	code    *jit.Module
	step    jit.Func
	skipper skipper
	idle    sync.Pool // of *Scan
}

// Load needs a program whose kernel is compiled.
func (p *Program) Load() (*Loaded, error) {
	l := &Loaded{layout: p.layout(0), outputs: len(p.Text.Outputs)}
	m, step := p.withStep(l.layout, obj.External)
	file, err := p.compile(m)
	if err != nil {
		return nil, err
	}
	l.skipper.program, l.skipper.worthFrom = p, p.skipsFrom()
	l.file, l.lists, l.note = p.Source.File, p.Kernel.Module.Kernel.Lists, p.Note
	if l.code, err = jit.Load(file); err != nil {
		return nil, err
	}
	if l.step, err = l.code.Func(m.Symbols[step.symbol].Name); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Close frees the code.
func (l *Loaded) Close() error { return errors.Join(l.skipper.close(), l.code.Close()) }

// A Scan is how far a program has come in one text.
type Scan struct {
	loaded    *Loaded
	block     []uint64
	tray      []uint64 // nil until the scan skips
	noted     bool
	isGuess   bool
	unyielded int64 // bytes
}

// Open starts a text.
func (l *Loaded) Open() *Scan {
	s, _ := l.idle.Get().(*Scan)
	if s == nil {
		return &Scan{loaded: l, block: kernel.Aligned[uint64]((l.fixedSize() + l.roomSize()) / 8)}
	}
	s.isGuess = false
	clear(s.block[:l.stretches/8])
	clear(s.block[l.state/8:][:l.StateSize/8])
	return s
}

// Release gives up a scan, finished or not, so that another may have its memory.
func (s *Scan) Release() {
	if s.progress().doublings == 0 {
		s.loaded.idle.Put(s)
	}
}

func (s *Scan) progress() *progress { return (*progress)(unsafe.Pointer(&s.block[0])) }

// Feed scans the next bytes of the text, and gives the sink all that they decide.
func (s *Scan) Feed(ctx context.Context, bytes []byte, isLast bool, sink Sink) error {
	return s.feed(ctx, s.loaded.skipper.forFeed(s.loaded.layout, int64(len(bytes))), bytes, isLast, sink)
}

// feed sees every byte if it has no code to skip with.
func (s *Scan) feed(ctx context.Context, code *skipCode, bytes []byte, isLast bool, sink Sink) error {
	for len(bytes) > 0 || isLast && s.progress().finished == 0 {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		took, found, err := s.skip(ctx, code, bytes)
		if took == 0 && err == nil {
			took, err = s.step(ctx, bytes, isLast)
			found = stretchesAt(&s.block[s.loaded.stretches/8], s.loaded.outputs)
		}
		switch {
		case err != nil:
		case took == noRoom && s.isGuess:
			err = errOutgrown
		case took == noRoom:
			err = s.grow()
		default:
			s.noteLongList()
			s.yieldNowAndThen(took)
			bytes, err = bytes[took:], s.report(found, sink)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Scan) step(ctx context.Context, bytes []byte, isLast bool) (took int64, err error) {
	result, err := s.loaded.step.CallContext(ctx,
		jit.Slice(s.block), jit.Slice(bytes), jit.Int(uint64(len(bytes))), jit.Int(uint64(bit(isLast))))
	return int64(result.Int()), err
}

func stretchesAt(first *uint64, count int) []stretch {
	return unsafe.Slice((*stretch)(unsafe.Pointer(first)), count)
}

// yieldBytes take well under the 10 ms after which Go's monitor thread wants a goroutine to yield.
// From then on it would wake every 20 µs to take the processor from native code, which costs a sixth of the time.
const yieldBytes = 4 << 20

func (s *Scan) yieldNowAndThen(took int64) {
	if s.unyielded += took; s.unyielded >= yieldBytes {
		s.unyielded = 0
		runtime.Gosched()
	}
}

func (s *Scan) report(stretches []stretch, sink Sink) error {
	for _, found := range stretches {
		if found.count == 0 {
			continue
		}
		if err := sink(int(found.output), found.offset, s.block[found.at/8:][:found.count:found.count]); err != nil {
			return err
		}
	}
	return nil
}

// longList is the size from which a list takes several hundred rounds for each word of the text.
// It is more than the first room, so a scan that has one is never used again.
const longList = 4 * kernel.MinRoom

const longListNote = "on this text, this loop has many markers in flight, each in another round; " +
	"its time may grow with the square of the text's length"

func (s *Scan) noteLongList() {
	l := s.loaded
	for _, list := range l.lists {
		if s.noted || l.note == nil || s.block[(l.state+list.LengthAt)/8] < longList {
			continue
		}
		s.noted = true
		l.note(&diag.Error{File: l.file, Line: int(max(list.Line, 1)), Column: 1, Message: longListNote})
	}
}

func (s *Scan) grow() error {
	l, p := s.loaded.layout, s.progress()
	p.doublings++
	size := l.fixedSize() + l.roomSize()<<p.doublings
	if err := sysmem.Check("a scan with so many rounds of a loop", size); err != nil {
		return err
	}
	larger := kernel.Aligned[uint64](size / 8)
	copy(larger, s.block[:(l.state+max(p.used, l.StateSize)+7)/8])
	s.block = larger
	return nil
}

// Package jit loads compiled code into this process and calls it, with no cgo.
//
// It needs an obj.File whose functions have their Code.Bytes. No page is ever writable and
// executable at once. A call runs on a guarded stack of its own, and the Go runtime treats it
// as a system call, so it never holds up the collector. On Linux a fault in native code comes
// back as a *Fault; elsewhere it ends the process.
package jit

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"pablo/internal/base/diag"
	"pablo/internal/ir/deopt"
	"pablo/internal/obj"
	"pablo/internal/run/outside"
)

// ErrUnsupported is the error of a host where Supported is false.
var ErrUnsupported = fmt.Errorf("native code cannot run on %s/%s", runtime.GOOS, runtime.GOARCH)

// ErrClosed is the error of a call into a closed Module.
var ErrClosed = outside.ErrClosed

// Supported reports whether this host can call x86-64 code. Which extensions its processor
// has is for the caller to check.
func Supported() bool { return canMap && runtime.GOARCH == "amd64" }

// Module is a loaded object file. Its methods may be called from many goroutines.
type Module struct {
	memory      []byte // begins with the enter routine
	symbols     []symbol
	byName      map[string]int
	destructors []Func
	runtime     int64        // the offset of runtimeCode, if any
	exits       []deopt.Exit // by offset
	stackSize   int64
	callbacks   []*callback // only its code points to them
	imported    []*Module
	extended    *Module // see Environment
	locate      diag.Locator

	// These count the modules that it imports.
	canStop, callsC, callsGo bool
	needsThread              bool // C code must stay on one thread while Go runs in between

	hasBriefCalls atomic.Bool // some calls take no stack, and so leave no trace
	importers     atomic.Int32
	closing       atomic.Bool // Close has begun
	closed        atomic.Bool // no call may begin
	unmapped      atomic.Bool
}

// symbol is a definition within Module.memory.
type symbol struct {
	name         string
	offset, size int64
	function     bool
	brief        bool        // see obj.Code
	supplied     bool        // it is the loader's own, and leaves the stack pointer alone wherever it can fault
	places       *obj.Places // if they were asked for
}

// Load is Link with no imports.
func Load(f *obj.File) (*Module, error) { return Link(f, Environment{}) }

// Link maps f into memory and runs its constructors. It may leave undefined what is imported, weak
// symbols, memcpy, memmove, memset, memcmp, bcmp, and the functions of outside.Math.
func Link(f *obj.File, env Environment) (*Module, error) {
	if !Supported() {
		return nil, ErrUnsupported
	}
	l, err := newLinker(f, env)
	if err != nil {
		return nil, err
	}
	memory, err := mapPages(l.size)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes for code: %w", l.size, err)
	}
	if err := l.fill(memory); err != nil {
		return nil, errors.Join(err, unmapPages(memory))
	}
	m := &Module{memory: memory, symbols: l.definitions(), runtime: l.runtimeOffset(), exits: l.exits()}
	m.stackSize = obj.AlignUp(int64(cmp.Or(env.StackSize, DefaultStackSize)), pageSize)
	m.extended, m.locate = env.Extends, env.Locate
	m.register()
	if err := errors.Join(m.adopt(l), m.addToPerfMap()); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	m.byName = make(map[string]int, len(m.symbols))
	for i, s := range m.symbols {
		m.byName[s.name] = i
	}
	for _, constructor := range m.inOrder(l, f.Constructors) {
		if _, err := constructor.Call(); err != nil {
			return nil, errors.Join(err, m.Close())
		}
	}
	m.destructors = m.inOrder(l, f.Destructors)
	slices.Reverse(m.destructors)
	return m, nil
}

// adopt keeps what the module imports in memory, and takes on its needs.
func (m *Module) adopt(l *linker) (err error) {
	m.callbacks, m.imported = l.callbacks, l.imported
	m.canStop, m.callsC, m.callsGo = m.runtime != 0, l.callsC, m.runtime != 0 || len(l.callbacks) > 0
	for _, other := range m.imported {
		if other.importers.Add(1); other.closed.Load() && other != m.extended {
			err = fmt.Errorf("importing a function: %w", ErrClosed)
		}
		m.canStop, m.callsC, m.callsGo = m.canStop || other.canStop, m.callsC || other.callsC, m.callsGo || other.callsGo
	}
	m.needsThread = m.callsC && m.callsGo
	return err
}

func (m *Module) inOrder(l *linker, list []obj.Initializer) []Func {
	list = l.InOrder(list)
	funcs := make([]Func, len(list))
	for i, in := range list {
		funcs[i] = m.funcAt(l.offsets[in.Function])
	}
	return funcs
}

func (m *Module) funcAt(offset int64) Func {
	return Func{module: m, address: addressOf(m.memory) + uintptr(offset)}
}

func addressOf(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }

// Func finds a function by name.
func (m *Module) Func(name string) (Func, error) {
	i, ok := m.byName[name]
	if !ok || !m.symbols[i].function {
		return Func{}, fmt.Errorf("no function is named %q", name)
	}
	f := m.funcAt(m.symbols[i].offset)
	if f.labels = labelsFor(name); m.symbols[i].brief {
		f.briefSize = m.symbols[i].size
	}
	return f, nil
}

// Data finds a variable by name. Its bytes last until Close, and a constant's cannot be written.
func (m *Module) Data(name string) ([]byte, error) {
	i, ok := m.byName[name]
	if !ok || m.symbols[i].function {
		return nil, fmt.Errorf("no variable is named %q", name)
	}
	if m.closed.Load() {
		return nil, ErrClosed
	}
	s := m.symbols[i]
	return m.memory[s.offset:][:s.size:s.size], nil
}

// Hold keeps the module in memory, even if it is closed, while use runs.
func (m *Module) Hold(use func() error) error {
	s, err := acquireStack(m)
	if err != nil {
		return err
	}
	defer m.endCall(s)
	if m.closed.Load() {
		return ErrClosed
	}
	return use()
}

// Close runs the destructors and frees the module. Calls under way finish first, and later ones
// fail with ErrClosed. It does not wait, and closing twice does nothing.
func (m *Module) Close() error {
	if m.closing.Swap(true) {
		return nil
	}
	var err error
	for _, destructor := range m.destructors {
		_, fault := destructor.Call()
		err = errors.Join(err, fault)
	}
	m.closed.Store(true)
	trimSurplus()
	return errors.Join(err, m.unmapIfIdle())
}

// unmapIfIdle frees a closed module unless a call is under way or a module imports it. Those try again.
func (m *Module) unmapIfIdle() error {
	if m.importers.Load() > 0 {
		return nil
	}
	for s := stacks.Load(); s != nil; s = s.next {
		if s.user.Load() == m {
			return nil
		}
	}
	if m.unmapped.Swap(true) {
		return nil
	}
	m.unregister()
	var err error
	if m.hasBriefCalls.Load() {
		// Nothing preempts a brief call, so none that began before now outlasts a cycle of the collector.
		runtime.AddCleanup(new(*Module), func(memory []byte) { _ = unmapPages(memory) }, m.memory)
	} else {
		err = unmapPages(m.memory)
	}
	for _, other := range m.imported {
		if other.importers.Add(-1); other.closed.Load() {
			err = errors.Join(err, other.unmapIfIdle())
		}
	}
	return err
}

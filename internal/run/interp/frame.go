package interp

import (
	"fmt"
	"unsafe"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

const defaultStackBytes = 512 << 20

// frame is a call in progress.
type frame struct {
	*function
	block  cfg.Block
	next   int // indexes the block's body
	values []value

	locals []uint64 // the addresses of Graph.Locals; zero until first needed
	pushed []uint64 // the other objects that end with the call
	vaList []byte   // what VaStart writes
}

func (f *frame) current() graph.Node { return f.blocks[f.block].body[f.next] }

func (f *frame) size() int64 {
	return int64(unsafe.Sizeof(*f)) + int64(len(f.values))*int64(unsafe.Sizeof(value{}))
}

// project gives values to a tuple's results from first on.
func (f *frame) project(tuple graph.Node, first int64, results ...value) {
	g := f.Graph
	for n := range g.Uses(tuple) {
		if i := g.Aux(n) - first; g.Op(n) == graph.Proj && i >= 0 && i < int64(len(results)) {
			f.values[n] = results[i].wrap(g.Type(n))
		}
	}
}

func (m *Machine) newFrame(fn *function) (*frame, error) {
	if err := fn.prepare(); err != nil {
		return nil, err
	}
	if len(m.stack) > 1 && m.stackBytes > m.maxStackBytes {
		return nil, fmt.Errorf("%w after %d calls", ErrStackOverflow, len(m.stack))
	}
	f := &frame{function: fn, values: make([]value, fn.Graph.Len()), locals: make([]uint64, len(fn.Graph.Locals))}
	m.stack = append(m.stack, f)
	m.stackBytes += f.size()
	return f, nil
}

func (m *Machine) call(caller *frame, n graph.Node, callee value, args []value) error {
	g := caller.Graph
	if ir.IsAssembly(g, n) {
		return m.passAssembly(caller, n, args)
	}
	if fn := m.functions[uint64(callee.word)]; fn != nil {
		return m.enter(fn, g.Calls[g.Aux(n)].Signature, args)
	}
	results, err := m.callOutside(uint64(callee.word), args)
	if err != nil {
		return err
	}
	caller.project(n, graph.ProjValue, results...)
	caller.next++
	return nil
}

// enter starts a call. The signature is the caller's.
func (m *Machine) enter(fn *function, signature *graph.Signature, args []value) error {
	f, err := m.newFrame(fn)
	if err != nil {
		return err
	}
	fixed := min(len(fn.Signature.Params), len(args))
	for i, p := range fn.Signature.Params[:fixed] {
		if p.Align == 0 {
			continue
		}
		address, err := m.push(f, p.ByValue)
		if err != nil {
			return err
		}
		if err := m.move(address, uint64(args[i].word), uint64(p.ByValue)); err != nil {
			return err
		}
		args[i] = pointer(address)
	}
	f.project(graph.StartNode, graph.ProjValue, args...)
	if fn.Signature.Variadic {
		return m.passVariadic(f, signature.Params, args, fixed)
	}
	return nil
}

func (m *Machine) leave(results []value) {
	m.dropFrame()
	if len(m.stack) == 0 {
		m.results = results
		return
	}
	caller := m.stack[len(m.stack)-1]
	caller.project(caller.current(), graph.ProjValue, results...)
	caller.next++
}

func (m *Machine) dropFrame() {
	f := m.stack[len(m.stack)-1]
	m.stack[len(m.stack)-1] = nil
	m.stack = m.stack[:len(m.stack)-1]
	m.stackBytes -= f.size()
	m.popTo(f, 0)
	for _, address := range f.locals {
		m.release(address)
	}
}

// unwind drops the calls of a run that ended early.
func (m *Machine) unwind() {
	for len(m.stack) > 0 {
		m.dropFrame()
	}
}

func (m *Machine) local(f *frame, index int64) (v value, err error) {
	if f.locals[index] == 0 {
		f.locals[index], err = m.reserve(f.Graph.Locals[index].Size)
	}
	return pointer(f.locals[index]), err
}

func (m *Machine) push(f *frame, size int64) (uint64, error) {
	address, err := m.reserve(size)
	f.pushed = append(f.pushed, address)
	return address, err
}

func (m *Machine) popTo(f *frame, length int) {
	for len(f.pushed) > max(length, 0) {
		m.release(dense.Pop(&f.pushed))
	}
}

// reserve allocates an object that counts as part of the stack.
func (m *Machine) reserve(size int64) (uint64, error) {
	if size > m.maxObjectBytes-m.objectBytes {
		return 0, fmt.Errorf("%w with an object of %d bytes", ErrStackOverflow, size)
	}
	address, err := m.allocate(size)
	m.objectBytes += int64(len(m.object(address)))
	return address, err
}

func (m *Machine) release(address uint64) {
	if object := m.object(address); object != nil {
		m.objectBytes -= int64(len(object))
		m.discard(address)
	}
}

package outside

import (
	"reflect"
	"slices"
	"unsafe"
)

// callGo calls a closure with a frame's arguments, of which some bytes are on the stack, and puts
// its results there.
//
//go:noescape
func callGo(closure unsafe.Pointer, frame *Frame, stackBytes uintptr)

// directFunc calls a Go function as compiled Go would, which takes no allocation.
type directFunc struct {
	*goFunc
	closure                unsafe.Pointer
	stackBytes, errorPlace uintptr
	returnsPointer         bool
}

func (g *goFunc) runner() func(*Call) error {
	d := &directFunc{goFunc: g, errorPlace: g.ErrorPlace()}
	d.closure = *(*unsafe.Pointer)(addressable(g.function))
	d.returnsPointer = slices.ContainsFunc(g.Results, func(w Word) bool { return w.IsPointer() })
	for _, w := range g.Params {
		if start := unsafe.Offsetof(Frame{}.Stack); w.Place >= start {
			d.stackBytes = w.End() - start
		}
	}
	return d.run
}

func (d *directFunc) run(c *Call) error {
	frame := &c.frame
	if d.HasContext {
		*(*[interfaceWords]uint64)(frame.Ints[:]) = *(*[interfaceWords]uint64)(unsafe.Pointer(&c.Context))
	}
	for i := range d.Params {
		frame.Put(&d.Params[i], d.params[i].Apply(c.Args[i]))
	}
	var pointers [MaxResults]unsafe.Pointer
	if err := d.call(frame, &pointers); err != nil {
		return Failure{err}
	}
	for i := range d.Results {
		if c.Results[i] = d.results[i].Apply(*frame.At(d.Results[i].Place)); pointers[i] != nil {
			c.Keep(pointers[i])
		}
	}
	return nil
}

// call shows the collector the pointers among the results before it can run: nothing here is preempted.
//
//go:nosplit
//go:norace
//go:nocheckptr
//go:noinline
func (d *directFunc) call(frame *Frame, pointers *[MaxResults]unsafe.Pointer) (err error) {
	callGo(d.closure, frame, d.stackBytes)
	base := unsafe.Pointer(frame)
	for i := 0; d.returnsPointer && i < len(d.Results); i++ {
		if w := &d.Results[i]; w.Kind == reflect.UnsafePointer {
			pointers[i] = *(*unsafe.Pointer)(unsafe.Add(base, w.Place))
		}
	}
	if d.HasError {
		err = *(*error)(unsafe.Add(base, d.errorPlace))
	}
	return err
}

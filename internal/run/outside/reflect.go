package outside

import (
	"context"
	"reflect"
	"runtime"
	"unsafe"

	"pablo/graph"
)

// addressable is the address of a copy of v.
func addressable(v reflect.Value) unsafe.Pointer {
	clone := reflect.New(v.Type())
	clone.Elem().Set(v)
	return clone.UnsafePointer()
}

// load reads w from its value, and keeps what it points to.
func (w *Word) load(values []reflect.Value, c *Call) (bits uint64) {
	at := unsafe.Add(addressable(values[w.value]), w.offset)
	if w.IsPointer() {
		c.Keep(*(*unsafe.Pointer)(at))
	}
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&bits)), 8), unsafe.Slice((*byte)(at), w.size))
	return bits
}

// store writes w into its value, which is addressable.
func (w *Word) store(values []reflect.Value, bits uint64) {
	switch at := unsafe.Add(values[w.value].Addr().UnsafePointer(), w.offset); {
	case w.IsPointer():
		*(*unsafe.Pointer)(at) = Pointer(bits)
	case w.alsoCapacity:
		*(*[2]int)(at) = [2]int{int(bits), int(bits)}
	case w.Kind == reflect.Bool:
		*(*bool)(at) = bits&1 != 0
	default:
		copy(unsafe.Slice((*byte)(at), w.size), unsafe.Slice((*byte)(unsafe.Pointer(&bits)), 8))
	}
}

func zeros(count int, typeOf func(int) reflect.Type) []reflect.Value {
	values := make([]reflect.Value, count)
	for i := range values {
		values[i] = reflect.New(typeOf(i)).Elem()
	}
	return values
}

// Implement makes a Go function of this shape that runs f. If the shape has no error, it panics with f's.
func (s *Shape) Implement(signature *graph.Signature, f func(*Call) error) reflect.Value {
	params := extensionsOf(signature.Params)
	return reflect.MakeFunc(s.Type, func(in []reflect.Value) []reflect.Value {
		c := &Call{Context: context.Background(), Args: make([]uint64, len(s.Params))}
		if s.HasContext {
			c.Context = in[0].Interface().(context.Context)
		}
		for i := range s.Params {
			c.Args[i] = params[i].Apply(s.Params[i].load(in, c))
		}
		out := zeros(s.Type.NumOut(), s.Type.Out)
		switch err := f(c); {
		case err == nil:
			for i := range s.Results {
				s.Results[i].store(out, c.Results[i])
			}
		case s.HasError:
			out[len(out)-1].Set(reflect.ValueOf(err))
		default:
			panic(err)
		}
		runtime.KeepAlive(c)
		return out
	})
}

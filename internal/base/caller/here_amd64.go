package caller

import "unsafe"

// frame is what a frame pointer points to.
type frame struct {
	caller        *frame
	returnAddress uintptr
}

// framePointer gives that of its caller.
func framePointer() unsafe.Pointer

// Here must be called from the package. It follows frame pointers, which is far faster than runtime.Callers.
//
//go:noinline
//go:nocheckptr
//go:norace
func (p *Package) Here() (s Site) {
	for f := (*frame)(framePointer()); f != nil; f = f.caller {
		if s = (Site{s[1], f.returnAddress}); p.isOutside(s[1]) {
			break
		}
	}
	return s
}

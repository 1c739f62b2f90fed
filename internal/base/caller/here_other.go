//go:build !amd64

package caller

import "runtime"

// Here must be called from the package.
func (p *Package) Here() (s Site) {
	var stack [32]uintptr
	for _, pc := range stack[:runtime.Callers(2, stack[:])] {
		if s = (Site{s[1], pc}); p.isOutside(pc) {
			break
		}
	}
	return s
}

// Package caller finds the call by which a goroutine entered a package, cheaply enough to do so at every call.
package caller

import (
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
)

// Site is a call of a package: the last return address within it, if any, and then the first that is not.
type Site [2]uintptr

// Package is the one whose callers are wanted.
type Package struct {
	prefix string
	seen   [1 << seenBits]atomic.Uint64 // by hash: twice a return address, plus one if it is outside
}

const seenBits = 12

// Of gives the package that declares T.
func Of[T any]() *Package { return &Package{prefix: reflect.TypeFor[T]().PkgPath() + "."} }

// isOutside reports whether a return address is in a function of another package. Ours may be inlined there.
func (p *Package) isOutside(pc uintptr) bool {
	const goldenRatio = 0x9e3779b97f4a7c15
	slot := &p.seen[uint64(pc)*goldenRatio>>(64-seenBits)]
	known := slot.Load()
	if known>>1 != uint64(pc) {
		known = uint64(pc) << 1
		if _, from := p.Resolve(Site{1: pc}); from.Function != "" {
			known++
		}
		slot.Store(known)
	}
	return known&1 != 0
}

// Resolve names the function of the package that was called, as "Builder.Add", and says from where.
func (p *Package) Resolve(s Site) (callee string, from runtime.Frame) {
	// The functions that a last address was inlined into would be left out.
	frames := runtime.CallersFrames([]uintptr{s[0], s[1], 0})
	for more := true; more; {
		from, more = frames.Next()
		name, isOurs := strings.CutPrefix(from.Function, p.prefix)
		if !isOurs {
			return punctuation.Replace(callee), from
		}
		callee = name
	}
	return "", runtime.Frame{}
}

var punctuation = strings.NewReplacer("(*", "", ")", "", "-fm", "")

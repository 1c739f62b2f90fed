package llvm

import (
	"sort"
	"strings"

	"pablo/graph"
	"pablo/internal/base/diag"
)

// SignatureOf is the signature with which the file declares a function. It is nil if no signature can
// say how the function is called.
func (u *Unit) SignatureOf(name string) (s *graph.Signature, declared bool) {
	g := u.globals[name]
	if g == nil || g.isForWindows {
		return nil, g != nil
	}
	return g.signature, true
}

// Locator finds the function in which a line is, or its place in the source if debug metadata gives one.
// Only for that does it keep the file.
func (u *Unit) Locator(file string) diag.Locator {
	starts := make([]diag.Place, len(u.bodies))
	for i, b := range u.bodies {
		starts[i] = diag.Place{Function: strings.Clone(b.function.name), File: file, Line: int(b.header.line)}
	}
	described := u.Debug()
	return func(line int32) diag.Place {
		after := sort.Search(len(starts), func(i int) bool { return starts[i].Line > int(line) })
		place := starts[max(after-1, 0)]
		place.Line = int(line)
		if described != nil {
			return described.InSource(place)
		}
		return place
	}
}

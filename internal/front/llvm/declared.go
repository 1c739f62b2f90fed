package llvm

import "pablo/graph"

// SignatureOf is the signature with which the file declares a function. It is nil if no signature can
// say how the function is called.
func (u *Unit) SignatureOf(name string) (s *graph.Signature, declared bool) {
	g := u.globals[name]
	if g == nil || g.isForWindows {
		return nil, g != nil
	}
	return g.signature, true
}

package llvm

import "pablo/graph"

// SignatureOf is the signature with which the file declares a function, or nil.
func (u *Unit) SignatureOf(name string) *graph.Signature {
	if g := u.globals[name]; g != nil {
		return g.signature
	}
	return nil
}

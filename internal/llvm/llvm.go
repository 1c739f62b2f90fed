// Package llvm reads textual LLVM IR into graphs.
package llvm

import (
	"errors"

	"pablo/internal/graph"
)

// Unit is a file whose top level has been read.
type Unit struct {
	// Module has all its symbols and data. Its functions have no Graph until they are built.
	Module *graph.Module
}

// Read reads all of a file but the bodies of its functions. The source must not change afterwards.
func Read(name string, source []byte) (*Unit, error) {
	return nil, errors.ErrUnsupported
}

// BodyReader builds the graphs of a Unit's functions. Each goroutine needs its own.
type BodyReader struct{}

// NewBodyReader returns a reader whose graphs fold with what newFolder makes. That may be nil.
func (u *Unit) NewBodyReader(newFolder func(*graph.Graph) graph.Folder) *BodyReader {
	return &BodyReader{}
}

// Size is the length in bytes of the body of Module.Functions[index].
func (u *Unit) Size(index int) int { return 0 }

// Build gives Module.Functions[index] its Graph, and adds CallsReturnsTwice to its Attrs if it does.
// It changes nothing else in the Module.
func (r *BodyReader) Build(index int) error { return errors.ErrUnsupported }

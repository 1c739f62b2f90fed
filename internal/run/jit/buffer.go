package jit

import (
	"errors"
	"fmt"
	"unsafe"

	"pablo/internal/obj"
)

// Edge is the end of a Buffer that touches a guard page.
type Edge uint8

const (
	// GuardAfter makes any access just past the end fault.
	GuardAfter Edge = iota
	// GuardBefore makes any access just before the start fault.
	GuardBefore
)

// Buffer is zeroed memory outside Go's heap, between two guard pages.
type Buffer struct {
	// Bytes is aligned to a page with GuardBefore, and with GuardAfter to the largest power of
	// two that divides its size, up to a page.
	Bytes []byte
	pages []byte
}

// NewBuffer maps a buffer. Pages take up memory only once they are written.
func NewBuffer(size int64, edge Edge) (*Buffer, error) {
	end := pageSize + obj.AlignUp(size, pageSize)
	pages, err := mapPages(end + pageSize)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes: %w", size, err)
	}
	err = errors.Join(protectPages(pages[:pageSize], inaccessible), protectPages(pages[end:], inaccessible))
	if err != nil {
		return nil, errors.Join(err, unmapPages(pages))
	}
	start := pageSize
	if edge == GuardAfter {
		start = end - size
	}
	return &Buffer{Bytes: unsafe.Slice(&pages[start], size), pages: pages}, nil
}

// Words views a buffer whose size is a multiple of eight.
func (b *Buffer) Words() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(b.Bytes))), len(b.Bytes)/8)
}

// Close frees the buffer.
func (b *Buffer) Close() error {
	pages := b.pages
	*b = Buffer{}
	if pages == nil {
		return nil
	}
	return unmapPages(pages)
}

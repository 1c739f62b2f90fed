//go:build linux || darwin

package jit

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const canMap = true

// mapPages returns writable pages of zeros.
func mapPages(size int64) ([]byte, error) {
	if size != int64(int(size)) {
		return nil, unix.ENOMEM
	}
	return unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

var protections = [...]int{
	executable: unix.PROT_READ | unix.PROT_EXEC, readOnly: unix.PROT_READ, inaccessible: unix.PROT_NONE,
}

func protectPages(pages []byte, p protection) error { return unix.Mprotect(pages, protections[p]) }

func unmapPages(pages []byte) error { return unix.Munmap(pages) }

// trimPages gives back part of a mapping that is never freed.
func trimPages(pages []byte) error {
	return unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(pages)), uintptr(len(pages)))
}

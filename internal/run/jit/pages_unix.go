//go:build linux || darwin

package jit

import (
	"errors"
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
	writable: unix.PROT_READ | unix.PROT_WRITE,
}

func protectPages(pages []byte, p protection) error { return unix.Mprotect(pages, protections[p]) }

func unmapPages(pages []byte) error { return unix.Munmap(pages) }

// reservePages returns addresses that cannot be used until they are made writable.
func reservePages(size int64) ([]byte, error) {
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(start), size), nil
}

// keepPages gives back all of a reservation but one part.
func keepPages(room []byte, start, size uintptr) ([]byte, error) {
	return room[start:][:size:size], errors.Join(releasePages(room[:start]), releasePages(room[start+size:]))
}

// releasePages gives back what is left of a reservation.
func releasePages(pages []byte) error {
	if len(pages) == 0 {
		return nil
	}
	return unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(pages)), uintptr(len(pages)))
}

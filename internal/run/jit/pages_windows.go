package jit

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

const canMap = true

// mapPages returns writable pages of zeros.
func mapPages(size int64) ([]byte, error) {
	if size != int64(int(size)) {
		return nil, windows.ERROR_NOT_ENOUGH_MEMORY
	}
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT,
		windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

var protections = [...]uint32{
	executable: windows.PAGE_EXECUTE_READ, readOnly: windows.PAGE_READONLY, inaccessible: windows.PAGE_NOACCESS,
	writable: windows.PAGE_READWRITE,
}

func protectPages(pages []byte, p protection) error {
	var old uint32
	return windows.VirtualProtect(addressOf(pages), uintptr(len(pages)), protections[p], &old)
}

func unmapPages(pages []byte) error {
	return windows.VirtualFree(addressOf(pages), 0, windows.MEM_RELEASE)
}

// reservePages returns addresses that cannot be used until keepPages has chosen some.
func reservePages(size int64) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(pointerTo[byte](uint64(address)), size), nil
}

// keepPages commits one part of a reservation, which cannot be cut.
func keepPages(room []byte, start, size uintptr) ([]byte, error) {
	_, err := windows.VirtualAlloc(addressOf(room)+start, size, windows.MEM_COMMIT, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, errors.Join(err, unmapPages(room))
	}
	return room[start:][:size:size], nil
}

// releasePages gives back the whole reservation that some pages are in.
func releasePages(pages []byte) error {
	var info windows.MemoryBasicInformation
	if err := windows.VirtualQuery(addressOf(pages), &info, unsafe.Sizeof(info)); err != nil {
		return err
	}
	return windows.VirtualFree(info.AllocationBase, 0, windows.MEM_RELEASE)
}

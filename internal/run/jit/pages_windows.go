package jit

import (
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
}

func protectPages(pages []byte, p protection) error {
	var old uint32
	return windows.VirtualProtect(addressOf(pages), uintptr(len(pages)), protections[p], &old)
}

func unmapPages(pages []byte) error {
	return windows.VirtualFree(addressOf(pages), 0, windows.MEM_RELEASE)
}

func trimPages(pages []byte) error {
	return windows.VirtualFree(addressOf(pages), uintptr(len(pages)), windows.MEM_DECOMMIT)
}

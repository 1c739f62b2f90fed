package text

import (
	"math/bits"
	"unsafe"

	"pablo/internal/target/cpu"
)

var hostLister = func() lister {
	switch host := cpu.Host(); {
	case host.Has(cpu.V4 | cpu.VBMI):
		return packingLister
	case host.Has(cpu.V3):
		return tableLister
	}
	return noLister
}()

// bitsOfByte lists the set bits of each byte.
var bitsOfByte = func() (table [256][8]uint8) {
	for b := range table {
		for i, rest := 0, uint(b); rest != 0; i, rest = i+1, rest&(rest-1) {
			table[b][i] = uint8(bits.TrailingZeros(rest))
		}
	}
	return table
}()

var bitNumbers = func() (numbers [64]uint8) {
	for i := range numbers {
		numbers[i] = uint8(i)
	}
	return numbers
}()

const (
	cachedOffsets = 64 << 10 // a longer list will have left the cache
	fetchAhead    = 4096
)

// find lists the set bits of some groups of words, and says how many they are. Meanwhile it fetches
// the memory that they will take after a long list of offsets.
func (l lister) find(found *places, words []uint64, offsets []int64) int {
	later := uintptr(unsafe.Pointer(found))
	if len(offsets) > cachedOffsets {
		later = uintptr(unsafe.Pointer(&offsets[len(offsets)-1])) + fetchAhead
	}
	if l == packingLister {
		return findByPacking(found, words, &bitNumbers, later)
	}
	return findByTable(found, words, &bitsOfByte, later)
}

// widen fills offsets with base plus each place.
func (l lister) widen(offsets []int64, found *places, base int64) {
	switch {
	case len(offsets) < groupWords:
		for i := range offsets {
			offsets[i] = base + int64(found[i])
		}
	case l == packingLister:
		widen512(offsets, found, base)
	default:
		widen256(offsets, found, base)
	}
}

//go:noescape
func findByPacking(found *places, words []uint64, numbers *[64]uint8, later uintptr) int

//go:noescape
func findByTable(found *places, words []uint64, table *[256][8]uint8, later uintptr) int

//go:noescape
func widen512(offsets []int64, found *places, base int64)

//go:noescape
func widen256(offsets []int64, found *places, base int64)

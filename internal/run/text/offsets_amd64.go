package text

import (
	"math/bits"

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

var firstPlaces = func() (first [32]uint16) {
	for i := range first {
		first[i] = uint16(i)
	}
	return first
}()

// find lists the set bits of some groups of words, and says how many they are.
func (l lister) find(found *places, words []uint64) int {
	if l == packingLister {
		return findByPacking(found, words, &firstPlaces)
	}
	return findByTable(found, words, &bitsOfByte)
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
func findByPacking(found *places, words []uint64, first *[32]uint16) int

//go:noescape
func findByTable(found *places, words []uint64, table *[256][8]uint8) int

//go:noescape
func widen512(offsets []int64, found *places, base int64)

//go:noescape
func widen256(offsets []int64, found *places, base int64)

package text

import "encoding/binary"

// layout says, for each of %basis0 to %basis7, which of a kernel's inputs it is, or unused.
type layout [8]int

const unused = -1

// blockBytes is what a transposer's text must be a multiple of.
const blockBytes = 512

// A transposer writes the bits of a text to streams: those of input i from streams[i*stride] on.
type transposer func(text []byte, streams []uint64, stride int) error

// transpose is the transposer for any host.
func (l layout) transpose(text []byte, streams []uint64, stride int) error {
	for word := range len(text) / 64 {
		var rows [8]uint64
		for i := range rows {
			rows[i] = binary.LittleEndian.Uint64(text[64*word+8*i:])
		}
		// Afterwards byte j of row i is the text's byte 8j+i; then bit i of that byte is its bit in row i.
		exchange(&rows, 8, [3]uint64{0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff})
		exchange(&rows, 1, bitMasks)
		for basis, input := range l {
			if input != unused {
				streams[input*stride+word] = rows[7-basis]
			}
		}
	}
	return nil
}

// bitMasks[k] has the bits whose position within their byte has bit k clear.
var bitMasks = [3]uint64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f}

// exchange transposes the 8 by 8 matrices whose cells are size bits wide.
func exchange(rows *[8]uint64, size int, masks [3]uint64) {
	for k, mask := range masks {
		for low := range rows {
			if high := low | 1<<k; high != low {
				moved := (rows[low]>>(size<<k) ^ rows[high]) & mask
				rows[high] ^= moved
				rows[low] ^= moved << (size << k)
			}
		}
	}
}

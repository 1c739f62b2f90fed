package text

import (
	"encoding/binary"

	"pablo/internal/ir/module"
	"pablo/internal/run/jit"
	"pablo/internal/run/scanner"
)

// blockBytes is what a transposer's text must be a multiple of.
const blockBytes = scanner.BlockBytes

// A transposer writes a program's inputs for some text, as if that went on: input i from streams[i*stride] on.
type transposer func(text []byte, streams []uint64, stride int) error

func (s *Scanner) loadTransposer() error {
	file, err := s.program.Transposer()
	if err != nil {
		return err
	}
	if s.code, err = jit.Load(file); err != nil {
		return err
	}
	f, err := s.code.Func(scanner.TransposerName)
	s.transpose = func(text []byte, streams []uint64, stride int) error {
		_, err := f.Call(jit.Slice(text), jit.Int(uint64(len(text))), jit.Slice(streams), jit.Int(8*uint64(stride)))
		return err
	}
	return err
}

// portable is the transposer for any host.
type portable []module.TextInput

func (inputs portable) transpose(text []byte, streams []uint64, stride int) error {
	for word := range len(text) / 64 {
		var rows [8]uint64
		for i := range rows {
			rows[i] = binary.LittleEndian.Uint64(text[64*word+8*i:])
		}
		// Afterwards byte j of row i is the text's byte 8j+i; then bit i of that byte is its bit in row i.
		exchange(&rows, 8, [3]uint64{0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff})
		exchange(&rows, 1, scanner.BitMasks)
		for i, input := range inputs {
			if streams[i*stride+word] = rows[7-input.Basis]; input.Kind != module.BasisBit {
				streams[i*stride+word] = input.Filling().Before
			}
		}
	}
	return nil
}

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

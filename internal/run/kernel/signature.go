// Package kernel is the caller's side of a compiled Pablo program: the layout of its inputs and
// outputs, its C header, and calling it in memory.
package kernel

import (
	"math/big"
	"math/bits"

	"pablo/internal/ir/module"
)

// ScratchSuffix ends the name of the constant that holds a kernel's scratch size.
const ScratchSuffix = "_scratch_size"

// Signature is what a caller must know of a kernel.
type Signature struct {
	Name            string
	Width           int64
	Inputs, Outputs []string     // without %
	Text            *module.Text // of a program in the kernel language
}

// Words is the number of 64-bit words in each input and output.
func (s *Signature) Words() int64 { return (s.Width + 63) / 64 }

// topMask selects the bits of a value's last word that lie within the width.
func (s *Signature) topMask() uint64 { return ^uint64(0) >> (-s.Width & 63) }

// Pack writes values back to back into words, each modulo 2^Width.
func (s *Signature) Pack(words []uint64, values []*big.Int) {
	for i, value := range values {
		dst := words[int64(i)*s.Words():][:s.Words()]
		clear(dst)
		for k, w := range value.Bits() {
			if at := k / wordsPer64; at < len(dst) {
				dst[at] |= uint64(w) << (k % wordsPer64 * bits.UintSize)
			}
		}
		if value.Sign() < 0 {
			borrow := uint64(0)
			for k := range dst {
				dst[k], borrow = bits.Sub64(0, dst[k], borrow)
			}
		}
		dst[len(dst)-1] &= s.topMask()
	}
}

const wordsPer64 = 64 / bits.UintSize

// Unpack reads the values that lie back to back in words. Bits above Width are kept.
func (s *Signature) Unpack(words []uint64) []*big.Int {
	values := make([]*big.Int, int64(len(words))/s.Words())
	for i := range values {
		src := words[int64(i)*s.Words():][:s.Words()]
		digits := make([]big.Word, len(src)*wordsPer64)
		for k := range digits {
			digits[k] = big.Word(src[k/wordsPer64] >> (k % wordsPer64 * bits.UintSize))
		}
		values[i] = new(big.Int).SetBits(digits)
	}
	return values
}

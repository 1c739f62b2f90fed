package metadata

import (
	"encoding/binary"
	"math/bits"
)

const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

func eightBytes(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }

// atLeast marks, by their top bits, the bytes that reach a bound. That holds up to the first that is not ASCII.
func atLeast(w, bound uint64) uint64 { return w + (0x80-bound)*eachByte }

func isDigit(c byte) bool { return c-'0' < 10 }

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

var (
	isWordByte = byteSet("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-+")
	isBlank    = byteSet(" \t\r\n;")
)

// wordLength takes letters eight at a time, as the names of fields and flags are most of the text.
func wordLength(text string) int {
	rest := text
	for len(rest) > 8 {
		w := eightBytes(rest)
		letters := atLeast(w|0x20*eachByte, 'a') &^ atLeast(w|0x20*eachByte, 'z'+1)
		underscores := ^atLeast(w^'_'*eachByte, 1)
		if others := (w | ^(letters | underscores)) & topBits; others != 0 {
			rest = rest[bits.TrailingZeros64(others)/8:]
			break
		}
		rest = rest[8:]
	}
	i := len(text) - len(rest)
	for uint(i) < uint(len(text)) && isWordByte[text[i]] {
		i++
	}
	return i
}

// shortName counts the letters that start 16 bytes. It takes for one all that has bit 6, which no separator has.
func shortName(text string) int {
	const bit6 = 0x40 * eachByte
	if others := ^eightBytes(text) & bit6; others != 0 {
		return bits.TrailingZeros64(others) / 8
	}
	return 8 + bits.TrailingZeros64(^eightBytes(text[8:])&bit6)/8
}

// CutNumber takes a number of up to nine digits.
func CutNumber(text string) (number int32, rest string, ok bool) {
	i := 0
	for ; i < len(text) && isDigit(text[i]); i++ {
		number = number*10 + int32(text[i]-'0')
	}
	if i == 0 || i > 9 {
		return 0, text, false
	}
	return number, text[i:], true
}

package text

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"pablo/internal/run/kernel"
)

// Most carries are forgotten within a tile or two, so any start will do for them. Some are never
// forgotten: whether a quote is open, or that a cursor has entered a loop. For those a helper starts
// from carries that the leader had, reads on from where it had them, and crosses over to the text before
// its own piece at a place where both spell the same. After `", "` a quote is open in either.

// A splicer makes such a run-up to a piece.
type splicer struct{ known, near, spliced []byte }

const tileBytes = kernel.TileBits

func newSplicer(size int64) *splicer {
	return &splicer{make([]byte, size), make([]byte, size), make([]byte, 0, 2*size)}
}

// runUp gives whole tiles that start as the text does at one offset, and end as it does before a later one.
func (s *splicer) runUp(text body, from, to int64) ([]byte, error) {
	if err := errors.Join(text.read(s.known, from), text.read(s.near, to-int64(len(s.near)))); err != nil {
		return nil, err
	}
	// The end is kept for the carries that are soon forgotten.
	leave, enter := crossing(s.known, s.near[:len(s.near)-len(s.near)/4])
	if int64(leave+len(s.near)-enter) > to {
		return s.near, nil
	}
	return append(append(s.spliced[:0], s.known[:leave]...), s.near[enter:]...), nil
}

// crossing finds two words that end most alike, and are a whole number of tiles apart. It gives their ends.
// Letters, digits and spaces are found in strings, in comments and outside both, so it goes by a format's signs.
func crossing(known, near []byte) (leave, enter int) {
	const enough = 3 * signWeight
	best := 0
	for j := len(near) - 8; j >= 0 && best < enough; j -= 8 {
		if !isSign(near[j+6]) {
			continue
		}
		word := binary.LittleEndian.Uint64(near[j:])
		for i := j % tileBytes; i < len(known); i += tileBytes {
			if difference := word ^ binary.LittleEndian.Uint64(known[i:]); difference>>48 == 0 {
				if score := evidence(near[j+8-bits.LeadingZeros64(difference)/8 : j+8]); score > best {
					best, leave, enter = score, i+8, j+8
				}
			}
		}
	}
	return leave, enter
}

const signWeight = 8

func isSign(c byte) bool { return c < 0x80 && c != ' ' && c-'0' >= 10 && c|0x20-'a' >= 26 }

// evidence is how much some bytes say of where a scan is.
func evidence(text []byte) (score int) {
	for i, c := range text {
		switch {
		case i > 0 && c == text[i-1]:
		case isSign(c):
			score += signWeight
		default:
			score++
		}
	}
	return score
}

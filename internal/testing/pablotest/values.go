package pablotest

import (
	"math"
	"math/big"
	"math/rand/v2"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// RandomWidth gives a width up to limit, often at or beside the size of some register or loop step.
func RandomWidth(r *rand.Rand, limit int64) int64 {
	var width int64
	switch r.IntN(8) {
	case 0:
		width = 1 + r.Int64N(64)
	case 1:
		width = pick[int64](r, 2, 8, 16, 32, 64, 128) + r.Int64N(3) - 1
	case 2, 3:
		width = 64*(1+r.Int64N(16)) + pick[int64](r, -1, 0, 0, 1)
	case 4:
		width = 256*(1+r.Int64N(32)) + pick[int64](r, -64, -1, 0, 0, 1, 64)
	case 5:
		width = 1<<(9+r.IntN(10)) + pick[int64](r, -1, 0, 0, 1)
	case 6:
		width = 1 + r.Int64N(3000)
	default:
		width = int64(math.Pow(float64(limit), 0.4+0.6*r.Float64()))
	}
	return (width-1)%limit + 1
}

// RandomValue gives an unsigned value: noise, a sparse or dense one, or long runs for carries to cross.
func RandomValue(r *rand.Rand, width int64) *big.Int {
	v := new(big.Int)
	switch r.IntN(12) {
	case 0:
		v.SetInt64(r.Int64N(5) - 2)
	case 1:
		v.SetInt64(r.Int64N(width + 2))
	case 2:
		v.Lsh(big.NewInt(1), uint(randomBit(r, width)))
	case 3, 4:
		for range 1 + r.IntN(6) {
			bit := int(randomBit(r, width))
			v.SetBit(v, bit, 1)
		}
		if r.IntN(3) > 0 {
			v.Not(v)
		}
	case 5:
		for range 1 + r.IntN(8) {
			v.Xor(v, ones(randomBit(r, width)))
		}
	case 6, 7:
		v = randomWords(width, func() uint64 {
			return pick(r, 0, 1, 1<<63, 1<<63-1, math.MaxUint64-1, math.MaxUint64, math.MaxUint64, math.MaxUint64,
				r.Uint64())
		})
	default:
		v = randomWords(width, r.Uint64)
	}
	return v.And(v, ones(width))
}

func randomWords(width int64, next func() uint64) *big.Int {
	data := make([]byte, 0, width/8+8)
	for int64(len(data))*8 < width {
		word := next()
		for shift := 56; shift >= 0; shift -= 8 {
			data = append(data, byte(word>>shift))
		}
	}
	return new(big.Int).SetBytes(data)
}

// randomBit favours the ends of the value and of its words.
func randomBit(r *rand.Rand, width int64) int64 {
	anywhere := r.Int64N(width)
	return pick(r, 0, width-1, anywhere, anywhere, anywhere&^63, min(anywhere|63, width-1), anywhere&^511)
}

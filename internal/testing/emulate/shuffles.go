package emulate

import "strconv"

func copyElement(s *sources, i int) uint64 { return s.a.get(s.size, i) }

func addMoves() {
	move := func(size int) vectorOp {
		return vectorOp{size: size, inputs: 1, inOrder: true, unaligned: true, element: copyElement}
	}
	add(move(4), "movups")
	add(move(8), "movdqu")
	for _, size := range elementSizes {
		add(move(size), "movdqu"+strconv.Itoa(8*size))
	}
	add(vectorOp{size: 4, inputs: 1, inOrder: true, aligned: true, element: copyElement}, "movaps")
	add(vectorOp{
		size: 8, inputs: 1, inOrder: true, aligned: true, element: copyElement,
	}, "movdqa", "movdqa64", "movntdq")

	for short, from := range elementSizes {
		add(vectorOp{size: from, inputs: 1, read: exactly(from), element: func(s *sources, _ int) uint64 {
			return s.a.get(from, 0)
		}}, "pbroadcast"+string(short))
		add(vectorOp{size: from, inputs: 2, read: exactly(from), element: func(s *sources, i int) uint64 {
			if i == int(s.imm)%(16/from) {
				return s.b.get(from, 0)
			}
			return s.a.get(from, i)
		}}, "pinsr"+string(short))
		for long, to := range elementSizes {
			if to > from {
				addResizing(string(short), string(long), from, to)
			}
		}
	}
	add(vectorOp{size: 8, inputs: 1, element: func(s *sources, i int) uint64 {
		return s.a.get(8, i&^1)
	}, read: func(length int) int {
		if length == 16 {
			return 8
		}
		return length
	}}, "movddup")
	addPieces(16, 4, "i128", "i32x4")
	addPieces(16, 8, "i64x2")
	addPieces(32, 4, "i32x8")
	addPieces(32, 8, "i64x4")
}

func addResizing(short, long string, from, to int) {
	add(vectorOp{size: to, inputs: 1, inOrder: true, unaligned: true, read: share(to / from),
		element: func(s *sources, i int) uint64 {
			return s.a.get(from, i)
		}}, "pmovzx"+short+long)
	add(vectorOp{size: to, inputs: 1, inOrder: true, unaligned: true, read: share(to / from),
		element: func(s *sources, i int) uint64 {
			return uint64(signed(s.a.get(from, i), from))
		}}, "pmovsx"+short+long)
	add(vectorOp{size: from, inputs: 1, written: share(to / from), element: func(s *sources, i int) uint64 {
		return s.a.get(to, i)
	}}, "pmov"+long+short)
}

// addPieces adds the broadcast, insertion and extraction of a piece of so many bytes.
func addPieces(bytes, size int, suffixes ...string) {
	count := bytes / size
	for _, suffix := range suffixes {
		add(vectorOp{size: size, inputs: 1, read: exactly(bytes), element: func(s *sources, i int) uint64 {
			return s.a.get(size, i%count)
		}}, "broadcast"+suffix)
		add(vectorOp{size: size, inputs: 2, read: exactly(bytes), element: func(s *sources, i int) uint64 {
			if i/count == int(s.imm)%(s.length/bytes) {
				return s.b.get(size, i%count)
			}
			return s.a.get(size, i)
		}}, "insert"+suffix)
		add(vectorOp{size: size, inputs: 1, written: exactly(bytes), element: func(s *sources, i int) uint64 {
			return s.a.get(size, int(s.imm)%(s.length/bytes)*count+i)
		}}, "extract"+suffix)
	}
}

// either is element i of b if second, else of a.
func (s *sources) either(second bool, i int) uint64 {
	if second {
		return s.b.get(s.size, i)
	}
	return s.a.get(s.size, i)
}

// field is the nth field of so many bits in the immediate.
func (s *sources) field(bits, n int) int { return int(s.imm >> (bits * n) & ones(bits)) }

// inLanes is an operation within 16-byte lanes. It gives element i of the lane that starts at
// element first, and has count of them.
func inLanes(size, inputs int, f func(s *sources, first, i, count int) uint64) vectorOp {
	count := 16 / size
	return vectorOp{size: size, inputs: inputs, element: func(s *sources, i int) uint64 {
		return f(s, i-i%count, i%count, count)
	}}
}

func addShuffles() {
	for size, names := range map[int][]string{1: {"bw"}, 2: {"wd"}, 4: {"dq", "ps"}, 8: {"qdq", "pd"}} {
		for half, which := range []string{"l", "h"} {
			op := inLanes(size, 2, func(s *sources, first, i, count int) uint64 {
				return s.either(i%2 == 1, first+half*count/2+i/2)
			})
			add(op, "punpck"+which+names[0])
			if len(names) > 1 {
				add(op, "unpck"+which+names[1])
			}
		}
	}
	for size, suffix := range map[int]string{1: "wb", 2: "dw"} {
		wider := func(s *sources, first, i, count int) int64 {
			from := [2]*vector{&s.a, &s.b}[2*i/count]
			return signed(from.get(2*size, first/2+i%(count/2)), 2*size)
		}
		packSigned := inLanes(size, 2, func(s *sources, first, i, count int) uint64 {
			return uint64(saturateSigned(wider(s, first, i, count), size))
		})
		packUnsigned := inLanes(size, 2, func(s *sources, first, i, count int) uint64 {
			return saturateUnsigned(wider(s, first, i, count), size)
		})
		packSigned.broadcast, packUnsigned.broadcast = 4, 4
		add(packSigned, "packss"+suffix)
		add(packUnsigned, "packus"+suffix)
	}
	add(inLanes(1, 2, func(s *sources, first, i, _ int) uint64 {
		index := int(s.b[first+i])
		return s.a.get(1, first+index%16) * bit(index < 0x80)
	}), "pshufb")
	add(inLanes(4, 1, func(s *sources, first, i, _ int) uint64 { return s.a.get(4, first+s.field(2, i)) }), "pshufd")
	for half, name := range []string{"pshuflw", "pshufhw"} {
		add(inLanes(2, 1, func(s *sources, first, i, _ int) uint64 {
			if i/4 == half {
				i = 4*half + s.field(2, i%4)
			}
			return s.a.get(2, first+i)
		}), name)
	}
	add(inLanes(4, 2, func(s *sources, first, i, _ int) uint64 {
		return s.either(i >= 2, first+s.field(2, i))
	}), "shufps")
	add(inLanes(8, 2, func(s *sources, first, i, _ int) uint64 {
		return s.either(i == 1, first+s.field(1, first+i))
	}), "shufpd")
	add(inLanes(8, 2, func(s *sources, _, i, _ int) uint64 { return s.either(i == 1, 0) }), "movlhps")
	add(inLanes(8, 2, func(s *sources, _, i, _ int) uint64 { return s.either(i == 0, 1) }), "movhlps")
	add(inLanes(1, 2, func(s *sources, first, i, _ int) uint64 {
		i += int(s.imm)
		return s.either(i < 16, first+i%16) * bit(i < 32)
	}), "palignr")
	for direction, name := range map[int]string{-1: "pslldq", 1: "psrldq"} {
		add(inLanes(1, 1, func(s *sources, first, i, _ int) uint64 {
			i += direction * int(s.imm)
			return s.a.get(1, first+i&15) * bit(0 <= i && i < 16)
		}), name)
	}
	addBlends()
	addPermutations()
}

func addBlends() {
	byImmediate := func(s *sources, i int) uint64 { return s.either(s.field(1, i%8) == 1, i) }
	add(vectorOp{size: 2, inputs: 2, element: byImmediate}, "pblendw")
	add(vectorOp{size: 4, inputs: 2, element: byImmediate}, "pblendd", "blendps")
	add(vectorOp{size: 8, inputs: 2, element: byImmediate}, "blendpd")
	for size, name := range map[int]string{1: "pblendvb", 4: "blendvps", 8: "blendvpd"} {
		add(vectorOp{size: size, inputs: 3, element: func(s *sources, i int) uint64 {
			return s.either(signed(s.c.get(size, i), size) < 0, i)
		}}, name)
	}
	family("pblendm", "bwdq", vectorOp{inputs: 2, inOrder: true, blends: true, element: func(s *sources, i int) uint64 {
		return s.b.get(s.size, i)
	}})
}

func addPermutations() {
	family("perm", "bwdq", vectorOp{inputs: 2, immIsInput: true, element: func(s *sources, i int) uint64 {
		if s.hasImm {
			return s.a.get(8, i-i%4+s.field(2, i%4))
		}
		return s.b.get(s.size, int(s.a.get(s.size, i)%uint64(s.length/s.size)))
	}})
	family("permt2", "bwdq", vectorOp{inputs: 3, element: func(s *sources, i int) uint64 {
		count, index := uint64(s.length/s.size), s.b.get(s.size, i)
		return [2]*vector{&s.a, &s.c}[index/count%2].get(s.size, int(index%count))
	}})
	family("align", "dq", vectorOp{inputs: 2, element: func(s *sources, i int) uint64 {
		count := s.length / s.size
		i += int(s.imm) % count
		return s.either(i < count, i%count)
	}})
	add(vectorOp{size: 8, inputs: 2, element: func(s *sources, i int) uint64 {
		control := s.field(4, i/2)
		return s.either(control&2 != 0, control&1*2+i%2) * bit(control&8 == 0)
	}}, "perm2i128")
	for size, name := range map[int]string{4: "shufi32x4", 8: "shufi64x2"} {
		add(inLanes(size, 2, func(s *sources, first, i, count int) uint64 {
			lane := first / count
			return s.either(lane >= s.length/32, count*s.field(s.length/32, lane)+i)
		}), name)
	}
	addLanePermutation("permilps", 4, func(s *sources, i int) int { return s.field(2, i%4) }, 0)
	addLanePermutation("permilpd", 8, func(s *sources, i int) int { return s.field(1, i) }, 1)
}

// addLanePermutation takes each index from the immediate, or else from some bit on of the second source's element.
func addLanePermutation(name string, size int, immediate func(s *sources, i int) int, lowestBit int) {
	op := inLanes(size, 2, func(s *sources, first, i, count int) uint64 {
		if s.hasImm {
			return s.a.get(size, first+immediate(s, first+i))
		}
		return s.a.get(size, first+int(s.b.get(size, first+i)>>lowestBit%uint64(count)))
	})
	op.immIsInput = true
	add(op, name)
}

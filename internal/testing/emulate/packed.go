package emulate

import "math/bits"

var elementSizes = map[rune]int{'b': 1, 'w': 2, 'd': 4, 'q': 8}

// family adds op under its name followed by each of the letters, for elements of that size.
func family(name, letters string, op vectorOp) {
	for _, letter := range letters {
		op.size = elementSizes[letter]
		add(op, name+string(letter))
	}
}

func add(op vectorOp, names ...string) {
	for _, name := range names {
		vectorOps[name] = &op
	}
}

// pairwise is an operation on the corresponding elements of two vectors.
func pairwise(size int, f func(a, b uint64, size int) uint64) vectorOp {
	return vectorOp{size: size, inputs: 2, inOrder: true, element: func(s *sources, i int) uint64 {
		return f(s.a.get(s.size, i), s.b.get(s.size, i), s.size)
	}}
}

func pairwiseSigned(size int, f func(a, b int64, size int) int64) vectorOp {
	return pairwise(size, func(a, b uint64, size int) uint64 {
		return uint64(f(signed(a, size), signed(b, size), size))
	})
}

func eachElement(f func(a uint64, s *sources) uint64) vectorOp {
	return vectorOp{inputs: 1, inOrder: true, element: func(s *sources, i int) uint64 {
		return f(s.a.get(s.size, i), s)
	}}
}

func saturateSigned(x int64, size int) int64 {
	limit := int64(1) << (8*size - 1)
	return min(max(x, -limit), limit-1)
}

func saturateUnsigned(x int64, size int) uint64 { return min(uint64(max(x, 0)), ones(8*size)) }

func addArithmetic() {
	for name, f := range map[string]func(a, b uint64, _ int) uint64{
		"and":  func(a, b uint64, _ int) uint64 { return a & b },
		"andn": func(a, b uint64, _ int) uint64 { return b &^ a },
		"or":   func(a, b uint64, _ int) uint64 { return a | b },
		"xor":  func(a, b uint64, _ int) uint64 { return a ^ b },
	} {
		add(pairwise(8, f), "p"+name, "p"+name+"q")
		add(pairwise(4, f), name+"ps", "p"+name+"d")
	}
	family("padd", "bwdq", pairwise(0, func(a, b uint64, _ int) uint64 { return a + b }))
	family("psub", "bwdq", pairwise(0, func(a, b uint64, _ int) uint64 { return a - b }))
	family("padds", "bw", pairwiseSigned(0, func(a, b int64, size int) int64 { return saturateSigned(a+b, size) }))
	family("psubs", "bw", pairwiseSigned(0, func(a, b int64, size int) int64 { return saturateSigned(a-b, size) }))
	family("paddus", "bw", pairwise(0, func(a, b uint64, size int) uint64 {
		return saturateUnsigned(int64(a+b), size)
	}))
	family("psubus", "bw", pairwise(0, func(a, b uint64, size int) uint64 {
		return saturateUnsigned(int64(a-b), size)
	}))
	family("pavg", "bw", pairwise(0, func(a, b uint64, _ int) uint64 { return (a + b + 1) / 2 }))
	family("pmull", "wdq", pairwise(0, func(a, b uint64, _ int) uint64 { return a * b }))
	family("pmulh", "w", pairwiseSigned(0, func(a, b int64, _ int) int64 { return a * b >> 16 }))
	family("pmulhu", "w", pairwise(0, func(a, b uint64, _ int) uint64 { return a * b >> 16 }))
	family("pmulhrs", "w", pairwiseSigned(0, func(a, b int64, _ int) int64 { return (a*b>>14 + 1) >> 1 }))
	family("pmins", "bwdq", pairwiseSigned(0, func(a, b int64, _ int) int64 { return min(a, b) }))
	family("pmaxs", "bwdq", pairwiseSigned(0, func(a, b int64, _ int) int64 { return max(a, b) }))
	family("pminu", "bwdq", pairwise(0, func(a, b uint64, _ int) uint64 { return min(a, b) }))
	family("pmaxu", "bwdq", pairwise(0, func(a, b uint64, _ int) uint64 { return max(a, b) }))
	family("pabs", "bwdq", eachElement(func(a uint64, s *sources) uint64 {
		return uint64(max(signed(a, s.size), -signed(a, s.size)))
	}))
	family("plzcnt", "dq", eachElement(func(a uint64, s *sources) uint64 { return uint64(8*s.size - bits.Len64(a)) }))
	family("popcnt", "bwdq", eachElement(func(a uint64, _ *sources) uint64 { return uint64(bits.OnesCount64(a)) }))
	add(pairwise(8, func(a, b uint64, _ int) uint64 { return truncate(a, 4) * truncate(b, 4) }), "pmuludq")
	add(pairwise(8, func(a, b uint64, _ int) uint64 { return uint64(signed(a, 4) * signed(b, 4)) }), "pmuldq")
	add(pairwise(4, func(a, b uint64, _ int) uint64 {
		return uint64(signed(a, 2)*signed(b, 2) + signed(a>>16, 2)*signed(b>>16, 2))
	}), "pmaddwd")
	add(pairwise(2, func(a, b uint64, _ int) uint64 {
		return uint64(saturateSigned(int64(a&0xFF)*signed(b, 1)+int64(a>>8)*signed(b>>8, 1), 2))
	}), "pmaddubsw")
	add(pairwise(8, func(a, b uint64, _ int) (sum uint64) {
		for ; a|b != 0; a, b = a>>8, b>>8 {
			sum += max(a&0xFF, b&0xFF) - min(a&0xFF, b&0xFF)
		}
		return sum
	}), "psadbw")
	family("pternlog", "dq", vectorOp{inputs: 3, inOrder: true, element: func(s *sources, i int) (x uint64) {
		a, b, c := s.a.get(s.size, i), s.b.get(s.size, i), s.c.get(s.size, i)
		for row := range uint64(8) {
			x |= -(s.imm >> row & 1) & (a ^ (row>>2&1 - 1)) & (b ^ (row>>1&1 - 1)) & (c ^ (row&1 - 1))
		}
		return x
	}})
	add(vectorOp{size: 1, inputs: 2, broadcast: 8, element: func(s *sources, i int) (x uint64) {
		for j := range 8 {
			x |= uint64(bits.OnesCount8(s.b[i/8*8+7-j]&s.a[i])&1) << j
		}
		return x ^ s.imm
	}}, "gf2p8affineqb")
}

func addShifts() {
	for name, f := range map[string]func(a, n uint64, size int) uint64{
		"psll": func(a, n uint64, _ int) uint64 { return a << n },
		"psrl": func(a, n uint64, _ int) uint64 { return a >> n },
		"psra": func(a, n uint64, size int) uint64 { return uint64(signed(a, size) >> n) },
		"prol": rotateLeft,
		"pror": func(a, n uint64, size int) uint64 { return rotateLeft(a, -n, size) },
	} {
		family(name+"v", "wdq", pairwise(0, f))
		uniform := vectorOp{inputs: 2, immIsInput: true, read: exactly(16), element: func(s *sources, i int) uint64 {
			if s.hasImm {
				return f(s.a.get(s.size, i), s.imm, s.size)
			}
			return f(s.a.get(s.size, i), s.b.get(8, 0), s.size)
		}}
		if name == "prol" || name == "pror" {
			uniform.read, uniform.inOrder = nil, true
		}
		family(name, "wdq", uniform)
	}
	double := func(inputs int, f shifter) vectorOp {
		return vectorOp{inputs: inputs, inOrder: true, element: func(s *sources, i int) uint64 {
			n := s.imm
			if inputs == 3 {
				n = s.c.get(s.size, i)
			}
			x, _ := f(s.a.get(s.size, i), s.b.get(s.size, i), n%uint64(8*s.size), s.size)
			return x
		}}
	}
	family("pshld", "wdq", double(2, shiftLeft))
	family("pshrd", "wdq", double(2, shiftRight))
	family("pshldv", "wdq", double(3, shiftLeft))
	family("pshrdv", "wdq", double(3, shiftRight))
}

func addComparisons() {
	family("pcmpeq", "bwdq", pairwise(0, func(a, b uint64, _ int) uint64 { return -bit(a == b) }))
	family("pcmpgt", "bwdq", pairwise(0, func(a, b uint64, size int) uint64 {
		return -bit(signed(a, size) > signed(b, size))
	}))
	family("ptestm", "bwdq", pairwise(0, func(a, b uint64, _ int) uint64 { return bit(a&b != 0) }))
	family("ptestnm", "bwdq", pairwise(0, func(a, b uint64, _ int) uint64 { return bit(a&b == 0) }))
	for name, isSigned := range map[string]bool{"pcmp": true, "pcmpu": false} {
		family(name, "bwdq", vectorOp{inputs: 2, inOrder: true, element: func(s *sources, i int) uint64 {
			a, b := s.a.get(s.size, i), s.b.get(s.size, i)
			less := a < b
			if isSigned {
				less = signed(a, s.size) < signed(b, s.size)
			}
			return bit([4]bool{a == b, less, less || a == b, false}[s.imm&3]) ^ s.imm>>2&1
		}})
	}
	signs := eachElement(func(a uint64, s *sources) uint64 { return a >> (8*s.size - 1) })
	for letter, size := range elementSizes {
		signs.size = size
		add(signs, "pmov"+string(letter)+"2m")
	}
	vectorOps["pmovmskb"] = vectorOps["pmovb2m"]
	vectorOps["movmskps"] = vectorOps["pmovd2m"]
	vectorOps["movmskpd"] = vectorOps["pmovq2m"]
	family("pmovm2", "bwdq", vectorOp{inputs: 1, element: func(s *sources, i int) uint64 {
		return -(s.a.get(8, 0) >> i & 1)
	}})
}

package lower

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// These are the shuffles from or to vectors of 32 or 64 bytes. A piece is 16 bytes.

// shuffleLong does p with at most a few instructions, if it can. Each source has in bytes, and lanes of bytes.
func (s *Selector) shuffleLong(p picks, vars [2]mir.Var, in, bytes int) (mir.Var, bool) {
	out, size := len(p), max(len(p), in)
	switch first := p.unit(0, out) * out; {
	case vars == [2]mir.Var{}:
		return s.vec(x86.VZERO, out), true
	case out > xmmBytes && p.within(0, bytes):
		return s.broadcast(vars[0], bytes, out), true
	case out < in && p.follows(func(i int) int { return first + i }):
		return s.part(vars[first/in], in, out, first%in/out), true
	case out == xmmBytes && piecesUsed(p) <= 2:
		return 0, false
	}
	// From here on, the sources and the result have one size, and a sole source is the first.
	var storage [zmmBytes]int
	whole := picks(storage[:size])
	for i := range whole {
		if whole[i] = anyByte; i < out && p[i] != anyByte {
			if whole[i] = p[i] % in; vars[0] != 0 {
				whole[i] += p[i] / in * size
			}
		}
	}
	l, a, b := lanes{s, size}, cmp.Or(vars[0], vars[1]), cmp.Or(vars[1], vars[0])
	for _, way := range [...]func(lanes, picks, mir.Var, mir.Var) (mir.Var, bool){
		lanes.movePieces, lanes.withinPieces, lanes.everyOther, lanes.slide, lanes.acrossPieces,
		lanes.mergeWithinPieces, lanes.inTwoSteps,
	} {
		if v, ok := way(l, whole, a, b); ok {
			return s.resized(v, out), true
		}
	}
	return 0, false
}

func piecesUsed(p picks) (count int) {
	var seen [2 * zmmBytes / xmmBytes]bool
	for _, from := range p {
		if from != anyByte && !seen[from/xmmBytes] {
			seen[from/xmmBytes] = true
			count++
		}
	}
	return count
}

// part is a variable of its own with the ith run of bytes of v.
func (s *Selector) part(v mir.Var, size, bytes, i int) mir.Var {
	if i == 0 || bytes == xmmBytes {
		return s.resized(s.piece(v, size, i), bytes)
	}
	return s.define(s.f.NewVar(x86.Vec, ymmBytes), x86.VEXTRACTI64X4, size, x86.R(v), x86.Imm(1))
}

func (l lanes) both(op mir.Op, a, b mir.Var, k int64) mir.Var {
	return l.s.vec(op, l.size, x86.R(a), x86.R(b), x86.Imm(k))
}

// movePieces takes the shuffles that move whole pieces.
func (l lanes) movePieces(p picks, a, b mir.Var) (mir.Var, bool) {
	size, sources := l.size, [...]mir.Var{a, b}
	if !p.movesUnits(xmmBytes) {
		return 0, false
	}
	if p.follows(func(i int) int { return i }) {
		return a, true
	}
	for i, insert := range []mir.Op{x86.VINSERTI128, x86.VINSERTI64X4}[:size/ymmBytes] {
		bytes := xmmBytes << i
		for at := range size / bytes {
			from := p.unit(at, bytes) * bytes / size
			inserts := func(i int) int {
				if i/bytes == at {
					return from*size + i%bytes
				}
				return i
			}
			if p.follows(inserts) {
				return l.both(insert, a, sources[from], int64(at)), true
			}
		}
	}
	if size == ymmBytes {
		return l.both(x86.VPERM2I128, a, b, int64(p.unit(0, xmmBytes)|p.unit(1, xmmBytes)<<4)), true
	}
	low, high := p.unit(0, ymmBytes)/2, p.unit(1, ymmBytes)/2
	if p[:ymmBytes].within(low*size, low*size+size) && p[ymmBytes:].within(high*size, high*size+size) {
		return l.both(x86.VSHUFI64X2, sources[low], sources[high], p.order(xmmBytes)), true
	}
	return 0, false
}

// withinPieces takes the shuffles in which each piece of the result comes from that piece of the sources.
func (l lanes) withinPieces(p picks, a, b mir.Var) (mir.Var, bool) {
	size := l.size
	if !p.staysInPieces() {
		return 0, false
	}
	var storage [xmmBytes]int
	each := picks(storage[:])
	for i, from := range p[:xmmBytes] {
		each[i] = from/size*xmmBytes + from%xmmBytes
	}
	likeFirst := func(i int) int { return p[i%xmmBytes] + i&^(xmmBytes-1) }
	if !slices.Contains(p[:xmmBytes], anyByte) && p.follows(likeFirst) {
		if v, ok := l.oneStep(each, a, b); ok {
			return v, true
		}
	}
	// Each quadword or doubleword may also choose for itself.
	switch {
	case p.movesUnits(8) && p.within(0, size):
		return l.imm(x86.Named("vpermilpd"), a, p.choices(8, 8)), true
	case p.movesUnits(8) && p.follows(func(i int) int { return p[i]%size + i/8%2*size }):
		return l.both(x86.SHUFPD, a, b, p.choices(8, 8)), true
	case size == ymmBytes && p.movesUnits(4) && p.follows(func(i int) int { return p[i]/size*size + i }):
		return l.both(x86.VPBLENDD, a, b, p.choices(4, size)), true
	case p.within(0, size):
		return l.shuffleBytes(p, a), true
	}
	return 0, false
}

// slide takes a run of bytes that starts in the first source and ends in the second, on a machine that cannot
// permute two at once.
func (l lanes) slide(p picks, a, b mir.Var) (mir.Var, bool) {
	start := p[0]
	if l.size != ymmBytes || l.s.has(cpu.AVX512) || start <= 0 || start >= ymmBytes ||
		!p.follows(func(i int) int { return start + i }) {
		return 0, false
	}
	return l.alignHalves(a, b, int64(start)), true
}

// alignHalves is the 32 bytes that start so far into low, and go on in high.
func (l lanes) alignHalves(low, high mir.Var, by int64) mir.Var {
	const middleHalves = 0x21
	middle := l.both(x86.VPERM2I128, low, high, middleHalves)
	switch {
	case by < xmmBytes:
		return l.both(x86.PALIGNR, middle, low, by)
	case by > xmmBytes:
		return l.both(x86.PALIGNR, high, middle, by-xmmBytes)
	}
	return middle
}

// everyOther takes the even or the odd lanes of two sources, on a machine that cannot permute two at once.
func (l lanes) everyOther(p picks, a, b mir.Var) (mir.Var, bool) {
	const quartersInOrder = 0b11011000
	if l.s.has(cpu.AVX512) {
		return 0, false
	}
	for bytes := 1; bytes <= 8; bytes *= 2 {
		for odd := range 2 {
			if p.follows(func(i int) int { return (i/bytes*2+odd)*bytes + i%bytes }) {
				return l.imm(x86.VPERMB+3, l.everyOtherInPieces(bytes, int64(odd), a, b), quartersInOrder), true
			}
		}
	}
	return 0, false
}

// everyOtherInPieces fills each piece with every other lane of that piece of a, and then of b.
func (l lanes) everyOtherInPieces(bytes int, odd int64, a, b mir.Var) mir.Var {
	const evenLanes, nextLanes = 0b10001000, 0b01010101
	switch bytes {
	case 8:
		return l.both(x86.SHUFPD, a, b, odd*0b1111)
	case 4:
		return l.both(x86.SHUFPS, a, b, evenLanes+odd*nextLanes)
	}
	// Packing saturates, so the lanes must be in range first.
	pack := [...]mir.Op{x86.PACKUSWB, x86.Named("packusdw")}[bytes-1]
	fit := func(v mir.Var) mir.Var {
		if odd != 0 {
			return l.shift(graph.LShr, 2*bytes, v, 8*int64(bytes))
		}
		return l.with(x86.PAND, v, 1<<(8*bytes)-1, 2*bytes)
	}
	return l.op(pack, fit(a), fit(b))
}

func (p picks) staysInPieces() bool {
	return p.follows(func(i int) int { return p[i]/len(p)*len(p) + i&^(xmmBytes-1) + p[i]%xmmBytes })
}

// mergeWithinPieces takes what withinPieces leaves of its kind, by shuffling each source on its own.
func (l lanes) mergeWithinPieces(p picks, a, b mir.Var) (mir.Var, bool) {
	const zeroByte = 0x80
	if !p.staysInPieces() {
		return 0, false
	}
	var controls [2][zmmBytes]byte
	var fromFirst [zmmBytes]byte
	stays := [2]bool{true, true}
	for i, from := range p {
		controls[0][i], controls[1][i] = zeroByte, zeroByte
		if from != anyByte {
			source := from / l.size
			controls[source][i], fromFirst[i] = byte(from%xmmBytes), byte(source-1)
			stays[source] = stays[source] && from%l.size == i
		}
	}
	parts := [...]mir.Var{a, b}
	for source := range parts {
		if !stays[source] {
			parts[source] = l.s.vec(x86.PSHUFB, l.size, x86.R(parts[source]), l.s.table(controls[source][:l.size]))
		}
	}
	if stays[0] || stays[1] {
		return l.blend(l.s.loadTable(fromFirst[:l.size]), parts[0], parts[1]), true
	}
	return l.op(x86.POR, parts[0], parts[1]), true
}

// inTwoSteps first brings to each piece the two at most that it needs.
func (l lanes) inTwoSteps(p picks, a, b mir.Var) (mir.Var, bool) {
	var moves [2][zmmBytes]int
	var within [zmmBytes]int
	for first := 0; first < l.size; first += xmmBytes {
		var needed []int
		for i, from := range p[first:][:xmmBytes] {
			if within[first+i] = anyByte; from != anyByte {
				if !slices.Contains(needed, from/xmmBytes) {
					needed = append(needed, from/xmmBytes)
				}
				within[first+i] = slices.Index(needed, from/xmmBytes)*l.size + first + from%xmmBytes
			}
		}
		if len(needed) > len(moves) {
			return 0, false
		}
		needed = append(needed, first/xmmBytes, first/xmmBytes)
		for k := range moves {
			for i := range xmmBytes {
				moves[k][first+i] = needed[k]*xmmBytes + i
			}
		}
	}
	move := func(p picks) mir.Var {
		moved, ok := l.movePieces(p, a, b)
		if !ok {
			moved, _ = l.acrossPieces(p, a, b) // only AVX-512 has so many pieces, and it permutes quadwords
		}
		return moved
	}
	rest, first := picks(within[:l.size]), move(moves[0][:l.size])
	second := first
	if !rest.within(0, l.size) {
		second = move(moves[1][:l.size])
	}
	if v, ok := l.withinPieces(rest, first, second); ok {
		return v, true
	}
	return l.mergeWithinPieces(rest, first, second)
}

// choices has a bit for each unit of so many bytes, which is set if the offset of its source has the given one.
func (p picks) choices(bytes, bit int) (bits int64) {
	for i := range len(p) / bytes {
		bits |= int64(p.unit(i, bytes)*bytes/bit&1) << i
	}
	return bits
}

// acrossPieces takes any shuffle whose lanes the machine can permute.
func (l lanes) acrossPieces(p picks, a, b mir.Var) (mir.Var, bool) {
	s, size, bytes := l.s, l.size, 8
	for !p.movesUnits(bytes) {
		bytes /= 2
	}
	isSingle, first, span := p.within(0, size), p.unit(0, 4)*4, 2*size
	if isSingle {
		span = size
	}
	switch sources := [...]mir.Var{a, b}; {
	case bytes == 8 && p.follows(func(i int) int { return p.unit(i%ymmBytes/8, 8)%4*8 + i%8 + i&ymmBytes }):
		return l.imm(x86.VPERMB+3, a, p.order(8)), true
	case !s.has(cpu.AVX512):
		bytes = min(bytes, 4)
	case bytes >= 4 && p.follows(func(i int) int { return (first + i) % span }):
		op := x86.VALIGND + byLane(bytes) - 2
		return l.both(op, sources[1-first/size], sources[first/size], int64(first%size/bytes)), true
	}
	single, double := x86.VPERMB+byLane(bytes), x86.VPERMT2B+byLane(bytes)
	if !x86.Supports(s.features, single, size) {
		return 0, false
	}
	var indices [zmmBytes]byte
	for i := 0; i < size; i += bytes {
		indices[i] = byte(p.unit(i/bytes, bytes))
	}
	control := s.loadTable(indices[:size])
	switch {
	case isSingle:
		return l.op(single, control, a), true
	case s.has(cpu.AVX512):
		return s.vec(double, size, x86.R(a), x86.R(control), x86.R(b)), true
	}
	return l.both(x86.VPBLENDD, l.op(single, control, a), l.op(single, control, b), p.choices(4, size)), true
}

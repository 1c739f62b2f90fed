package pablo

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/front/record"
)

// A Type has its lane's type in its low bits, and above them the logarithm of its length.
const (
	lanesShift     = 4
	maxVectorBytes = 64
	invalidType    = ^Type(0)
)

// Vector is the type of several numbers, or of several I1s, which is a mask. The lanes are a power of
// two from 2 on, and take at most 64 bytes, or else no method accepts the type. A vector works on any
// processor, in as many registers as it needs.
//
// Arithmetic, logic, shifts, rounding, comparisons, Select and Convert work lane by lane. But there is no
// test for overflow or elementary function of vectors, and a mask is not loaded or stored.
// Compiled functions may pass vectors to each other, but not to or from Go.
func Vector(lane Type, lanes int) Type {
	if !lane.is(numbers|truths) || lanes < 2 || lanes > maxVectorBytes/lane.Size() || lanes&(lanes-1) != 0 {
		return invalidType
	}
	return lane | Type(bits.TrailingZeros(uint(lanes)))<<lanesShift
}

func init() {
	for lane := I1; lane <= F64; lane++ {
		for lanes := 2; Vector(lane, lanes) != invalidType; lanes *= 2 {
			it := &types[Vector(lane, lanes)]
			it.class, it.graph = types[lane].class|vectors, graph.Vector(lane.inGraph(), lanes)
		}
	}
}

// Lanes is the length of a vector, and 0 for any other type.
func (t Type) Lanes() int { return t.inGraph().Lanes() }

// Lane is the type of a vector's lanes, and any other type itself.
func (t Type) Lane() Type {
	if t.isVector() {
		return t & (1<<lanesShift - 1)
	}
	return t
}

func (t Type) isVector() bool { return types[t].class&vectors != 0 }

// withLane has the shape of t, and lanes of another type.
func (t Type) withLane(lane Type) Type {
	if t.isVector() {
		return Vector(lane, t.Lanes())
	}
	return lane
}

// Splat is the vector that has x in each of so many lanes.
func (b *Builder) Splat(x Value, lanes int) Value {
	if !b.check(x, numbers|truths) || !b.checkLanes(x.typ, lanes) {
		return Value{}
	}
	return b.pure(graph.Splat, Vector(x.typ, lanes), x)
}

// Lane is a vector's lane number i, from 0. In memory, that is the first.
func (b *Builder) Lane(vector Value, i int) Value {
	if !b.checkVector(vector) || !b.checkLane(i, vector.typ.Lanes()) {
		return Value{}
	}
	return b.pure(graph.Extract, vector.typ.Lane(), vector, b.constant(I64, uint64(i)))
}

// WithLane is a vector with x in place of its lane number i.
func (b *Builder) WithLane(vector Value, i int, x Value) Value {
	if !b.checkVector(vector) || !b.checkLane(i, vector.typ.Lanes()) || !b.checkType(x, vector.typ.Lane()) {
		return Value{}
	}
	return b.pure(graph.Insert, vector.typ, vector, x, b.constant(I64, uint64(i)))
}

// Shuffle is a vector with a lane for each pick. A pick counts through the lanes of x, and then those of y.
func (b *Builder) Shuffle(x, y Value, picks ...int) Value {
	if !b.checkVector(x) || !b.checkType(y, x.typ) || !b.checkLanes(x.typ.Lane(), len(picks)) {
		return Value{}
	}
	lanes := make([]int64, len(picks))
	for i, pick := range picks {
		if !b.checkLane(pick, 2*x.typ.Lanes()) {
			return Value{}
		}
		lanes[i] = int64(pick)
	}
	b.code.Picks = append(b.code.Picks, lanes)
	t := Vector(x.typ.Lane(), len(picks))
	return b.add(instruction{kind: record.Shuffle, typ: t, aux: int64(len(b.code.Picks) - 1)}, x, y)
}

// Reduce folds a vector into a scalar, by combining its halves until one lane is left.
// With b.Add it gives the sum of the lanes, and with b.Or whether any lane of a mask is true.
func (b *Builder) Reduce(vector Value, combine func(x, y Value) Value) Value {
	if combine == nil {
		b.fail("the function is nil")
	}
	if !b.checkVector(vector) {
		return Value{}
	}
	for vector.typ.isVector() {
		low, high := b.half(vector, 0), b.half(vector, 1)
		if vector = combine(low, high); !b.checkType(vector, low.typ) {
			return Value{}
		}
	}
	return vector
}

func (b *Builder) half(vector Value, which int) Value {
	picks := make([]int, vector.typ.Lanes()/2)
	if len(picks) == 1 {
		return b.Lane(vector, which)
	}
	for i := range picks {
		picks[i] = which*len(picks) + i
	}
	return b.Shuffle(vector, vector, picks...)
}

// MaskBits is the U64 whose bit i says whether lane i of a mask is true.
func (b *Builder) MaskBits(mask Value) Value {
	if !b.checkVector(mask) || !b.check(mask, truths|vectors) {
		return Value{}
	}
	return b.add(instruction{kind: record.MaskBits, typ: U64}, mask)
}

func (b *Builder) checkVector(x Value) bool {
	if b.check(x, values) && !x.typ.isVector() {
		b.fail("an operand has the type %v where a vector is needed", x.typ)
	}
	return !b.failed()
}

func (b *Builder) checkLanes(lane Type, lanes int) bool {
	if Vector(lane, lanes) == invalidType {
		b.fail("no vector has %s of %v", count(lanes, "lane"), lane)
	}
	return !b.failed()
}

func (b *Builder) checkLane(i, lanes int) bool {
	if i < 0 || i >= lanes {
		b.fail("there is no lane number %d", i)
	}
	return !b.failed()
}

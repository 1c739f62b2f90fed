package scanner

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/base/byteset"
	"pablo/internal/expand/sieve"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
)

// A probe tests one byte of each place at which a factor might start. It may let in more than the
// factors have there. What it looks for is data, so the same code serves for each of a sieve's clauses.
type probe struct {
	needs cpu.Features
	cost  int // in instructions for each vector

	// A probe that tells factors apart gives each a bit in every lane. Any other gets their union.
	tellsApart bool
	// widen gives all that is let in with a class.
	widen func(byteset.Set) byteset.Set
	// encode gives the vectors, of so many bytes, that test takes for the factors' classes.
	encode func(classes []byteset.Set, size int) []byte
	test   func(l lanes, x graph.Node, vectors []graph.Node) graph.Node
}

var probes = [...]probe{
	{cost: 3, widen: withFreeBits, encode: encodeMasked, test: testMasked},
	{cost: 4, widen: withGaps, encode: encodeRange, test: testRange},
	{cpu.SSE4, 6, true, asciiNibbles, encodeNibbles, testASCIINibbles},
	{cpu.SSE4, 7, true, withNibblesMixed, encodeNibbles, testNibbles},
	{cpu.AVX512 | cpu.VBMI, 2, true, withEitherSign, encodeSeptets, testSeptets},
}

func spread(size int, values ...byte) (vectors []byte) {
	for _, v := range values {
		vectors = append(vectors, bytes.Repeat([]byte{v}, size)...)
	}
	return vectors
}

// freeBits gives the bits in which the members of a class differ, and a member with those set.
func freeBits(class byteset.Set) (free, value byte) {
	shared := byte(0xff)
	for b := range class.Members() {
		shared, value = shared&b, value|b
	}
	return value &^ shared, value
}

func withFreeBits(class byteset.Set) byteset.Set {
	free, value := freeBits(class)
	return byteset.Where(func(b byte) bool { return b|free == value })
}

func encodeMasked(classes []byteset.Set, size int) []byte {
	free, value := freeBits(classes[0])
	return spread(size, free, value)
}

func testMasked(l lanes, x graph.Node, vectors []graph.Node) graph.Node {
	return l.match(graph.Eq, l.Binary(graph.Or, x, vectors[0]), vectors[1])
}

// hull gives bits to set in the members of a class, and a range that then has them all but not every byte.
func hull(class byteset.Set) (fold byte, r byteset.Range) {
	around := func(ranges []byteset.Range) byteset.Range {
		return byteset.Range{First: ranges[0].First, Last: ranges[len(ranges)-1].Last}
	}
	plain, folded := around(class.Ranges()), around(class.Folded().Ranges())
	if length := int(plain.Last - plain.First); length == 0xff || 2*int(folded.Last-folded.First) < length {
		return byteset.CaseBit, folded
	}
	return 0, plain
}

func withGaps(class byteset.Set) byteset.Set {
	fold, r := hull(class)
	return byteset.Where(func(b byte) bool { return r.First <= b|fold && b|fold <= r.Last })
}

func encodeRange(classes []byteset.Set, size int) []byte {
	fold, r := hull(classes[0])
	return spread(size, fold, signBit-r.First, signBit+r.Last-r.First+1)
}

func testRange(l lanes, x graph.Node, vectors []graph.Node) graph.Node {
	return l.match(graph.Slt, l.Binary(graph.Add, l.Binary(graph.Or, x, vectors[0]), vectors[1]), vectors[2])
}

// nibbleTables have, for each low nibble and each high one, a bit for each class in which a member has it.
func nibbleTables(classes []byteset.Set) (low, high [16]byte) {
	for i, class := range classes {
		for b := range class.Members() {
			low[b%16] |= 1 << i
			high[b/16] |= 1 << i
		}
	}
	return low, high
}

func withNibblesMixed(class byteset.Set) byteset.Set {
	low, high := nibbleTables([]byteset.Set{class})
	return byteset.Where(func(b byte) bool { return low[b%16]&high[b/16] != 0 })
}

// asciiNibbles is empty for a class that the probe cannot find.
func asciiNibbles(class byteset.Set) byteset.Set {
	if !class.Within(byteset.ASCII) {
		return byteset.Set{}
	}
	return withNibblesMixed(class)
}

func encodeNibbles(classes []byteset.Set, size int) []byte {
	low, high := nibbleTables(classes)
	return append(bytes.Repeat(low[:], size/16), bytes.Repeat(high[:], size/16)...)
}

func testASCIINibbles(l lanes, x graph.Node, vectors []graph.Node) graph.Node {
	return l.both(l.byLowNibble(vectors[0], x), l.byHighNibble(vectors[1], x))
}

func testNibbles(l lanes, x graph.Node, vectors []graph.Node) graph.Node {
	return l.both(l.byLowNibble(vectors[0], l.both(x, l.repeated(15))), l.byHighNibble(vectors[1], x))
}

func withEitherSign(class byteset.Set) byteset.Set {
	return class.Or(byteset.Set{class[2], class[3], class[0], class[1]})
}

func encodeSeptets(classes []byteset.Set, _ int) []byte {
	table := make([]byte, signBit)
	for i, class := range classes {
		for b := range class.Members() {
			table[b%signBit] |= 1 << i
		}
	}
	return table
}

func testSeptets(l lanes, x graph.Node, vectors []graph.Node) graph.Node {
	return l.Make(ir.LookUpSeptets, l.bytes, 0, graph.None, vectors[0], vectors[1], x)
}

// A finder is some probes of one kind, and a plan for them for each clause that they can find.
type finder struct {
	*probe
	count int
	plans []plan
}

// A plan is where a finder's probes look, and for which classes.
type plan struct {
	offsets []int
	classes [][]byteset.Set // by probe and factor
	rate    float64         // of hits, as a guess
}

const (
	// So many instructions run in the time that a word of text takes to come from memory.
	freeInstructions = 24
	// A hit costs as much as this many: branches that are guessed wrong, and three or four words of the program.
	hitInstructions = 400
	// The bytes of a word go together more often than their shares say.
	cohesion = 0.8
	// maxHitRate is one for each word.
	maxHitRate = 1.0 / wordBytes
)

// wordCost is in instructions.
func (f finder) wordCost(features cpu.Features) float64 {
	const loadAndTest = 5
	return float64((f.count*f.cost + loadAndTest) * vectorsPerWord(features))
}

// chooseFinder weighs instructions against hits on the clause that seems best. It may find no plan.
func chooseFinder(clauses []sieve.Clause, features cpu.Features) (best finder) {
	least := math.Inf(1)
	for i := range probes {
		p := &probes[i]
		if !features.Has(p.needs) {
			continue
		}
		for count, plan := range p.plans(clauses[0]) {
			instructions := float64((count + 1) * p.cost * vectorsPerWord(features))
			if features.Has(cpu.VBMI) && !p.needs.Has(cpu.VBMI) {
				instructions += freeInstructions // its masks are slow to move
			}
			hits := wordBytes * math.Pow(plan.rate, cohesion)
			if cost := instructions/16 + max(instructions, freeInstructions) + hits*hitInstructions; cost < least {
				best, least = finder{probe: p, count: count + 1}, cost
			}
		}
	}
	for _, clause := range clauses {
		next := best.probe.plans(clause)[best.count-1]
		isSame := func(old plan) bool { return slices.EqualFunc(old.classes, next.classes, slices.Equal) }
		if next.rate <= maxHitRate && !slices.ContainsFunc(best.plans, isSame) {
			best.plans = append(best.plans, next)
		}
	}
	return best
}

// plans gives the best plan for one probe, for two, and so on. The rate is infinite where there is none.
func (p *probe) plans(clause sieve.Clause) (best [sieve.FactorBytes]plan) {
	var classes [sieve.FactorBytes][]byteset.Set
	var shares [sieve.FactorBytes][]float64
	for offset := range classes {
		for i, factor := range clause {
			if p.tellsApart || i == 0 {
				classes[offset] = append(classes[offset], factor[offset])
			} else {
				classes[offset][0] = classes[offset][0].Or(factor[offset])
			}
		}
		for _, class := range classes[offset] {
			share := math.Inf(1)
			if wider := p.widen(class); !wider.IsEmpty() {
				share = float64(sieve.Share(wider))
			}
			shares[offset] = append(shares[offset], share)
		}
		best[offset].rate = math.Inf(1)
	}
	for chosen := uint(1); chosen < 1<<sieve.FactorBytes; chosen++ {
		var next plan
		for rest := chosen; rest != 0; rest &= rest - 1 {
			offset := bits.TrailingZeros(rest)
			next.offsets, next.classes = append(next.offsets, offset), append(next.classes, classes[offset])
		}
		for factor := range shares[0] {
			rate := 1.0
			for _, offset := range next.offsets {
				rate *= shares[offset][factor]
			}
			next.rate += rate
		}
		if old := &best[len(next.offsets)-1]; next.rate < old.rate {
			*old = next
		}
	}
	return best
}

// encode lays out each plan as, for each probe, a word with its offset and then its vectors.
func (f finder) encode(size int64) (data []byte) {
	for _, plan := range f.plans {
		for i, offset := range plan.offsets {
			data = binary.LittleEndian.AppendUint64(data, uint64(offset))
			data = append(data, f.probe.encode(plan.classes[i], int(size))...)
		}
	}
	return data
}

package scanner

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/base/byteset"
	"pablo/internal/target/cpu"
)

// A classTest is a way to find the bytes of a class in a vector.
type classTest struct {
	cost        int // in instructions
	isNegated   bool
	needsColumn bool // which all such tests of one vector share
	match       func(l lanes, x graph.Node) graph.Node
}

// testFor gives the cheapest test.
func testFor(class byteset.Set, features cpu.Features) classTest {
	var tests []classTest
	for _, isNegated := range []bool{false, true} {
		first := len(tests)
		tests = append(tests, byRanges(class, 0))
		if folded := class.Folded(); 2*folded.Len() == class.Len() {
			tests = append(tests, byRanges(folded, byteset.CaseBit))
		}
		if class.Len() == 128 {
			tests = append(tests, byBit(class)...)
		}
		if features.Has(cpu.SSE4) {
			tests = append(tests, byNibbles(class))
		}
		for i := first; i < len(tests) && isNegated; i++ {
			tests[i].cost, tests[i].isNegated = tests[i].cost+1, true
		}
		class = class.Not()
	}
	return slices.MinFunc(tests, func(a, b classTest) int { return cmp.Compare(a.cost, b.cost) })
}

// bits has a bit for each byte of x that is in the class.
func (t classTest) bits(l lanes, x graph.Node) graph.Node {
	bits := l.bits(t.match(l, x))
	if t.isNegated {
		return l.Not(bits)
	}
	return bits
}

const signBit = 0x80

// byBit has a test if the class is the bytes that have some bit.
func byBit(class byteset.Set) []classTest {
	first := class.Ranges()[0].First
	if class != byteset.Where(func(b byte) bool { return b&first != 0 }) {
		return nil
	}
	return []classTest{{cost: 2, match: func(l lanes, x graph.Node) graph.Node {
		return l.match(graph.Eq, l.both(x, l.repeated(first)), l.repeated(first))
	}}}
}

// byRanges compares bytes, after setting the bits of fold in them.
func byRanges(class byteset.Set, fold byte) classTest {
	ranges := class.Ranges()
	if class == byteset.All {
		ranges = byteset.ASCII.Ranges()
		ranges = append(ranges, byteset.ASCII.Not().Ranges()...)
	}
	cost := int(bit(fold != 0)) - 1
	for _, r := range ranges {
		cost += 3 - int(bit(r.First == r.Last || r.First == signBit))
	}
	return classTest{cost: cost, match: func(l lanes, x graph.Node) (found graph.Node) {
		x = l.Binary(graph.Or, x, l.repeated(fold))
		for _, r := range ranges {
			found = l.join(graph.Or, found, l.inRange(x, r))
		}
		return cmp.Or(found, l.match(graph.Ne, x, x))
	}}
}

// inRange moves a range, which must not have every byte, to the lowest signed numbers.
func (l lanes) inRange(x graph.Node, r byteset.Range) graph.Node {
	if r.First == r.Last {
		return l.match(graph.Eq, x, l.repeated(r.First))
	}
	return l.match(graph.Slt, l.Binary(graph.Add, x, l.repeated(signBit-r.First)), l.repeated(signBit+r.Last-r.First+1))
}

// byNibbles looks bytes up by their low nibble. What the high one needs is shared with other classes.
func byNibbles(class byteset.Set) classTest {
	var rows [2][16]byte // by sign and low nibble: a bit for each high one
	var sole [16]byte    // by low nibble: the member that has it
	hasSole := class.Within(byteset.ASCII)
	for nibble := range sole {
		sole[nibble] = signBit
	}
	for b := range class.Members() {
		hasSole = hasSole && sole[b%16] == signBit
		rows[b/signBit][b%16], sole[b%16] = rows[b/signBit][b%16]|1<<(b/16%8), b
	}
	if hasSole {
		return classTest{cost: 2, match: func(l lanes, x graph.Node) graph.Node {
			return l.match(graph.Eq, l.byLowNibble(l.repeated(sole[:]...), x), x)
		}}
	}
	isASCII := class.Within(byteset.ASCII)
	return classTest{cost: 7 - 3*int(bit(isASCII)), needsColumn: true, match: func(l lanes, x graph.Node) graph.Node {
		row := l.byLowNibble(l.repeated(rows[0][:]...), x)
		if !isASCII {
			flipped := l.Binary(graph.Xor, x, l.repeated(signBit))
			row = l.Binary(graph.Or, row, l.byLowNibble(l.repeated(rows[1][:]...), flipped))
		}
		column := l.byHighNibble(l.repeated(1, 2, 4, 8, 16, 32, 64, 128), x)
		return l.match(graph.Eq, l.both(row, column), column)
	}}
}

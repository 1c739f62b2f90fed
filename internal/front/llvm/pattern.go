package llvm

import (
	"strings"

	"pablo/graph"
)

// matches reports whether a call has the types of a pattern. A final * stands for any more
// arguments, and | separates the forms of different versions of LLVM.
func (p *parser) matches(pattern string, registerBytes int64, result typeID, args []operand) bool {
	if pattern == "" {
		return result == typeVoid
	}
	if first, second, ok := strings.Cut(pattern, "|"); ok {
		return p.matches(first, registerBytes, result, args) || p.matches(second, registerBytes, result, args)
	}
	pattern, open := strings.CutSuffix(pattern, "*")
	if want := len(pattern) - 1; len(args) < want || len(args) > want && !open {
		return false
	}
	main := result
	if at := strings.IndexAny(pattern[1:], "ifxV"); at >= 0 {
		main = args[at].typ
	}
	for i := 1; i < len(pattern); i++ {
		if !p.fits(pattern[i], args[i-1], main, registerBytes) {
			return false
		}
	}
	return p.fits(pattern[0], operand{typ: result}, main, registerBytes)
}

// fits reports whether o suits a letter of a pattern. Main is the type that the intrinsic is overloaded on.
func (p *parser) fits(letter byte, o operand, main typeID, registerBytes int64) bool {
	t := p.types[o.typ]
	if id := fixedTypes[letter]; id != noType {
		return o.typ == id
	}
	switch letter {
	case '?': // the intrinsic checks it
		return true
	case 'U': // any vector
		return t.kind == kindVector
	case 'm': // any vector of 16 bytes
		return t.kind == kindVector && t.value.Bits() == 8*xmmBytes
	case 'n':
		return t.kind == kindInt
	case 'k': // a constant
		return o.kind == operandInt && t.kind < kindVector
	case 'x': // the main type, which is not an aggregate
		return o.typ == main && t.value != graph.Void
	case 'i': // the main type, of integers
		return o.typ == main && p.scalarKind(main) == kindInt
	case 'f': // the main type, of floats
		return o.typ == main && p.scalarKind(main) == kindFloat
	case 'V': // the main type, a vector
		return o.typ == main && t.kind == kindVector
	case 'I': // integers, as many as the main type has lanes
		return p.scalarKind(o.typ) == kindInt && p.lanes(o.typ) == p.lanes(main)
	case 'F': // the same, of floats
		return p.scalarKind(o.typ) == kindFloat && p.lanes(o.typ) == p.lanes(main)
	case 'B': // the same, of one bit
		return o.typ == p.shapedLike(main, typeI1)
	case 'W': // the same, of 32 bits
		return o.typ == p.shapedLike(main, typeI32)
	case 'P': // the same, of pointers
		return o.typ == p.shapedLike(main, typePtr)
	case 'e': // an integer lane of the main type
		return o.typ == p.scalar(main) && t.kind == kindInt
	case 'g': // a float lane of the main type
		return o.typ == p.scalar(main) && t.kind == kindFloat
	case 'o': // a value and whether it overflowed
		return o.typ == p.structType([]typeID{main, p.shapedLike(main, typeI1)}, false)
	case 'r': // a fraction and an exponent
		return o.typ == p.structType([]typeID{main, typeI32}, false) && p.lanes(main) == 0
	case 'y': // a carry and a word
		return o.typ == p.structType([]typeID{typeI8, main}, false) && (main == typeI32 || main == typeI64)
	case '2': // two scalars of the main type
		return o.typ == p.structType([]typeID{main, main}, false) && p.lanes(main) == 0
	}
	lane := registerLanes[letter]
	return o.typ == p.vectorType(lane, registerBytes/p.types[lane].size)
}

// fixedTypes has the letters that stand for one type.
var fixedTypes = [256]typeID{'v': typeVoid, 'p': typePtr, 'b': typeI1, 'c': typeI8, 'w': typeI32, 'l': typeI64}

// registerLanes has the letters for vectors that fill a register.
var registerLanes = [256]typeID{'C': typeI8, 'H': typeI16, 'D': typeI32, 'Q': typeI64, 'S': typeFloat, 'R': typeDouble}

package lower

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// The System V calling convention, with LLVM's rules for several results.

var (
	integerArguments = [...]mir.Reg{x86.RDI, x86.RSI, x86.RDX, x86.RCX, x86.R8, x86.R9}
	integerResults   = [...]mir.Reg{x86.RAX, x86.RDX, x86.RCX}
)

const (
	vectorArguments = 8
	floatResults    = 2
	vectorResults   = 4
	x87Results      = 2
	stackAlign      = 16
)

// place is where a value passes: in a register or, if there is none, at an offset in memory.
// A result that has no register and is not in memory is on the x87 stack, the first on top.
type place struct {
	reg    mir.Reg
	offset int32
}

// convention is a signature's places. They are valid until the next is computed.
type convention struct {
	params, results   []place
	integers, vectors int   // how many registers the parameters take
	stack, stackAlign int64 // and how much of the stack

	// If the results are too many for the registers, the caller passes the address of this area first.
	resultArea mir.Area
}

func (c *convention) resultsInMemory() bool { return c.resultArea.Size != 0 }

func alignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

func (s *Selector) conventionOf(signature *graph.Signature) convention {
	count := len(signature.Params)
	s.places = append(s.places[:0], make([]place, count+len(signature.Results))...)
	c := convention{params: s.places[:count], results: s.places[count:], stackAlign: stackAlign}
	if signature.ResultAlign != 0 || !c.placeResults(signature.Results) {
		c.storeResults(signature)
		c.integers++
	}
	c.placeParams(signature)
	return c
}

// placeResults reports whether the registers suffice.
func (c *convention) placeResults(results []graph.Param) bool {
	integers, vectors, x87 := 0, 0, 0
	for i, p := range results {
		switch t := p.Type; {
		case t.IsInt() && integers < len(integerResults):
			c.results[i].reg = integerResults[integers]
			integers++
		case t.IsVector() && vectors < vectorResults, (t == graph.F32 || t == graph.F64) && vectors < floatResults:
			c.results[i].reg = x86.XMM0 + mir.Reg(vectors)
			vectors++
		case t.IsFloat() && x87 < x87Results:
			x87++
		default:
			return false
		}
	}
	return true
}

// ReturnsInRegisters reports whether there are registers for results whose types are all supported.
func ReturnsInRegisters(results []graph.Param) bool {
	c := convention{results: make([]place, len(results))}
	return c.placeResults(results)
}

// returnsOnX87 reports whether a call leaves something on the x87 stack.
func returnsOnX87(signature *graph.Signature) bool {
	if !slices.ContainsFunc(signature.Results, func(p graph.Param) bool { return p.Type.IsFloat() }) {
		return false
	}
	c := convention{results: make([]place, len(signature.Results))}
	return signature.ResultAlign == 0 && c.placeResults(signature.Results) && slices.Contains(c.results, place{})
}

// storeResults gives each result room for a power of two bytes, as a field of a struct has.
func (c *convention) storeResults(signature *graph.Signature) {
	area := &c.resultArea
	area.Align = max(signature.ResultAlign, stackAlign)
	for i, p := range signature.Results {
		offset := max(p.Offset, area.Size)
		c.results[i] = place{offset: int32(offset)}
		area.Size = offset + 1<<bits.Len64(uint64(p.Type.Bytes()-1))
	}
}

func (c *convention) placeParams(signature *graph.Signature) {
	for i := 0; i < len(signature.Params); i++ {
		switch p := &signature.Params[i]; {
		case p.Align != 0:
			c.params[i] = c.push(p.ByValue, p.Align)
		case p.Pair && c.integers+2 > len(integerArguments):
			c.params[i] = c.push(8, stackAlign)
			i++
			c.params[i] = c.push(8, 8)
		case p.Type.IsInt() && c.integers < len(integerArguments):
			c.params[i].reg = integerArguments[c.integers]
			c.integers++
		case p.Type.IsInt():
			c.params[i] = c.push(8, 8)
		case p.Type != graph.F80 && c.vectors < vectorArguments && (!signature.Variadic || p.Type.Bytes() <= xmmBytes):
			c.params[i].reg = x86.XMM0 + mir.Reg(c.vectors)
			c.vectors++
		case p.Type == graph.F32, p.Type == graph.F64:
			c.params[i] = c.push(8, 8)
		default:
			size := int64(vectorSize(p.Type))
			c.params[i] = c.push(size, size)
		}
	}
}

func (c *convention) push(size, align int64) place {
	offset := alignUp(c.stack, max(align, 8))
	c.stack, c.stackAlign = offset+alignUp(size, 8), max(c.stackAlign, align)
	return place{offset: int32(offset)}
}

// returnedParam is the index of the sret parameter, whose value the function returns, or -1.
func returnedParam(signature *graph.Signature) int {
	if len(signature.Results) == 0 {
		for i := range signature.Params[:min(len(signature.Params), 2)] {
			if signature.Params[i].Result {
				return i
			}
		}
	}
	return -1
}

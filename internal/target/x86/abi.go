package x86

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// The System V calling convention, with LLVM's rules for several results.

var (
	IntegerArguments = [...]mir.Reg{RDI, RSI, RDX, RCX, R8, R9}
	integerResults   = [...]mir.Reg{RAX, RDX, RCX}
)

const (
	VectorArguments = 8
	floatResults    = 2
	vectorResults   = 4
	x87Results      = 2
	StackAlign      = 16
)

// Place is where a value passes: in a register or, if there is none, at an offset in memory.
// A result that has no register and is not in memory is on the x87 stack, the first on top.
type Place struct {
	Reg     mir.Reg
	IsUpper bool // it is the second half of a vector, which shares its register with the first
	Offset  int32
}

// IsLowerHalf reports whether the ith place shares its register with the next.
func IsLowerHalf(places []Place, i int) bool { return i+1 < len(places) && places[i+1].IsUpper }

// startsVector reports whether p and the next are the halves of a vector that passes in one register.
func startsVector(p *graph.Param) bool { return p.Pair && p.Type.IsVector() }

// Convention is a signature's places.
type Convention struct {
	Params, Results   []Place
	Integers, Vectors int   // how many registers the parameters take
	Stack, StackAlign int64 // and how much of the stack

	// If the results are too many for the registers, the caller passes the address of this area first.
	ResultArea mir.Area
}

func (c *Convention) ResultsInMemory() bool { return c.ResultArea.Size != 0 }

// Assign makes c the convention of signature. It uses the storage of the one before.
func (c *Convention) Assign(signature *graph.Signature) {
	*c = Convention{
		Params:     dense.Zeroed(c.Params, len(signature.Params)),
		Results:    dense.Zeroed(c.Results, len(signature.Results)),
		StackAlign: StackAlign,
	}
	if signature.ResultAlign != 0 || !c.placeResults(signature.Results) {
		c.storeResults(signature)
		c.Integers++
	}
	c.placeParams(signature)
}

// placeResults reports whether the registers suffice.
func (c *Convention) placeResults(results []graph.Param) bool {
	integers, vectors, x87 := 0, 0, 0
	for i, p := range results {
		switch t := p.Type; {
		case i > 0 && startsVector(&results[i-1]):
			c.Results[i] = Place{Reg: c.Results[i-1].Reg, IsUpper: true}
		case t.IsInt() && integers < len(integerResults):
			c.Results[i].Reg = integerResults[integers]
			integers++
		case t.IsVector() && vectors < vectorResults, (t == graph.F32 || t == graph.F64) && vectors < floatResults:
			c.Results[i].Reg = XMM0 + mir.Reg(vectors)
			vectors++
		case t.IsFloat() && x87 < x87Results:
			x87++
		default:
			return false
		}
	}
	return true
}

// ReturnsOnX87 reports whether a call leaves something on the x87 stack.
func ReturnsOnX87(signature *graph.Signature) bool {
	if !slices.ContainsFunc(signature.Results, func(p graph.Param) bool { return p.Type.IsFloat() }) {
		return false
	}
	c := Convention{Results: make([]Place, len(signature.Results))}
	return signature.ResultAlign == 0 && c.placeResults(signature.Results) && slices.Contains(c.Results, Place{})
}

// storeResults gives each result room for a power of two bytes, as a field of a struct has.
func (c *Convention) storeResults(signature *graph.Signature) {
	area := &c.ResultArea
	area.Align = max(signature.ResultAlign, StackAlign)
	for i, p := range signature.Results {
		offset := max(p.Offset, area.Size)
		c.Results[i] = Place{Offset: int32(offset)}
		area.Size = offset + 1<<bits.Len64(uint64(p.Type.Bytes()-1))
	}
}

func (c *Convention) placeParams(signature *graph.Signature) {
	for i := 0; i < len(signature.Params); i++ {
		switch p := &signature.Params[i]; {
		case p.Align != 0:
			c.Params[i] = c.push(p.ByValue, p.Align)
		case startsVector(p) && c.Vectors < VectorArguments && !signature.Variadic:
			r := XMM0 + mir.Reg(c.Vectors)
			c.Params[i], c.Params[i+1] = Place{Reg: r}, Place{Reg: r, IsUpper: true}
			c.Vectors++
			i++
		case startsVector(p):
			half := p.Type.Bytes()
			c.Params[i], c.Params[i+1] = c.push(half, 2*half), c.push(half, half)
			i++
		case p.Pair && c.Integers+2 > len(IntegerArguments):
			c.Params[i] = c.push(8, StackAlign)
			i++
			c.Params[i] = c.push(8, 8)
		case p.Type.IsInt() && c.Integers < len(IntegerArguments):
			c.Params[i].Reg = IntegerArguments[c.Integers]
			c.Integers++
		case p.Type.IsInt():
			c.Params[i] = c.push(8, 8)
		case p.Type != graph.F80 && c.Vectors < VectorArguments && (!signature.Variadic || p.Type.Bytes() <= 16):
			c.Params[i].Reg = XMM0 + mir.Reg(c.Vectors)
			c.Vectors++
		case p.Type == graph.F32, p.Type == graph.F64:
			c.Params[i] = c.push(8, 8)
		default:
			size := max(p.Type.Bytes(), 16)
			c.Params[i] = c.push(size, size)
		}
	}
}

func (c *Convention) push(size, align int64) Place {
	offset := obj.AlignUp(c.Stack, max(align, 8))
	c.Stack, c.StackAlign = offset+obj.AlignUp(size, 8), max(c.StackAlign, align)
	return Place{Offset: int32(offset)}
}

// ReturnedParam is the index of the sret parameter, whose value the function returns, or -1.
func ReturnedParam(signature *graph.Signature) int {
	if len(signature.Results) == 0 {
		for i := range signature.Params[:min(len(signature.Params), 2)] {
			if signature.Params[i].Result {
				return i
			}
		}
	}
	return -1
}

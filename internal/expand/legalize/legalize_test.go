package legalize

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/gvn"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/run/interp"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/sched"
)

// newFunction makes a module of one function, whose results body returns.
func newFunction(params []graph.Type, body func(c *graph.Cursor, in []graph.Node) []graph.Node) *module.Function {
	m := &module.Module{}
	f := m.NewFunction(m.Add(obj.Symbol{Name: "f", Kind: obj.Function, Defined: true}), &graph.Signature{})
	f.Graph, m.Functions = f.NewGraph(0), []*module.Function{f}
	c := &graph.Cursor{Graph: f.Graph, Control: graph.EntryControl, Memory: graph.EntryMemory}
	var in []graph.Node
	for i, t := range params {
		f.Signature.Params = append(f.Signature.Params, graph.Param{Type: t})
		in = append(in, c.Param(i, t))
	}
	results := body(c, in)
	for _, n := range results {
		f.Signature.Results = append(f.Signature.Results, graph.Param{Type: c.Type(n)})
	}
	c.Return(results...)
	return f
}

// legalized legalizes f, and checks that what is left is valid and can be selected.
func legalized(t *testing.T, f *module.Function, features cpu.Features, optimize bool) *module.Function {
	t.Helper()
	g := f.Graph
	f.Machine = x86.Machine{Features: features}
	if err := new(Legalizer).Run(f); err != nil {
		t.Fatal(err)
	}
	if optimize {
		new(gvn.Optimizer).Run(g)
	}
	if err := g.Verify(); err != nil {
		t.Fatal(err)
	}
	var s sched.Schedule
	s.Run(g)
	if err := s.Verify(); err != nil {
		t.Fatal(err)
	}
	for _, n := range s.Live {
		if g.Op(n) != graph.Const && !f.Machine.Supports(g, n) {
			t.Fatalf("%s is left", g.Describe(n))
		}
	}
	return f
}

func caller(t *testing.T, f *module.Function) func(args ...*big.Int) ([]*big.Int, error) {
	t.Helper()
	m, err := interp.New(module.Of(f.Graph))
	if err != nil {
		t.Fatal(err)
	}
	return func(args ...*big.Int) ([]*big.Int, error) { return m.Call(t.Context(), f, args...) }
}

// awkward gives a pattern made of long runs of ones and zeros, and of noise.
func awkward(r *rand.Rand, bits int64) *big.Int {
	v := new(big.Int)
	for have := int64(0); have < bits; have += 32 {
		part := [...]uint32{0, 0, 1<<32 - 1, 1<<32 - 1, 1 << 31, 1, r.Uint32(), r.Uint32()}[r.IntN(8)]
		v.Lsh(v, 32).Or(v, big.NewInt(int64(part)))
	}
	if r.IntN(3) == 0 {
		v.Rsh(v, uint(r.Int64N(bits)))
	}
	if r.IntN(4) == 0 {
		v.Not(v)
	}
	return graph.WrapBig(v, bits)
}

// operation builds a value from operands of the given types.
type operation struct {
	name     string
	operands []graph.Type
	build    func(c *graph.Cursor, in []graph.Node) graph.Node
}

// throughMemory wraps o in a function of words, so that its signature stays the same.
// The operand numbered constant, if there is one, is not read but has the given value.
func (o operation) throughMemory(constant int, value *big.Int) *module.Function {
	var params []graph.Type
	for _, t := range o.operands {
		params = append(params, slices.Repeat([]graph.Type{graph.I64}, wordCount(t))...)
	}
	return newFunction(params, func(c *graph.Cursor, in []graph.Node) []graph.Node {
		var operands []graph.Node
		for k, t := range o.operands {
			local := c.NewLocal(8*int64(wordCount(t)), 8)
			for i := range wordCount(t) {
				c.Store(c.Offset(local, 8*int64(i)), in[0], 0)
				in = in[1:]
			}
			if k == constant {
				operands = append(operands, c.BigConst(t, value))
			} else {
				operands = append(operands, c.Load(t, local, 0))
			}
		}
		result := o.build(c, operands)
		t := c.Type(result)
		local := c.NewLocal(8*int64(wordCount(t)), 8)
		c.Store(local, result, 0)
		return generate(wordCount(t), func(i int) graph.Node {
			return c.Resize(graph.Zext, graph.I64, c.Load(wordType(t, i), c.Offset(local, 8*int64(i)), 0))
		})
	})
}

// check holds o's legal form against the interpreter's math/big evaluation of o itself.
func (o operation) check(t *testing.T, r *rand.Rand, features cpu.Features) {
	t.Run(fmt.Sprint(o.name, o.operands), func(t *testing.T) {
		for constant := -1; constant < len(o.operands); constant++ {
			value := awkward(r, o.operands[max(constant, 0)].Bits())
			before := caller(t, o.throughMemory(constant, value))
			after := caller(t, legalized(t, o.throughMemory(constant, value), features, r.IntN(2) == 0))
			for range 12 {
				var args []*big.Int
				for _, operand := range o.operands {
					v := awkward(r, operand.Bits())
					for i := range wordCount(operand) {
						args = append(args, graph.WrapBig(new(big.Int).Rsh(v, uint(64*i)), 64))
					}
				}
				want, err := before(args...)
				if err != nil && strings.Contains(err.Error(), "division") {
					continue
				}
				got, fault := after(args...)
				if err != nil || fault != nil || fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("with operand %d = %#x, f(%#x) = %#x, %v; want %#x, %v", constant, value, args, got, fault, want, err)
				}
			}
		}
	})
}

// repeated is the pattern of a vector that has v in every lane.
func repeated(t graph.Type, v int64) *big.Int {
	pattern := new(big.Int)
	for range t.Lanes() {
		pattern.Lsh(pattern, uint(t.Elem().Bits())).Or(pattern, big.NewInt(v))
	}
	return pattern
}

func splatOf(c *graph.Cursor, t graph.Type, v int64) graph.Node {
	if !t.IsVector() {
		return c.Const(t, v)
	}
	return c.Make(graph.Splat, t, 0, graph.None, c.Const(t.Elem(), v))
}

func plain(op graph.Op, aux int64, result graph.Type, operands ...graph.Type) operation {
	return operation{fmt.Sprint(op, aux, result), operands, func(c *graph.Cursor, in []graph.Node) graph.Node {
		control := graph.None
		if op.Traps() {
			control = c.Control
		}
		return c.Make(op, result, aux, control, in...)
	}}
}

// integerOperations lists what applies to an integer type or a vector of them.
func integerOperations(t graph.Type) []operation {
	truth, width := graph.Vector(graph.I1, t.Lanes()), t.Elem().Bits()
	list := []operation{
		plain(graph.Select, 0, t, truth, t, t), plain(graph.Select, 0, t, graph.I1, t, t),
		plain(graph.FunnelL, 0, t, t, t, t), plain(graph.FunnelR, 0, t, t, t, t),
	}
	for op := graph.Add; op <= graph.Xor; op++ {
		list = append(list, plain(op, 0, t, t, t))
	}
	for _, op := range []graph.Op{graph.UMin, graph.UMax, graph.SMin, graph.SMax} {
		list = append(list, plain(op, 0, t, t, t))
	}
	for _, op := range []graph.Op{graph.Popcount, graph.LeadingZeros, graph.TrailingZeros, graph.Freeze} {
		list = append(list, plain(op, 0, t, t))
	}
	if width%16 == 0 {
		list = append(list, plain(graph.ByteSwap, 0, t, t))
	}
	for c := graph.Eq; c <= graph.Sgt; c++ {
		list = append(list, plain(graph.Cmp, int64(c), truth, t, t))
	}
	for kind := graph.SignedAdd; kind <= graph.UnsignedMul && !t.IsVector(); kind++ {
		list = append(list, plain(graph.Overflows, int64(kind), truth, t, t))
	}
	for op, limit := range []int64{width, width, width, 2 * width} {
		op := graph.Shl + graph.Op(op)
		list = append(list, operation{op.String(), []graph.Type{t, t}, func(c *graph.Cursor, in []graph.Node) graph.Node {
			amount := in[1]
			if known, ok := c.Int(amount); ok && !t.IsVector() {
				amount = c.Const(t, int64(uint64(known)%uint64(limit)))
			} else if width > 2 {
				amount = c.Make(graph.URem, t, 0, c.Control, amount, splatOf(c, t, limit))
			} else {
				amount = splatOf(c, t, width-1)
			}
			return c.Binary(op, in[0], amount)
		}})
	}
	for _, other := range []int64{1, 8, 32, 64, 100, 128} {
		if narrow := graph.Vector(graph.Int(other), t.Lanes()); other < width {
			list = append(list, plain(graph.Zext, 0, t, narrow), plain(graph.Sext, 0, t, narrow), plain(graph.Trunc, 0, narrow, t))
		}
	}
	return list
}

func floatConversions(t, float graph.Type) []operation {
	roundTrip := func(to, back graph.Op) operation {
		return operation{back.String() + float.String(), []graph.Type{t}, func(c *graph.Cursor, in []graph.Node) graph.Node {
			// Dividing keeps the number in range, and gives some a fraction.
			shift := graph.LShr
			if to == graph.SIntToFloat {
				shift = graph.AShr
			}
			x := c.Convert(to, float, c.BinaryConst(shift, in[0], max(0, t.Bits()-120)))
			return c.Convert(back, t, c.Binary(graph.FDiv, x, c.Convert(graph.SIntToFloat, float, c.Const(graph.I32, 3))))
		}}
	}
	return []operation{
		plain(graph.SIntToFloat, 0, float, t), plain(graph.UIntToFloat, 0, float, t),
		roundTrip(graph.SIntToFloat, graph.FloatToSInt), roundTrip(graph.UIntToFloat, graph.FloatToUInt),
	}
}

func TestIntegersOfAwkwardWidths(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int64{1, 2, 7, 24, 32, 33, 48, 63, 64, 65, 80, 127, 128, 129, 192, 256, 320, 592, 1100} {
		typ := graph.Int(width)
		list := integerOperations(typ)
		for _, float := range []graph.Type{graph.F32, graph.F64, graph.F80} {
			list = append(list, floatConversions(typ, float)[:2]...)
			if width > 64 {
				list = append(list, floatConversions(typ, float)[2:]...)
			}
		}
		for _, extend := range []graph.Op{graph.Zext, graph.Sext} {
			for _, op := range []graph.Op{graph.Mul, graph.UDiv, graph.SDiv, graph.SRem} {
				list = append(list, operation{fmt.Sprint(op, extend), []graph.Type{typ, graph.I64}, func(c *graph.Cursor, in []graph.Node) graph.Node {
					return plain(op, 0, typ).build(c, []graph.Node{in[0], c.Resize(extend, typ, in[1])})
				}})
			}
		}
		for _, o := range list {
			o.check(t, r, cpu.Baseline)
		}
	}
	plain(graph.Bitcast, 0, graph.F80, graph.Int(80)).check(t, r, cpu.Baseline)
	plain(graph.Bitcast, 0, graph.Int(80), graph.F80).check(t, r, cpu.Baseline)
}

func laneOperations(r *rand.Rand, t graph.Type) []operation {
	index := func(c *graph.Cursor, x graph.Node) graph.Node {
		if known, ok := c.Uint(x); ok {
			return c.Const(graph.I64, int64(known%uint64(t.Lanes())))
		}
		return c.Make(graph.URem, graph.I64, 0, c.Control, x, c.Const(graph.I64, int64(t.Lanes())))
	}
	picks := make([]int64, 1+r.IntN(2*t.Lanes()))
	for i := range picks {
		picks[i] = r.Int64N(2 * int64(t.Lanes()))
	}
	list := []operation{
		plain(graph.Splat, 0, t, t.Elem()),
		plain(graph.Bitcast, 0, t, graph.Int(t.Bits())), plain(graph.Bitcast, 0, graph.Int(t.Bits()), t),
		{"Extract", []graph.Type{t, graph.I64}, func(c *graph.Cursor, in []graph.Node) graph.Node {
			return c.Make(graph.Extract, t.Elem(), 0, graph.None, in[0], index(c, in[1]))
		}},
		{"Insert", []graph.Type{t, t.Elem(), graph.I64}, func(c *graph.Cursor, in []graph.Node) graph.Node {
			return c.Make(graph.Insert, t, 0, graph.None, in[0], in[1], index(c, in[2]))
		}},
		{"Shuffle", []graph.Type{t, t}, func(c *graph.Cursor, in []graph.Node) graph.Node {
			mask := ir.VectorConst(c.Graph, graph.Vector(graph.I32, len(picks)), picks)
			return c.Make(graph.Shuffle, graph.Vector(t.Elem(), len(picks)), 0, graph.None, in[0], in[1], mask)
		}},
		{"masks", []graph.Type{t, t, graph.Vector(graph.I16, t.Lanes())}, func(c *graph.Cursor, in []graph.Node) graph.Node {
			both := c.Binary(graph.Xor, c.Compare(graph.Ult, in[0], in[1]), c.CompareConst(graph.Slt, in[2], 0))
			return c.Select(both, in[2], c.Not(in[2]))
		}},
	}
	if t.Bits()%16 == 0 {
		list = append(list, plain(graph.Bitcast, 0, graph.Vector(graph.I16, int(t.Bits()/16)), t))
	}
	return list
}

func TestVectorsOfAwkwardShapes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	shapes := [][2]int{{1, 4}, {1, 5}, {1, 40}, {8, 3}, {8, 16}, {8, 24}, {16, 2}, {16, 32}, {24, 3}, {32, 1}, {32, 4}, {32, 11}, {64, 8}, {128, 2}}
	for i, shape := range shapes {
		typ := graph.Vector(graph.Int(int64(shape[0])), shape[1])
		floats := graph.Vector(graph.F64, shape[1])
		list := slices.Concat(integerOperations(typ), laneOperations(r, typ), []operation{
			plain(graph.SIntToFloat, 0, floats, typ), plain(graph.UIntToFloat, 0, floats, typ),
			{"rotate", []graph.Type{typ}, func(c *graph.Cursor, in []graph.Node) graph.Node {
				by := c.BigConst(typ, repeated(typ, 3))
				return c.Make(graph.FunnelL+graph.Op(i%2), typ, 0, graph.None, in[0], c.Not(in[0]), by)
			}},
			plain(graph.FCmp, int64(graph.FloatLess), graph.Vector(graph.I1, shape[1]), floats, floats),
		})
		for k, o := range list {
			o.check(t, r, []cpu.Features{cpu.Baseline, cpu.V3, cpu.V4}[(i+k)%3])
		}
	}
}

func TestCodeGrowsWithWidthAlone(t *testing.T) {
	for _, op := range []graph.Op{graph.Mul, graph.SDiv, graph.URem, graph.Shl} {
		size := func(width int64) int {
			o := plain(op, 0, graph.Int(width), graph.Int(width), graph.Int(width))
			return legalized(t, o.throughMemory(-1, nil), cpu.Baseline, false).Graph.Len()
		}
		if small, large := size(MaxBits/8), size(MaxBits); large > 12*small {
			t.Errorf("%v takes %d nodes at 8 times the width of one that takes %d", op, large, small)
		}
	}
}

func TestRefusesPastTheLimit(t *testing.T) {
	typ := graph.Int(MaxBits + 1)
	f := plain(graph.Add, 0, typ, typ, typ).throughMemory(-1, nil)
	f.Machine = x86.Machine{}
	err := new(Legalizer).Run(f)
	if err == nil || !strings.Contains(err.Error(), "i65537 has more than the limit") {
		t.Errorf("got %v", err)
	}
}

package gvn

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"pablo/graph"
	"pablo/internal/ir/eval"
)

func TestRuleNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range sections() {
		for _, r := range s.rules {
			if seen[r.name] {
				t.Errorf("two rules are named %q", r.name)
			}
			seen[r.name] = true
		}
	}
}

// Each rule is the first to match some node whose operands are already as simple as they get,
// and what the rules make of such nodes has their value.
func TestEachRuleFiresAndKeepsValues(t *testing.T) {
	const enough, maxTries = 20, 30000
	for _, s := range sections() {
		for _, r := range s.rules {
			random, fired := rand.New(rand.NewPCG(1, 2)), 0
			for try := 0; try < maxTries && fired < enough && !t.Failed(); try++ {
				if tryRule(t, &r, s.domain, random) {
					fired++
				}
			}
			if fired == 0 {
				t.Logf("%q never fires", r.name)
				defer t.Fail()
			}
		}
	}
}

var sampleTypes = []graph.Type{
	graph.I1, graph.I1, graph.Int(5), graph.I8, graph.I8, graph.I32, graph.I64, graph.I64, graph.Int(100),
	graph.F32, graph.F64, graph.Vector(graph.I32, 2),
}

// tryRule simplifies a random instance of r, and reports whether r did it.
func tryRule(t *testing.T, r *rule, within domain, random *rand.Rand) (fired bool) {
	g, o, params := graph.New(nil, 0), new(Optimizer), 0
	defer g.Release()
	o.Attach(g)
	// A rule of fast math need only come close, on values of like size.
	edgeValueOf, refines := edgeValueOf, refines
	if within == floats && r.pattern.flags != nil {
		edgeValueOf, refines = moderateValueOf, approximates
	}
	in := instance{match: match{o: o, g: g}, pick: random.IntN, types: sampleTypes}
	in.leaf = func(v *term, typ graph.Type) graph.Node {
		if v.kind != variable || random.IntN(8) == 0 {
			return g.BigConst(typ, edgeValueOf(typ, random))
		}
		n := g.Param(params, typ)
		if params++; typ.IsInt() && random.IntN(2) == 0 {
			// A phi hides the operation that makes some of the bits known.
			masked := g.Binary([]graph.Op{graph.And, graph.Or}[random.IntN(2)], n, g.BigConst(typ, edgeValue(random)))
			n = g.Add(graph.Phi, typ, 0, graph.None, masked)
			o.learn(n)
		}
		return n
	}
	in.node = func(v *term, h head, typ graph.Type, operands []graph.Node) graph.Node {
		flags := possibleFlags[h.op] & graph.Flags(random.Uint32()&random.Uint32())
		if v.flags != nil {
			flags |= graph.Flags(in.number(v.flags))
		}
		if v.cond != nil {
			h.aux = random.Int64N(int64(graph.Sgt) + 1)
		}
		if v == r.pattern {
			g.Folder = nil
			defer func() { g.Folder = o }()
		}
		return g.MakeFlagged(h.op, flags, typ, h.aux, graph.None, operands...)
	}
	in.variant = &variant{rule: r, member: random.IntN(r.members())}
	n := in.root(within)
	if n == graph.None {
		return false
	}
	// The values come first, since value numbering may take flags off the pattern's nodes.
	var args [8][]*big.Int
	var want [len(args)]*big.Int
	for run := range args {
		for range params {
			t := in.anyType()
			if within == floats {
				t = g.Type(n)
			}
			args[run] = append(args[run], edgeValueOf(t, random))
		}
		want[run] = newEvaluator(g, args[run]).value(n)
	}
	o.canonicalize(n)
	better := o.simplify(n)
	if better == keep {
		return false
	}
	if g.Type(better.node) != g.Type(n) {
		t.Fatalf("%q changes the type of %s", better.rule, g.Describe(n))
	}
	for run := range args {
		if got := newEvaluator(g, args[run]).value(better.node); !refines(g.Type(n), got, want[run]) {
			t.Fatalf("%q makes %v of %v: %s for %v", better.rule, got, want[run], g.Describe(n), args[run])
		}
	}
	return better.rule == r.name
}

func refines(t graph.Type, got, want *big.Int) bool {
	isNaN := func(v *big.Int) bool { f := eval.FloatValue(t, v.Int64()); return t.IsFloat() && f != f }
	return want == nil || got != nil && (got.Cmp(want) == 0 || isNaN(got) && isNaN(want))
}

func approximates(t graph.Type, got, want *big.Int) bool {
	if want == nil || got == nil || !t.IsFloat() {
		return refines(t, got, want)
	}
	x, y := eval.FloatValue(t, got.Int64()), eval.FloatValue(t, want.Int64())
	return math.Abs(x-y) < 1e-5 || math.IsNaN(y) || x == y
}

func moderateValueOf(t graph.Type, r *rand.Rand) *big.Int {
	if !t.IsFloat() {
		return edgeValue(r)
	}
	return big.NewInt(eval.FloatPattern(t, float64(r.IntN(13)-6)/2))
}

func edgeValueOf(t graph.Type, r *rand.Rand) *big.Int {
	if t.IsFloat() && r.IntN(4) > 0 {
		magnitudes := []float64{0, 1, 2, 0.25, 3, 0x1p-127, 0x1p127, 0x1p-149, 0x1p1023}
		return big.NewInt(eval.FloatPattern(t, magnitudes[r.IntN(len(magnitudes))]*float64(1-2*r.IntN(2))))
	}
	if r.IntN(6) == 0 {
		return big.NewInt(r.Int64N(t.Bits()))
	}
	return edgeValue(r)
}
